// Loading code objects, sound and damaged.
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <list>
#include <random>
#include <set>

#include "runtime/modules/module.hpp"

namespace {

namespace fs = std::filesystem;
using Ints = std::vector<int>;

fs::path code_path() { return fs::read_symlink("/proc/self/exe").parent_path() / "module.hipfb"; }
std::string code() { return (std::ostringstream() << std::ifstream(code_path()).rdbuf()).str(); }

hipError_t load_as_file(const std::string& bytes) {
  const fs::path path = fs::temp_directory_path() / ("damaged-" + std::to_string(getpid()));
  std::ofstream(path) << bytes;
  hipModule_t module = nullptr;
  const hipError_t status = hipModuleLoad(&module, path.c_str());
  fs::remove(path);
  return status;
}

TEST(CodeObject, EachLoadHasItsOwnVariables) {
  const Module first(code().data()), second(code().data());
  const int three = 3;
  ASSERT_OK(hipMemcpy(second.global("factor", 1), &three, sizeof three, hipMemcpyDefault));
  EXPECT_EQ(first.run("look_up", {1, 2, 3}), (Ints{61, 42, 23}));
  EXPECT_EQ(second.run("look_up", {1, 2, 3}), (Ints{91, 62, 33}));
  EXPECT_EQ(read(first.global("table", 3), 3), (Ints{10, 20, 30}));

  *second.global("launches", 1) += 50;
  second.run("look_up", {0, 0, 0});
  EXPECT_EQ(*first.global("launches", 1), 101);
  EXPECT_EQ(*second.global("launches", 1), 152);
}

TEST(CodeObject, BadArgumentsGetAStatus) {
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
  std::size_t bytes = 0;
  EXPECT_EQ(hipModuleLoad(nullptr, code_path().c_str()), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleLoad(&module, ""), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleLoad(&module, "no such file"), hipErrorFileNotFound);
  EXPECT_EQ(hipModuleLoad(&module, "."), hipErrorInvalidImage);
  EXPECT_EQ(hipModuleLoadData(&module, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleLoadDataEx(&module, "", 0, nullptr, nullptr), hipErrorInvalidImage);

  ASSERT_OK(hipModuleLoad(&module, code_path().c_str()));
  EXPECT_EQ(hipModuleGetFunction(&function, module, "table"), hipErrorNotFound);
  EXPECT_EQ(hipModuleGetGlobal(nullptr, &bytes, module, "look_up"), hipErrorNotFound);
  EXPECT_EQ(hipModuleGetGlobal(nullptr, nullptr, module, "table"), hipErrorInvalidValue);
  ASSERT_OK(hipModuleGetFunction(&function, module, "look_up"));
  ASSERT_OK(hipModuleUnload(module));
  void* arguments[] = {&bytes};
  EXPECT_EQ(hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipModuleGetGlobal(nullptr, &bytes, module, "table"), hipErrorInvalidHandle);
  EXPECT_EQ(hipModuleUnload(module), hipErrorNotFound);
}

TEST(CodeObject, IsALibraryToo) {
  hipLibrary_t library = nullptr;
  ASSERT_OK(hipLibraryLoadFromFile(&library, code_path().c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  unsigned count = 0;
  EXPECT_OK(hipLibraryGetKernelCount(&count, library));
  EXPECT_EQ(count, 1U);
  hipKernel_t listed[2]{};
  hipKernel_t kernel = nullptr;
  EXPECT_OK(hipLibraryEnumerateKernels(listed, 2, library));
  EXPECT_OK(hipLibraryGetKernel(&kernel, library, "look_up"));
  EXPECT_EQ(listed[0], kernel);
  EXPECT_EQ(listed[1], nullptr);

  const char* name = nullptr;
  hipLibrary_t owner = nullptr;
  std::size_t offset = 1;
  std::size_t bytes = 0;
  EXPECT_OK(hipKernelGetName(&name, kernel));
  EXPECT_STREQ(name, "look_up");
  EXPECT_OK(hipKernelGetLibrary(&owner, kernel));
  EXPECT_EQ(owner, library);
  EXPECT_OK(hipKernelGetParamInfo(kernel, 0, &offset, &bytes));
  EXPECT_EQ(std::pair(offset, bytes), std::pair(0UL, sizeof(int*)));
  EXPECT_EQ(hipKernelGetParamInfo(kernel, 1, &offset, &bytes), hipErrorInvalidValue);

  const Buffer<> values({1, 2, 3});
  int* data = values.data();
  void* arguments[] = {static_cast<void*>(&data)};
  hipFunction_t function = nullptr;
  EXPECT_OK(hipKernelGetFunction(&function, kernel));
  EXPECT_OK(hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT_EQ(values.read(), (Ints{61, 42, 23}));
  EXPECT_OK(hipLibraryUnload(library));
  EXPECT_EQ(hipKernelGetName(&name, kernel), hipErrorInvalidHandle);
  EXPECT_EQ(hipLibraryGetKernelCount(&count, library), hipErrorInvalidHandle);
}

TEST(CodeObject, DamageIsFoundBeforeAnythingRuns) {
  const std::string sound = code();
  std::mt19937 random(1);
  testing::internal::CaptureStderr();
  for (std::size_t round = 0; round < 300; ++round) {
    const std::size_t at = round < 100 ? round : random() % sound.size();
    std::string flipped = sound;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << random() % 8);
    hipModule_t module = nullptr;
    EXPECT_EQ(hipModuleLoadData(&module, flipped.data()), hipErrorInvalidImage) << at;
    EXPECT_EQ(load_as_file(sound.substr(0, at)), hipErrorInvalidImage) << at;
  }
  EXPECT_NE(testing::internal::GetCapturedStderr().find("truncated or corrupt"), std::string::npos);
}

TEST(CodeObject, MemoryThatEndsTooSoonIsNoFault) {
  constexpr std::size_t kPage = 4096;
  auto* pages =
      static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_NONE), 0);
  for (const std::size_t kept : {8, 39, 40, 3000}) {
    code().copy(pages + kPage - kept, kept);
    hipModule_t module = nullptr;
    EXPECT_EQ(hipModuleLoadData(&module, pages + kPage - kept), hipErrorInvalidImage);
  }
  munmap(pages, 2 * kPage);
}

TEST(CodeObject, OneForAmdIsNamedAsSuch) {
  const std::string elf = std::string("\177ELF\2\1\1@") + std::string(10, '\0') + '\340' + std::string(45, '\0');
  for (const std::string& bytes : {elf, std::string("__CLANG_OFFLOAD_BUNDLE__"), std::string("CCOB")}) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(load_as_file(bytes), hipErrorNoBinaryForGpu);
    EXPECT_NE(testing::internal::GetCapturedStderr().find("Rebuild it with Rukh"), std::string::npos);
  }
}

TEST(CodeObject, LoadedOnesHoldNoDescriptorAndKeepApart) {
  const auto descriptors = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const std::string bytes = code();
  const Module first(bytes.data());
  const auto before = descriptors();
  std::list<Module> modules;
  std::set<void*> tables;
  for (int i = 0; i < 100; ++i) {
    tables.insert(modules.emplace_back(bytes.data()).global("table", 3));
  }
  EXPECT_EQ(tables.size(), modules.size());
  EXPECT_EQ(descriptors(), before);
}

TEST(CodeObject, UnloadingWaitsForNoStream) {
  const Buffer values(Ints{0, 0, 0});
  const Stream stream;
  Gate gate(stream);
  {
    const Module module(code().data());
    int* data = values.data();
    void* arguments[] = {static_cast<void*>(&data)};
    hipFunction_t function = nullptr;
    ASSERT_OK(hipModuleGetFunction(&function, module.get(), "look_up"));
    ASSERT_OK(hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, stream, arguments, nullptr));
  }
  gate.open();
  EXPECT_EQ(values.read(), (Ints{60, 40, 20}));
}

TEST(CodeObject, LoadsLeaveNothingBehind) {
  const auto count = [](const char* folder) { return std::distance(fs::directory_iterator(folder), {}); };
  const auto resident_pages = [] {
    long size = 0;
    long resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident;
  };
  const std::string bytes = code();
  const auto use = [&](int times) {
    while (times-- > 0) ASSERT_EQ(Module(bytes.data()).run("look_up", {0, 0, 0}), (Ints{60, 40, 20}));
  };
  use(100);
  const auto descriptors = count("/proc/self/fd");
  const long pages = resident_pages();
  use(1000);
  EXPECT_EQ(count("/proc/self/fd"), descriptors);
  if (!__has_feature(thread_sanitizer)) EXPECT_LT(resident_pages() - pages, 250);  // TSan's history grows
}

}  // namespace
