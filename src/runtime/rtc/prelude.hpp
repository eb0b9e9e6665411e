// The text that Clang reads before a program's source.
#pragma once

#include "runtime/rtc/inputs.hpp"

namespace rukh::rtc {

/// What ROCm's hipRTC declares, with no standard library. It leaves out the parts that the request cannot be using.
std::string freestanding_prelude(const Request& request);

/// All of HIP, with the standard library.
std::string hosted_prelude();

/// The text of a program's header, made so that a prelude passes over it to HIP's header of the same name.
std::string unseen_by_prelude(const std::filesystem::path& name, const std::string& text);

}  // namespace rukh::rtc
