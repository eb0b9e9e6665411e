#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Whether it was compiled with -g and is not optimised, so that a debugger can show its variables.
bool is_for_debugger(const Function& function);

}  // namespace rukh::compiler
