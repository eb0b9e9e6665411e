// How a step's teams are laid out on a GPU.
#pragma once

#include "linalg/team/team.hpp"

namespace rukh::linalg {

inline constexpr int kMostTeamThreads = 512;
/// Each team's counter has a cache line of its own.
inline constexpr int kCounterSpacing = 32;

/// A barrier between blocks takes as long as one block needs for this many elements. Broader teams get several blocks.
inline constexpr Index kGridBreadth = 1 << 15;

/// The second argument of a step's kernel.
struct TeamLaunch {
  Index first;         ///< the team that block 0 belongs to
  unsigned* counters;  ///< for the barriers of teams of several blocks
  unsigned blocks;     ///< of each team
  bool has_order;
};

/// The threads in each block.
unsigned team_threads(const Effort& effort);

void launch_teams(Gpu& gpu, const void* kernel, const void* step, const Effort& effort);

}  // namespace rukh::linalg
