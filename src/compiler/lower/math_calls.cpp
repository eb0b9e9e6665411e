// keep_math_calls: stops a math function from being inlined where a kernel would get too many copies of it. Six hundred
// calls of expf then stay six hundred calls, of one function, which the vectoriser makes one vector function.
//
// It comes before the optimiser, so it predicts the copies: one for each way from the kernel to the call, times the
// rounds of each loop that the program asks to be unrolled. Unrolling may turn a call's arguments into constants, as
// with the twiddle factors of an FFT. fold_math_calls follows the optimiser, and replaces those calls by their values.
//
// No result changes, as the library's functions have nothing to fuse with their callers.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

/// In instructions. A shorter function is hardly longer than the call.
constexpr uint64_t kShortestKept = 20;

/// One of ocml's, or what the device library has in place of an intrinsic that computes a number from numbers.
bool is_math(const Function* function) {
  if (!function || function->isDeclaration()) return false;
  const StringRef name = function->getName();
  return name.starts_with("__ocml") || ((name.starts_with("rukh.") || name.starts_with("__rukh_fast")) &&
                                        function->getReturnType()->isFloatingPointTy() && !function->isConvergent() &&
                                        function->doesNotAccessMemory());
}

class MathCopies {
 public:
  MathCopies(Module& module, uint64_t most_added) : graph_(module), most_added_(most_added) {}

  /// The calls that should stay calls for the sake of this kernel.
  SmallVector<CallInst*> calls_to_keep(Function& kernel) {
    SmallVector<CallInst*> kept;
    DenseMap<Function*, uint64_t> copies{{&kernel, 1}};
    DenseMap<Function*, SmallVector<CallInst*>> calls;
    for (const CallGraphNode* node : ReversePostOrderTraversal<CallGraphNode*>(graph_[&kernel])) {
      Function* function = node->getFunction();
      if (!function || function->isDeclaration()) continue;
      const bool too_many = is_math(function) && length_of(*function) >= kShortestKept &&
                            SaturatingMultiply(copies[function] - 1, length_of(*function)) > most_added_;
      if (too_many) kept.append(calls[function]);
      const uint64_t own = too_many || function->hasFnAttribute(Attribute::NoInline) ? 1 : copies[function];
      for (auto [call, rounds] : calls_in(*function)) {
        uint64_t& count = copies[call->getCalledFunction()];
        count = SaturatingMultiplyAdd(own, rounds, count);
        calls[call->getCalledFunction()].push_back(call);
      }
    }
    return kept;
  }

 private:
  using Calls = SmallVector<std::pair<CallInst*, uint64_t>>;

  /// With all that it calls.
  uint64_t length_of(Function& function) {
    if (const uint64_t known = lengths_.lookup(&function)) return known;
    uint64_t length = 0;
    for (const Function* part : functions_reached_from(function)) length += part->getInstructionCount();
    return lengths_[&function] = length;
  }

  /// Its calls of defined functions, each with the copies that unrolling makes of it.
  const Calls& calls_in(Function& function) {
    const auto [entry, is_new] = calls_.try_emplace(&function);
    if (!is_new) return entry->second;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    AssumptionCache assumptions(function);
    TargetLibraryInfo library(no_target_);
    ScalarEvolution evolution(function, library, assumptions, dominators, loops);
    for (CallInst* call : all<CallInst>(function)) {
      if (!callee(*call) || callee(*call)->isDeclaration()) continue;
      uint64_t rounds = 1;
      for (const Loop* loop = loops.getLoopFor(call->getParent()); loop; loop = loop->getParentLoop()) {
        if (hasUnrollTransformation(loop) == TM_ForcedByUser)
          rounds = SaturatingMultiply<uint64_t>(rounds, std::max(1U, evolution.getSmallConstantTripCount(loop)));
      }
      entry->second.emplace_back(call, rounds);
    }
    return entry->second;
  }

  CallGraph graph_;
  const uint64_t most_added_;
  const TargetLibraryInfoImpl no_target_{Triple()};
  DenseMap<Function*, uint64_t> lengths_;
  DenseMap<Function*, Calls> calls_;
};

SmallVector<CallInst*> calls_to_keep(Module& module, uint64_t most_added) {
  MathCopies copies(module, most_added);
  SmallVector<CallInst*> kept;
  for (Function* kernel : kernels(module)) kept.append(copies.calls_to_keep(*kernel));
  return kept;
}

bool asks_to_unroll(const Instruction& instruction) {
  MDNode* loop = instruction.getMetadata(LLVMContext::MD_loop);
  return loop && (findOptionMDForLoopID(loop, "llvm.loop.unroll.enable") ||
                  findOptionMDForLoopID(loop, "llvm.loop.unroll.full"));
}

}  // namespace

void keep_math_calls(Module& module, uint64_t most_added) {
  for (Function* function : functions_reaching(module, [](const Instruction& call) { return is_math(callee(call)); })) {
    if (any_of(instructions(*function), asks_to_unroll)) run_llvm_passes(*function, "mem2reg");  // to count the rounds
  }
  if (calls_to_keep(module, most_added).empty()) return;
  run_llvm_passes(module,
                  "always-inline");  // or all kernels would share the one call in each of the header's functions
  for (CallInst* call : calls_to_keep(module, most_added)) call->setIsNoInline();
}

void fold_math_calls(Module& module) {
  for (bool again = true; std::exchange(again, false);) {
    for (CallInst* call : all<CallInst>(module)) {
      if (!is_math(callee(*call)) || !call->getAttributes().hasFnAttr(Attribute::NoInline) ||
          !all_of(call->args(), IsaPred<Constant>))
        continue;
      call->removeFnAttr(Attribute::NoInline);
      call->addFnAttr(Attribute::AlwaysInline);
      again = true;
    }
    if (again)
      run_llvm_passes(module, "always-inline,function(sccp,simplifycfg,instcombine<no-verify-fixpoint>),globaldce");
  }
}

}  // namespace rukh::compiler
