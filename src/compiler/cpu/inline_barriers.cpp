// inline_barriers: inlines the functions that lead to a barrier into each kernel, since only a kernel's own barriers
// can end its regions. Recursive functions stay, and so does what would blow up the code. It also inlines the small
// functions that end the program.

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/lock_step/lock_step.hpp"

namespace rukh::compiler {
namespace {

/// Instructions that inlining for the sake of regions may add to a kernel. Past that it runs on fibers.
constexpr unsigned kInliningBudget = 20000;

/// A call of it would make the scheduler keep the strand's state in memory, for the sake of a path that never runs.
bool only_fails(const Function& function) {
  constexpr unsigned kMostInstructions = 10;
  return function.doesNotReturn() && !function.isDeclaration() && function.getInstructionCount() <= kMostInstructions;
}

}  // namespace

void inline_barriers(Module& module) {
  const FunctionSet waiting = functions_reaching(module, is_barrier);
  const FunctionSet recursive = recursive_functions(module);
  for (Function* kernel : kernels(module)) {
    SmallVector<CallBase*> work = all<CallBase>(*kernel);
    for (unsigned added = 0; !work.empty() && added < kInliningBudget;) {
      CallBase* call = work.pop_back_val();
      Function* called = call->getCalledFunction();
      if ((!waiting.contains(called) && !only_fails(*called)) || recursive.contains(called)) continue;
      added += called->getInstructionCount();
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess()) append_range(work, info.InlinedCallSites);
    }
  }
}

}  // namespace rukh::compiler
