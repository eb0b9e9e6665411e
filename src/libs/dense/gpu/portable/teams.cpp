// Chooses the size of a step's teams, and launches them.
#include "libs/dense/gpu/portable/teams.hpp"

#include "libs/dense/gpu/portable/launch.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::gpu {
namespace {

using namespace tuning::gpu;

constexpr Index kMostThreads = Index{1} << 29;  // of a launch

template <class Layout>
void launch_step(Gpu& gpu, const void* kernel, dim3 grid, unsigned threads, const void* step, Layout layout,
                 std::size_t shared_bytes = 0) {
  void* arguments[] = {const_cast<void*>(step), &layout};
  launch_kernel(gpu, kernel, grid, threads, arguments, shared_bytes);
}

}  // namespace

void launch_teams(Gpu& gpu, const void* kernel, const void* step, Elementwise effort, bool turns) {
  const Index share = std::clamp<Index>(effort.teams * effort.breadth / kBusyThreads, 1, kElementsPerThread);
  const Index wanted = effort.collides ? 1 : ceil_div(effort.breadth, effort.cost == 1 ? share : 1);
  const Index size = power_of_two(wanted, kMostThreads);
  for (Index first = 0; first < effort.teams; first += kMostThreads / size) {
    const Index end = std::min(first + kMostThreads / size, effort.teams), all = (end - first) * size;
    const unsigned threads = power_of_two(all, kMostLightThreads);
    launch_step(
        gpu, kernel, ceil_div(all, threads), threads, step,
        ElementwiseLayout{first, end, std::countr_zero<std::uint64_t>(size), turns && size >= kMostLightThreads});
  }
}

void launch_teams(Gpu& gpu, const void* kernel, const void* step, Reduction effort) {
  const auto [teams, terms] = effort;
  const Index parts =
      std::max<Index>(1, std::min(terms / (kSumTermsPerThread * kMostLightThreads), kSumBlocks / teams));
  void* const sums = gpu.scratch();
  launch_step(gpu, kernel, capped_grid(parts, teams), power_of_two(terms / 4, kMostLightThreads, 32), step,
              ReductionLayout{teams, sums, 0});
  if (parts == 1) return;
  launch_step(gpu, kernel, dim3(1, teams), power_of_two(parts / 4, kMostLightThreads, 32), step,
              ReductionLayout{teams, sums, static_cast<unsigned>(parts)});
}

unsigned team_threads(Teamwork effort) {
  return power_of_two(effort.breadth / 4, effort.teams > kManyTeams ? kMostTeamThreads / 2 : kMostTeamThreads, 32);
}

// Teams of several blocks are launched cooperatively, so that all of those are running.
void launch_teams(Gpu& gpu, const void* kernel, const void* step, Teamwork effort) {
  const unsigned threads = team_threads(effort);
  TeamworkLayout layout{0, nullptr, 1};
  if (effort.breadth > kGridBreadth && (effort.local_bytes == 0 || effort.is_local_to_blocks)) {
    const Index room = std::bit_floor<unsigned>(std::max<Index>(gpu.multiprocessors() / effort.teams, 1));
    layout.blocks = power_of_two(effort.breadth / threads, room);
  }
  if (layout.blocks > 1) {
    layout.counters = static_cast<unsigned*>(gpu.scratch());
    gpu.zero(layout.counters, effort.teams * kCounterSpacing * sizeof(unsigned));
    void* arguments[] = {const_cast<void*>(step), &layout};
    return launch_kernel(gpu, kernel, effort.teams * layout.blocks, threads, arguments, effort.local_bytes, true);
  }
  for (const Index most = kMostThreads / threads; layout.first < effort.teams; layout.first += most)
    launch_step(gpu, kernel, std::min(most, effort.teams - layout.first), threads, step, layout, effort.local_bytes);
}

}  // namespace rukh::linalg::gpu
