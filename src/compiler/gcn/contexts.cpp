// report_refusals: reports what the other passes of this folder have refused, where a kernel can reach it.
//
// AMD's assembler sees only what its optimiser has left, so programs have assembly for other GPUs behind tests that
// only inlining decides. A refusal is therefore a call at first, and an error only if it survives in an optimised copy.

#include "compiler/gcn/contexts.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/gcn/gcn.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

/// The function, and the attribute of its calls that holds the message.
constexpr StringLiteral kRefusal = "rukh.refusal";

}  // namespace

void gcn::optimise_copy(Module& copy, StringRef pipeline) {
  for (Function& function : copy) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
  }
  run_llvm_passes(copy, pipeline);
}

void gcn::refuse_if_reached(Instruction& where, const Twine& message) {
  IRBuilder<> builder(&where);
  CallInst* call = call_by_name(builder, kRefusal, builder.getVoidTy());
  call->addFnAttr(Attribute::get(where.getContext(), kRefusal, message.str()));
  call->setCannotMerge();
}

void report_refusals(Module& module) {
  if (!module.getFunction(kRefusal)) return;
  const std::unique_ptr<Module> copy = CloneModule(module);
  gcn::optimise_copy(*copy, "default<O1>");
  for (const CallInst* call : all<CallInst>(*copy)) {
    if (call->hasFnAttr(kRefusal)) report_error(*call, call->getFnAttr(kRefusal).getValueAsString());
  }
  for (CallInst* call : calls_to(module.getFunction(kRefusal))) call->eraseFromParent();
  module.getFunction(kRefusal)->eraseFromParent();
}

}  // namespace rukh::compiler
