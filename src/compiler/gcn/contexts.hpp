// For the passes whose answer depends on who calls a function, and with what.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler::gcn {

inline bool is_amd_kernel(const Function& function) { return function.getCallingConv() == CallingConv::AMDGPU_KERNEL; }

/// Brings each such instruction into the kernels that reach it, unless recursion or a function pointer is in the way.
void inline_into_kernels(Module& module, InstructionTest matches);

/// Runs LLVM's passes on a copy of the module, which is only to be looked at, whatever -O says.
void optimise_copy(Module& copy, StringRef pipeline);

/// An error at this place, unless the optimiser can show that no kernel comes here.
void refuse_if_reached(Instruction& where, const Twine& message);

}  // namespace rukh::compiler::gcn
