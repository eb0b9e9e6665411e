// Runs a loop in the widest instruction set that the CPU's primitives use, and tells it the size of a vector.
#pragma once

#include "linalg/cpu/level.hpp"

namespace rukh::linalg::cpu {

inline int vector_bytes() {
  static const int bytes = 16 << static_cast<int>(chosen_level());
  return bytes;
}

/// Calls loop<bytes in a vector>(). What it calls in turn must be inlined to have the same instructions.
template <class Loop>
void widest(const Loop& loop) {
  const auto with = [&]<int kBytes>() { return [&] { [[clang::always_inline]] loop.template operator()<kBytes>(); }; };
  switch (vector_bytes()) {
    case 64: return at_v4(with.template operator()<64>());
    case 32: return at_v3(with.template operator()<32>());
    default: return loop.template operator()<16>();
  }
}

}  // namespace rukh::linalg::cpu
