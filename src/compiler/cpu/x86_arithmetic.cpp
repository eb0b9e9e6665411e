// use_x86_arithmetic: spells out, for scalars and vectors alike, the operations on which x86 differs from a GPU.
//
// - Integer division never traps, and has a form for vectors (x86_division.cpp).
// - Conversions to integers saturate, by selects around the plain conversion.
// - Vectors of 64-bit integers become doubles through their halves, unless there is an instruction for that.
// - A product that lowering chose to fuse is fused from x86-64-v3 on.
// - A double or a fused product rounds to half through a float, where LLVM would call a function for each lane.
// - Division and square root are exact, even where fast math would allow x86's coarse estimates.
// - The lesser of two zeros is the negative one.
// - Atomics that concern one CPU thread only become plain loads and stores.

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <bit>
#include <cmath>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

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

/// Each half goes into the low bits of a power of two. Only their sum rounds.
void convert_through_halves(CastInst& conversion) {
  Value* number = conversion.getOperand(0);
  Type* real = conversion.getType();
  if (!real->isVectorTy() || !real->getScalarType()->isDoubleTy() || !number->getType()->isIntOrIntVectorTy(64)) return;
  IRBuilder<> builder(&conversion);
  const bool is_signed = isa<SIToFPInst>(conversion);
  const auto inside = [&](Value* half, double power) {
    return builder.CreateBitCast(builder.CreateXor(half, std::bit_cast<uint64_t>(power)), real);
  };
  const double offset = 0x1p84 + (is_signed ? 0x1p63 : 0);
  Value* high =
      builder.CreateFSub(inside(builder.CreateLShr(number, 32), offset), ConstantFP::get(real, offset + 0x1p52));
  replace(conversion, builder.CreateFAdd(high, inside(builder.CreateAnd(number, UINT32_MAX), 0x1p52)));
}

/// Rounds the exact number `near + error` to half. The float between is made odd if it is inexact, so that the two
/// roundings act as one. An error of NaN, as an infinity leaves, counts as none.
Value* round_to_half(IRBuilderBase& builder, Value* near, Value* error) {
  Type* type = near->getType();
  Type* word = type->getWithNewType(builder.getInt32Ty());
  Value* zero = Constant::getNullValue(error->getType());
  Value* bits = builder.CreateBitCast(near, word);
  Value* too_far = builder.CreateXor(builder.CreateFCmpOLT(error, zero), builder.CreateIsNeg(bits));
  Value* odd = builder.CreateOr(builder.CreateSub(bits, builder.CreateZExt(too_far, word)), 1);
  bits = builder.CreateSelect(builder.CreateFCmpONE(error, zero), odd, bits);
  return builder.CreateFPTrunc(builder.CreateBitCast(bits, type), type->getWithNewType(builder.getHalfTy()));
}

void narrow_through_float(FPTruncInst& narrowing) {
  Value* exact = narrowing.getOperand(0);
  Type* type = exact->getType();
  if (!type->getScalarType()->isDoubleTy() || !narrowing.getType()->getScalarType()->isHalfTy()) return;
  IRBuilder<> builder(&narrowing);
  Value* near = builder.CreateFPTrunc(exact, type->getWithNewType(builder.getFloatTy()));
  replace(narrowing, round_to_half(builder, near, builder.CreateFSub(exact, builder.CreateFPExt(near, type))));
}

/// The product of two halves is exact as a float, and Knuth's two-sum gives the error of the sum.
Value* fuse_halves(IRBuilderBase& builder, const CallInst& call) {
  const auto operand = [&](unsigned i) {
    return builder.CreateFPExt(call.getArgOperand(i), call.getType()->getWithNewType(builder.getFloatTy()));
  };
  Value* a = operand(0);
  Value* product = builder.CreateFMul(a, operand(1));
  Value* addend = operand(2);
  Value* sum = builder.CreateFAdd(product, addend);
  Value* added = builder.CreateFSub(sum, product);
  Value* lost = builder.CreateFSub(product, builder.CreateFSub(sum, added));
  return round_to_half(builder, sum, builder.CreateFAdd(lost, builder.CreateFSub(addend, added)));
}

/// Two numbers that are equal differ at most in the sign of zero, so their bits can be merged.
void order_zeros(IntrinsicInst& call) {
  using namespace PatternMatch;
  const bool lesser = call.getIntrinsicID() == Intrinsic::minnum;
  Value* a = call.getArgOperand(0);
  Value* b = call.getArgOperand(1);
  if (call.hasNoSignedZeros() || match(a, m_NonZeroFP()) || match(b, m_NonZeroFP())) return;
  IRBuilder<> builder(&call);
  if (!lesser && match(b, m_PosZeroFP())) return replace(call, builder.CreateSelect(builder.CreateFCmpOGT(a, b), a, b));

  Type* word = a->getType()->getWithNewType(builder.getIntNTy(a->getType()->getScalarSizeInBits()));
  Value* first = builder.CreateBitCast(a, word);
  Value* second = builder.CreateBitCast(b, word);
  Value* merged = lesser ? builder.CreateOr(first, second) : builder.CreateAnd(first, second);
  Value* unordered_zeros = builder.Insert(call.clone());
  replace(call, builder.CreateSelect(builder.CreateFCmpOEQ(a, b), builder.CreateBitCast(merged, a->getType()),
                                     unordered_zeros));
}

void forbid_estimates(Instruction& operation) {
  if (!isa<FPMathOperator>(operation)) return;
  operation.setHasAllowReciprocal(false);
  operation.setHasApproxFunc(false);
}

void expand(IntrinsicInst& call, image::Isa isa) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) {
    replace(call, saturating_conversion(builder, call.getArgOperand(0), call.getType(), id == Intrinsic::fptosi_sat));
  } else if (call.getType()->getScalarType()->isHalfTy() &&
             (id == Intrinsic::fma || (id == Intrinsic::fmuladd && isa >= image::kIsaV3))) {
    replace(call, fuse_halves(builder, call));
  } else if (id == Intrinsic::minnum || id == Intrinsic::maxnum) {
    order_zeros(call);
  } else if (id == Intrinsic::fmuladd) {
    builder.setFastMathFlags(call.getFastMathFlags());
    Value* a = call.getArgOperand(0);
    Value* b = call.getArgOperand(1);
    Value* c = call.getArgOperand(2);
    replace(call, isa >= image::kIsaV3 ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c));
  }
}

}  // namespace

void use_x86_arithmetic_in(Function& function, image::Isa isa) {
  if (function.hasFnAttribute("rukh-x86")) return;
  function.addFnAttr("rukh-x86");
  for (Instruction* instruction : all(function)) {
    if (getAtomicSyncScopeID(instruction) != SyncScope::SingleThread) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction)) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction)) {
      lowerAtomicCmpXchgInst(exchange);
    }
  }
  if (flushes_subnormals(*function.getParent())) flush_subnormals(function);
  for (Instruction* instruction : all(function)) {
    forbid_estimates(*instruction);
    if (instruction->isIntDivRem()) {
      use_x86_division(cast<BinaryOperator>(*instruction));
    } else if (auto* call = dyn_cast<IntrinsicInst>(instruction)) {
      expand(*call, isa);
    } else if (auto* narrowing = dyn_cast<FPTruncInst>(instruction)) {
      narrow_through_float(*narrowing);
    }
  }
  for (CastInst* conversion : all<CastInst>(function)) {
    if (isa < image::kIsaV4 && llvm::isa<SIToFPInst, UIToFPInst>(conversion)) convert_through_halves(*conversion);
  }
}

void use_x86_arithmetic(Module& module, image::Isa isa) {
  for (Function& function : module) use_x86_arithmetic_in(function, isa);
}

}  // namespace rukh::compiler
