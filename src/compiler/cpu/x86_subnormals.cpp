// flush_subnormals: turns each subnormal float that arithmetic takes or gives into a zero of its sign.
//
//   %p = fmul float %a, %b    =>    %p = flush(fmul float flush(%a), flush(%b))
//
// x86 has a mode for this, but it would flush doubles too. Moves, and changes of sign alone, keep a number as it is.

#include "compiler/cpu/x86.hpp"
#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

bool is_float(const Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

bool is_arithmetic(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  if (!call) return isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst, AtomicRMWInst>(value);
  const Intrinsic::ID id = call->getIntrinsicID();
  return is_contained(
      {Intrinsic::ceil, Intrinsic::floor, Intrinsic::fma, Intrinsic::fmuladd, Intrinsic::maximum, Intrinsic::maximumnum,
       Intrinsic::maxnum, Intrinsic::minimum, Intrinsic::minimumnum, Intrinsic::minnum, Intrinsic::sqrt},
      id);
}

Value* flushed(IRBuilderBase& builder, Value* real) {
  Type* word = real->getType()->getWithNewType(builder.getInt32Ty());
  Value* bits = builder.CreateBitCast(real, word);
  Value* tiny = builder.CreateSExt(builder.CreateIsNull(builder.CreateAnd(bits, 0x7f800000)), word);
  Value* kept = builder.CreateNot(builder.CreateLShr(tiny, 1));
  return builder.CreateBitCast(builder.CreateAnd(bits, kept), real->getType());
}

}  // namespace

void flush_subnormals(Function& function) {
  function.removeFnAttr(kSubnormalsAttribute);  // from here on, LLVM must not count on it
  SmallVector<Instruction*> operations = filter_to_vector(all(function), is_arithmetic);
  erase_if(operations, [](const Instruction* operation) {
    const auto* update = dyn_cast<AtomicRMWInst>(operation);
    return update && !update->isFloatingPointOperation();
  });
  const auto is_flushed = [](const Value* value) { return is_arithmetic(value) && !isa<AtomicRMWInst>(value); };
  for (Instruction* operation : operations) {
    IRBuilder<> builder(operation);
    for (Use& operand : operation->operands()) {
      if (is_float(operand) && !is_flushed(operand) && !isa<SIToFPInst, UIToFPInst>(operand))
        operand = flushed(builder, operand);
    }
  }
  for (Instruction* operation : operations) {
    if (!is_float(operation) || !is_flushed(operation)) continue;
    const SmallVector<Use*> uses(make_pointer_range(operation->uses()));
    IRBuilder<> builder(operation->getNextNode());
    Value* result = flushed(builder, operation);
    for (Use* use : uses) use->set(result);
  }
}

}  // namespace rukh::compiler
