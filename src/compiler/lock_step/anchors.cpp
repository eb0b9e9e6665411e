// add_anchors: pins the places where threads plainly rely on each other, so that the optimiser does not copy them into
// the two sides of a branch. An anchor is a convergent call that does nothing.
//
// One goes before each volatile access and each fence. Another goes at the head of each loop that observes other
// threads. That stops the optimiser from moving a critical section out of its retry loop, where the lanes that still
// wait for the lock would keep the holder from running.

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

void anchor_before(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  call_primitive(builder, Primitive::anchor);
}

void anchor_loops(Function& function, const FunctionSet& observers) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  const SmallSetVector<const BasicBlock*, 8> heads(from_range, make_second_range(back_edges));
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto observes = [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& i) { return observes_others(i) || observers.contains(callee(i)); });
  };
  for (const BasicBlock* head : heads) {
    if (!loops.isLoopHeader(head) || any_of(loops.getLoopFor(head)->blocks(), observes))
      anchor_before(*const_cast<BasicBlock*>(head)->getFirstInsertionPt());
  }
}

}  // namespace

bool is_volatile_access(const Instruction& instruction) {
  if (!instruction.isVolatile() || instruction.isAtomic()) return false;
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return !pointer || !isa<AllocaInst>(getUnderlyingObject(pointer, 0));
}

bool is_own_fence(const Instruction& instruction) {
  const auto* fence = dyn_cast<FenceInst>(&instruction);
  return fence && (fence->getOrdering() == AtomicOrdering::SequentiallyConsistent ||
                   fence->getContext().getSyncScopeName(fence->getSyncScopeID()) != "workgroup");
}

bool observes_others(const Instruction& instruction) {
  if (is_own_fence(instruction)) return true;
  return !instruction.use_empty() &&
         (instruction.isAtomic() || is_volatile_access(instruction) || primitive_of(instruction) == Primitive::clock);
}

void add_anchors(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (is_volatile_access(*instruction) || is_own_fence(*instruction)) anchor_before(*instruction);
  }
  const FunctionSet observers = functions_reaching(module, observes_others);
  for (Function* function : observers) anchor_loops(*function, observers);
  // The device library was compiled without knowing of these.

  for (Function* function : functions_reaching(module, is_call_to<Primitive::anchor>)) function->setConvergent();
}

void remove_anchors(Module& module) {
  for (CallInst* call : calls_to(module, Primitive::anchor)) call->eraseFromParent();
}

}  // namespace rukh::compiler
