// The formatter behind printf in kernels, whose arguments arrive as 64-bit words.
#pragma once

#include <cstdint>
#include <span>

namespace rukh::device {

/// Writes to the standard output at once, and returns the number of bytes. A conversion that is malformed, that lacks
/// its argument or that is %n is copied as it stands.
int print_words(const char* format, std::span<const std::uint64_t> arguments);

}  // namespace rukh::device
