// loop_tail_calls: makes a loop of each function that ends by calling itself.
//
//   void wait(int* flag) { if (!atomicAdd(flag, 0)) wait(flag); }    =>    while (!atomicAdd(flag, 0)) {}
//
// AMD's compiler does so from -O1, so such a wait may last for ever. LLVM's early pipeline does it only from -O2, and
// the checker finds its waits before any optimisation.

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {

void loop_tail_calls(Module& module) {
  for (Function* function : recursive_functions(module))
    run_llvm_passes(*function, "simplifycfg<no-speculate-blocks>,tailcallelim");
}

}  // namespace rukh::compiler
