#include "compiler/lower/kernel_inlining.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {

void inline_into_kernels(Module& module, InstructionTest matches) {
  FunctionSet holders = functions_reaching(module, matches);
  holders.set_subtract(recursive_functions(module));
  for (Function* kernel : make_filter_range(holders, [](Function* function) { return is_amd_kernel(*function); })) {
    SmallVector<CallBase*> calls = all<CallBase>(*kernel);
    while (!calls.empty()) {
      CallBase* call = calls.pop_back_val();
      InlineFunctionInfo inlined;
      if (holders.contains(call->getCalledFunction()) && InlineFunction(*call, inlined).isSuccess())
        calls.append(inlined.InlinedCallSites);
    }
  }
  run_llvm_passes(module, "globaldce");
}

}  // namespace rukh::compiler
