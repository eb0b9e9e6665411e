// vectorise_serial_loops: lets LLVM vectorise the rounds of a loop that lanes run one after another, as it would the
// host's loop. Its sums of floats stay in order. Requires assign_isa.

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {

void vectorise_serial_loops(Module& module, const Target& target) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(kParallelRounds)) continue;
    x86_code_generator(target.opt_level)
        .run_llvm_passes(function, "simplifycfg,loop-mssa(licm<allowspeculation>,indvars),loop-vectorize");
  }
}

}  // namespace rukh::compiler
