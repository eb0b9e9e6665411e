// end_threads: turns the instruction that ends a wave into a return from the kernel.
//
//   call void @llvm.amdgcn.endpgm()    =>    ret void
//   unreachable
//
// The functions on the way there are inlined first. The instruction stays, and is refused, where that cannot be done.
// Lanes that do not come to it go on, although AMD's hardware would end them too.

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/lower/kernel_inlining.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {

void end_threads(Module& module) {
  Function* end = Intrinsic::getDeclarationIfExists(&module, Intrinsic::amdgcn_endpgm);
  if (!end) return;
  inline_into_kernels(module, [&](const Instruction& call) { return callee(call) == end; });
  for (CallInst* call : calls_to(Intrinsic::getDeclarationIfExists(&module, Intrinsic::amdgcn_endpgm))) {
    if (!is_kernel(*call->getFunction())) continue;
    BasicBlock* block = call->getParent();
    block->splitBasicBlock(call);
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateRetVoid()->setDebugLoc(call->getDebugLoc());
    call->eraseFromParent();
  }
  for (Function* kernel : kernels(module)) removeUnreachableBlocks(*kernel);
  run_llvm_passes(module, "globaldce");
}

}  // namespace rukh::compiler
