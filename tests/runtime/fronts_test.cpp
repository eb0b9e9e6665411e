// A process may load several fronts, and they all see one runtime. A copy of libamdhip64 stands for another version.
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/support.hpp"

namespace {

class SecondFront : public testing::Test {
 protected:
  void SetUp() override {
    Dl_info first{};
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "hipInit"), &first), 0);
    const std::string copy = testing::TempDir() + "second-front-" + std::to_string(getpid());
    std::filesystem::copy_file(first.dli_fname, copy);
    library_ = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::filesystem::remove(copy);
    ASSERT_NE(library_, nullptr) << dlerror();
    ASSERT_NE(dlsym(library_, "hipInit"), dlsym(RTLD_DEFAULT, "hipInit"));
  }

  void* library_ = nullptr;
};

#define SECOND(function) reinterpret_cast<decltype(&function)>(dlsym(library_, #function))

TEST_F(SecondFront, KnowsTheHandlesMemoryAndKernelsOfTheFirst) {
  const Stream stream;
  const Word flag;
  int* address = flag.data();
  void* arguments[] = {&address};
  ASSERT_OK(SECOND(hipLaunchKernel)(reinterpret_cast<const void*>(set_flag), 1, 1, arguments, 0, stream));
  ASSERT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(flag.get(), 1);

  void* memory = nullptr;
  ASSERT_OK(hipMalloc(&memory, 4));
  EXPECT_OK(SECOND(hipFree)(memory));
  EXPECT_EQ(hipFree(memory), hipErrorInvalidValue);
}

TEST_F(SecondFront, SharesTheStateOfTheThread) {
  ASSERT_EQ(SECOND(hipSetDevice)(-1), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(SECOND(hipPeekAtLastError)());

  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  ASSERT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  ASSERT_OK(SECOND(hipThreadExchangeStreamCaptureMode)(&mode));
  EXPECT_EQ(mode, hipStreamCaptureModeRelaxed);
}

}  // namespace
