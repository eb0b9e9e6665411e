// The two runs of LLVM's optimiser.
//
// optimise_threads optimises each thread's code as a GPU compiler would, while barriers and wave operations are still
// opaque calls. optimise_entries follows when the bodies have been inlined into their schedulers.

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

/// Vector code is already optimised. What remains is to clean up after the schedulers and to hoist out of their loops.
constexpr StringLiteral kAfterVectorising =
    "always-inline,globaldce,function(sroa<modify-cfg>,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),early-cse<memssa>,adce,simplifycfg)";

constexpr StringLiteral kUnoptimised = "always-inline,globaldce";

}  // namespace

void optimise_threads(Module& module, const Target& target) {
  for (GlobalVariable& variable : module.globals()) {
    if (!is_shared(variable)) continue;
    variable.setInitializer(nullptr);  // so that it is never taken for a thread's own
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
  if (target.opt_level == 0) return run_llvm_passes(module, kUnoptimised);
  run_llvm_passes(module, "thinlto-pre-link<O" + std::to_string(target.opt_level) +
                              ">,function(lower-constant-intrinsics),globaldce");
}

void optimise_entries(Module& module, const Target& target) {
  const StringRef scalar = target.opt_level == 0 ? kUnoptimised : "default<O2>";
  x86_code_generator(target.opt_level).run_llvm_passes(module, target.vectorises() ? kAfterVectorising : scalar);
}

}  // namespace rukh::compiler
