// For what can be lowered only in the kernel itself.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Unlike is_kernel, this also holds before flatten_address_spaces.
inline bool is_amd_kernel(const Function& function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL || is_kernel(function);
}

/// Brings each such instruction into the kernels that reach it, unless recursion or a function pointer is in the way.
void inline_into_kernels(Module& module, InstructionTest matches);

}  // namespace rukh::compiler
