// The formatter behind printf in kernels, whose arguments arrive as 64-bit words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rukh::device::cpu {

/// A conversion that is malformed, that lacks its argument or that is %n is copied as it stands.
std::string format_words(std::string_view format, std::span<const std::uint64_t> arguments);

}  // namespace rukh::device::cpu
