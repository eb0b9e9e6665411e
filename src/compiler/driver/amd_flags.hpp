// The flags and settings of AMD's tool chain that Rukh does not act on. Each changes no result, or is refused.
#pragma once

#include <string_view>

#include "compiler/driver/command_line.hpp"

namespace rukh::driver {

/// Whether the flag only chooses among AMD's tools, their files or their formats, so that it can be dropped.
bool is_needless(std::string_view flag);

/// A user's flags, after those that make Clang 22 accept the source that ROCm's older Clang accepts with them.
Words with_rocms_leniency(const Words& flags);

/// Throws a Failure if the flag asks for what Rukh cannot do.
void refuse_unsupported_flag(std::string_view flag);

/// The same for the environment variables of ROCm's hipcc.
void refuse_unsupported_settings();

/// The variable's value, or nothing if it is not set.
std::string_view setting(const char* name);

}  // namespace rukh::driver
