// Which one GPU is built for, when the command line names several or none.
#pragma once

#include "compiler/driver/command_line.hpp"

namespace rukh::driver {

/// The target ID in `listed` whose code would run on the GPU that RUKH_ARCH names, or else the first that Rukh knows.
/// An empty list, like "native", stands for that GPU itself. Throws a Failure if there is none.
std::string choose_gpu(const Words& listed);

}  // namespace rukh::driver
