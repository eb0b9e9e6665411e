// Refuses the kernels that AMD's compiler would refuse after Clang has accepted them.
#pragma once

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::driver {

/// Reports, through the context, each instruction that the GPU lacks and each kernel that needs more memory than it
/// has. `module` is as Clang wrote it, and stays so.
void refuse_what_amd_refuses(llvm::Module& module, const compiler::Target& target);

}  // namespace rukh::driver
