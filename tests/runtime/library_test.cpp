// The private interface of the libraries and of tools: tasks, shared work, hand-built PTX and the observer.
#include "runtime/library.hpp"

#include <string>

#include "runtime/support.hpp"

namespace {

namespace library = rukh::library;

/// Calls `job(i)` for each i below `count`, and checks the slots that it is given.
template <class Job>
void share_jobs(int count, Job job) {
  struct State {
    Job& job;
    int count;
    std::atomic<int> next = 0;
    std::atomic<unsigned> slots = 0;
  } state{job, count};
  const auto work = [](void* data, int slot) {
    auto& shared = *static_cast<State*>(data);
    EXPECT_LT(slot, 5);
    EXPECT_EQ(shared.slots.fetch_or(1U << slot) & 1U << slot, 0);
    for (int i = shared.next++; i < shared.count; i = shared.next++) shared.job(i);
  };
  library::share(5, work, &state);
}

TEST(Library, NestedSharesDoEveryJobOnce) {
  if (!on_cpu()) {
    EXPECT_EQ(library::submit(nullptr, [] {}), hipErrorNotSupported);
    return;
  }
  constexpr int kRounds = 300;
  std::vector<int> counts(7 * 50);
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_EQ(
        library::submit(nullptr,
                        [&] { share_jobs(7, [&](int i) { share_jobs(50, [&](int j) { ++counts[50 * i + j]; }); }); }),
        0);
    if (round % 3 == 0) ASSERT_OK(hipDeviceSynchronize());
  }
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(counts, std::vector<int>(counts.size(), kRounds));
}

TEST(Library, HandBuiltPtxRunsOnNvidiaOnly) {
  constexpr const char* kStore = R"(
    .version 8.0
    .target sm_75
    .address_size 64
    .visible .entry store(.param .align 8 .b8 arguments[12]) {
      .reg .u64 a;
      .reg .u32 v;
      ld.param.u64 a, [arguments];
      ld.param.u32 v, [arguments + 8];
      st.u32 [a], v;
      ret;
    })";
  hipFunction_t function = nullptr;
  const auto load = [&](const char* entry) {
    const library::KernelCode code{.ptx = kStore, .entry = entry};
    return library::load_kernels({&code, 1}, &function);
  };
  ASSERT_EQ(load("absent"), on_cpu() ? hipErrorNoBinaryForGpu : hipErrorNotFound);
  if (on_cpu()) return;

  ASSERT_EQ(load("store"), 0);
  library::DeviceInfo device{};
  ASSERT_EQ(library::describe_device(0, device), 0);
  const Word word;
  const std::pair arguments{word.data(), 77};
  const auto shared_bytes = static_cast<unsigned>(device.shared_bytes_per_block);
  ASSERT_EQ(library::launch_ptx(function, nullptr, {1, 1, 1, shared_bytes, 0, false, false, &arguments, 12}), 0);
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(word.get(), 77);
}

}  // namespace
