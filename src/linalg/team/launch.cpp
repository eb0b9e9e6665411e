// Chooses the size of a step's teams. Those of several blocks are launched cooperatively, so that all are running.
#include "linalg/team/launch.hpp"

#include <hip/hip_runtime_api.h>

#include <bit>

#include "linalg/nvidia/gpu.hpp"
#include "runtime/library.hpp"

namespace rukh::linalg {
namespace {

unsigned power_of_two(Index wanted, Index least, Index most) {
  return std::bit_ceil<unsigned>(std::clamp(wanted, least, most));
}

Index multiprocessors() {
  int ordinal = 0;
  library::DeviceInfo info{};
  check(hipGetDevice(&ordinal));
  check(library::describe_device(ordinal, info));
  return info.multiprocessors;
}

}  // namespace

unsigned team_threads(const Effort& effort) {
  return power_of_two(effort.breadth / 4, 32, effort.teams > 256 || !effort.has_order ? 256 : kMostTeamThreads);
}

void launch_teams(Gpu& gpu, const void* kernel, const void* step, const Effort& effort) {
  constexpr Index kMostThreads = Index{1} << 30;
  const unsigned threads = team_threads(effort);
  TeamLaunch launch{0, nullptr, 1, effort.has_order};
  if (!effort.has_order) {
    launch.blocks = power_of_two(effort.breadth / (4 * threads), 1, 1 << 16);
  } else if (effort.breadth > kGridBreadth && (effort.local_bytes == 0 || effort.is_local_to_blocks)) {
    const Index room = std::bit_floor<unsigned>(std::max<Index>(multiprocessors() / effort.teams, 1));
    launch.blocks = power_of_two(effort.breadth / threads, 1, room);
  }

  void* arguments[] = {const_cast<void*>(step), &launch};
  if (effort.has_order && launch.blocks > 1) {
    launch.counters = static_cast<unsigned*>(gpu.scratch());
    check(hipMemsetAsync(launch.counters, 0, effort.teams * kCounterSpacing * sizeof(unsigned), gpu.stream()));
    return check(hipLaunchCooperativeKernel(kernel, effort.teams * launch.blocks, threads, arguments,
                                            effort.local_bytes, gpu.stream()));
  }
  for (const Index most = kMostThreads / threads / launch.blocks; launch.first < effort.teams; launch.first += most) {
    check(hipLaunchKernel(kernel, std::min(most, effort.teams - launch.first) * launch.blocks, threads, arguments,
                          effort.local_bytes, gpu.stream()));
  }
}

}  // namespace rukh::linalg
