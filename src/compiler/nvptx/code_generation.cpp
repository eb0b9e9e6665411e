// The passes that are LLVM's own work: its optimiser for NVPTX, and its code generator.

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/CommandLine.h>

#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// PTX has no debug information to keep true, and the driver miscompiles unoptimised code, or crashes on it.
unsigned ptx_opt_level(const Target& target) { return std::max(target.opt_level, 2U); }

/// The PTX version is pinned: 8.0 has dynamic alloca, and drivers since 525 read it.
CodeGenerator ptx_code_generator(const Target& target, const char* gpu = "sm_75") {
  return {"nvptx64-nvidia-cuda", gpu, "+ptx80", ptx_opt_level(target)};
}

/// Sets an option for as long as it lasts, unless the value is empty.
class LlvmOption {
 public:
  LlvmOption(StringRef name, StringRef value) : option_(*cl::getRegisteredOptions().lookup(name)) {
    if (!value.empty()) option_.addOccurrence(0, name, value);
  }
  LlvmOption(const LlvmOption&) = delete;
  LlvmOption& operator=(const LlvmOption&) = delete;
  ~LlvmOption() { option_.reset(); }

 private:
  cl::Option& option_;
};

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
  // Loops are unrolled about as far as nvcc unrolls them. The libraries are tuned to LLVM's way.
  const std::string level = "O" + std::to_string(ptx_opt_level(target));
  const LlvmOption size("unroll-partial-threshold", target.opt_level == 3 ? "300" : "");
  {
    const LlvmOption later("unroll-runtime", target.library ? "" : "false");
    // Tiles of sums stay in registers only if all loops over them are unrolled, as AMD's compiler would do.
    const bool has_tiles =
        any_of(module, [](const Function& f) { return primitive_of(&f) == Primitive::matrix && !f.use_empty(); });
    const LlvmOption whole("unroll-threshold", has_tiles ? "1200" : "");
    generator.run_llvm_passes(module, "default<" + level + ">,globaldce");
  }
  if (target.library) return;
  keep_rounds_together(module);
  // A loop of unknown length is often short. So it gets four rounds, with those that are left over written out, and
  // ptxas goes further where that pays.
  const LlvmOption rounds("unroll-max-count", "4");
  const LlvmOption rest("unroll-remainder", "true");
  generator.run_llvm_passes(
      module, "function(loop-unroll<" + level +
                  ";no-partial;no-peeling;runtime>,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)");
}

// As AMD's compiler does. The code generator would come too late for accesses that get marks or guards.
void merge_ptx_accesses(Module& module, const Target& target) {
  ptx_code_generator(target).run_llvm_passes(module, "function(load-store-vectorizer)");
}

void write_ptx(Module& module, const Target& target, Interface& interface) {
  // Or the work of each half of a wave would sink into the guard of its store, and run by itself.
  const LlvmOption sinking("disable-machine-sink", folds(target) ? "true" : "");
  // Older tensor cores have no bfloat16.
  const bool needs_ampere =
      Intrinsic::getDeclarationIfExists(&module, Intrinsic::nvvm_mma_m16n8k8_row_col_bf16) != nullptr;
  const CodeGenerator generator = needs_ampere ? ptx_code_generator(target, "sm_80") : ptx_code_generator(target);
  interface.ptx = type_narrowing_stores(emit_with_forward_declarations(module, generator));
}

}  // namespace rukh::compiler
