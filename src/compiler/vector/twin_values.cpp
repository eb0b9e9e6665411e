// merge_twin_values: computes a value where paths join, if each of them computes it alike.
//
//   then:  %a = zext %x                       then:
//   else:  %b = zext %x                 =>    else:
//   join:  %i = phi [%a, %then], [%b, %else]  join:  %i = zext %x
//
// LLVM makes such phis to spare one path a repeated instruction. But a phi at which lanes mix is varying, whatever it
// holds, so that an index which has passed an `if (threadIdx.x == 0)` would make a gather of each later load.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>

#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

class TwinMerger {
 public:
  TwinMerger(const DominatorTree& dominators, BasicBlock& join) : dominators_(dominators), join_(join) {}

  bool are_twins(ArrayRef<Value*> values, unsigned depth = 4) const {
    if (is_at_hand(values)) return true;
    const auto* first = dyn_cast<Instruction>(values.front());
    if (depth == 0 || !isa_and_nonnull<BinaryOperator, CastInst, CmpInst, GetElementPtrInst>(first) ||
        first->isIntDivRem() || first->getType()->isFPOrFPVectorTy())
      return false;
    const auto is_alike = [&](const Value* value) {
      return isa<Instruction>(value) && first->isSameOperationAs(cast<Instruction>(value));
    };
    return all_of(values, is_alike) && all_of(seq(first->getNumOperands()), [&](unsigned index) {
             return are_twins(operands_at(values, index), depth - 1);
           });
  }

  Value* merge(ArrayRef<Value*> twins, BasicBlock::iterator place) const {
    if (is_at_hand(twins)) return twins.front();
    Instruction* merged = cast<Instruction>(twins.front())->clone();
    for (const Value* twin : twins) merged->andIRFlags(twin);
    for (Use& operand : merged->operands()) operand.set(merge(operands_at(twins, operand.getOperandNo()), place));
    merged->insertBefore(place);
    return merged;
  }

 private:
  bool is_at_hand(ArrayRef<Value*> values) const {
    const auto* definition = dyn_cast<Instruction>(values.front());
    return all_equal(values) && (!definition || dominators_.properlyDominates(definition->getParent(), &join_));
  }

  static SmallVector<Value*> operands_at(ArrayRef<Value*> twins, unsigned index) {
    return map_to_vector(twins, [&](Value* twin) { return cast<Instruction>(twin)->getOperand(index); });
  }

  const DominatorTree& dominators_;
  BasicBlock& join_;
};

}  // namespace

void merge_twin_values(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const DominatorTree dominators(function);
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      const TwinMerger merger(dominators, *block);
      for (PHINode& phi : make_early_inc_range(block->phis())) {
        const SmallVector<Value*> incoming(phi.incoming_values());
        if (!all_equal(incoming) && merger.are_twins(incoming))
          replace(phi, merger.merge(incoming, block->getFirstInsertionPt()));
      }
    }
  }
}

}  // namespace rukh::compiler
