// How a run of blocks is cut into tiles. A tile is the threads that run together, and by default it is one block.
//
// Where the plan allows, a tile is some rows of several neighbouring blocks. Joining their rows fills the strands of
// narrow blocks. Taking a few rows of all the blocks, and then the next few, reads memory in long streams:
//
//   block   0       1       2       3               0       1       2       3
//         +-------+-------+-------+-------+       +---------------+---------------+
//         |       |       |       |       |       |       a       |       b       |
//         |   a   |   b   |   c   |   d   |  =>   +---------------+---------------+
//         |       |       |       |       |       |       c       |       d       |
//         +-------+-------+-------+-------+       +---------------+---------------+
//
// If strands take turns or are waves, a tile holds whole waves. So does a slice, which is the part of one block that
// the runtime gives a worker when there are too few blocks for all.
#pragma once

#include "compiler/devicelib/cpu/strand.hpp"

namespace rukh::schedule {

/// The optimiser has relied on threadIdx.x being less.
inline constexpr u32 kLongestRow = 1024;

/// What strands that take turns keep in their frames should stay in the first cache.
inline constexpr u32 kThreadsInTurns = 256;
inline constexpr u32 kMostThreadsInGroup = 4096;

/// A group goes to one worker, so a launch has groups only if it has this many.
inline constexpr u32 kFewestGroups = 64;

RUKH_INLINE inline u32 lesser(u64 a, u32 b) { return a < b ? a : b; }

/// How many rows of that length make a multiple of `threads`, which is a power of two.
inline u32 rows_to_fill(u32 threads, u32 length) { return threads >> __builtin_ctz(length | threads); }

/// What a row counts for in the indices of strands.
RUKH_INLINE inline u32 pitch(u32 length, const Plan& plan) {
  return plan.padded != 0 ? (length + plan.width - 1) & -plan.width : length;
}

struct Tiling {
  u32 group;  ///< a tile's first block is a multiple of this power of two, and so is the number of its blocks
  // The most that a tile has.
  u32 blocks;
  u32 rows;
  u32 strands;
};

/// All of an image's kernels share this, which keeps their entries short.
[[gnu::noinline]] inline Tiling choose_tiling(const image::Blocks& launch, const Plan& plan) {
  const Triple size = turned_block(launch, plan);
  const bool in_turns = plan.frame_bytes != 0;
  const bool in_waves = in_turns || plan.in_order != 0;
  const u32 all_rows = size.y * size.z;
  Tiling tiling{
      1, 1, plan.by_rows == 0 ? all_rows : lesser(all_rows, in_waves ? rows_to_fill(plan.wave_size, size.x) : 1), 0};
  if ((plan.joins == kAnyLength || plan.joins == size.x) && u64{launch.grid[0]} * size.x < u64{1} << 31) {
    const u32 group = rows_to_fill(plan.width, size.x);
    const bool small = group * size.x <= kLongestRow && group * size.x * all_rows <= kMostThreadsInGroup;
    const bool many = u64{launch.grid[0]} * launch.grid[1] * launch.grid[2] >= u64{kFewestGroups} * group;
    if (small && plan.padded == 0 && many && launch.grid[0] % group == 0) tiling.group = group;
    tiling.blocks = small && plan.padded != 0 ? group : tiling.group;
    const u32 room = (in_turns ? kThreadsInTurns : kLongestRow) / (tiling.blocks * size.x * tiling.rows);
    if (room > 1 && (plan.by_rows != 0 || all_rows == 1)) tiling.blocks *= room;
  }
  if (!in_turns && tiling.blocks >= launch.grid[0]) tiling.rows = all_rows;  // the same order, in fewer tiles
  tiling.strands = strands_for(tiling.rows * pitch(tiling.blocks * size.x, plan), plan);
  return tiling;
}

struct Tile {
  Triple corner;  ///< its first thread
  // The range of its strands' indices.
  u32 begin;
  u32 end;
};

/// What the run's slice has of a tile, which may be nothing.
[[gnu::noinline, gnu::cold]] inline Tile slice_of(u32 begin, u32 end, u32 row_length, const image::Blocks& run,
                                                  const image::Context& context, const Plan& plan) {
  const Triple size = turned_block(run, plan);
  const u32 rows = size.y * size.z;
  const u32 length = pitch(row_length, plan);
  u32 unit = plan.width;
  if (plan.frame_bytes != 0 || plan.in_order != 0) {
    unit = plan.width > plan.wave_size ? plan.width : plan.wave_size;
    if (plan.padded != 0 && rows > 1) unit = rows_to_fill(plan.wave_size, size.x) * length;
    if (row_length != size.x || (plan.axis != 0 && plan.in_order == 0)) unit = rows * length;
  }
  const auto bound = [&](u32 thread) {
    const u32 index = round_up(thread * length / size.x, unit);
    return index < begin ? begin : lesser(index, end);
  };
  const u32 first = bound(context.slice_begin);
  return {Triple::at(first, {length, size.y, size.z}), first, bound(context.slice_end)};
}

/// Sets the strand's block and the length of its row for each.
template <class Visit>
RUKH_INLINE inline void for_each_tile(Strand& strand, const image::Blocks& run, const Plan& plan, Tiling tiling,
                                      Visit visit) {
  const Triple size = strand.block_size;
  const bool across = plan.joins != 0 || plan.by_rows != 0;
  // A group belongs to the run that has its first block.
  const u32 spare = plan.padded != 0 || plan.joins == 0 ? 0 : tiling.group - 1;
  const bool sliced = plan.sliceable != 0 && strand.context->slice_end != 0;
  u64 next = run.begin;
  do {
    const u32 left = strand.block.x;
    const u32 count = across ? lesser(run.end - next, strand.grid_size.x - left) : 1;
    const u32 first = (left + spare) & ~spare;
    const u32 end = (left + count + spare) & ~spare;
    u32 row = 0;
    do {
      const u32 end_row = plan.by_rows != 0 ? lesser(row + tiling.rows, size.y * size.z) : size.y * size.z;
      const Triple corner = plan.by_rows != 0 ? Triple{0, row % size.y, row / size.y} : Triple{};
      for (u32 x = first; !across || x < end;) {
        const u32 joined = plan.joins != 0 ? lesser(end - x, tiling.blocks) : 1;
        strand.block.x = x;
        strand.row_length = joined * size.x;
        strand.context->running_block = next + x - left;
        if (plan.in_order == 0) strand.context->running_row = strand.row_length;
        Tile tile{corner, row * pitch(strand.row_length, plan), end_row * pitch(strand.row_length, plan)};
        if (sliced) tile = slice_of(tile.begin, tile.end, strand.row_length, run, *strand.context, plan);
        if (!sliced || tile.begin != tile.end) visit(tile);
        if (!across) break;
        x += joined;
      }
      row = end_row;
    } while (plan.by_rows != 0 && row < size.y * size.z);
    strand.block.x = left;
    strand.block.advance(count, strand.grid_size);
    next += count;
  } while (next < run.end);
}

}  // namespace rukh::schedule
