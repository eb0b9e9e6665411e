// fix_arithmetic: settles the results that LLVM would leave to each back end.
//
//   %p = fmul contract float %a, %b
//   %s = fadd contract float %p, %c      =>    %s = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
//   %i = fptosi float %s to i32                %i = call i32 @llvm.fptosi.sat.i32.f32(float %s)
//
// Products are fused here, once and before any optimisation, and then no `contract` flag is left. So waves, lanes and
// NVIDIA fuse the same operations at every -O level. Conversions saturate as AMD's do, through 32 bits for narrower
// types. Division and square root lose their leave to be inexact.

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

BinaryOperator* fusable_product(Value* value) {
  auto* product = dyn_cast<BinaryOperator>(value);
  const bool fusable =
      product && product->getOpcode() == Instruction::FMul && product->hasAllowContract() && product->hasOneUse();
  return fusable ? product : nullptr;
}

void contract(BinaryOperator& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract()) return;
  for (unsigned side : {0, 1}) {
    BinaryOperator* product = fusable_product(sum.getOperand(side));
    if (!product) continue;
    IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (subtracts && side == 0) addend = builder.CreateFNeg(addend);
    if (subtracts && side == 1) factor = builder.CreateFNeg(factor);
    replace(sum,
            builder.CreateIntrinsic(Intrinsic::fmuladd, {sum.getType()}, {factor, product->getOperand(1), addend}));
    product->eraseFromParent();
    return;
  }
}

void saturate(CastInst& conversion) {
  if (!isa<FPToSIInst, FPToUIInst>(conversion)) return;
  IRBuilder<> builder(&conversion);
  Type* type = conversion.getDestTy();
  Type* wide = type->getWithNewBitWidth(std::max(32U, type->getScalarSizeInBits()));
  const Intrinsic::ID id = isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat;
  replace(conversion, builder.CreateTrunc(builder.CreateIntrinsic(wide, id, {conversion.getOperand(0)}), type));
}

}  // namespace

void fix_arithmetic(Module& module) {
  SmallVector<BinaryOperator*> sums = all<BinaryOperator>(module);
  erase_if(sums, [](BinaryOperator* operation) { return operation->getOpcode() == Instruction::FMul; });
  for (BinaryOperator* sum : sums) contract(*sum);
  for (CastInst* conversion : all<CastInst>(module)) saturate(*conversion);
  for (Instruction* instruction : all(module)) {
    if (!isa<FPMathOperator>(instruction)) continue;
    instruction->setHasAllowContract(false);
    instruction->setMetadata(LLVMContext::MD_fpmath, nullptr);
  }
}

}  // namespace rukh::compiler
