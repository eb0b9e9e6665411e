// How a step's teams are laid out on a GPU. Each kernel takes the step, and then the layout for its kind of effort.
#pragma once

#include "libs/base/gpu.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg::gpu {

inline constexpr int kMostTeamThreads = 512;
/// Of the blocks of Elementwise steps and of Reductions.
inline constexpr int kMostLightThreads = 256;
/// Each team's counter has a cache line of its own.
inline constexpr int kCounterSpacing = 32;

/// Consecutive threads of the grid make a team, which may be a part of a block, or many blocks.
struct ElementwiseLayout {
  Index first, end;  ///< the teams of this launch
  int size_log2;     ///< of a team
  bool turns;        ///< see ElementwiseTeam
};

/// Each team has gridDim.x blocks. A lone block finishes its sum. Several leave theirs for a second launch to add.
struct ReductionLayout {
  Index teams;
  void* sums;
  unsigned parts;  ///< in the second launch: the sums of each team; in the first, 0
};

struct TeamworkLayout {
  Index first;         ///< the team that block 0 belongs to
  unsigned* counters;  ///< for the barriers of teams of several blocks
  unsigned blocks;     ///< of each team
};

/// The threads in each block.
unsigned team_threads(Teamwork effort);

void launch_teams(Gpu& gpu, const void* kernel, const void* step, Elementwise effort, bool turns);
void launch_teams(Gpu& gpu, const void* kernel, const void* step, Reduction effort);
void launch_teams(Gpu& gpu, const void* kernel, const void* step, Teamwork effort);

}  // namespace rukh::linalg::gpu
