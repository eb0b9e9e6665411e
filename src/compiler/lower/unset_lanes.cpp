// allow_unset_lanes: lets a wave operation take a value that only some lanes have set.
//
//   int ticket;
//   if (lane == 0) ticket = atomicAdd(counter, 1);
//   ticket = __shfl(ticket, 0);
//
// LLVM sees one thread, and Clang promises it that no argument is unset. It would conclude that every lane takes the
// branch. So that promise is withdrawn from each function that leads to a wave operation, and the operation itself
// gets its operands frozen.

#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

/// The positions of the operands that other lanes see.
SmallVector<unsigned, 2> offered_operands(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::amdgcn_ballot:
    case Intrinsic::amdgcn_ds_swizzle:
    case Intrinsic::amdgcn_mov_dpp:
    case Intrinsic::amdgcn_mov_dpp8:
    case Intrinsic::amdgcn_permlane64:
    case Intrinsic::amdgcn_readfirstlane:
    case Intrinsic::amdgcn_readlane:
    case Intrinsic::amdgcn_wave_shuffle:
    case Intrinsic::amdgcn_writelane: return {0};
    case Intrinsic::amdgcn_ds_bpermute:
    case Intrinsic::amdgcn_ds_bpermute_fi_b32:
    case Intrinsic::amdgcn_ds_permute: return {1};
    case Intrinsic::amdgcn_fcmp:
    case Intrinsic::amdgcn_icmp:
    case Intrinsic::amdgcn_permlane16:
    case Intrinsic::amdgcn_permlane16_swap:
    case Intrinsic::amdgcn_permlane16_var:
    case Intrinsic::amdgcn_permlane32_swap:
    case Intrinsic::amdgcn_permlanex16:
    case Intrinsic::amdgcn_permlanex16_var:
    case Intrinsic::amdgcn_update_dpp: return {0, 1};
    default: return {};
  }
}

}  // namespace

void allow_unset_lanes(Module& module) {
  const auto offers = [](const Instruction& instruction) { return !offered_operands(instruction).empty(); };
  for (Function* function : functions_reaching(module, offers)) {
    if (is_kernel(*function)) continue;
    const SmallVector<CallInst*> calls = calls_to(function);
    for (Argument& argument : function->args()) {
      if (argument.getType()->isPointerTy() && argument.getDereferenceableBytes() != 0) continue;  // a reference
      argument.removeAttr(Attribute::NoUndef);
      for (CallInst* call : calls) call->removeParamAttr(argument.getArgNo(), Attribute::NoUndef);
    }
  }
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) {
    for (const unsigned position : offered_operands(*call)) {
      Value* operand = call->getArgOperand(position);
      if (!isa<ConstantInt>(operand)) call->setArgOperand(position, IRBuilder<>(call).CreateFreeze(operand));
    }
  }
}

}  // namespace rukh::compiler
