// Conditions on a lane's position, without vector arithmetic.
//
// A whole wave fills four to sixteen registers with each value, so comparing it costs that many instructions, and as
// many again to see whether any lane has passed. But the lanes whose index is below a bound are the first so many, and
// a few scalar instructions give their bits:
//
//   %low = icmp ult i32 %index, %bound   =>   %bits = index(0) < bound ? ~0 >> (31 - min(bound - index(0) - 1, 31)) : 0
//
// Where the wave's own number drops out, as in threadIdx.x % 4 == 0, the answer is a constant.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// The bits of the lanes where (first + lane * stride) `predicate` bound. Requires that they are the first lanes, and
/// that the index does not wrap round.
Value* leading_lanes(StrandBuilder& builder, CmpInst::Predicate predicate, Value* first, int64_t stride, Value* bound) {
  IntegerType* set = builder.getIntNTy(builder.width());
  Type* type = first->getType();
  Value* room = stride > 0 ? builder.CreateSub(bound, first) : builder.CreateSub(first, bound);
  if (CmpInst::isStrictPredicate(predicate)) room = builder.CreateSub(room, ConstantInt::get(type, 1));
  Value* steps = builder.CreateUDiv(room, ConstantInt::get(type, std::abs(stride)));
  Value* failing =
      builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, ConstantInt::get(type, builder.width() - 1), steps);
  Value* lanes = builder.CreateLShr(Constant::getAllOnesValue(set), builder.CreateZExtOrTrunc(failing, set));
  return builder.CreateSelect(builder.CreateICmp(predicate, first, bound), lanes, ConstantInt::get(set, 0));
}

Value* passing_lanes(StrandBuilder& builder, CmpInst::Predicate predicate, Value* first, int64_t stride, Value* bound) {
  IntegerType* set = builder.getIntNTy(builder.width());
  if (stride == 0) return builder.CreateSExt(builder.CreateICmp(predicate, first, bound), set);
  if (predicate == CmpInst::ICMP_EQ) {
    Value* lane = stride > 0 ? builder.CreateSub(bound, first) : builder.CreateSub(first, bound);
    return builder.CreateSelect(builder.CreateICmpULT(lane, ConstantInt::get(lane->getType(), builder.width())),
                                builder.CreateShl(ConstantInt::get(set, 1), builder.CreateZExtOrTrunc(lane, set)),
                                ConstantInt::get(set, 0));
  }
  const bool below = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  if (predicate != CmpInst::ICMP_NE && below == (stride > 0))
    return leading_lanes(builder, predicate, first, stride, bound);
  return builder.CreateNot(passing_lanes(builder, CmpInst::getInversePredicate(predicate), first, stride, bound));
}

/// The same for an index that counts up from 0 or more, and a bound that only the first wave can reach. In this form
/// LLVM sees that the upper lanes always have the same answer.
Value* lanes_near_start(StrandBuilder& builder, CmpInst::Predicate predicate, Value* first, const APInt& bound) {
  const auto passes = [&](unsigned index) {
    return ICmpInst::compare(APInt(bound.getBitWidth(), index), bound, predicate);
  };
  const unsigned width = builder.width();
  APInt exceptions(width, 0);
  for (const unsigned index : seq(width)) exceptions.setBitVal(index, passes(index) != passes(width));
  IntegerType* set = builder.getIntNTy(width);
  Value* lanes = builder.CreateSelect(
      builder.CreateICmpULT(first, ConstantInt::get(first->getType(), width)),
      builder.CreateLShr(builder.getInt(exceptions), builder.CreateZExtOrTrunc(first, set)), ConstantInt::get(set, 0));
  return passes(width) ? builder.CreateNot(lanes) : lanes;
}

Leaves compare_in_part(StrandValues& values, ICmpInst& compare) {
  StrandBuilder& builder = values.builder();
  const bool swapped = values.shape(compare.getOperand(1)).stride != 0;
  Value* index = compare.getOperand(swapped ? 1 : 0);
  Value* bound = compare.getOperand(swapped ? 0 : 1);
  const CmpInst::Predicate predicate = swapped ? compare.getSwappedPredicate() : compare.getPredicate();
  const auto as_vectors = [&] {
    Value* indices = values.lanes(index);
    return Leaves{builder.CreateICmp(predicate, indices, values.lanes(bound))};
  };
  const Shape shape = values.shape(index);
  if ((isa<Constant>(values.base(index)) && isa<Constant>(values.base(bound))) ||
      (compare.isEquality() && std::abs(shape.stride) > 1))
    return as_vectors();

  const bool small = computeKnownBits(values.base(index), builder.data_layout()).countMinLeadingZeros() >= 2;
  Value* first = builder.CreateFreeze(values.base(index));
  Value* linear = builder.both(values.flag(index), values.flag(bound));
  const bool may_wrap = shape.stride < 0 || (!small && span_bits(shape, builder.width()) > shape.alignment);
  if (compare.isRelational() && may_wrap) {
    const int64_t span = shape.stride * (builder.width() - 1);
    linear = builder.both(linear, builder.stays_in_range(first, span, compare.isSigned()));
  }
  const auto as_bits = [&] {
    const auto* number = dyn_cast<ConstantInt>(bound);
    Value* bits =
        small && shape.stride == 1 && number && number->getValue().ult(builder.width())
            ? lanes_near_start(builder, predicate, first, number->getValue())
            : passing_lanes(builder, predicate, first, shape.stride, builder.CreateFreeze(values.base(bound)));
    return Leaves{builder.CreateBitCast(bits, builder.wide(builder.getInt1Ty()))};
  };
  return builder.choose(linear, as_bits, as_vectors);
}

/// The low bits of an index whose base is well aligned.
std::optional<Leaves> low_bits(StrandValues& values, Instruction& conjunction) {
  const Shape shape = values.shape(conjunction.getOperand(0));
  const auto* mask = dyn_cast<ConstantInt>(conjunction.getOperand(1));
  if (!mask || shape.is_varying() || shape.guarded || mask->getValue().getActiveBits() > shape.alignment)
    return std::nullopt;
  StrandBuilder& builder = values.builder();
  const auto bits = [&] {
    return Leaves{builder.CreateAnd(builder.steps(mask->getType(), shape.stride), mask->getValue())};
  };
  return shape.split ? builder.for_each_part(bits) : bits();
}

}  // namespace

std::optional<Leaves> widen_by_position(StrandValues& values, Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::And) return low_bits(values, instruction);
  StrandBuilder& builder = values.builder();
  auto* compare = dyn_cast<ICmpInst>(&instruction);
  if (!compare || !builder.layout().is_wave() || !builder.layout().is_full() || builder.on_unusual_path() ||
      !compares_position(*compare, [&](const Value* value) { return values.shape(value); }))
    return std::nullopt;
  const auto bits = [&] { return compare_in_part(values, *compare); };
  const bool split = any_of(compare->operand_values(), [&](const Value* v) { return values.shape(v).split; });
  return split ? builder.for_each_part(bits) : bits();
}

}  // namespace rukh::compiler
