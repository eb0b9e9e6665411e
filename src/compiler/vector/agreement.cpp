// Whether all the lanes of a strand find a condition true, or all find it false.
//
// Most conditions that matter compare a linear index with a uniform bound. The first or the last lane then speaks for
// all the others, so the answer takes a scalar comparison and no mask.

#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// A part with no active lane may have any values, which at worst spoils the agreement.
Value* holds_in_parts(StrandValues& values, ArrayRef<Value*> inputs, function_ref<Value*()> test) {
  if (none_of(inputs, [&](const Value* input) { return values.shape(input).split; })) return test();
  StrandBuilder& builder = values.builder();
  Value* holds = builder.getTrue();
  builder.for_each_part([&] {
    holds = builder.both(holds, test());
    return Leaves{};
  });
  return holds;
}

/// The flag of x | y is as often false as true.
bool is_mostly_linear(const StrandValues& values, const ICmpInst& compare) {
  return compares_position(compare, [&](const Value* value) { return values.shape(value); }) &&
         none_of(compare.operand_values(), [&](const Value* v) { return values.shape(v).guard == Guard::high_bits; });
}

}  // namespace

bool compares_position(const ICmpInst& compare, function_ref<Shape(const Value*)> shape_of) {
  const Shape a = shape_of(compare.getOperand(0));
  const Shape b = shape_of(compare.getOperand(1));
  const Type* type = compare.getOperand(0)->getType();
  return (type->isIntegerTy(32) || type->isIntegerTy(64)) && !a.is_varying() && !b.is_varying() &&
         (a.stride == 0 || b.stride == 0) && isInt<20>(a.stride) && isInt<20>(b.stride);
}

Value* holds_in_all_lanes(StrandValues& values, CmpInst::Predicate predicate, Value* index, Value* bound) {
  if (values.shape(bound).stride != 0)
    return holds_in_all_lanes(values, CmpInst::getSwappedPredicate(predicate), /*index=*/bound, /*bound=*/index);
  StrandBuilder& builder = values.builder();
  const Shape shape = values.shape(index);
  const int64_t span = shape.stride * (builder.width() - 1);
  Value* first = builder.CreateFreeze(values.base(index));
  Value* limit = builder.CreateFreeze(values.base(bound));
  Value* linear = builder.CreateFreeze(builder.both(values.flag(index), values.flag(bound)));
  if (span == 0) return builder.both(linear, builder.CreateICmp(predicate, first, limit));
  if (predicate == CmpInst::ICMP_EQ) return builder.getFalse();
  if (predicate == CmpInst::ICMP_NE) {
    Value* distance = span > 0 ? builder.CreateSub(limit, first) : builder.CreateSub(first, limit);
    return builder.both(linear, builder.CreateICmpUGT(distance, ConstantInt::get(first->getType(), std::abs(span))));
  }
  const int room = static_cast<int>(first->getType()->getIntegerBitWidth()) - 1;
  if (span < 0 || span_bits(shape, builder.width()) > static_cast<unsigned>(std::min<int>(shape.alignment, room)))
    linear = builder.both(linear, builder.stays_in_range(first, span, CmpInst::isSigned(predicate)));
  const bool below = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  Value* closest =
      below == (span > 0) ? builder.CreateAdd(first, ConstantInt::getSigned(first->getType(), span)) : first;
  return builder.both(linear, builder.CreateICmp(predicate, closest, limit));
}

Value* lanes_agree(StrandValues& values, Value* condition, bool outcome, unsigned depth) {
  using namespace PatternMatch;
  StrandBuilder& builder = values.builder();
  const auto as_wanted = [&](Value* truth) {
    truth = builder.CreateFreeze(truth);
    return outcome ? truth : builder.CreateNot(truth);
  };
  if (values.shape(condition).within_part().is_uniform())
    return holds_in_parts(values, condition, [&] { return as_wanted(values.base(condition)); });

  Value* a = nullptr;
  Value* b = nullptr;
  if (auto* compare = dyn_cast<ICmpInst>(condition); compare && is_mostly_linear(values, *compare)) {
    a = compare->getOperand(0);
    b = compare->getOperand(1);
    const CmpInst::Predicate predicate = outcome ? compare->getPredicate() : compare->getInversePredicate();
    return holds_in_parts(values, {a, b}, [&] { return holds_in_all_lanes(values, predicate, a, b); });
  }
  if (depth != 0 && match(condition, m_LogicalOp(m_Value(a), m_Value(b)))) {
    Value* first = lanes_agree(values, a, outcome, depth - 1);
    const bool needs_both = match(condition, m_LogicalAnd()) == outcome;
    return builder.CreateBinOp(needs_both ? Instruction::And : Instruction::Or, first,
                               lanes_agree(values, b, outcome, depth - 1));
  }
  return builder.CreateICmpEQ(builder.bits(builder.active(as_wanted(values.lanes(condition)))),
                              builder.bits(builder.mask()));
}

Value* answer_question(StrandValues& values, CallInst& question) {
  StrandBuilder& builder = values.builder();
  Value* subject = question.getArgOperand(0);
  if (callee(question)->getName().starts_with(kSlicesApart)) return slices_are_apart(values, question);
  if (callee(question)->getName() == kFewLanes) {
    Value* active = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.bits(builder.mask()));
    return builder.CreateICmpULE(builder.CreateZExtOrTrunc(active, subject->getType()), subject);
  }
  if (callee(question)->getName() == kLanesAgree)
    return lanes_agree(values, subject, question.getArgOperand(1) == builder.getTrue(), kMostLogicDepth);
  if (values.shape(subject).is_varying()) return builder.getFalse();
  return holds_in_parts(values, subject, [&] { return builder.CreateFreeze(values.flag(subject)); });
}

}  // namespace rukh::compiler
