// Calls that wait for nothing unrelated on AMD wait for nothing unrelated here, and pools wait when they must.
#include <array>
#include <list>

#include "runtime/graphs.hpp"

namespace {

/// Each test runs beside a kernel that waits for its end.
class BesideAKernel : public Loaded {
 protected:
  void start() const { ASSERT_OK(launch(await_briefly, 1, 1, stream_, flag_.data(), seen_.data())); }

  void finish() const {
    flag_.set(1);
    EXPECT_OK(hipStreamSynchronize(stream_));
    EXPECT_EQ(seen_.read()[0], 1) << "the kernel gave up";
  }

  const Word flag_;
  const Buffer<> seen_{{0}};
  const Stream stream_{hipStreamNonBlocking};
};

TEST_F(BesideAKernel, MemoryCanBeShared) {
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, {hipMemLocationTypeDevice, 0}, nullptr, 0, {}};
  const Buffer x(iota(1 << 19));
  hipMemPool_t pool = nullptr;
  void* pooled = nullptr;
  ASSERT_OK(hipMemPoolCreate(&pool, &properties));
  ASSERT_OK(hipMallocFromPoolAsync(&pooled, 4, pool, nullptr));
  start();
  hipIpcMemHandle_t handle;
  hipMemPoolPtrExportData data;
  EXPECT_OK(hipIpcGetMemHandle(&handle, x.data()));
  EXPECT_OK(hipMemPoolExportPointer(&data, pooled));
  finish();
  EXPECT_EQ(x.read(), iota(1 << 19));
  EXPECT_OK(hipFree(pooled));
  EXPECT_OK(hipMemPoolDestroy(pool));
}

TEST_F(BesideAKernel, MemoryCanBeUnmapped) {
  const hipMemAllocationProp properties{
      hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}, nullptr, {}};
  constexpr std::size_t kBytes = 2 << 20;
  hipMemGenericAllocationHandle_t storage = nullptr;
  void* range = nullptr;
  ASSERT_OK(hipMemCreate(&storage, kBytes, &properties, 0));
  ASSERT_OK(hipMemAddressReserve(&range, kBytes, 0, nullptr, 0));
  ASSERT_OK(hipMemMap(range, kBytes, 0, storage, 0));
  start();
  EXPECT_OK(hipMemUnmap(range, kBytes));
  finish();
  EXPECT_OK(hipMemRelease(storage));
  EXPECT_OK(hipMemAddressFree(range, kBytes));
}

TEST_F(BesideAKernel, AGraphThatIsStillToRunCanBeDestroyed) {
  int destroyed = 0;
  hipUserObject_t object = nullptr;
  int* temporary = nullptr;
  const Word result;
  ASSERT_OK(hipUserObjectCreate(
      &object, &destroyed, [](void* count) { ++*static_cast<int*>(count); }, 1, hipUserObjectNoDestructorSync));
  ASSERT_OK(hipStreamBeginCapture(stream_, hipStreamCaptureModeGlobal));
  ASSERT_OK(hipMallocAsync(&temporary, 4 << 20, stream_));
  ASSERT_OK(hipMemsetD32Async(temporary, 7, 1, stream_));
  ASSERT_OK(hipMemcpyAsync(result.data(), temporary, 4, hipMemcpyDefault, stream_));
  ASSERT_OK(hipFreeAsync(temporary, stream_));
  {
    const Graph graph(stream_);
    ASSERT_OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
    start();
    EXPECT_OK(hipGraphLaunch(Executable(graph), stream_));
  }
  EXPECT_EQ(destroyed, 0);
  finish();
  EXPECT_EQ(destroyed, 1);
  EXPECT_EQ(result.get(), 7);
}

TEST_F(BesideAKernel, GraphsCanBeMadeRunAndDestroyed) {
  const Buffer x(std::vector(2000, 0));
  const Stream other(hipStreamNonBlocking);
  const std::array<Graph, 3> graphs;
  std::list<Executable> early;
  for (const int width : {1, 4, 2000}) {
    const Graph& graph = graphs[early.size()];
    std::vector<hipGraphNode_t> ends(width);
    for (int i = 0; i < 2000; ++i) {
      hipGraphNode_t& end = ends[i % width];
      end = add_affine(graph, std::vector(end ? 1 : 0, end), x.data() + i, 1, 1);
    }
    early.emplace_back(graph);
  }
  start();
  for (const Graph& graph : graphs) {
    EXPECT_OK(hipGraphLaunch(early.front(), other));
    early.pop_front();
    EXPECT_OK(hipGraphLaunch(Executable(graph), other));
    EXPECT_OK(hipStreamSynchronize(other));
  }
  finish();
  EXPECT_EQ(x.read(), std::vector(2000, 6));
}

TEST_F(BesideAKernel, StreamsCanBeMadeHoweverManyThereAre) {
  const Graph graph;
  for (int i = 0; i < 16; ++i) add_affine(graph, {}, seen_.data(), 1, 0);
  std::list<Executable> executables;
  for (int i = 0; i < 20; ++i) executables.emplace_back(graph);
  const std::array<Stream, 300> before;
  start();
  const std::array<Stream, 50> beside;
  finish();
}

TEST(Sharing, LosesNoWriteOfARunningKernel) {
  for (int round = 0; round < 10; ++round) {
    const Buffer x(std::vector(1 << 20, 0));
    const Word stop;
    const Word rounds;
    const Stream stream(hipStreamNonBlocking);
    ASSERT_OK(launch(count_until, 1, 1, stream, stop.data(), x.data(), rounds.data()));
    while (read(x.data(), 1)[0] == 0) std::this_thread::yield();
    hipIpcMemHandle_t handle;
    EXPECT_OK(hipIpcGetMemHandle(&handle, x.data()));
    stop.set(1);
    ASSERT_OK(hipStreamSynchronize(stream));
    ASSERT_EQ(read(x.data(), 1)[0], rounds.get());
  }
}

TEST(Pools, WaitForFreesBeforeTheyFail) {
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}, nullptr, 4 << 20, {}};
  hipMemPool_t pool = nullptr;
  ASSERT_OK(hipMemPoolCreate(&pool, &properties));
  const Stream held;
  const Stream other;
  void* block = nullptr;
  ASSERT_OK(hipMallocFromPoolAsync(&block, 3 << 20, pool, held));
  Gate gate(held);
  ASSERT_OK(hipFreeAsync(block, held));

  // For a block that fits, it is the stream that waits.
  ASSERT_OK(hipMallocFromPoolAsync(&block, 3 << 20, pool, other));
  EXPECT_EQ(hipStreamQuery(other), hipErrorNotReady);
  ASSERT_OK(hipFreeAsync(block, other));
  gate.open();
  ASSERT_OK(hipMallocFromPoolAsync(&block, 4 << 20, pool, held));
  EXPECT_TRUE(gate.passed());
  EXPECT_OK(hipFree(block));
  EXPECT_OK(hipMemPoolDestroy(pool));
}

TEST(Callbacks, OfDifferentStreamsTakeTurns) {
  struct Count {
    std::atomic<int> inside = 0;
    std::atomic<int> overlaps = 0;
  } count;
  const auto visit = [](void* data) {
    auto& count = *static_cast<Count*>(data);
    count.overlaps += ++count.inside != 1;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    --count.inside;
  };
  const Stream streams[4];
  for (int i = 0; i < 100; ++i) ASSERT_OK(hipLaunchHostFunc(streams[i % 4], visit, &count));
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_LT(count.overlaps, 50);  // one that the system holds up for long loses its turn
}

// Streams leave the lists of those with work when they are seen idle, and must come back with their next work.
TEST(IdleStreams, AreWaitedForAgainOnceTheyHaveWork) {
  const Stream streams[3];
  const Word x;
  for (int round = 0; round < 9; ++round) {
    Gate gate(streams[round / 3]);
    EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
    gate.open();
    if (round % 3 == 0) ASSERT_OK(hipDeviceSynchronize());
    if (round % 3 == 1) ASSERT_OK(hipStreamSynchronize(nullptr));
    if (round % 3 == 2) read(x.data(), 1);
    EXPECT_TRUE(gate.passed());
    ASSERT_OK(hipDeviceSynchronize());
  }
}

}  // namespace
