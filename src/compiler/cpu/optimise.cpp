// The two runs of LLVM's optimiser.
//
// optimise_threads optimises each thread's code as a GPU compiler would, while barriers and wave operations are still
// opaque calls. optimise_entries follows when the bodies have been inlined into their schedulers.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

/// Vector code is already optimised. What remains is to clean up after the schedulers and to hoist out of their loops.
constexpr StringLiteral kAfterVectorising =
    "always-inline,globaldce,function(sroa<modify-cfg>,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),early-cse<memssa>,adce,simplifycfg)";

constexpr StringLiteral kUnoptimised = "always-inline,globaldce";

// In instructions, for one loop and for the copies of one math function.
constexpr uint64_t kLongestUnrolled = 1200, kMostInlinedMath = 1000;

uint64_t scaled(uint64_t limit, const Target& target) {
  return limit * std::max(target.long_kernel, Target().long_kernel) / Target().long_kernel;
}

/// Such limits are lower in a file of many kernels, as each kernel may go up to them.
uint64_t share_of(uint64_t limit, Module& module, const Target& target) {
  return scaled(limit, target) / std::clamp<size_t>(kernels(module).size(), 1, 5);
}

bool has_meetings(const Loop& loop) {
  const auto is_meeting = [](const Instruction& call) {
    return isa<CallInst>(call) && cast<CallInst>(call).isConvergent();
  };
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, is_meeting); });
}

}  // namespace

void keep_cpu_math_calls(Module& module, const Target& target) {
  keep_math_calls(module, share_of(kMostInlinedMath, module, target));
}

void optimise_threads(Module& module, const Target& target) {
  for (GlobalVariable& variable : module.globals()) {
    if (!is_shared(variable)) continue;
    variable.setInitializer(nullptr);  // so that it is never taken for a thread's own
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
  if (target.opt_level == 0) return run_llvm_passes(module, kUnoptimised);
  const uint64_t longest = share_of(kLongestUnrolled, module, target);
  const auto before_unrolling = [&](Loop& loop, LoopInfo& loops, ScalarEvolution& evolution) {
    if (target.library) return;
    if (hasUnrollTransformation(&loop) == TM_ForcedByUser) return keep_rolled(loop, loops, evolution, longest);
    // Where LLVM unrolls of its own accord, it has seen a gain. The steps of a tree gain most, by constant distances.
    keep_rolled(loop, loops, evolution, 2 * (has_meetings(loop) ? scaled(kLongestUnrolled, target) : longest));
  };
  const std::string level = std::to_string(target.opt_level);
  run_llvm_passes(module, "thinlto-pre-link<O" + level + ">,function(lower-constant-intrinsics),globaldce",
                  before_unrolling);
}

void optimise_entries(Module& module, const Target& target) {
  const StringRef scalar = target.opt_level == 0 ? kUnoptimised : "default<O2>";
  x86_code_generator(target.opt_level).run_llvm_passes(module, target.vectorises() ? kAfterVectorising : scalar);
}

}  // namespace rukh::compiler
