// The subcommands of `rukh`. Each returns the exit status.
#pragma once

#include <string>

namespace rukh::tools {

int info();

/// Times the cases whose names contain `filter`.
int bench(const std::string& filter, bool json);

}  // namespace rukh::tools
