// The three steps that give each CPU device its own variables; see variables.cpp.
#pragma once

#include "compiler/support/interface.hpp"

namespace rukh::compiler {

/// Marks a variable of Rukh's own that all devices share.
inline constexpr StringLiteral kProcessWideAttribute = "rukh-process-wide";

/// Chooses the variables that differ between devices. Requires that no pass will add one.
void mark_device_variables(Module& module);

/// Makes each function reach those of the device that runs it. Requires bind_strand, and that they are declarations.
void offset_device_variables(Module& module);

/// Moves them into their block, once all of the image's code is in the module.
StorageInfo gather_device_variables(Module& module);

}  // namespace rukh::compiler
