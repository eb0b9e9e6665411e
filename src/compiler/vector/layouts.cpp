// Chooses which threads share a strand.
//
// A strand is as wide as suits the machine, unless the kernel's lanes could tell that from a wave. It is then a whole
// wave, cut into the parts that leave the fewest gathers.

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// Blocks of two dimensions are seldom wider.
constexpr unsigned kUsualRow = 16;

/// In all the parts of the body that runs any block.
constexpr size_t kMostAccesses = 64;

/// Many kernels read all that they need and then store once. At that one mark, narrow strands can take turns instead.
bool is_lone_mark(const Instruction& operation, Function& kernel) {
  if (!is_call_to<Primitive::lock_step>(operation) || operation.getFunction() != &kernel ||
      isa<MemTransferInst>(operation.getNextNode()) || !waits_only_at_own_barriers(kernel))
    return false;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  // The turns of a loop that strides over the grid would have to come first.

  return !loops.getLoopFor(operation.getParent()) &&
         (loops.empty() || none_of(instructions(kernel), is_call_to<Primitive::grid_dim_x>));
}

/// Lanes can tell how they are grouped at a wave operation, at a mark, and at a barrier that some of them skip.
bool needs_whole_waves(Function& kernel) {
  SmallVector<const Instruction*> operations;
  for (const Function* function : functions_reached_from(kernel)) {
    for (const Instruction& call : instructions(*function)) {
      if (is_wave_operation(primitive_of(call))) operations.push_back(&call);
    }
  }
  if (operations.size() > 1 || (!operations.empty() && !is_lone_mark(*operations.front(), kernel))) return true;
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
      count += uint64_t{1} << 2 * std::min(shapes.loops().getLoopDepth(access.getParent()), 4U);
  }
  return count;
}

/// Narrower parts pay where the kernel cuts the thread's index into short rows itself.
unsigned choose_part(Function& kernel, StrandLayout layout) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&kernel, clones);
  prepare_to_vectorise(*copy, layout);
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

}  // namespace

bool waits_only_at_own_barriers(Function& kernel) {
  return !reaches(kernel, [&](const Instruction& call) {
    return is_call_to<Primitive::poll>(call) || (call.getFunction() != &kernel && is_barrier(call));
  });
}

StrandLayout layout_in_rows(Function& kernel, const Machine& machine, unsigned wave_size) {
  const bool whole = needs_whole_waves(kernel);
  const unsigned width = whole ? wave_size : machine.widest;
  const unsigned row = reaches(kernel, is_call_to<Primitive::thread_y>) ? std::min(width, kUsualRow) : width;
  StrandLayout layout{whole ? width : row, row, wave_size, true, &machine};
  if (whole) layout.part = choose_part(kernel, layout);
  return layout;
}

StrandLayout layout_for_any_block(Function& kernel, const Machine& machine, unsigned wave_size) {
  StrandLayout layout{needs_whole_waves(kernel) ? wave_size : machine.narrowest, machine.narrowest, wave_size, false,
                      &machine};
  // Each part repeats the code of every access, so a large kernel gets fewer.
  size_t accesses = 0;
  for (const Function* function : functions_reached_from(kernel))
    accesses += count_if(instructions(*function), IsaPred<LoadInst, StoreInst>);
  while (layout.parts() > 2 && layout.parts() * accesses > kMostAccesses) layout.part *= 2;
  return layout;
}

}  // namespace rukh::compiler
