// The state that CPU code carries through every device function, and how a run of blocks sets it up.
#pragma once

#include <cstdint>

#include "abi/image.hpp"
#include "compiler/devicelib/cpu/plan.hpp"

/// Always inlined. A Strand whose address goes nowhere else then lives in registers.
#define RUKH_INLINE [[gnu::always_inline]]

namespace rukh::schedule {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// When all of a block's strands poll or wait for those that do, it gives way to other blocks now and then.
inline constexpr u32 kIdleRoundsPerYield = 16;

struct Triple {
  u32 x, y, z;

  /// Counts on by `step` in a box of that size, x fastest. `step` does not pass the end of the row.
  RUKH_INLINE void advance(u32 step, const Triple& size) {
    x += step;
    const bool row_done = x == size.x;
    const bool plane_done = row_done && y + 1 == size.y;
    x = row_done ? 0 : x;
    y = plane_done ? 0 : y + row_done;
    z += plane_done;
  }

  /// From one strand's first thread to the next one's. A strand has at most 8 parts.
  RUKH_INLINE void pass_strand(const Plan& plan, const Triple& size) {
#pragma unroll
    for (u32 part = 0; part < 8; ++part) {
      if (plan.in_rows != 0 && part * plan.part < plan.width) advance(plan.part, size);
    }
  }

  template <class Index>
  RUKH_INLINE static Triple at(Index index, const Triple& size) {
    const Index row = index / size.x;
    return {static_cast<u32>(index % size.x), static_cast<u32>(row % size.y), static_cast<u32>(row / size.y)};
  }
};

/// With that axis in the place of x.
RUKH_INLINE inline Triple turned(const u32 (&sides)[3], u32 axis) {
  return {sides[axis], sides[axis == 1 ? 0 : 1], sides[axis == 2 ? 0 : 2]};
}

/// The size of a block as the body sees it.
RUKH_INLINE inline Triple turned_block(const image::Blocks& blocks, const Plan& plan) {
  return turned(blocks.block, plan.axis);
}

struct Strand {
  Triple thread;  ///< of its first thread
  u32 index;      ///< of its first thread
  Triple block;
  Triple block_size;
  Triple grid_size;
  u32 wave_size;
  u32 count;       ///< of the strands that run together, at most
  u32 row_length;  ///< the threads in a row of those
  u32 column;      ///< in whole rows, the place of its first thread in a row of the grid, or in a span
  u32 span_start;
  u32 first_index;  ///< what a report adds to `index`
  u32 dynamic_shared_bytes;
  const void* arguments;
  image::Context* context;
  image::Checks* checks;
  std::int64_t variable_offset;
  char* shared;
  char* private_memory;  ///< the frames and stacks of the block's strands; shared memory ends here
  char* private_end;
  char* side_stacks;
  u64 side_stack_bytes;
  char* frame;
  u64* carried;             ///< the words from the last region, and then those for the next
  const char* stack_top;    ///< of the thread that runs the blocks
  const char* stack_floor;  ///< recursion must not go below this
};

using Body = void (*)(Strand*);

RUKH_INLINE inline u64 round_up(u64 bytes, u64 multiple) { return (bytes + multiple - 1) / multiple * multiple; }

RUKH_INLINE inline u32 strands_for(u32 threads, const Plan& plan) { return (threads + plan.width - 1) / plan.width; }

/// What each thread may use for recursion, and again for dynamic allocas. AMD gives at most 16 KiB, whatever the limit,
/// so programs set limits that are far too low; and the same function has a larger frame here.
RUKH_INLINE inline u64 dynamic_stack_bytes(const image::Blocks& blocks) {
  constexpr u64 kFloor = 64 << 10;
  const u64 asked = u64{2} * blocks.stack_limit;
  return asked > kFloor ? asked : kFloor;
}

/// Rounds up to an odd number of cache lines, so that the tops of a block's stacks spread over the cache.
RUKH_INLINE inline u64 staggered(u64 bytes) { return round_up(bytes, 128) + 64; }

/// Prepares the first strand of the first block, with `strand_bytes` of private memory for each of `count` strands.
RUKH_INLINE inline Strand first_strand(const void* arguments, const image::Blocks& blocks, image::Context* context,
                                       const Plan& plan, u32 count, u64 strand_bytes) {
  Strand strand{};
  strand.block_size = turned_block(blocks, plan);
  strand.grid_size = turned(blocks.grid, plan.grid_axis);
  if (plan.whole_rows == 0) strand.block = Triple::at(blocks.begin, strand.grid_size);
  strand.wave_size = plan.wave_size;
  strand.count = count;
  strand.arguments = arguments;
  strand.context = context;
  strand.checks = context->checks;
  strand.variable_offset = context->variable_offset;
  strand.dynamic_shared_bytes = blocks.dynamic_shared_bytes;
  context->running_width = plan.width;
  context->running_axis = plan.axis;
  if (plan.grid_axis != 0) context->running_grid_axis = plan.grid_axis;
  strand.side_stack_bytes = plan.side_stacks != 0 ? staggered(dynamic_stack_bytes(blocks)) : 0;

  const u64 shared_bytes = round_up(u64{plan.shared_bytes} + blocks.dynamic_shared_bytes + kSharedPadding, 1024);
  const u64 own_bytes = strand.count * strand_bytes;
  const u64 private_bytes = own_bytes + u64{strand.count} * plan.width * strand.side_stack_bytes;
  const u64 slack = plan.shared_alignment > kSharedPadding ? plan.shared_alignment - 1 : 0;
  const u64 deferred_bytes = plan.slots != 0 ? (plan.slots + 1) * kDeferredBytes : 0;
  void* scratch = context->scratch(context, kSharedPadding + slack + shared_bytes + private_bytes + deferred_bytes);
  strand.shared = static_cast<char*>(scratch) + kSharedPadding;
  strand.shared += -reinterpret_cast<u64>(strand.shared) & slack;
  // On Intel's processors, a masked access is very slow if an inactive lane's page has never been written.
  if (const u64 used = u64{plan.shared_bytes} + blocks.dynamic_shared_bytes; used != 0) {
    volatile char* const shared = strand.shared;
    shared[-1] = 0;
    shared[used + kSharedPadding / 2] = 0;
  }
  strand.private_memory = strand.shared + shared_bytes;
  strand.side_stacks = strand.private_memory + own_bytes;
  strand.private_end = strand.private_memory + private_bytes;
  strand.stack_top = static_cast<const char*>(__builtin_frame_address(0));
  strand.stack_floor = strand.stack_top - plan.stack_bytes - plan.width * dynamic_stack_bytes(blocks);
  return strand;
}

}  // namespace rukh::schedule
