// use_ptx_arithmetic: fuses the products that lowering chose, uses the conversions that saturate by themselves, and
// rounds without branches. A quotient or a root that need not be exact is one instruction, as it is on AMD.

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

/// Only the conversions of floats give zero for NaN.
void use_conversion(IntrinsicInst& call, bool is_signed) {
  IRBuilder<> builder(&call);
  Value* real = call.getArgOperand(0);
  if (real->getType()->isFloatTy()) {
    replace(call, builder.CreateIntrinsic(is_signed ? Intrinsic::nvvm_f2i_rz : Intrinsic::nvvm_f2ui_rz, {real}));
  } else if (real->getType()->isDoubleTy()) {
    Value* whole = builder.CreateIntrinsic(is_signed ? Intrinsic::nvvm_d2i_rz : Intrinsic::nvvm_d2ui_rz, {real});
    replace(call, builder.CreateSelect(builder.CreateFCmpORD(real, real), whole, builder.getInt32(0)));
  }
}

bool is_rough(const Instruction& operation) { return operation.getType()->isFloatTy() && operation.hasApproxFunc(); }

void use_reciprocal(BinaryOperator& division) {
  using namespace PatternMatch;
  IRBuilder<> builder(&division);
  Value* divisor = division.getOperand(1);
  const bool by_root = match(divisor, m_Sqrt(m_Value(divisor)));
  Value* inverse = builder.CreateIntrinsic(
      by_root ? Intrinsic::nvvm_rsqrt_approx_ftz_f : Intrinsic::nvvm_rcp_approx_ftz_f, {divisor});
  Value* dividend = division.getOperand(0);
  replace(division, match(dividend, m_FPOne()) ? inverse : builder.CreateFMulFMF(dividend, inverse, &division));
}

void use_native_arithmetic(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::fmuladd) {
    call.setCalledFunction(Intrinsic::getOrInsertDeclaration(call.getModule(), Intrinsic::fma, {call.getType()}));
  } else if ((id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) && call.getType()->isIntegerTy(32)) {
    use_conversion(call, id == Intrinsic::fptosi_sat);
  } else if (id == Intrinsic::sqrt && is_rough(call)) {
    Value* square = call.getArgOperand(0);
    replace(call, builder.CreateIntrinsic(Intrinsic::nvvm_sqrt_approx_ftz_f, {square}));
  } else if (id == Intrinsic::round && (call.getType()->isFloatTy() || call.getType()->isDoubleTy())) {
    APFloat nearly_half = cast<ConstantFP>(ConstantFP::get(call.getType(), 0.5))->getValue();
    nearly_half.next(true);
    Value* real = call.getArgOperand(0);
    Value* pushed =
        builder.CreateFAdd(real, builder.CreateCopySign(ConstantFP::get(call.getType(), nearly_half), real));
    replace(call, builder.CreateUnaryIntrinsic(Intrinsic::trunc, pushed));
  }
}

}  // namespace

void use_ptx_arithmetic(Module& module) {
  for (BinaryOperator* operation : all<BinaryOperator>(module)) {
    if (operation->getOpcode() == Instruction::FDiv && is_rough(*operation)) use_reciprocal(*operation);
  }
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) use_native_arithmetic(*call);
}

}  // namespace rukh::compiler
