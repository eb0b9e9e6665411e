// Chooses which threads share a strand.
//
// A strand is as wide as suits the machine, unless the kernel's lanes could tell that from a wave. It is then a whole
// wave, cut into the parts that leave the fewest gathers.
//
// Most kernels cannot even tell in what order their threads are dealt out. Their strands follow the axis along which
// the addresses are consecutive, never leave a row, and go on into the next block if its threads would do the same.

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/support/shared_memory.hpp"
#include "compiler/vector/axes.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// Blocks of two dimensions are seldom wider.
constexpr unsigned kUsualRow = 16;

/// Of one that need not be a wave.
constexpr unsigned kWidestStrand = 32;

/// In all the parts of the body that runs any block.
constexpr size_t kMostAccesses = 64;

/// In instructions. Masks are much of what such a kernel costs, and a copy without them is soon compiled.
constexpr unsigned kSmallKernel = 120;

/// copy_guarded_code has room for this many, with what the steps before it add.
constexpr unsigned kLongestInWholeRows = 350;

/// Where narrow strands may take turns in place of running as a wave. That costs a little at each mark.
struct Turns {
  size_t most;
  bool in_loops;
};

/// Many kernels read all that they need and then store once, and those gain by narrow strands in any block.
constexpr Turns kOneTurn{1, false};
/// Others gain only where whole waves would be partly empty, or cross rows.
constexpr size_t kMostTurns = 64;

/// Whether the kernel has a mark in a loop, or would have a strided loop's turns beside those at its marks.
bool has_turns_in_loops(Function& kernel) {
  if (none_of(instructions(kernel), is_call_to<Primitive::lock_step>)) return false;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  return any_of(instructions(kernel), [&](const Instruction& call) {
    return is_call_to<Primitive::lock_step>(call) ? loops.getLoopFor(call.getParent()) != nullptr
                                                  : is_call_to<Primitive::grid_dim_x>(call) && !loops.empty();
  });
}

/// Lanes can tell how they are grouped at a wave operation, at a mark, and at a barrier that some of them skip.
bool needs_whole_waves(Function& kernel, Turns turns) {
  size_t marks = 0;
  for (const Function* function : functions_reached_from(kernel)) {
    for (const Instruction& call : instructions(*function)) {
      if (!is_wave_operation(primitive_of(call))) continue;
      if (!is_call_to<Primitive::lock_step>(call) || function != &kernel || isa<MemTransferInst>(call.getNextNode()) ||
          ++marks > turns.most)
        return true;
    }
  }
  if (marks != 0 && (!waits_only_at_own_barriers(kernel) || (!turns.in_loops && has_turns_in_loops(kernel))))
    return true;
  if (!reaches(kernel, is_barrier)) return false;
  return !waits_only_at_own_barriers(kernel) ||
         !branches_guarding(kernel, divergent_branches(kernel), is_barrier).empty();
}

/// How many of the kernel's own accesses would be gathers or scatters. Those in loops count for more.
uint64_t count_scattered(Function& prepared, const StrandLayout& layout) {
  const Shapes shapes(prepared, layout);
  uint64_t count = 0;
  for (const Instruction& access : instructions(prepared)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer && shapes.of(pointer).is_varying())
      count += weight_at_depth(shapes.loops().getLoopDepth(access.getParent()));
  }
  return count;
}

bool cuts_rows_of_any_length(const Instruction& division) {
  if (!division.isIntDivRem() || isa<Constant>(division.getOperand(1))) return false;
  const Value* index = division.getOperand(0);
  return is_value_of(isa<CastInst>(index) ? cast<CastInst>(index)->getOperand(0) : index, Primitive::thread_x);
}

/// Narrower parts pay where the kernel cuts the thread's index into short rows itself.
unsigned choose_part(Function& kernel, StrandLayout layout) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&kernel, clones);
  prepare_to_vectorise(*copy, layout);
  if (any_of(instructions(*copy), cuts_rows_of_any_length)) layout.part = std::min(layout.part, kUsualRow);
  unsigned best = layout.part;
  for (uint64_t least = count_scattered(*copy, layout); least != 0 && layout.part > layout.machine->narrowest;) {
    layout.part /= 2;
    if (const uint64_t count = count_scattered(*copy, layout); 2 * count <= least) {
      least = count;
      best = layout.part;
    }
  }
  copy->eraseFromParent();
  return best;
}

/// The checker names threads by their block and number, and people read what a kernel prints in the order it comes.
bool is_watched(Function& kernel) {
  return reaches(kernel, is_call_to<Primitive::hook, Primitive::checks, Primitive::query, Primitive::print>);
}

/// Whether a kernel that needs no whole waves could tell all the same which threads share a strand. The report of a
/// fault can find the thread from any thread_index.
bool needs_order(Function& kernel) {
  const auto reports = [](const User* user) {
    return is_call_to<Primitive::trap, Primitive::assert_fail>(*cast<Instruction>(user));
  };
  return !waits_only_at_own_barriers(kernel) || is_watched(kernel) || reaches(kernel, [&](const Instruction& call) {
    return is_call_to<Primitive::lane>(call) ||
           (is_call_to<Primitive::thread_index>(call) && !all_of(call.users(), reports));
  });
}

/// Whether the kernel was written for blocks that are one thread wide.
bool ignores_x(const Traffic& traffic) {
  return traffic.along[0].near + traffic.along[0].far == 0 && traffic.stores_by_y;
}

/// The axis along which far fewer accesses are scattered than along x, if there is one. The lanes of an atomic
/// operation take their turns in order on AMD, which its results would show.
unsigned best_axis(Function& kernel, const Traffic& traffic) {
  const auto takes_ticket = [](const Instruction& i) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(i) && !i.use_empty();
  };
  if (traffic.has_flat || reaches(kernel, takes_ticket)) return 0;
  if (ignores_x(traffic)) return 1;
  unsigned best = 0;
  for (const unsigned axis : {1, 2}) {
    const auto [near, far] = traffic.along[axis];
    if (near > traffic.along[best].near && 2 * far < traffic.along[best].far) best = axis;
  }
  return best;
}

/// Whether a turn would cost as much as the kernel's own work, which has registers to spare for a wider strand.
bool is_light(Function& kernel, bool in_loops) {
  constexpr unsigned kMostInstructions = 100;
  return kernel.getInstructionCount() <= kMostInstructions && !in_loops && functions_reached_from(kernel).size() == 1 &&
         !reaches(kernel, is_barrier);
}

/// Whether all that it stores has at most half a word, so that the usual strand would not fill a register.
bool has_narrow_items(Function& kernel) {
  return all_of(all<StoreInst>(kernel), [&](const StoreInst* store) {
    return kernel.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) <= 2;
  });
}

/// Its masks would then cost more in a wide strand than the strand saves.
bool branches_on_data(Function& kernel) {
  const auto is_data = [](const Instruction& source) {
    return isa<LoadInst>(source) && !source.hasMetadata(LLVMContext::MD_invariant_load);
  };
  return any_of(all<CmpInst>(kernel), [&](const CmpInst* test) {
    return any_of(test->users(), IsaPred<BranchInst>) &&
           any_of(test->operand_values(), [&](const Value* operand) { return is_computed_from(operand, is_data); });
  });
}

/// Whether it is a copy that has no marks, as its launches are apart.
bool relies_on_launch(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& access) { return access.hasMetadata(kApart); }) &&
         !reaches(kernel, is_call_to<Primitive::lock_step>);
}

/// What the rows of a block read in common, march through or scatter over stays in the cache only if they run together.
bool streams(const Traffic& traffic, unsigned axis) {
  const auto [near, far] = traffic.along[axis];
  return (far == 0 && !traffic.in_loops) || (axis == 0 && 4 * traffic.streamed > 3 * (near + far));
}

/// Decides how the rows of neighbouring blocks follow each other.
void arrange_rows(Function& kernel, const Traffic& traffic, StrandLayout& layout) {
  if (layout.axis != 0 || !has_loose_waves(kernel)) return;
  if (!layout.in_order) layout.joins = joinable_length(kernel, layout);
  layout.by_rows = traffic.streamed != 0 && streams(traffic, 0);
}

/// Changes a layout that is in no order to whole rows, if the kernel allows it. Its strands must never take turns, and
/// it must be short enough for a copy without masks.
bool try_whole_rows(Function& kernel, const Traffic& traffic, StrandLayout& layout) {
  if (!has_loose_waves(kernel) || reaches(kernel, is_call_to<Primitive::lock_step>) ||
      kernel.getInstructionCount() > kLongestInWholeRows)
    return false;
  StrandLayout whole = layout;
  whole.whole_rows = whole.padded = whole.tests_row_end = true;
  for (const unsigned grid_axis : {layout.axis, 0U}) {
    const auto asks_for_grid = [&](const Instruction& call) {
      return primitive_of(call) == along(Primitive::grid_dim_x, grid_axis);
    };
    whole.grid_axis = grid_axis;
    whole.joins = joinable_length(kernel, whole);
    if (whole.joins == 0) continue;
    choose_spans(kernel, whole);
    if (!whole.strided && has_cycle(kernel) && any_of(instructions(kernel), asks_for_grid)) continue;  // takes turns
    // Loops would gather in each round.
    whole.shortest_span = traffic.in_loops ? kShortestSpan / 4 : kShortestSpan;
    whole.by_rows = streams(traffic, layout.axis);
    layout = whole;
    return true;
  }
  return false;
}

}  // namespace

bool has_loose_waves(Function& kernel) {
  return shared_variables_of(kernel).empty() && !is_watched(kernel) &&
         !reaches(kernel, is_call_to<Primitive::barrier, Primitive::grid_barrier, Primitive::poll>);
}

bool waits_only_at_own_barriers(Function& kernel) {
  return !reaches(kernel, [&](const Instruction& call) {
    return is_call_to<Primitive::poll>(call) || (call.getFunction() != &kernel && is_barrier(call));
  });
}

StrandLayout layout_in_rows(Function& kernel, const Machine& machine, unsigned wave_size) {
  if (const std::optional<StrandLayout> lone = layout_for_lone_strand(kernel, machine, wave_size)) return *lone;
  const Traffic traffic = survey_traffic(kernel);
  const bool has_rows = reaches(kernel, is_call_to<Primitive::thread_y, Primitive::thread_z>) && !ignores_x(traffic);
  const auto row = [&](unsigned width) { return has_rows ? std::min(width, kUsualRow) : width; };
  // Strands as wide as a wave take no turns at marks.
  const unsigned widest = row(is_light(kernel, has_cycle(kernel)) ? 2 * machine.widest : machine.widest);
  const bool whole =
      needs_whole_waves(kernel, kOneTurn) || (widest >= wave_size && reaches(kernel, is_call_to<Primitive::lock_step>));
  const unsigned width = whole ? wave_size : row(machine.widest);
  StrandLayout layout{width, row(width), wave_size, true, &machine};
  layout.in_order = whole || needs_order(kernel);
  layout.axis = layout.in_order ? ignores_x(traffic) && !is_watched(kernel) : best_axis(kernel, traffic);
  if (!layout.in_order && try_whole_rows(kernel, traffic, layout)) {
    const bool light = (!has_rows || has_narrow_items(kernel)) && !branches_on_data(kernel) && !layout.divided &&
                       is_light(kernel, layout.strided ? traffic.in_loops : has_cycle(kernel));
    layout.width = layout.part = std::min(light ? 2 * machine.widest : machine.widest, kWidestStrand);
    return layout;
  }
  arrange_rows(kernel, traffic, layout);
  // The other body keeps its marks, which would cost a light kernel much in blocks of an odd width.
  if (!layout.in_order && layout.axis == 0 && is_light(kernel, has_cycle(kernel)) && relies_on_launch(kernel)) {
    layout.padded = layout.tests_row_end = layout.padded_by_choice = true;
    layout.width = layout.part = std::min(layout.width, kUsualRow);
  }
  layout.in_one_row = whole && !has_rows;
  if (whole) layout.part = choose_part(kernel, layout);
  return layout;
}

StrandLayout layout_for_any_block(Function& kernel, const Machine& machine, unsigned wave_size) {
  const bool in_order = needs_order(kernel);
  // A block of one row that has barriers is mostly a single wave, with tight loops over shared memory.
  const bool in_loops =
      reaches(kernel, is_call_to<Primitive::thread_y, Primitive::thread_z>) || !reaches(kernel, is_barrier);
  const bool whole = needs_whole_waves(kernel, in_order ? kOneTurn : Turns{kMostTurns, in_loops});
  StrandLayout layout{whole ? wave_size : machine.narrowest, machine.narrowest, wave_size, false, &machine};
  if (!whole && !in_order) {
    const Traffic traffic = survey_traffic(kernel);
    layout.in_rows = layout.padded = true;
    layout.in_order = false;
    layout.tests_row_end = kernel.getInstructionCount() <= kSmallKernel && !reaches(kernel, is_barrier) &&
                           !has_turns_in_loops(kernel);  // which must not be copied
    // A block that is too short along another axis than x is probably long along x.
    if (ignores_x(traffic)) layout.axis = best_axis(kernel, traffic);
    arrange_rows(kernel, traffic, layout);
    // Joined rows are long.
    if (layout.tests_row_end && layout.joins == kAnyLength)
      layout.width = layout.part = std::min(machine.widest, kUsualRow);
  }
  // Each part repeats the code of every access, so a large kernel gets fewer.
  size_t accesses = 0;
  for (const Function* function : functions_reached_from(kernel))
    accesses += count_if(instructions(*function), IsaPred<LoadInst, StoreInst>);
  while (layout.parts() > 2 && layout.parts() * accesses > kMostAccesses) layout.part *= 2;
  return layout;
}

}  // namespace rukh::compiler
