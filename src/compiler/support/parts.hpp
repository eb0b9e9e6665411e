// Code generation for a long module, in several threads.
#pragma once

#include <string>
#include <vector>

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Makes an object. Several threads call it at once.
using Emitter = function_ref<std::string(Module&)>;

/// Objects that must be linked together. Only the module decides how many, so they are the same on every machine.
/// The private names that they share become hidden ones that end in `suffix`, which no other module may use.
std::vector<std::string> emit_in_parts(Module& module, StringRef suffix, Emitter emit);

}  // namespace rukh::compiler
