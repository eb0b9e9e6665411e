// Source coverage of kernels, for -fprofile-instr-generate -fcoverage-mapping.
//
// The records that the profile runtime and llvm-cov read make sense only in the host's object, so they wait in a module
// of their own. Meanwhile each function's counters are an ordinary device variable:
//
//   call void @llvm.instrprof.increment(ptr @name, i64 24, i32 2, i32 1)   =>   atomicrmw add ptr (@counters + 8)
#pragma once

#include "compiler/support/code_generator.hpp"
#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Before lowering. Null if the module is not instrumented.
std::unique_ptr<Module> detach_coverage(Module& module);

/// Makes the counters of the CPU's code those that the records describe.
void attach_coverage(Module& module, std::unique_ptr<Module> records, const CodeGenerator& generator);

}  // namespace rukh::compiler
