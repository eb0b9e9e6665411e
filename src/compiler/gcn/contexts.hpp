// For the passes whose answer depends on what the optimiser would find.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler::gcn {

/// Runs LLVM's passes on a copy of the module, which is only to be looked at, whatever -O says.
void optimise_copy(Module& copy, StringRef pipeline);

/// An error at this place, unless the optimiser can show that no kernel comes here.
void refuse_if_reached(Instruction& where, const Twine& message);

}  // namespace rukh::compiler::gcn
