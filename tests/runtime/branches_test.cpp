// A graph's branches run side by side, and its temporaries share memory.
#include <algorithm>
#include <random>

#include "runtime/graphs.hpp"

namespace {

class Branches : public Loaded {
 protected:
  hipGraphNode_t add_waiter(hipGraph_t graph, const std::vector<hipGraphNode_t>& after, int flag = 0) const {
    return add_kernel(graph, after, await_briefly, flags_.data() + flag, seen_.data());
  }
  hipGraphNode_t add_setter(hipGraph_t graph, const std::vector<hipGraphNode_t>& after, int flag = 0) const {
    return add_kernel(graph, after, set_flag, flags_.data() + flag);
  }

  /// How many waiters saw their flag. Only the stream of the launch is waited for.
  int run(hipGraphExec_t executable) const {
    EXPECT_OK(hipMemsetAsync(flags_.data(), 0, 2 * sizeof(int), stream_));
    EXPECT_OK(hipMemsetAsync(seen_.data(), 0, sizeof(int), stream_));
    EXPECT_OK(hipGraphLaunch(executable, stream_));
    return seen_.read()[0];
  }

  const Buffer<> flags_{{0, 0}};
  const Buffer<> seen_{{0}};
  const Stream stream_;
};

TEST_F(Branches, MayWaitForEachOtherInTurn) {
  const Graph graph;
  add_setter(graph, {add_waiter(graph, {}, 0)}, 1);
  add_waiter(graph, {add_setter(graph, {}, 0)}, 1);
  const Executable executable(graph);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(run(executable), 2);
}

TEST_F(Branches, ManyMayWaitForTheLast) {
  const int waiters = on_cpu() ? 40 : 6;
  const Graph graph;
  hipGraphNode_t root = add_affine(graph, {}, seen_.data(), 1, 0);
  for (int i = 0; i < waiters; ++i) add_waiter(graph, {root});
  add_setter(graph, {root});
  EXPECT_EQ(run(Executable(graph)), waiters);
}

TEST_F(Branches, NoneOfVeryManyIsQueuedBehindOneThatWaits) {
  const Buffer x(std::vector(600, 0));
  const Graph graph;
  add_waiter(graph, {});
  std::vector<hipGraphNode_t> others(600);
  for (int i = 0; i < 600; ++i) others[i] = add_affine(graph, {}, x.data() + i, 1, 1);
  add_setter(graph, others);
  EXPECT_EQ(run(Executable(graph)), 1);
  EXPECT_EQ(x.read(), std::vector(600, 1));
}

TEST_F(Branches, ThoseOfChildGraphsToo) {
  const Graph child;
  add_waiter(child, {}, 0);
  add_waiter(child, {}, 1);
  add_setter(child, {}, 1);
  const Graph graph;
  hipGraphNode_t node = nullptr;
  ASSERT_OK(hipGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  add_setter(graph, {}, 0);
  add_affine(graph, {node}, seen_.data(), 10, 0);
  EXPECT_EQ(run(Executable(graph)), 20);
}

TEST_F(Branches, SurviveACaptureOfTheirLaunch) {
  const Graph graph;
  add_waiter(graph, {});
  add_setter(graph, {});
  ASSERT_OK(hipStreamBeginCapture(stream_, hipStreamCaptureModeGlobal));
  ASSERT_OK(hipGraphLaunch(Executable(graph), stream_));
  ASSERT_OK(launch(affine, 1, 1, stream_, seen_.data(), 10, 0));
  EXPECT_EQ(run(Executable(Graph(stream_))), 10);
}

TEST_F(Branches, AreNotHeldUpByACopyToOrdinaryMemory) {
  int copied = 0;
  const Graph graph;
  hipGraphNode_t node = add_waiter(graph, {});
  ASSERT_OK(hipGraphAddMemcpyNode1D(&node, graph, &node, 1, &copied, seen_.data(), 4, hipMemcpyDeviceToHost));
  add_setter(graph, {});
  EXPECT_EQ(run(Executable(graph)), 1);
  EXPECT_EQ(copied, 1);
}

TEST_F(Branches, ANodeMayComeToWait) {
  const Graph graph;
  std::vector<hipGraphNode_t> nodes(6);
  for (hipGraphNode_t& node : nodes) node = add_affine(graph, {}, flags_.data() + 1, 0, 0);
  add_affine(graph, {}, flags_.data(), 0, 1);
  const Executable executable(graph);
  EXPECT_EQ(run(executable), 0);
  const Graph other;
  hipKernelNodeParams waiter{};
  ASSERT_OK(hipGraphKernelNodeGetParams(add_waiter(other, {}), &waiter));
  for (hipGraphNode_t node : nodes) ASSERT_OK(hipGraphExecKernelNodeSetParams(executable, node, &waiter));
  EXPECT_EQ(run(executable), 6);
}

TEST_F(Branches, AHostNodeMayWaitForAKernel) {
  const Word flag;
  const auto await = [](void* word) {
    for (int i = 0; i < 5000 && std::atomic_ref(*static_cast<int*>(word)) == 0; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::atomic_ref(*static_cast<int*>(word)) += 10;
  };
  const hipHostNodeParams params{await, flag.data()};
  const Graph graph;
  hipGraphNode_t node = nullptr;
  ASSERT_OK(hipGraphAddHostNode(&node, graph, nullptr, 0, &params));
  add_kernel(graph, {}, set_flag, flag.data());
  run(Executable(graph));
  EXPECT_EQ(flag.get(), 11);
}

// Each node copies one cell to another, and has an edge from every earlier node that it conflicts with.
TEST_F(Branches, RandomGraphsComputeWhatOneStreamWould) {
  std::mt19937 random(5);
  for (const int cells : {3, 12, 60, 700}) {
    std::vector<int> expected = iota(cells);
    const Buffer x(expected);
    const Graph graph;
    std::vector<std::vector<hipGraphNode_t>> users(cells);
    for (int cell = 0; cell < cells; ++cell) users[cell] = {add_affine(graph, {}, x.data() + cell, 1, 0)};
    std::vector<std::array<int, 2>> steps;
    for (int i = 0; i < 1000; ++i) {
      const int to = static_cast<int>(random() % cells);
      const int from = static_cast<int>(random() % cells);
      std::vector<hipGraphNode_t> after = users[to];
      if (std::ranges::count(after, users[from][0]) == 0) after.push_back(users[from][0]);
      hipGraphNode_t node = nullptr;
      if (to == from || i % 3 == 0) {
        node = add_affine(graph, after, x.data() + to, 1, i);
        steps.push_back({to, -1});
      } else {
        ASSERT_OK(hipGraphAddMemcpyNode1D(&node, graph, after.data(), after.size(), x.data() + to, x.data() + from, 4,
                                          hipMemcpyDeviceToDevice));
        steps.push_back({to, from});
        users[from].push_back(node);
      }
      users[to] = {node};  // the last writer, and then its readers
    }
    if (cells % 20 == 0) add_waiter(graph, {add_setter(graph, {})});  // so that the CPU uses many streams
    const Executable executable(graph);
    for (int round = 0; round < 3; ++round) {
      ASSERT_OK(hipGraphLaunch(executable, round == 1 ? nullptr : hipStream_t{stream_}));
      for (int i = 0; i < 1000; ++i) {
        const auto [to, from] = steps[i];
        expected[to] = from < 0 ? expected[to] + i : expected[from];
      }
    }
    EXPECT_EQ(x.read(), expected) << cells;
  }
}

std::uint64_t reserved_megabytes() {
  std::uint64_t bytes = 0;
  EXPECT_OK(hipDeviceGetGraphMemAttribute(0, hipGraphMemAttrReservedMemCurrent, &bytes));
  return bytes >> 20;
}

// On NVIDIA, the driver's graphs run what lies between the host nodes, and are made again some time after a change.
TEST_F(Branches, StagesKeepTheirOrderThroughChanges) {
  std::mt19937 random(9);
  const std::array<Word, 3> cells;
  std::array<unsigned, 3> expected{};
  struct Update {
    hipGraphNode_t node;
    int cell;
    int term;  ///< 0 for a host node
    bool enabled = true;
  };
  std::vector<Update> updates;
  const Graph graph;
  std::vector<hipGraphNode_t> stage;
  for (int i = 1; i <= 60; ++i) {
    const std::vector<hipGraphNode_t> before = std::exchange(stage, {});
    for (int cell = 0, width = 1 + random() % 3; cell < width; ++cell) {
      const hipHostNodeParams triple{[](void* x) { *static_cast<unsigned*>(x) *= 3; }, cells[cell].data()};
      const int term = random() % 9 == 0 ? 0 : i;
      hipGraphNode_t node = term != 0 ? add_affine(graph, before, cells[cell].data(), 1, term) : nullptr;
      if (!node) ASSERT_OK(hipGraphAddHostNode(&node, graph, before.data(), before.size(), &triple));
      stage.push_back(updates.emplace_back(node, cell, term).node);
    }
  }

  const Executable executable(graph);
  for (int round = 0; round < 60; ++round) {
    ASSERT_OK(hipGraphLaunch(executable, round % 3 == 0 ? nullptr : hipStream_t{stream_}));
    for (const auto [node, cell, term, enabled] : updates)
      expected[cell] = term == 0 ? 3 * expected[cell] : expected[cell] + (enabled ? term : 0);
    if (round % 2 == 0) ASSERT_OK(hipDeviceSynchronize());
    if (round != 1 && round != 9 && round != 24) continue;
    for (Update& update : updates) {
      if (update.term == 0 || random() % 4 != 0) continue;
      if (round == 9) {
        ASSERT_OK(hipGraphNodeSetEnabled(executable, update.node, update.enabled = false));
      } else {
        const Affine changed{cells[update.cell].data(), 1, update.term += 100};
        ASSERT_OK(hipGraphExecKernelNodeSetParams(executable, update.node, &changed.params));
      }
    }
  }
  ASSERT_OK(hipDeviceSynchronize());
  for (int cell = 0; cell < 3; ++cell) EXPECT_EQ(static_cast<unsigned>(cells[cell].get()), expected[cell]) << cell;
}

TEST(Temporaries, ShareMemoryWhateverTheirSizes) {
  for (const int growth : {0, 1, -1}) {
    const Stream stream;
    const Buffer results(std::vector(40, -1));
    ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int round = 0; round < 40; ++round) {
      const std::size_t count = (std::size_t{44} + growth * round) << 14;
      int* temporary = nullptr;
      ASSERT_OK(hipMallocAsync(&temporary, count * sizeof(int), stream));
      ASSERT_OK(hipMemsetD32Async(temporary + count - 1, round, 1, stream));
      ASSERT_OK(hipMemcpyAsync(results.data() + round, temporary + count - 1, 4, hipMemcpyDefault, stream));
      ASSERT_OK(hipFreeAsync(temporary, stream));
    }
    const Graph graph(stream);
    EXPECT_LE(reserved_megabytes(), 9);
    const Executable executable(graph);
    for (int round = 0; round < 2; ++round) executable.run();
    EXPECT_EQ(results.read(), iota(40));
  }
  EXPECT_EQ(reserved_megabytes(), 0);
}

TEST(Temporaries, ShareMemoryOnlyAfterAFree) {
  const Graph graph;
  hipGraphNode_t node = nullptr;
  const auto allocate = [&](const std::vector<hipGraphNode_t>& after) {
    hipMemAllocNodeParams params{};
    params.poolProps.allocType = hipMemAllocationTypePinned;
    params.poolProps.location = {hipMemLocationTypeDevice, 0};
    params.bytesize = 8192;
    EXPECT_OK(hipGraphAddMemAllocNode(&node, graph, after.data(), after.size(), &params));
    return params.dptr;
  };
  void* first = allocate({});
  hipGraphNode_t allocation = node;
  hipGraphNode_t freeing = nullptr;
  ASSERT_OK(hipGraphAddMemFreeNode(&freeing, graph, &allocation, 1, first));
  void* beside = allocate({allocation});
  EXPECT_NE(beside, first);
  EXPECT_EQ(allocate({freeing}), first);
  EXPECT_EQ(hipGraphRemoveDependencies(graph, &freeing, &node, 1), hipErrorNotSupported);
  void* second_heir = allocate({freeing});
  EXPECT_NE(second_heir, first);

  const Executable executable(graph, hipGraphInstantiateFlagAutoFreeOnLaunch);
  for (int round = 0; round < 2; ++round) executable.run();
  for (void* kept : {first, beside, second_heir}) EXPECT_OK(hipFree(kept));
}

}  // namespace
