// The subcommands of `rukh`. Each returns the exit status.
#pragma once

namespace rukh::tools {

int info();

}  // namespace rukh::tools
