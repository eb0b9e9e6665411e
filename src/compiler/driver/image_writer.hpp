// Writes the descriptor of abi/image.hpp as IR constants.
#pragma once

#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// Adds the Image to `module`, which holds the CPU code if there is any. Every symbol becomes internal, the Image too.
GlobalVariable& write_image(Module& module, const Interface& interface, const Target& target);

}  // namespace rukh::compiler
