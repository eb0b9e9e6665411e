// A kernel's fault ends the process in ROCm 6, and is the status of all later calls in ROCm 7.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "runtime/roots/kernels.hpp"
#include "runtime/support.hpp"

namespace {

/// Each case runs in a new process.
class Fault : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void limit_core(rlim_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = bytes;
    setrlimit(RLIMIT_CORE, &limit);
  }

  /// Ends with 0 if `cause` and then a wait lead to `status`, for good.
  template <class Cause>
  [[noreturn]] static void run(const Cause& cause, hipError_t status, rlim_t core_bytes = 0) {
    alarm(60);
    limit_core(core_bytes);
    cause();
    void* memory = nullptr;
    bool holds = hipDeviceSynchronize() == status && hipGetLastError() == status && hipGetLastError() == status &&
                 hipMalloc(&memory, 4) == status && !memory && hipDeviceReset() == status;
    std::thread([&] { holds = holds && hipPeekAtLastError() == status; }).join();
    std::exit(!holds);
  }

  static bool as_this_root(int outcome) {
    return kIs7 ? testing::ExitedWithCode(0)(outcome) : testing::KilledBySignal(SIGABRT)(outcome);
  }

  static void store_at_null() { launch(store_one, 64, 64, nullptr, nullptr); }
};

constexpr const char* kMemoryFault = "a memory fault at|a kernel failed on the NVIDIA GPU";

TEST_F(Fault, OfMemory) { EXPECT_EXIT(run(store_at_null, hipErrorIllegalAddress), as_this_root, kMemoryFault); }

TEST_F(Fault, OfAnAssertion) {
  const auto cause = [] { launch(assert_zero, 64, 64, nullptr, 1); };
  EXPECT_EXIT(run(cause, hipErrorLaunchFailure), as_this_root, "an assertion failed");
}

TEST_F(Fault, EndsBlocksThatWait) {
  const auto cause = [] { launch(wait_for_last, 4, 1, nullptr, nullptr, Word().data()); };
  EXPECT_EXIT(run(cause, hipErrorIllegalAddress), as_this_root, kMemoryFault);
}

TEST_F(Fault, EndsAGridAtItsBarrier) {
  const auto cause = [] {
    int* x = nullptr;
    void* arguments[] = {&x};
    hipLaunchCooperativeKernel(stub(meet_after_store), 4, 1, arguments, 0, nullptr);
  };
  EXPECT_EXIT(run(cause, hipErrorIllegalAddress), as_this_root, kMemoryFault);
}

TEST_F(Fault, DropsTheWorkBehindItOnTheCpu) {
  const auto cause = [] {
    const Word word;
    Gate gate(nullptr);
    store_at_null();
    launch(store_one, 1, 1, nullptr, word.data());
    hipStreamWaitValue32(nullptr, word.data(), 2, hipStreamWaitValueEq, ~0U);
    hipLaunchHostFunc(nullptr, [](void*) { std::_Exit(2); }, nullptr);
    gate.open();
    if (hipStreamSynchronize(nullptr) != hipErrorIllegalAddress || word.get() != 0) std::_Exit(3);
  };
  EXPECT_EXIT(run(cause, hipErrorIllegalAddress), as_this_root, kMemoryFault);
}

TEST_F(Fault, AbortsIfTheSettingSaysSo) {
  const auto cause = [] {
    setenv("HIP_SKIP_ABORT_ON_GPU_ERROR", "0", 1);
    store_at_null();
  };
  EXPECT_EXIT(run(cause, hipErrorIllegalAddress), testing::KilledBySignal(SIGABRT), kMemoryFault);
}

TEST_F(Fault, AbortsIfCoreDumpsAreOn) {
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  const auto expected = [&](int outcome) {
    return limit.rlim_max == 0 ? as_this_root(outcome) : testing::KilledBySignal(SIGABRT)(outcome);
  };
  // Linux writes no dump at a limit of one byte.
  EXPECT_EXIT(run(store_at_null, hipErrorIllegalAddress, 1), expected, kMemoryFault);
}

}  // namespace
