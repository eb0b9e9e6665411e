// The CPU device's memory is apart from the host's, and its size is what it takes.
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "runtime/fresh_process.hpp"
#include "runtime/graphs.hpp"

namespace {

const Environment kSmallDevice{{"RUKH_CPU_MEMORY", "32M"}};

constexpr bool kHasShadow = __has_feature(address_sanitizer) + __has_feature(thread_sanitizer) != 0;

// Makes the calling thread's steady clock run fast; see clock_gettime below.
thread_local int seconds_for_each_reading = 0;
thread_local int seconds_skipped = 0;

long resident_megabytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages >> 8;
}

void* from_kernel(std::size_t bytes) {
  const Buffer<char*> block({nullptr});
  EXPECT_OK(launch(allocate_each, 1, 1, nullptr, block.data(), bytes));
  return block.read()[0];
}

TEST(DeviceMemory, ASmallOverrunReachesNothingOfTheHosts) {
  in_fresh_process({}, [] {
    std::vector<std::vector<char>> own;
    std::vector<std::pair<char*, std::size_t>> blocks;
    for (const std::size_t bytes : {16, 4000, 4096, 200'000, 1 << 20, 4 << 20}) {
      for (int kind = 0; kind < 5; ++kind) {
        void* memory = kind == 0 ? from_kernel(bytes) : nullptr;
        if (kind == 1) ASSERT_OK(hipMalloc(&memory, bytes));
        if (kind == 2) ASSERT_OK(hipHostMalloc(&memory, bytes));
        if (kind == 3) ASSERT_OK(hipMallocManaged(&memory, bytes));
        if (kind == 4) ASSERT_OK(hipMallocAsync(&memory, bytes, nullptr));
        blocks.emplace_back(static_cast<char*>(memory), bytes);
        own.emplace_back(bytes, 7);
      }
    }
    blocks.emplace_back(reinterpret_cast<char*>(&managed_variable()), 4);
    for (const auto& [start, bytes] : blocks) {
      for (char* outside : {start - (64 << 10), start + bytes})
        ASSERT_OK(launch(affine, 64, 256, nullptr, reinterpret_cast<int*>(outside), 0, -1));
    }
    ASSERT_OK(hipDeviceSynchronize());
    for (const std::vector<char>& each : own) EXPECT_EQ(each, std::vector<char>(each.size(), 7));
    EXPECT_NE(from_kernel(16), nullptr);
    EXPECT_OK(hipDeviceReset());
  });
}

TEST(DeviceMemory, ALargerOverrunIsAFaultOfTheKernel) {
  const auto overrun = [] {
    const Buffer x(std::vector(1 << 20, 0));
    ASSERT_OK(launch(affine, 8192, 256, nullptr, x.data(), 0, -1));
    ASSERT_OK(hipDeviceSynchronize());
  };
  const std::string errors = in_fresh_process({}, overrun, SIGABRT);
  EXPECT_HAS(errors, "kernel affine");
}

TEST(DeviceMemory, AFullDeviceTakesItsSize) {
  in_fresh_process(kSmallDevice, [] {
    ASSERT_OK(hipInit(0));
    const long before = resident_megabytes();
    for (const std::size_t bytes : {16, 9000, 600'000, 1 << 20, 3 << 20, 8 << 20}) {
      std::vector<void*> blocks;
      for (void* block = nullptr; hipMalloc(&block, bytes) == hipSuccess; blocks.push_back(block))
        std::memset(block, 1, bytes);
      EXPECT_EQ(blocks.size(), (32 << 20) / ((bytes + 4095) / 4096 * 4096));
      if (!kHasShadow) EXPECT_LE(resident_megabytes() - before, 40) << bytes;
      for (void* block : blocks) ASSERT_OK(hipFree(block));
    }
  });
}

TEST(DeviceMemory, KernelsAllocateFromIt) {
  in_fresh_process(kSmallDevice, [] {
    const Buffer blocks(std::vector<char*>(4096));
    const std::size_t whole = free_bytes();
    for (const std::size_t bytes : {1 << 20, 5000, 2048, 48, 1}) {
      ASSERT_OK(launch(allocate_each, 64, 64, nullptr, blocks.data(), bytes));
      std::vector<char*> got = blocks.read();
      std::erase(got, nullptr);
      std::ranges::sort(got);
      EXPECT_EQ(got.size(), bytes > 4096 ? whole / ((bytes + 4095) / 4096 * 4096) : 4096) << bytes;
      EXPECT_LE(free_bytes() + got.size() * bytes, whole);
      EXPECT_EQ(std::ranges::adjacent_find(got, [&](char* low, char* high) { return low + bytes > high; }), got.end());
      for (char* block : got) ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block) % 16, 0);
      ASSERT_OK(launch(free_each, 64, 64, nullptr, blocks.data()));
      ASSERT_OK(hipDeviceSynchronize());
      if (bytes > 4096) EXPECT_EQ(free_bytes(), whole);
    }
    EXPECT_EQ(from_kernel(SIZE_MAX), nullptr);
  });
}

// A host thread that waits may run the kernel itself.
TEST(DeviceMemory, ThreadsThatEndTakeNoneOfTheKernelsHeapAlong) {
  in_fresh_process({{"RUKH_CPU_MEMORY", "32M"}, {"RUKH_THREADS", "2"}}, [] {
    for (int i = 0; i < 200; ++i) std::thread([] { EXPECT_NE(from_kernel(2048), nullptr); }).join();
    EXPECT_GT(free_bytes(), 28 << 20);
  });
}

TEST(DeviceMemory, EveryKindOfAllocationWaitsForPendingFrees) {
  in_fresh_process(kSmallDevice, [] {
    const hipMemAllocationProp properties{
        hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}, nullptr, {}};
    const Stream stream;
    for (int kind = 0; kind < 3; ++kind) {
      void* memory = nullptr;
      hipMemGenericAllocationHandle_t storage = nullptr;
      ASSERT_OK(hipMallocAsync(&memory, 20 << 20, stream));
      Gate gate(stream);
      ASSERT_OK(hipFreeAsync(memory, stream));
      EXPECT_EQ(hipMalloc(&memory, 33 << 20), hipErrorOutOfMemory);  // no wait would help
      gate.open();
      ASSERT_OK(kind == 0   ? hipMalloc(&memory, 30 << 20)
                : kind == 1 ? hipMallocAsync(&memory, 30 << 20, stream)
                            : hipMemCreate(&storage, 30 << 20, &properties, 0));
      ASSERT_OK(storage ? hipMemRelease(storage) : hipFree(memory));
    }
  });
}

/// A graph that fills its temporaries with their numbers, and copies a word of each. Those of a round live together.
hipGraphExec_t with_temporaries(const std::vector<std::vector<std::size_t>>& megabytes, int* results) {
  const Stream stream;
  int number = 0;
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (const std::vector<std::size_t>& round : megabytes) {
    std::vector<int*> live;
    for (const std::size_t size : round) {
      EXPECT_OK(hipMallocAsync(&live.emplace_back(), size << 20, stream));
      EXPECT_OK(hipMemsetD32Async(live.back(), number++, size << 18, stream));
    }
    for (int* temporary : live) {
      EXPECT_OK(hipMemcpyAsync(results++, temporary, sizeof(int), hipMemcpyDefault, stream));
      EXPECT_OK(hipFreeAsync(temporary, stream));
    }
  }
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipGraphInstantiate(&executable, Graph(stream), nullptr, nullptr, 0));
  return executable;
}

TEST(DeviceMemory, TheWaitForPendingFreesEnds) {
  in_fresh_process(kSmallDevice, [] {
    const Stream held;
    void* memory = nullptr;
    ASSERT_OK(hipMallocAsync(&memory, 24 << 20, held));
    Gate gate(held);
    ASSERT_OK(hipFreeAsync(memory, held));

    // The gate opens only after the call, so without a limit it would never return.
    seconds_for_each_reading = 1;
    EXPECT_EQ(hipMalloc(&memory, 24 << 20), hipErrorOutOfMemory);
    seconds_for_each_reading = 0;
    EXPECT_GT(seconds_skipped, 2) << "it did not wait";

    gate.open();
    EXPECT_OK(hipMalloc(&memory, 24 << 20));
  });
}

TEST(DeviceMemory, SmallTemporariesOfAGraphFollowALargeOne) {
  in_fresh_process(kSmallDevice, [] {
    const Buffer results(std::vector(8, -1));
    const std::size_t before = free_bytes();
    hipGraphExec_t executable = with_temporaries({{28}, {5, 5, 5, 5, 5}, {1}, {30}}, results.data());
    for (int round = 0; round < 3; ++round) ASSERT_OK(hipGraphLaunch(executable, nullptr));
    EXPECT_EQ(results.read(), iota(8));
    ASSERT_OK(hipDeviceGraphMemTrim(0));
    EXPECT_EQ(free_bytes(), before);
    ASSERT_OK(hipGraphExecDestroy(executable));
    EXPECT_EQ(free_bytes(), before);
  });
}

TEST(DeviceMemory, GraphsShareItWithEachOtherAndTheProgram) {
  in_fresh_process(kSmallDevice, [] {
    const Buffer results(std::vector(2, -1));
    const long before = resident_megabytes();
    std::vector<hipGraphExec_t> executables(6);
    for (hipGraphExec_t& executable : executables) executable = with_temporaries({{1, 20}}, results.data());
    for (hipGraphExec_t executable : executables) ASSERT_OK(hipGraphLaunch(executable, nullptr));
    EXPECT_EQ(results.read(), iota(2));
    EXPECT_TRUE(kHasShadow || resident_megabytes() - before < 40);

    void* memory = nullptr;
    ASSERT_OK(hipMalloc(&memory, 20 << 20));
    EXPECT_EQ(hipGraphLaunch(executables[0], nullptr), hipErrorOutOfMemory);
    ASSERT_OK(hipFree(memory));
    ASSERT_OK(hipGraphLaunch(executables[0], nullptr));
  });
}

TEST(DeviceMemory, FreeingPinnedMemoryWaitsForNoOtherDevice) {
  in_fresh_process({{"RUKH_CPU_DEVICES", "2"}}, [] {
    int* pinned = nullptr;
    ASSERT_OK(hipHostMalloc(&pinned, 4 << 20));
    ASSERT_OK(hipSetDevice(1));
    Gate gate(nullptr);
    ASSERT_OK(launch(affine, 1, 1, nullptr, pinned, 1, 1));
    EXPECT_OK(hipHostFree(pinned));
    gate.open();
    EXPECT_OK(hipDeviceSynchronize());
  });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const int result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (result == 0 && clock == CLOCK_MONOTONIC) time->tv_sec += seconds_skipped += seconds_for_each_reading;
  return result;
}
