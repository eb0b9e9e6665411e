// likely_stride: finds what an address's stride would be if the lanes that meet at each phi had come the same way.
//
//   if (inside) { out[i] = ...; i += pitch; }
//
// Here i is varying, as the lanes outside keep its old value. But those never use it, and in the others it is still
// consecutive. So the access tests its active lanes for that, and needs a gather or scatter only if the test fails.

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

class StrideGuesser {
 public:
  explicit StrideGuesser(const StrandValues& values) : values_(values) {}

  /// The kind is unknown for what only goes round a loop.
  Shape of(const Value* value, unsigned depth = 12) {
    if (const Shape shape = values_.shape(value); !shape.is_varying()) return Shape::linear(shape.stride, 0);
    const auto* instruction = dyn_cast<Instruction>(value);
    if (depth == 0 || !isa_and_nonnull<PHINode, BinaryOperator, CastInst, GetElementPtrInst>(instruction))
      return Shape::varying();
    if (const auto [known, is_new] = guesses_.try_emplace(value); !is_new) return known->second;
    const Shape guess =
        isa<PHINode>(value) ? of_phi(cast<PHINode>(*value), depth - 1) : of_step(*instruction, depth - 1);
    return guesses_[value] = guess;
  }

 private:
  Shape of_phi(const PHINode& phi, unsigned depth) {
    Shape common;
    for (const Value* value : phi.incoming_values()) {
      const Shape shape = isa<UndefValue>(value) ? Shape{} : of(value, depth);
      if (shape.kind == Shape::Kind::unknown) continue;
      common = common.kind == Shape::Kind::unknown || common == shape ? shape : Shape::varying();
    }
    return common;
  }

  Shape of_step(const Instruction& step, unsigned depth) {
    const auto operands = map_to_vector(step.operand_values(), [&](const Value* v) { return of(v, depth); });
    if (is_contained(operands, Shape::varying())) return Shape::varying();
    if (is_contained(operands, Shape{})) return {};
    const Shape shape =
        shape_of_operation(step, values_.builder().layout(), [&](const Value* v) { return of(v, depth); });
    return shape.is_varying() ? shape : Shape::linear(shape.stride, 0);
  }

  const StrandValues& values_;
  DenseMap<const Value*, Shape> guesses_;
};

}  // namespace

int64_t likely_stride(const StrandValues& values, const Value* pointer) {
  const bool is_asked = values.shape(pointer).is_varying() && values.builder().layout().brevity == Brevity::none;
  return is_asked ? StrideGuesser(values).of(pointer).stride : 0;
}

Guess test_stride(StrandBuilder& builder, Value* index, int64_t stride) {
  Type* type = index->getType()->getScalarType();
  Type* number = type->isPointerTy() ? builder.getInt64Ty() : type;
  Value* firsts =
      builder.CreateSub(builder.CreateBitOrPointerCast(index, builder.wide(number)), builder.steps(number, stride));
  Value* first = builder.CreateExtractElement(firsts, builder.first_active_lane());
  Value* differs = builder.any(builder.active(builder.CreateICmpNE(firsts, builder.splat(first))));
  Value* flag =
      builder.both(builder.CreateNot(differs), builder.stays_in_range(first, stride * (builder.width() - 1), true));
  return {builder.CreateBitOrPointerCast(first, type), flag, stride};
}

}  // namespace rukh::compiler
