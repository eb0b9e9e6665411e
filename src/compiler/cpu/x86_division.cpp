// Integer division for x86, which traps where a GPU does not, and has no instruction for vectors.
//
// A division by zero, or by -1 where that overflows, divides by one instead. Vectors divide through doubles, exactly.
// What depends only on the divisor comes first, so that it can leave a loop.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

class VectorDivision {
 public:
  VectorDivision(IRBuilderBase& builder, Type* type, bool is_signed)
      : builder_(builder), type_(type), real_(type->getWithNewType(builder.getDoubleTy())), is_signed_(is_signed) {}

  /// A quotient of up to 32 bits that is not an integer is at least 2^-32 of itself away from one. So a reciprocal that
  /// is slightly too large does no harm, and keeps whole quotients from falling short.
  Value* of_words(Value* dividend, Value* divisor, bool same_divisor) {
    const auto real = [&](Value* n) {
      return is_signed_ ? builder_.CreateSIToFP(n, real_) : builder_.CreateUIToFP(n, real_);
    };
    Value* by = real(divisor);
    Value* ratio = same_divisor ? builder_.CreateFMul(real(dividend), builder_.CreateFDiv(number(1 + 0x1p-40), by))
                                : builder_.CreateFDiv(real(dividend), by);
    return is_signed_ ? builder_.CreateFPToSI(ratio, type_) : builder_.CreateTrunc(whole_part(ratio, 32), type_);
  }

  /// Returns the quotient and the remainder. A reciprocal that is slightly too small gives all but the last 17 bits of
  /// the quotient. The same on what is left gives the rest, or one less.
  std::pair<Value*, Value*> of_long_words(Value* dividend, Value* divisor) {
    const auto sign = [&](Value* n) { return is_signed_ ? builder_.CreateAShr(n, 63) : Constant::getNullValue(type_); };
    const auto times = [&](Value* n, Value* sign) { return builder_.CreateSub(builder_.CreateXor(n, sign), sign); };
    Value* by = times(divisor, sign(divisor));
    Value* reciprocal = builder_.CreateFDiv(number(1 - 0x1p-50), builder_.CreateUIToFP(by, real_));
    Value* rest = times(dividend, sign(dividend));
    const auto take = [&](Value* factor, unsigned bits, unsigned shift) {
      Value* part =
          builder_.CreateShl(whole_part(builder_.CreateFMul(builder_.CreateUIToFP(rest, real_), factor), bits), shift);
      rest = builder_.CreateSub(rest, builder_.CreateMul(part, by));
      return part;
    };
    Value* high = take(builder_.CreateFMul(reciprocal, number(0x1p-12)), 52, 12);
    Value* quotient = builder_.CreateAdd(high, take(reciprocal, 32, 0));
    Value* one_more = builder_.CreateSExt(builder_.CreateICmpUGE(rest, by), type_);
    quotient = times(builder_.CreateSub(quotient, one_more), sign(builder_.CreateXor(dividend, divisor)));
    return {quotient, times(builder_.CreateSub(rest, builder_.CreateAnd(by, one_more)), sign(dividend))};
  }

 private:
  Value* number(double value) const { return ConstantFP::get(real_, value); }

  /// Of a number in [0, 2^bits), as 64 bits. Adding 2^52 leaves it in the low bits of the sum.
  Value* whole_part(Value* real, unsigned bits) {
    Value* sum = builder_.CreateFAdd(builder_.CreateUnaryIntrinsic(Intrinsic::floor, real), number(0x1p52));
    return builder_.CreateAnd(builder_.CreateBitCast(sum, type_->getWithNewBitWidth(64)),
                              maskTrailingOnes<uint64_t>(bits));
  }

  IRBuilderBase& builder_;
  Type* type_;
  Type* real_;
  bool is_signed_;
};

}  // namespace

void use_x86_division(BinaryOperator& division) {
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  const APInt* constant = nullptr;
  if (PatternMatch::match(divisor, PatternMatch::m_APInt(constant)) && !constant->isZero()) return;

  IRBuilder<> builder(&division);
  Type* type = division.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
  const bool remainder = is_contained({Instruction::SRem, Instruction::URem}, division.getOpcode());
  const bool same_divisor = type->isVectorTy() && isSplatValue(divisor);
  dividend = builder.CreateFreeze(dividend);
  divisor = builder.CreateFreeze(divisor);
  Value* one = ConstantInt::get(type, 1);
  divisor = builder.CreateSelect(builder.CreateIsNull(divisor), one, divisor);
  if (type->isVectorTy() && bits == 64) {
    const auto [quotient, rest] = VectorDivision(builder, type, is_signed).of_long_words(dividend, divisor);
    return replace(division, remainder ? rest : quotient);
  }

  Value* overflows = nullptr;
  Value* least = ConstantInt::get(type, APInt::getSignedMinValue(bits));
  if (is_signed) {
    Value* is_least = builder.CreateICmpEQ(dividend, least);
    overflows = builder.CreateAnd(is_least, builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)));
  }
  if (!type->isVectorTy() || bits > 32) {
    divisor = overflows ? builder.CreateSelect(overflows, one, divisor) : divisor;
    return replace(division, builder.CreateBinOp(division.getOpcode(), dividend, divisor));
  }
  Value* quotient = VectorDivision(builder, type, is_signed).of_words(dividend, divisor, same_divisor);
  if (overflows) quotient = builder.CreateSelect(overflows, least, quotient);
  replace(division, remainder ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor)) : quotient);
}

}  // namespace rukh::compiler
