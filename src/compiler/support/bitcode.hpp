// The bitcode libraries in the prefix, which are built from devicelib/.
#pragma once

#include <memory>

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// Opens lib/rukh/<name>.bc for linking into `user`. Function bodies are read on demand.
std::unique_ptr<Module> open_library(Module& user, const Target& target, StringRef name);

/// Defines the declarations of `user` that `library` has, and all that they need, with internal linkage.
void link_library(Module& user, std::unique_ptr<Module> library);

}  // namespace rukh::compiler
