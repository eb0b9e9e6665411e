// What the tests of inline assembly share. The build defines GPU as the target's number, such as 0x950, since the host
// pass must know it too.
#pragma once

#include "kernels/harness.hpp"

#if GPU >= 0x1000
#define SINCE_GFX10(newer, older) newer
#else
#define SINCE_GFX10(newer, older) older
#endif
#define HAS_SDWA (GPU < 0x1100)
#define VCC SINCE_GFX10("vcc_lo", "vcc")

// The result of instructions whose %1, %2 and %3 are the variables a, b and c, in vector or in scalar registers.
#define V(text)                                                 \
  [&] {                                                         \
    u32 result;                                                 \
    asm(text : "=&v"(result) : "v"(a), "v"(b), "v"(c) : "vcc"); \
    return result;                                              \
  }()
#define S(text)                                                \
  [&] {                                                        \
    u32 result;                                                \
    asm(text : "=&s"(result) : "s"(a), "s"(b) : "scc", "s20"); \
    return result;                                             \
  }()

namespace rukh::test {

using u32 = uint32_t;
using u64 = uint64_t;
using Mask = SINCE_GFX10(u32, u64);
using Half2 [[clang::ext_vector_type(2)]] = _Float16;
using Float2 [[clang::ext_vector_type(2)]] = float;
using Words2 [[clang::ext_vector_type(2)]] = u32;
using Words4 [[clang::ext_vector_type(4)]] = u32;

inline constexpr int kWave = 8 * sizeof(Mask);

template <class T>
__host__ __device__ u32 bits(T value) {
  return __builtin_bit_cast(u32, value);
}

}  // namespace rukh::test
