// mark_loads_before_atomics: marks the plain loads that only prepare an atomic operation. Those are no race.
//
//   old = *p; do ... while (atomicCAS(p, old, ...) != old);        if (x > *p) atomicMax(p, x);

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"

namespace rukh::compiler {
namespace {

/// Whether the two compute the same thing in the same way. Unoptimised code repeats itself.
bool alike(const Value* a, const Value* b, unsigned depth = 8) {
  if (a == b) return true;
  const auto* x = dyn_cast<Instruction>(a);
  const auto* y = dyn_cast<Instruction>(b);
  return x && y && depth != 0 && !isa<PHINode, AllocaInst>(x) && x->isSameOperationAs(y) &&
         equal(x->operand_values(), y->operand_values(), [&](auto p, auto q) { return alike(p, q, depth - 1); });
}

/// Whether the update is right whatever was read before it: it looks again, or doing it needlessly changes nothing.
bool forgives_stale_value(const Instruction* instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(instruction);
  if (!update) return isa<AtomicCmpXchgInst>(instruction);
  using Op = AtomicRMWInst;
  return !update->use_empty() ||
         is_contained({Op::And, Op::Or, Op::Max, Op::Min, Op::UMax, Op::UMin, Op::FMax, Op::FMin},
                      update->getOperation());
}

/// Whether some path from the load comes to the function's end, or to the load again, without the update.
bool may_skip(const LoadInst& load, const Instruction& update) {
  if (load.getParent() == update.getParent()) return false;
  SmallSetVector<const BasicBlock*, 16> reached;
  reached.insert(load.getParent());
  for (size_t i = 0; i < reached.size(); ++i) {
    if (succ_empty(reached[i])) return true;
    for (const BasicBlock* next : successors(reached[i])) {
      if (next == load.getParent()) return true;
      if (next != update.getParent()) reached.insert(next);
    }
  }
  return false;
}

}  // namespace

void mark_loads_before_atomics(Module& module) {
  for (Function& function : module) {
    SmallVector<Instruction*> updates = all(function);
    erase_if(updates, std::not_fn(forgives_stale_value));
    if (updates.empty()) continue;
    const DominatorTree dominators(function);
    for (LoadInst* load : all<LoadInst>(function)) {
      const auto prepares = [&](const Instruction* update) {
        return alike(load->getPointerOperand(), update->getOperand(0)) && dominators.dominates(load, update) &&
               (isa<AtomicCmpXchgInst>(update) || may_skip(*load, *update));
      };
      if (any_of(updates, prepares)) load->setMetadata(kPreparesAtomicMark, MDNode::get(module.getContext(), {}));
    }
  }
}

}  // namespace rukh::compiler
