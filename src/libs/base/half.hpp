// The 16-bit floating-point types. They only store numbers: arithmetic is done in float, and rounded once.
#pragma once

#include <bit>

#include "libs/base/scalar.hpp"

namespace rukh::linalg {

/// IEEE binary16. The conversions need no F16C, and have no branch that stops a loop from being vectorised.
struct Half {
  std::uint16_t bits;

  Half() = default;
  constexpr Half(float value) : bits(0) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = word & 0x7fffffff;
    // Adding 0.5 leaves a subnormal's rounded significand in the low bits.
    const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ff;
    const std::uint32_t normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const std::uint32_t beyond = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    bits = (word >> 16 & 0x8000) | (size >= 0x47800000 ? beyond : size < 0x38800000 ? subnormal : normal);
  }
  constexpr operator float() const {
    const std::uint32_t size = (bits & 0x7fff) << 13;
    const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) * 0x1p112F);
    return std::bit_cast<float>((bits & 0x8000U) << 16 | (size >= 0x0f800000 ? size | 0x7f800000 : finite));
  }
};

struct Bfloat16 {
  std::uint16_t bits;

  Bfloat16() = default;
  constexpr Bfloat16(float value) : bits(0) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    bits = ((word & 0x7fffffff) > 0x7f800000 ? word | 0x400000 : word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// The type in which arithmetic on T is done.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 2, float, std::remove_const_t<T>>;

template <class T>
constexpr Wide<T> widen(T x) {
  return x;
}

/// BLAS's letters, for the tables of combinations of types.
namespace letters {
using H = Half;
using B = Bfloat16;
using S = float;
using D = double;
using C = Complex<float>;
using Z = Complex<double>;
using I8 = std::int8_t;
using I32 = std::int32_t;
}  // namespace letters

}  // namespace rukh::linalg
