// The schedulers that need no stack of their own for each strand. They are inlined into a kernel's entry, and the
// kernel into them.

#include "compiler/devicelib/cpu/deferred.hpp"
#include "compiler/devicelib/cpu/sheets.hpp"
#include "compiler/devicelib/cpu/tiles.hpp"

namespace rukh::schedule {

/// Runs one region of the kernel on one strand, and returns where that strand resumes.
using Region = u32 (*)(Strand*, u32 number);

/// The strands of a tile that is cut into regions. Each has a frame, whose first word is its state: the number of the
/// region where it resumes, and in the place of kAtBarrier the parity of the barriers that it has reached.
struct Sweep {
  u32 parity;
  Strand strand;
  Tile tile;
};

/// Calls __rukh_cpu_sweep with `number` as a constant, so that each region gets a loop of its own.
using Dispatch = u32 (*)(Sweep*, u32 number);

/// Rows have a loop of their own, out of which all that depends only on y and z is hoisted. A strand of several parts
/// mostly covers a row or more, so it would only pay for that. `visit` returns whether to skip the rest of the row.
template <class Visit>
RUKH_INLINE inline void for_each_strand(Strand& strand, const Tile& tile, const Plan& plan, Visit visit) {
  const bool along_rows = plan.in_rows != 0 && plan.part == plan.width;
  Triple thread = tile.corner;
  char* frame = strand.private_memory;
  u32 index = tile.begin;
  do {
    const u32 row_end =
        plan.sliceable != 0 ? lesser(thread.x + tile.end - index, strand.row_length) : strand.row_length;
    do {
      strand.thread = thread;
      strand.index = index;
      strand.frame = frame;
      strand.context->running_thread = index;
      if (visit() && along_rows) {
        const u32 skipped = (row_end - thread.x - 1) / plan.width;
        frame += u64{skipped + 1} * plan.frame_bytes;
        index += (skipped + 1) * plan.width;
        break;
      }
      frame += plan.frame_bytes;
      index += plan.width;
      if (plan.alone != 0) return;
    } while (along_rows && (thread.x += plan.width) < row_end);
    if (along_rows) {
      thread.x = 0;
      thread.y = thread.y + 1 == strand.block_size.y ? 0 : thread.y + 1;
      thread.z += thread.y == 0;
    } else {
      thread.pass_strand(plan, strand.block_size);
    }
  } while (index < tile.end);
}

/// Lets all the strands that poll go on. Returns the least place where one does.
[[gnu::cold, gnu::noinline]] inline u32 end_polls(char* frames, u32 count, u32 frame_bytes, u32 parity) {
  u32 least = ~0U;
  for (u32 strand = 0; strand < count; ++strand) {
    u32& state = *reinterpret_cast<u32*>(frames + u64{strand} * frame_bytes);
    state &= ~kPolling;
    least = lesser(state ^ parity, least);
  }
  return least;
}

extern "C" {

RUKH_INLINE bool __rukh_cpu_is_apart(const image::Context* context) { return context->apart != 0; }

/// Whether the launch is one for a faster body, which has few strands that are partly empty, or none.
RUKH_INLINE bool __rukh_cpu_fills_strands(const image::Blocks* blocks, const Plan* plan) {
  if (plan->whole_rows != 0) return has_whole_rows(*blocks, *plan);
  const Triple size = turned_block(*blocks, *plan);
  if (plan->alone != 0) return size.x == plan->width && size.y * size.z == 1;
  if (plan->padded != 0) return 2 * size.x >= plan->width;
  if (plan->in_order != 0 && plan->axis != 0 && blocks->block[0] != 1) return false;
  if (plan->part != plan->width && size.x * size.y * size.z % plan->width != 0) return false;
  return size.x % plan->part == 0 || (plan->joins != 0 && choose_tiling(*blocks, *plan).group != 1);
}

/// For kernels whose strands never wait for each other: each runs to its end.
RUKH_INLINE void __rukh_cpu_run_straight(const void* arguments, const image::Blocks* blocks, image::Context* context,
                                         const Plan* plan, Body body) {
  const Tiling tiling = choose_tiling(*blocks, *plan);
  Strand strand = first_strand(arguments, *blocks, context, *plan, tiling.strands, 0);
  const DeferredSums sums(strand, *plan);
  for_each_tile(strand, *blocks, *plan, tiling, [&](const Tile& tile) __attribute__((always_inline)) {
    for_each_strand(strand, tile, *plan, [&]() __attribute__((always_inline)) {
      body(&strand);
      return false;
    });
  });
}

/// Returns whether a body with spans can run the launch. `limits` writes the loop's bound, and then the divisors.
RUKH_INLINE bool __rukh_cpu_measure_spans(const void* arguments, const image::Blocks* blocks, const Plan* plan,
                                          void (*limits)(Strand*, u64*), Spans* spans) {
  Strand strand{};
  strand.arguments = arguments;
  strand.block_size = turned(blocks->block, 0);
  strand.grid_size = turned(blocks->grid, 0);
  u64 numbers[1 + kMostDivisors] = {};
  limits(&strand, numbers);
  return find_spans(*blocks, *plan, numbers, *spans);
}

/// The same as run_straight, for a body in whole rows.
RUKH_INLINE void __rukh_cpu_run_rows(const void* arguments, const image::Blocks* blocks, image::Context* context,
                                     const Plan* plan, Body body, const Spans* spans) {
  Strand strand = first_strand(arguments, *blocks, context, *plan, 1, 0);
  const DeferredSums sums(strand, *plan);
  Sheets sheets(*blocks, *context, *plan, spans);
  while (const Sheet* next = sheets.next()) {
    Sheet sheet = *next;
    strand.block = sheet.block;
    strand.thread = {0, sheet.corner.y, sheet.corner.z};
    strand.span_start = sheet.start;
    strand.row_length = sheet.length;
    do {
      strand.column = sheet.begin;
      strand.first_index = sheet.index;
      do {
        strand.index = strand.column;
        context->running_thread = strand.first_index + strand.column;
        body(&strand);
      } while ((strand.column += plan->width) != sheet.end);
      sheet.index += sheet.pitch;
      strand.thread.y = strand.thread.y + 1 == strand.block_size.y ? 0 : strand.thread.y + 1;
      strand.thread.z += strand.thread.y == 0;
    } while (--sheet.rows != 0);
  }
}

/// Runs region `number` on each strand that is due for it. Returns the least place where a strand resumes.
RUKH_INLINE u32 __rukh_cpu_sweep(Sweep* sweep, u32 number, const Plan* plan, Region region) {
  Strand& strand = sweep->strand;
  u32 least = ~0U;
  for_each_strand(strand, sweep->tile, *plan, [&]() __attribute__((always_inline)) {
    u32& state = *reinterpret_cast<u32*>(strand.frame);
    u32 place = number == 0 ? 0 : state ^ sweep->parity;  // all start in region 0, and none comes back
    if (place == number) {
      place = region(&strand, number);
      state = place ^ sweep->parity;
    }
    least = place < least ? place : least;
    return false;
  });
  return least;
}

/// The same where all strands are known to take the same way from region to region.
RUKH_INLINE u32 __rukh_cpu_sweep_together(Sweep* sweep, u32 number, const Plan* plan, Region region) {
  Strand& strand = sweep->strand;
  u32 place = 0;
  for_each_strand(strand, sweep->tile, *plan, [&]() __attribute__((always_inline)) {
    place = region(&strand, number);
    return (place & kRestIdle) != 0;
  });
  __builtin_memcpy(strand.carried, strand.carried + kCarriedWords, plan->carried * sizeof(u64));
  return place & ~kRestIdle;
}

/// For kernels that are cut into regions at their barriers. A barrier opens when no strand has anything else to do.
RUKH_INLINE void __rukh_cpu_run_regions(const void* arguments, const image::Blocks* blocks, image::Context* context,
                                        const Plan* plan, Dispatch dispatch) {
  const Tiling tiling = choose_tiling(*blocks, *plan);
  Sweep sweep{0, first_strand(arguments, *blocks, context, *plan, tiling.strands, plan->frame_bytes), {}};
  const DeferredSums sums(sweep.strand, *plan);
  u64 carried[2 * kCarriedWords];
  sweep.strand.carried = carried;
  u32 idle_rounds = 0;
  for_each_tile(sweep.strand, *blocks, *plan, tiling, [&](const Tile& tile) __attribute__((always_inline)) {
    sweep.tile = tile;
    for (u32 place = 0; (place & kFinished) == 0;) {
      sweep.parity ^= place & kAtBarrier;
      place = dispatch(&sweep, place & ~kAtBarrier);
      if (plan->polls == 0 || (place & kPolling) == 0) continue;
      if (++idle_rounds % kIdleRoundsPerYield == 0) context->yield(context);
      place = end_polls(sweep.strand.private_memory, strands_for(tile.end - tile.begin, *plan), plan->frame_bytes,
                        sweep.parity);
    }
  });
}
}

}  // namespace rukh::schedule
