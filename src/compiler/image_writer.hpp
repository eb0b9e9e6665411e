// Writes the descriptor of image/image.hpp as IR constants.
#pragma once

#include "compiler/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// Adds the Image to `module`, which holds the CPU code if there is any, under the name by which Clang's host code
/// registers it. Every other symbol becomes internal.
void write_image(Module& module, const Interface& interface, const Target& target);

}  // namespace rukh::compiler
