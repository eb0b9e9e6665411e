// widen_indices: computes an index in 64 bits where that takes away its guard.
//
//   %i = add nsw i32 %x, %offset                  %a = sext i32 %x to i64
//   %index = sext i32 %i to i64           =>      %b = sext i32 %offset to i64
//                                                 %index = add i64 %a, %b
//
// The lanes of %i might wrap round, so an access at that index would need a test and a gather. But no lane that uses
// the address wraps, so for those the two forms agree. Only indices are rewritten: a program that overflows in a hash
// still gets the wrapped value.

#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

class IndexWidener {
 public:
  IndexWidener(const Shapes& shapes, const StrandLayout& layout, bool is_signed)
      : shapes_(shapes), layout_(layout), is_signed_(is_signed) {}

  bool can_widen(const Value* value, unsigned depth = 6) const {
    if (shapes_.of(value).is_varying() || shapes_.of(value).guarded) return false;
    if (stays_in_range(value)) return true;
    const auto* operation = dyn_cast<Instruction>(value);
    return operation && depth != 0 && never_wraps(*operation, is_signed_) &&
           all_of(operation->operand_values(), [&](const Value* operand) { return can_widen(operand, depth - 1); });
  }

  Value* widen(IRBuilderBase& builder, Value* value) const {
    if (stays_in_range(value)) return builder.CreateIntCast(value, builder.getInt64Ty(), is_signed_);
    auto* operation = cast<BinaryOperator>(value);
    Value* first = widen(builder, operation->getOperand(0));
    return builder.CreateBinOp(operation->getOpcode() == Instruction::Or ? Instruction::Add : operation->getOpcode(),
                               first, widen(builder, operation->getOperand(1)));
  }

 private:
  bool stays_in_range(const Value* value) const {
    const Shape shape = shapes_.of(value);
    return shape.stride >= 0 && span_bits(shape, layout_.part) <= std::min<unsigned>(shape.alignment, 31);
  }

  const Shapes& shapes_;
  const StrandLayout& layout_;
  bool is_signed_;
};

}  // namespace

void widen_indices(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  const Shapes shapes(function, layout, uniform_arguments);
  for (CastInst* index : all<CastInst>(function)) {
    if (!isa<SExtInst, ZExtInst>(index) || shapes.of(index).guard != Guard::no_wrap ||
        !index->getSrcTy()->isIntegerTy(32) || !index->getType()->isIntegerTy(64) ||
        !all_of(index->users(), IsaPred<GetElementPtrInst>))
      continue;
    for (const bool is_signed : {true, false}) {
      const IndexWidener widener(shapes, layout, is_signed);
      const bool extends_so = isa<SExtInst>(index) ? is_signed : !is_signed || index->hasNonNeg();
      if (!extends_so || !widener.can_widen(index->getOperand(0))) continue;
      IRBuilder<> builder(index);
      index->replaceAllUsesWith(widener.widen(builder, index->getOperand(0)));
      break;
    }
  }
}

}  // namespace rukh::compiler
