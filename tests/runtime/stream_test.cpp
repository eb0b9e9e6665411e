// The order of work, the waits, events and callbacks.
#include <random>

#include "runtime/support.hpp"

namespace {

using Streams = Loaded;
using Events = Loaded;

TEST_F(Streams, NullStreamAndBlockingStreamsWaitForEachOther) {
  const Stream created;
  for (hipStream_t blocking : {hipStream_t(created), hipStreamPerThread}) {
    for (const auto& [first, second] : {std::pair{blocking, hipStream_t{}}, std::pair{hipStreamLegacy, blocking}}) {
      const Word x(1);
      Gate gate(first);
      ASSERT_OK(launch(affine, 1, 1, first, x.data(), 2, 0));
      ASSERT_OK(launch(affine, 1, 1, second, x.data(), 1, 5));
      EXPECT_EQ(hipStreamQuery(second), hipErrorNotReady);
      gate.open();
      ASSERT_OK(hipStreamSynchronize(second));
      EXPECT_EQ(x.get(), 7);
    }
  }
}

TEST_F(Streams, NullStreamQueryAndWaitCoverBlockingStreams) {
  const Stream held;
  const Stream other;
  const Word x;
  Gate gate(held);
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  // The query has not tied the two blocking streams together.
  ASSERT_OK(launch(affine, 1, 1, other, x.data(), 1, 1));
  ASSERT_OK(hipStreamSynchronize(other));
  gate.open();
  ASSERT_OK(hipStreamSynchronize(nullptr));
  EXPECT_TRUE(gate.passed());
}

TEST_F(Streams, NonBlockingStreamIgnoresTheNullStream) {
  const Stream stream(hipStreamNonBlocking);
  const Word x;
  const Gate gate(nullptr);
  ASSERT_OK(launch(affine, 1, 1, stream, x.data(), 1, 1));
  ASSERT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(x.get(), 1);
}

TEST_F(Streams, FreeingAndDestroyingWait) {
  const Stream stream(hipStreamNonBlocking);
  const auto expect_wait = [&](const auto& call) {
    Gate gate(stream);
    gate.open();
    EXPECT_OK(call());
    EXPECT_TRUE(gate.passed());
  };
  void* memory = nullptr;
  ASSERT_OK(hipMalloc(&memory, 16));
  expect_wait([&] { return hipFree(memory); });
  ASSERT_OK(hipHostMalloc(&memory, 16));
  expect_wait([&] { return hipHostFree(memory); });
  std::vector<char> own(100);
  ASSERT_OK(hipHostRegister(own.data(), own.size(), 0));
  expect_wait([&] { return hipHostUnregister(own.data()); });
  expect_wait(hipDeviceSynchronize);

  const Gate gate(stream);
  EXPECT_OK(hipFree(nullptr));
  EXPECT_EQ(hipFree(own.data()), hipErrorInvalidValue);
}

TEST_F(Streams, CopiesWaitOnlyWhereTheHostCouldTell) {
  const Buffer a(iota(4096));
  const Buffer b(std::vector<int>(4096));
  const Word pinned;
  int pageable = -1;
  Gate gate(nullptr);
  ASSERT_OK(hipMemcpy(b.data(), a.data(), 4096 * sizeof(int), hipMemcpyDeviceToDevice));
  ASSERT_OK(hipMemset(a.data(), 0, 4096));
  ASSERT_OK(hipMemcpyAsync(pinned.data(), b.data() + 5, sizeof(int), hipMemcpyDeviceToHost));
  gate.open();
  ASSERT_OK(hipMemcpyAsync(&pageable, b.data() + 9, sizeof(int), hipMemcpyDeviceToHost));
  EXPECT_TRUE(gate.passed());
  EXPECT_EQ(pageable, 9);
  EXPECT_EQ(pinned.get(), 5);
}

TEST_F(Streams, RowsOfOrdinaryMemoryAreTakenAtOnce) {
  const Word flag;
  const Buffer x(std::vector<int>(4096));
  std::vector<int> rows = iota(6);
  ASSERT_OK(launch(await_flag, 1, 1, nullptr, flag.data()));
  EXPECT_OK(hipMemcpy2DAsync(x.data(), 8, rows.data(), 12, 8, 2, hipMemcpyHostToDevice));
  rows.assign(6, -1);
  flag.set(1);
  EXPECT_EQ(read(x.data(), 5), (std::vector{0, 1, 3, 4, 0}));
}

TEST_F(Streams, KernelStartsWithNoFurtherCall) {
  const Word flag;
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // the workers fall asleep
  ASSERT_OK(launch(set_flag, 1, 1, nullptr, flag.data()));
  while (flag.get() == 0) std::this_thread::yield();
}

TEST_F(Streams, SpinningKernelsDoNotStarveTheOneThatReleasesThem) {
  const Word flag;
  const Stream streams[5]{};
  for (int i = 0; i < 4; ++i) ASSERT_OK(launch(await_flag, 2, 1, streams[i], flag.data()));
  ASSERT_OK(launch(set_flag, 1, 1, streams[4], flag.data()));
  EXPECT_OK(hipDeviceSynchronize());
}

TEST_F(Streams, WaitForTheDeviceFindsTheBusyOnesAmongMany) {
  std::vector<hipStream_t> streams(300);
  for (hipStream_t& stream : streams) ASSERT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  const Word x;
  const auto dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
  for (int round = 0; round < 6; ++round) {
    hipStream_t stream = streams[round % 3 * 149];
    ASSERT_OK(hipLaunchHostFunc(stream, dawdle, nullptr));
    ASSERT_OK(launch(affine, 1, 1, stream, x.data(), 1, 1));
    ASSERT_OK(hipDeviceSynchronize());
    EXPECT_OK(hipStreamQuery(stream));
    EXPECT_EQ(x.get(), round + 1);
  }
  for (hipStream_t stream : streams) EXPECT_OK(hipStreamDestroy(stream));
}

TEST_F(Streams, CallbackRunsOnAnotherThreadInOrder) {
  struct Seen {
    const Word* x;
    int value;
    std::thread::id thread;
    hipStream_t stream;
  };
  const Stream stream;
  const Word x(3);
  Seen seen{&x, 0, {}, nullptr};
  const auto note = [](hipStream_t in, hipError_t, void* data) {
    auto& at = *static_cast<Seen*>(data);
    at = {at.x, at.x->get(), std::this_thread::get_id(), in};
  };
  ASSERT_OK(launch(affine, 1, 1, stream, x.data(), 2, 0));
  ASSERT_OK(hipStreamAddCallback(stream, note, &seen, 0));
  ASSERT_OK(launch(affine, 1, 1, stream, x.data(), 2, 0));
  ASSERT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(seen.value, 6);
  EXPECT_EQ(seen.stream, stream);
  EXPECT_NE(seen.thread, std::this_thread::get_id());
}

TEST_F(Streams, WaitsForAValueAndWritesOne) {
  const Stream stream;
  const Word signal;
  const Word result;
  ASSERT_OK(hipStreamWaitValue32(stream, signal.data(), 5, hipStreamWaitValueGte));
  ASSERT_OK(hipStreamWriteValue32(stream, result.data(), 42, 0));
  signal.set(4);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(result.get(), 0);
  signal.set(6);
  ASSERT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(result.get(), 42);
}

TEST_F(Streams, WaitsForEachConditionUnderAMaskInAnyMemory) {
  struct Case {
    unsigned condition;
    std::uint32_t mask, value, too_early, in_time;
  };
  constexpr Case kCases[] = {{hipStreamWaitValueGte, ~0U, 5, 4, 5},
                             {hipStreamWaitValueGte, 0xf0, 0x50, 0xf4f, 0x60},
                             {hipStreamWaitValueEq, 0xff, 0x12, 0x13, 0xab12},
                             {hipStreamWaitValueAnd, 0xf0, 0x3c, 0xcf, 0x10},
                             {hipStreamWaitValueNor, 0xf0, 0x30, 0xc0, 0x4f}};
  const Stream waiter(hipStreamNonBlocking);
  const Stream writer(hipStreamNonBlocking);
  // On NVIDIA, small and large allocations are of different kinds.
  for (const std::size_t count : {2, 1 << 16}) {
    for (const bool wide : {false, true}) {
      const Buffer words{std::vector<std::uint64_t>(count)};
      const auto write = [&](std::uint64_t value) {
        ASSERT_OK(wide ? hipStreamWriteValue64(writer, words.data(), value << 32, 0)
                       : hipStreamWriteValue32(writer, words.data(), value, 0));
        ASSERT_OK(hipStreamSynchronize(writer));
      };
      for (const auto [condition, mask, value, too_early, in_time] : kCases) {
        write(too_early);
        ASSERT_OK(wide ? hipStreamWaitValue64(waiter, words.data(), std::uint64_t{value} << 32, condition,
                                              std::uint64_t{mask} << 32)
                       : hipStreamWaitValue32(waiter, words.data(), value, condition, mask));
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        EXPECT_EQ(hipStreamQuery(waiter), hipErrorNotReady) << value;
        write(in_time);
        ASSERT_OK(hipStreamSynchronize(waiter));
      }
    }
  }
}

TEST_F(Streams, PerThreadTwinsUseAStreamOfTheThreadsOwn) {
  const Buffer x(std::vector{8});
  const Gate gate(hipStreamPerThread);
  EXPECT_EQ(hipStreamQuery_spt(nullptr), hipErrorNotReady);
  std::thread([&] {
    int value = 0;
    EXPECT_OK(hipMemcpy_spt(&value, x.data(), sizeof value, hipMemcpyDeviceToHost));
    EXPECT_EQ(value, 8);
  }).join();
}

TEST_F(Streams, BadHandlesAreRefused) {
  hipStream_t stream = nullptr;
  EXPECT_EQ(hipStreamCreateWithFlags(&stream, 8), hipErrorInvalidValue);
  ASSERT_OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -50));
  int priority = 0;
  EXPECT_OK(hipStreamGetPriority(stream, &priority));
  EXPECT_EQ(priority, -1);
  ASSERT_OK(hipStreamDestroy(stream));
  const Stream successor;
  EXPECT_EQ(hipStreamQuery(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamSynchronize(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamDestroy(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(launch(set_flag, 1, 1, stream, nullptr), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipEventQuery(reinterpret_cast<hipEvent_t>(hipStream_t(successor))), hipErrorInvalidHandle);
}

TEST_F(Streams, LastErrorFollowsRocm6) {
  EXPECT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  std::thread([] { EXPECT_OK(hipPeekAtLastError()); }).join();
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(hipGetLastError());
  EXPECT_EQ(hipSetDevice(99), hipErrorInvalidDevice);
  EXPECT_OK(hipSetDevice(0));
  EXPECT_OK(hipGetLastError());
}

/// Each thread passes one chain of updates through random streams, tied by events, with random pauses that catch the
/// workers at each stage of going to sleep.
TEST_F(Streams, ManyThreadsKeepTheirOrder) {
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([seed] {
      std::mt19937 random(seed);
      const Stream own[]{Stream(), Stream(hipStreamNonBlocking)};
      const hipStream_t streams[]{own[0], own[1], nullptr, hipStreamPerThread};
      const Event event(seed % 2 ? hipEventDisableTiming : hipEventDefault);
      const Buffer x(std::vector<int>(4096));
      unsigned expected = 0;
      for (int step = 0; step < 1500; ++step) {
        hipStream_t stream = streams[random() % 4];
        const int factor = step % 8 == 0 ? -1 : 1;
        ASSERT_OK(hipStreamWaitEvent(stream, event));
        ASSERT_OK(launch(affine, 64, 64, stream, x.data(), factor, step));
        ASSERT_OK(hipEventRecord(event, stream));
        expected = expected * factor + step;
        if (random() % 8 == 0) ASSERT_OK(hipEventSynchronize(event));
        if (random() % 64 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000));
      }
      ASSERT_OK(hipEventSynchronize(event));
      EXPECT_EQ(x.read(), std::vector<int>(4096, expected));
    });
  }
}

TEST_F(Events, WaitIsForTheRecordThatWasLatestThen) {
  const Stream producer(hipStreamNonBlocking);
  const Stream consumer(hipStreamNonBlocking);
  const Stream idle(hipStreamNonBlocking);
  const Event event;
  const Word x(1);
  EXPECT_OK(hipEventQuery(event));
  Gate gate(producer);
  ASSERT_OK(launch(affine, 1, 1, producer, x.data(), 2, 0));
  ASSERT_OK(hipEventRecord(event, producer));
  EXPECT_EQ(hipEventQuery(event), hipErrorNotReady);
  ASSERT_OK(hipStreamWaitEvent(consumer, event));
  ASSERT_OK(hipEventRecord(event, idle));
  ASSERT_OK(hipEventRecord(event, idle));
  ASSERT_OK(launch(affine, 1, 1, consumer, x.data(), 1, 5));
  gate.open();
  ASSERT_OK(hipStreamSynchronize(consumer));
  EXPECT_EQ(x.get(), 7);
}

TEST_F(Events, MeasureTheWorkBetweenThem) {
  const Event start;
  const Event stop;
  const Event untimed(hipEventDisableTiming);
  float milliseconds = 0;
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  ASSERT_OK(hipEventRecord(start));
  ASSERT_OK(hipEventSynchronize(start));
  Gate gate(nullptr);
  ASSERT_OK(hipEventRecord(stop));
  ASSERT_OK(hipEventRecord(untimed));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);
  gate.open();
  ASSERT_OK(hipEventSynchronize(untimed));
  ASSERT_OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GT(milliseconds, 9);  // the gate sleeps for 10
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
}

TEST_F(Streams, KeepTheirAttributes) {
  const Stream first;
  const Stream second;
  hipStreamAttrValue value{.syncPolicy = hipSyncPolicyYield};
  ASSERT_OK(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value));
  ASSERT_OK(hipStreamCopyAttributes(second, first));
  value = {};
  EXPECT_EQ(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value), hipErrorInvalidValue);
  ASSERT_OK(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &value));
  EXPECT_EQ(value.syncPolicy, hipSyncPolicyYield);
  unsigned long long ids[2];
  ASSERT_OK(hipStreamGetId(first, &ids[0]));
  ASSERT_OK(hipStreamGetId(second, &ids[1]));
  EXPECT_NE(ids[0], ids[1]);
}

TEST_F(Events, OnlyAnotherProcessMayOpenASharedOne) {
  const Event shared(hipEventInterprocess | hipEventDisableTiming);
  hipIpcEventHandle_t handle{};
  hipEvent_t opened = nullptr;
  EXPECT_EQ(hipIpcOpenEventHandle(&opened, handle), hipErrorInvalidValue);
  EXPECT_EQ(hipIpcGetEventHandle(&handle, Event()), hipErrorInvalidConfiguration);
  ASSERT_OK(hipIpcGetEventHandle(&handle, shared));
  EXPECT_EQ(hipIpcOpenEventHandle(&opened, handle), hipErrorInvalidContext);
  for (int round = 0; round < 1200; ++round) ASSERT_OK(hipEventRecord(shared));
  EXPECT_OK(hipEventSynchronize(shared));
  EXPECT_OK(hipEventQuery(shared));
}

}  // namespace
