// number_labels: turns the addresses of labels into numbers, and each computed goto into a choice among them.
//
//   indirectbr ptr %label, [label %a, label %b]    =>    switch i64 (ptrtoint %label), [1, label %a; 2, label %b]
//
// A block has no address once its function is vectorised, and PTX cannot take one.

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {

void number_labels(Module& module) {
  uint64_t labels = 0;
  for (IndirectBrInst* jump : all<IndirectBrInst>(module)) {
    IRBuilder<> builder(jump);
    BasicBlock* nowhere = BasicBlock::Create(module.getContext(), "", jump->getFunction());
    IRBuilder<>(nowhere).CreateUnreachable();
    SwitchInst* choice =
        builder.CreateSwitch(builder.CreatePtrToInt(jump->getAddress(), builder.getInt64Ty()), nowhere);
    for (BasicBlock* target : jump->successors()) {
      ConstantInt* number = builder.getInt64(++labels);
      choice->addCase(number, target);
      if (BlockAddress* address = BlockAddress::lookup(target)) {
        address->replaceAllUsesWith(ConstantExpr::getIntToPtr(number, address->getType()));
        address->destroyConstant();
      }
    }
    jump->eraseFromParent();
  }
}

}  // namespace rukh::compiler
