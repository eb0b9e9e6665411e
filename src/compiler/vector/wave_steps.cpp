// Makes straight code of the steps of a wave's reduction or scan.
//
// unroll_wave_loops unrolls them, once the layout has settled how many there are. Each step's shuffle, mask and
// distance in shared memory are then constants:
//
//   for (d = blockDim.x; d < 32; d *= 2) sum += __shfl_down(sum, d);    in blocks that are one thread wide
//
// flatten_shared_updates takes the branch out of a step that keeps the greater of two values. The test whether any lane
// takes the branch would cost more than the store, and is hard to predict:
//
//   if (other > mine) tile[i] = other;   =>   tile[i] = other > mine ? other : tile[i];

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/support/code_generator.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// In instructions, for one step.
constexpr size_t kLongestStep = 200;

bool is_step_of_wave(const Loop& loop) {
  size_t size = 0;
  bool exchanges = false;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
    for (const Instruction& instruction : *block) {
      if (is_call_to<Primitive::barrier, Primitive::poll>(instruction)) return false;
      exchanges |= is_wave_operation(primitive_of(instruction));
    }
  }
  return exchanges && size <= kLongestStep && loop.isInnermost() && loop.getExitingBlock();
}

/// In instructions.
constexpr size_t kLongestUpdate = 12;

/// Whether each lane that comes to `test` has a place of its own at the store's address, and has already been there.
bool is_own_place(const StoreInst& store, const BranchInst& test, const Shapes& shapes,
                  const DominatorTree& dominators) {
  const Value* pointer = store.getPointerOperand();
  const Shape shape = shapes.of(pointer);
  Type* type = store.getAccessType();
  const auto visits = [&](const User* user) {
    return getLoadStorePointerOperand(user) == pointer && dominators.dominates(cast<Instruction>(user), &test);
  };
  return store.isSimple() && !shape.is_varying() && !shape.guarded && !shape.split && points_to_shared(pointer) &&
         shape.stride == static_cast<int64_t>(store.getDataLayout().getTypeAllocSize(type)) &&
         any_of(pointer->users(), visits);
}

/// Whether the block is all of an `if` without an `else`, and could as well run in all lanes but for such stores.
bool only_updates_own_places(BasicBlock& block, const Shapes& shapes, const DominatorTree& dominators) {
  BasicBlock* before = block.getSinglePredecessor();
  BasicBlock* after = block.getSingleSuccessor();
  if (!before || !after || !is_contained(successors(before), after) || block.size() > kLongestUpdate) return false;
  const auto& test = *cast<BranchInst>(before->getTerminator());
  // What the lanes' positions decide is settled without vectors.
  const auto is_data = [](const Instruction& source) { return isa<LoadInst, FCmpInst>(source); };
  const auto* compare = dyn_cast<CmpInst>(test.getCondition());
  if (!compare || !shapes.of(compare).is_varying() ||
      none_of(compare->operand_values(), [&](const Value* v) { return is_computed_from(v, is_data); }))
    return false;
  return any_of(block, IsaPred<StoreInst>) && all_of(drop_end(block), [&](const Instruction& instruction) {
           if (const auto* store = dyn_cast<StoreInst>(&instruction))
             return is_own_place(*store, test, shapes, dominators);
           return is_call_to<Primitive::lock_step>(instruction) ||
                  (!instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction));
         });
}

void flatten(BasicBlock& block) {
  BasicBlock* before = block.getSinglePredecessor();
  BasicBlock* after = block.getSingleSuccessor();
  auto* test = cast<BranchInst>(before->getTerminator());
  IRBuilder<> builder(test);
  const auto if_taken = [&](Value* taken, Value* otherwise) {
    if (test->getSuccessor(0) != &block) std::swap(taken, otherwise);
    return builder.CreateSelect(test->getCondition(), taken, otherwise);
  };
  for (Instruction& instruction : make_early_inc_range(drop_end(block))) {
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      Value* old = builder.CreateAlignedLoad(store->getAccessType(), store->getPointerOperand(), store->getAlign());
      store->setOperand(0, if_taken(store->getValueOperand(), old));
    }
    instruction.moveBefore(test->getIterator());
  }
  for (PHINode& phi : after->phis())
    phi.setIncomingValueForBlock(before,
                                 if_taken(phi.getIncomingValueForBlock(&block), phi.getIncomingValueForBlock(before)));
  builder.CreateBr(after);
  test->eraseFromParent();
  DeleteDeadBlock(&block, nullptr, true);
}

}  // namespace

void unroll_wave_loops(Function& function, const StrandLayout& layout) {
  // The optimiser has already unrolled what it could without the layout.
  if (!layout.is_wave() || layout.axis == 0 || layout.brevity != Brevity::none) return;
  run_llvm_passes(function, "loop-simplify,lcssa");
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl no_library{Triple()};
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  const TargetTransformInfo costs(function.getDataLayout());
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const unsigned count = is_step_of_wave(*loop) ? evolution.getSmallConstantTripCount(loop) : 0;
    if (count == 0 || count > Log2_32(layout.wave_size) + 1) continue;
    UnrollLoopOptions options{};
    options.Count = count;
    UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &costs, nullptr, true);
  }
  run_llvm_passes(function, "instsimplify");
}

void flatten_shared_updates(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  if (!layout.is_wave() || !layout.in_rows) return;
  const Shapes shapes(function, layout, uniform_arguments);
  const DominatorTree dominators(function);
  SmallVector<BasicBlock*> chosen;
  for (BasicBlock& block : function) {
    if (only_updates_own_places(block, shapes, dominators)) chosen.push_back(&block);
  }
  for (BasicBlock* block : chosen) flatten(*block);
}

}  // namespace rukh::compiler
