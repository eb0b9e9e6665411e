// The passes that are LLVM's own work: its optimiser for NVPTX, and its code generator.

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/CommandLine.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

/// PTX has no debug information to keep true, and the driver miscompiles unoptimised code, or crashes on it.
unsigned ptx_opt_level(const Target& target) { return std::max(target.opt_level, 2U); }

/// The PTX version is pinned: 8.0 has dynamic alloca, and drivers since 525 read it.
CodeGenerator ptx_code_generator(const Target& target) {
  return {"nvptx64-nvidia-cuda", "sm_75", "+ptx80", ptx_opt_level(target)};
}

}  // namespace

void retarget_to_ptx(Module& module, const Target& target) {
  StripDebugInfo(module);
  ptx_code_generator(target).adopt(module);
}

void optimise_for_ptx(Module& module, const Target& target) {
  const CodeGenerator generator = ptx_code_generator(target);
  for (Function& function : module) {
    if (function.hasOptNone()) function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(Attribute::OptimizeNone);
  }
  if (target.opt_level == 0) {
    generator.run_llvm_passes(module, "cgscc(inline,function(sroa)),globaldce");
    keep_accesses(module);
  }
  // At -O3, loops are unrolled about as far as nvcc unrolls them. ptxas leaves alone those that LLVM has unrolled.
  cl::Option& unrolled_size = *cl::getRegisteredOptions().lookup("unroll-partial-threshold");
  if (target.opt_level == 3) unrolled_size.addOccurrence(0, unrolled_size.ArgStr, "300");
  generator.run_llvm_passes(module, "default<O" + std::to_string(ptx_opt_level(target)) + ">,globaldce");
  unrolled_size.reset();
}

void write_ptx(Module& module, const Target& target, Interface& interface) {
  interface.ptx = type_narrowing_stores(emit_with_forward_declarations(module, ptx_code_generator(target)));
}

}  // namespace rukh::compiler
