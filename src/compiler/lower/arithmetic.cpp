// fix_arithmetic: settles the results that LLVM would leave to each back end.
//
//   %i = fptosi float %s to i32    =>    %i = call i32 @llvm.fptosi.sat.i32.f32(float %s)
//
// Conversions saturate as AMD's instructions do, and a narrower type takes the low bits of their result. Those to 64
// bits, for which AMD has no instruction, are left to lower_builtins and devicelib/conversions.cpp. Division and square
// root lose their leave to be inexact.

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

void convert_as_amd(CastInst& conversion) {
  if (!isa<FPToSIInst, FPToUIInst>(conversion)) return;
  IRBuilder<> builder(&conversion);
  Type* type = conversion.getDestTy();
  const unsigned bits = type->getScalarSizeInBits();
  const bool from_half = conversion.getSrcTy()->getScalarType()->isHalfTy();
  const bool is_signed = isa<FPToSIInst>(conversion) || bits < 16 || (bits > 32 && bits < 64);
  const unsigned converted = bits > 64 ? 128 : from_half && bits <= 16 ? 16 : from_half || bits <= 32 ? 32 : 64;
  Type* own = type->getWithNewBitWidth(converted);
  Value* real = conversion.getOperand(0);
  Value* result = nullptr;
  if (converted == 64) {  // not folded, as a constant out of range would become poison
    result = builder.Insert(CastInst::Create(is_signed ? Instruction::FPToSI : Instruction::FPToUI, real, own));
  } else {
    result = builder.CreateIntrinsic(own, is_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {real});
  }
  replace(conversion, builder.CreateIntCast(result, type, is_signed));
}

}  // namespace

void fix_arithmetic(Module& module) {
  for (CastInst* conversion : all<CastInst>(module)) convert_as_amd(*conversion);
  for (Instruction* instruction : all(module)) instruction->setMetadata(LLVMContext::MD_fpmath, nullptr);
}

}  // namespace rukh::compiler
