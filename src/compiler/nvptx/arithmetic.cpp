// use_ptx_arithmetic: fuses the products that lowering chose, and uses the conversions that saturate by themselves.

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

void use_native_arithmetic(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::fmuladd) {
    call.setCalledFunction(Intrinsic::getOrInsertDeclaration(call.getModule(), Intrinsic::fma, {call.getType()}));
  } else if ((id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) && call.getType()->isIntegerTy(32) &&
             call.getArgOperand(0)->getType()->isFloatTy()) {
    // Only these two conversions also give zero for NaN.
    const Intrinsic::ID native = id == Intrinsic::fptosi_sat ? Intrinsic::nvvm_f2i_rz : Intrinsic::nvvm_f2ui_rz;
    replace(call, builder.CreateIntrinsic(native, {call.getArgOperand(0)}));
  }
}

}  // namespace

void use_ptx_arithmetic(Module& module) {
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) use_native_arithmetic(*call);
}

}  // namespace rukh::compiler
