// The floating-point formats of 16 bits and fewer, as AMD's instructions convert them. Nothing here branches, or makes
// a subnormal float, which x86 is slow at and a kernel may flush.
#pragma once

#include "compiler/devicelib/floats.hpp"

namespace rukh::math {

/// The codes that are not finite numbers.
enum class Specials {
  none,      ///< so a number that is too large becomes the largest
  nan,       ///< the last code of each sign
  ieee,      ///< those of the last exponent
  sign_nan,  ///< what would be -0, as in AMD's FNUZ formats
};

struct SmallFormat {
  u32 bits;
  u32 fraction;  ///< in bits
  int bias;
  Specials specials;

  constexpr u32 sign() const { return 1U << (bits - 1); }
  constexpr u32 infinity() const { return sign() - (1U << fraction); }
  /// The bits of a float's fraction that it lacks.
  constexpr u32 dropped() const { return 23 - fraction; }
  /// What a float's bits exceed a code by, once the two are aligned.
  constexpr u32 excess() const { return (127 - bias) << 23; }
};

inline constexpr SmallFormat kHalf{16, 10, 15, Specials::ieee};
inline constexpr SmallFormat kFp8{8, 3, 7, Specials::nan}, kFp8Fnuz{8, 3, 8, Specials::sign_nan};
inline constexpr SmallFormat kBf8{8, 2, 15, Specials::ieee}, kBf8Fnuz{8, 2, 16, Specials::sign_nan};
inline constexpr SmallFormat kFp6{6, 3, 1, Specials::none}, kBf6{6, 2, 3, Specials::none};
inline constexpr SmallFormat kFp4{4, 1, 1, Specials::none};

/// The number in the low bits of `code`.
[[gnu::always_inline]] inline float decode(SmallFormat format, u32 code) {
  constexpr u32 kInfinity = 0x7f800000, kNan = 0x7fc00000;
  const u32 magnitude = code & (format.sign() - 1), sign = code & format.sign();
  const int fraction = static_cast<int>(format.fraction);
  const float tiny = static_cast<float>(static_cast<int>(magnitude)) * power_of_two<float>(1 - format.bias - fraction);
  u32 bits = magnitude >> fraction == 0 ? bits_of(tiny) : (magnitude << format.dropped()) + format.excess();
  if (format.specials == Specials::nan && magnitude == format.sign() - 1) bits = kNan;
  if (format.specials == Specials::sign_nan && (magnitude | sign) == format.sign()) bits = kNan;
  if (format.specials == Specials::ieee && magnitude >= format.infinity())
    bits = magnitude == format.infinity() ? kInfinity : kNan;
  return __builtin_bit_cast(float, bits | sign << (32 - format.bits));
}

/// The code of x, given that of its rounded magnitude in a format whose exponent has no upper limit.
[[gnu::always_inline]] inline u32 complete_code(SmallFormat format, float x, u32 magnitude) {
  const u32 sign = bits_of(x) >> (32 - format.bits) & format.sign();
  if (format.specials == Specials::sign_nan)
    return magnitude == 0 ? 0 : magnitude < format.sign() ? magnitude | sign : format.sign();
  if (format.specials != Specials::ieee) return __builtin_elementwise_min(magnitude, format.sign() - 1) | sign;
  const u32 nan = format.infinity() | ((bits_of(x) & 0x7fffff) | 0x400000) >> format.dropped();
  return (__builtin_isnan(x) ? nan : __builtin_elementwise_min(magnitude, format.infinity())) | sign;
}

/// Rounds to nearest, with ties to even.
[[gnu::always_inline]] inline u32 encode(SmallFormat format, float x) {
  const float size = __builtin_fabsf(x);
  const u32 dropped = format.dropped();
  const u32 normal =
      (bits_of(size) - format.excess() + (1U << (dropped - 1)) - 1 + (bits_of(x) >> dropped & 1)) >> dropped;
  const float rounder = power_of_two<float>(1 - format.bias + static_cast<int>(dropped));
  const u32 tiny = bits_of(size + rounder) - bits_of(rounder);
  return complete_code(format, x, size < power_of_two<float>(1 - format.bias) ? tiny : normal);
}

/// Adds the upper bits of `random` to those that are dropped, and then rounds toward zero.
[[gnu::always_inline]] inline u32 encode(SmallFormat format, float x, u32 random) {
  const float size = __builtin_fabsf(x);
  const u32 aligned = size < power_of_two<float>(1 - format.bias)
                          ? static_cast<int>(size * power_of_two<float>(22 + format.bias))
                          : bits_of(size) - format.excess();
  return complete_code(format, x, (aligned + (random >> (32 - format.dropped()))) >> format.dropped());
}

/// The bits of a bfloat16.
using Bfloat = unsigned short;

/// As `encode` does with `random`.
inline Bfloat encode_bfloat(float x, u32 random) {
  return (__builtin_isnan(x) ? bits_of(x) | 0x400000 : bits_of(x) + (random >> 16)) >> 16;
}

// To and from the three types that instructions compute in.
inline float widen(float x) { return x; }
inline float widen(_Float16 x) { return x; }
inline float widen(Bfloat x) { return __builtin_bit_cast(float, u32{x} << 16); }

template <class T>
T narrow(float x) {
  return static_cast<T>(x);
}
template <>
inline Bfloat narrow(float x) {
  return encode_bfloat(x, 0x7fff0000 + (bits_of(x) & 0x10000));
}

}  // namespace rukh::math
