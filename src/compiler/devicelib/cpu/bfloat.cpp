// What x86's code generator calls to round to __bf16, in kernels and in host code. The libgcc of GCC 12 lacks it.

#include "compiler/devicelib/primitives.hpp"

extern "C" __bf16 __truncsfbf2(float x) {
  const auto bits = __builtin_bit_cast(u32, x);
  const u32 rounded = __builtin_isnan(x) ? bits | 1U << 22 : bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_bit_cast(__bf16, static_cast<unsigned short>(rounded >> 16));
}

namespace {

/// Through a float that is odd if it is inexact, so that the two roundings act as one.
template <class Wide>
[[gnu::always_inline]] __bf16 round_once(Wide x) {
  const auto near = static_cast<float>(x);
  const u32 truncated = __builtin_bit_cast(u32, near) - u32{x < 0 ? near < x : near > x};
  return __truncsfbf2(__builtin_bit_cast(float, truncated | u32{near != x}));
}

}  // namespace

extern "C" {
__bf16 __truncdfbf2(double x) { return round_once(x); }
__bf16 __truncxfbf2(long double x) { return round_once(x); }
__bf16 __trunctfbf2(__float128 x) { return round_once(x); }
}
