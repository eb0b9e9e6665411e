// The forms of a kernel for blocks of different sizes.
//
// A kernel without __launch_bounds__ must run in blocks of 1024 threads, so its PTX has `.maxntid 1024`, which leaves a
// thread 64 registers. Few launches have such blocks. So the driver gets the kernel without its bound. If it then takes
// too many registers for the largest blocks, the kernel gets further forms for those:
//
//   .entry k(...) .maxntid 1024 {...}    =>    .entry k(...) {...}
//                                              .entry k$larger(...) .maxntid 512 {...}
//                                              .entry k$larger$larger(...) .maxntid 1024 {...}
//
// They are in one module, so they share its variables, and no launch has to load one. The bounds of a folded kernel
// are half as large.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace rukh::device::nvidia {

/// The entries that are to lose their bound, and how many of the program's threads each can then have in a block.
using UnboundEntries = std::map<std::string, std::uint32_t, std::less<>>;

std::string with_forms(std::string_view ptx, const UnboundEntries& entries);

/// The name of the form for blocks that are too large for this one.
inline std::string larger_form(std::string_view name) { return std::string(name) + "$larger"; }

}  // namespace rukh::device::nvidia
