// guess_unit_strides: finds what an address would be if the strides that it has at run time were 1, as in y[i * incy].
//
// The address stays varying for all other purposes, since the guess is often wrong. Only the access tests it.

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// A number that the kernel also compares is a size, as n is in a[row * n + k], and sizes are seldom 1.
bool may_be_unit_stride(const Value* factor) {
  while (isa<SExtInst, ZExtInst>(factor)) factor = cast<CastInst>(factor)->getOperand(0);
  const auto* argument = dyn_cast<LoadInst>(factor);
  return argument && none_of(argument->users(), IsaPred<ICmpInst>);
}

std::optional<Guess> guess(StrandValues& values, Value* value, unsigned depth) {
  StrandBuilder& builder = values.builder();
  if (const Shape shape = values.shape(value); !shape.is_varying())
    return shape.split ? std::nullopt : std::optional<Guess>({values.base(value), values.flag(value), shape.stride});
  auto* operation = dyn_cast<Instruction>(value);
  if (!operation || depth == 0 ||
      !(is_sum_or_product(*operation) || isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst>(operation)))
    return std::nullopt;

  SmallDenseMap<const Value*, Guess> operands;
  Value* flag = builder.getTrue();
  for (Value* operand : operation->operand_values()) {
    const std::optional<Guess> known = guess(values, operand, depth - 1);
    if (!known) return std::nullopt;
    operands[operand] = *known;
    flag = builder.both(flag, known->flag);
  }
  for (const unsigned side : {0, 1}) {
    if (operation->getOpcode() != Instruction::Mul) break;
    Value* factor = operation->getOperand(side);
    const Guess index = operands[operation->getOperand(1 - side)];
    if (!values.shape(factor).is_uniform() || !may_be_unit_stride(factor)) continue;
    Value* is_one = builder.CreateICmpEQ(values.base(factor), ConstantInt::get(factor->getType(), 1));
    return Guess{index.base, builder.both(flag, is_one), index.stride};
  }

  const Shape shape = shape_of_operation(
      *operation, builder.layout(), [&](const Value* operand) { return Shape::linear(operands[operand].stride, 0); });
  if (shape.is_varying()) return std::nullopt;
  if (shape.guard == Guard::no_wrap) {
    const Guess narrow = operands[operation->getOperand(0)];
    flag = builder.both(flag, builder.stays_in_range(narrow.base, narrow.stride * (builder.width() - 1),
                                                     is_signed_operation(*operation)));
  }
  return Guess{values.linear_copy(*operation, [&](Value* operand) { return operands[operand].base; }), flag,
               shape.stride};
}

}  // namespace

std::optional<Guess> guess_unit_strides(StrandValues& values, Value* pointer) { return guess(values, pointer, 6); }

}  // namespace rukh::compiler
