// The faults that compiled code reports. The values are part of the kernel image format.
#pragma once

namespace rukh::image {

enum class Fault : unsigned {
  trap,       ///< abort(), __builtin_trap() and the like
  assertion,  ///< `detail` is "file:line: function: Assertion `...' failed."
  stack_overflow,
  bad_call,  ///< a call through a pointer that names no device function of the image
};

}  // namespace rukh::image
