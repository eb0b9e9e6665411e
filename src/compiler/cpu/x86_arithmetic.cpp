// use_x86_arithmetic: spells out, for scalars and vectors alike, the operations on which x86 differs from a GPU.
//
// - Integer division never traps. It divides by one instead of by zero, and instead of by -1 where that overflows.
// - Vectors of 32-bit integers divide through doubles, which is exact and which x86 has instructions for.
// - Conversions to integers saturate, by selects around the plain conversion.
// - A product that lowering chose to fuse is fused from x86-64-v3 on.
// - Atomics that concern one CPU thread only become plain loads and stores.

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <cmath>

#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {
namespace {

Value* divide_through_doubles(IRBuilderBase& builder, Value* dividend, Value* divisor, bool is_signed) {
  Type* type = dividend->getType();
  Type* real = type->getWithNewType(builder.getDoubleTy());
  if (is_signed) {
    return builder.CreateFPToSI(
        builder.CreateFDiv(builder.CreateSIToFP(dividend, real), builder.CreateSIToFP(divisor, real)), type);
  }
  return builder.CreateFPToUI(
      builder.CreateFDiv(builder.CreateUIToFP(dividend, real), builder.CreateUIToFP(divisor, real)), type);
}

void make_division_safe(BinaryOperator& division) {
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  const APInt* constant = nullptr;
  if (!division.isIntDivRem() || (PatternMatch::match(divisor, PatternMatch::m_APInt(constant)) && !constant->isZero()))
    return;

  IRBuilder<> builder(&division);
  Type* type = division.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
  dividend = builder.CreateFreeze(dividend);
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (is_signed) {
    Value* least = builder.CreateICmpEQ(dividend, ConstantInt::get(type, APInt::getSignedMinValue(bits)));
    traps = builder.CreateOr(traps,
                             builder.CreateAnd(least, builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  divisor = builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
  if (!type->isVectorTy() || bits > 32)
    return replace(division, builder.CreateBinOp(division.getOpcode(), dividend, divisor));

  Value* result = divide_through_doubles(builder, dividend, divisor, is_signed);
  if (is_contained({Instruction::SRem, Instruction::URem}, division.getOpcode())) {
    result = builder.CreateSub(dividend, builder.CreateMul(result, divisor));
  }
  replace(division, result);
}

Value* saturating_conversion(IRBuilderBase& builder, Value* real, Type* type, bool is_signed) {
  if (real->getType()->getScalarSizeInBits() < 32) {
    real = builder.CreateFPExt(real, real->getType()->getWithNewType(builder.getFloatTy()));
  }
  const unsigned bits = type->getScalarSizeInBits();
  const double limit = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
  Value* least = ConstantFP::get(real->getType(), is_signed ? -limit : 0);
  Value* bounded = builder.CreateSelect(builder.CreateFCmpOGT(real, least), real, least);
  Value* result = is_signed ? builder.CreateFPToSI(bounded, type) : builder.CreateFPToUI(bounded, type);
  const APInt most = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  result = builder.CreateSelect(builder.CreateFCmpOGE(real, ConstantFP::get(real->getType(), limit)),
                                ConstantInt::get(type, most), result);
  return is_signed ? builder.CreateSelect(builder.CreateFCmpORD(real, real), result, Constant::getNullValue(type))
                   : result;
}

void expand(IntrinsicInst& call, image::Isa isa) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) {
    replace(call, saturating_conversion(builder, call.getArgOperand(0), call.getType(), id == Intrinsic::fptosi_sat));
  } else if (id == Intrinsic::fmuladd) {
    builder.setFastMathFlags(call.getFastMathFlags());
    Value* a = call.getArgOperand(0);
    Value* b = call.getArgOperand(1);
    Value* c = call.getArgOperand(2);
    replace(call, isa >= image::kIsaV3 ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c));
  }
}

}  // namespace

void use_x86_arithmetic(Function& function, image::Isa isa) {
  if (function.hasFnAttribute("rukh-x86")) return;
  function.addFnAttr("rukh-x86");
  for (Instruction* instruction : all(function)) {
    const bool local = getAtomicSyncScopeID(instruction) == SyncScope::SingleThread;
    if (auto* operation = dyn_cast<BinaryOperator>(instruction)) {
      make_division_safe(*operation);
    } else if (auto* call = dyn_cast<IntrinsicInst>(instruction)) {
      expand(*call, isa);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(instruction); update && local) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction); exchange && local) {
      lowerAtomicCmpXchgInst(exchange);
    }
  }
}

}  // namespace rukh::compiler
