// interleave_strided_loops: keeps grid-stride loops from thrashing the cache.
//
//   for (i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i];
//
// A strand that ran this loop to its end would touch one cache line in every stride, and the strides are usually a
// power of two apart. So the strands of a block take turns at each iteration, which makes the accesses as long as the
// block is; and each access asks for the line of its next iteration, which no hardware prefetcher would guess.
// A loop that strides over the block gets only the latter.

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

bool is_block_size(const Instruction& call) { return is_call_to<Primitive::block_dim_x, Primitive::block_dim_y>(call); }

/// What the loop adds to `index` each time, if that is always the same.
Value* step_of(const Loop& loop, const PHINode& index) {
  const auto* next = dyn_cast<BinaryOperator>(index.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!next || next->getOpcode() != Instruction::Add || !is_contained(next->operand_values(), &index)) return nullptr;
  Value* step = next->getOperand(next->getOperand(0) == &index ? 1 : 0);
  return loop.isLoopInvariant(step) ? step : nullptr;
}

/// Returns whether there was any access that walks along with `index`.
bool prefetch_next_iteration(const Loop& loop, const PHINode& index, Value* step, const Shapes& shapes) {
  SmallPtrSet<Value*, 8> fetched;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      Value* pointer = getLoadStorePointerOperand(&access);
      const Shape shape = pointer ? shapes.of(pointer) : Shape::varying();
      if (shape.is_varying() || shape.stride <= 0 || points_to_shared(pointer) ||
          !is_computed_from(pointer, [&](const Instruction& source) { return &source == &index; }) ||
          !fetched.insert(pointer).second) {
        continue;
      }
      IRBuilder<> builder(&access);
      Value* bytes = builder.CreateMul(builder.CreateSExtOrTrunc(step, builder.getInt64Ty()),
                                       builder.getInt64(shape.stride / shapes.of(&index).stride));
      builder.CreateIntrinsic(
          Intrinsic::prefetch, {builder.getPtrTy()},
          {builder.CreatePtrAdd(pointer, bytes), builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    }
  }
  return !fetched.empty();
}

}  // namespace

void interleave_strided_loops(Function& kernel, const StrandLayout& layout) {
  if (!has_cycle(kernel)) return;
  const Shapes shapes(kernel, layout);
  for (const Loop* loop : shapes.loops().getLoopsInPreorder()) {
    for (const PHINode& index : loop->getHeader()->phis()) {
      const Shape shape = shapes.of(&index);
      Value* step = shape.is_varying() || shape.stride <= 0 ? nullptr : step_of(*loop, index);
      if (!step || !shapes.of(step).is_uniform()) continue;
      const bool over_grid = is_computed_from(step, is_call_to<Primitive::grid_dim_x>);
      if ((!over_grid && !is_computed_from(step, is_block_size)) ||
          !prefetch_next_iteration(*loop, index, step, shapes))
        continue;
      if (!over_grid || !layout.in_rows || any_of(*loop->getLoopLatch(), is_call_to<Primitive::take_turns>)) break;
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      call_primitive(builder, Primitive::take_turns, builder.getInt32(0));
      break;
    }
  }
}

}  // namespace rukh::compiler
