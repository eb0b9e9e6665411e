// What the math functions need to know of floats and doubles.
#pragma once

#include "compiler/devicelib/primitives.hpp"

namespace rukh::math {

template <class T>
struct Format;

template <>
struct Format<float> {
  using Bits = u32;
  static constexpr int kFraction = 23;
  static constexpr int kBias = 127;
};

template <>
struct Format<double> {
  using Bits = u64;
  static constexpr int kFraction = 52;
  static constexpr int kBias = 1023;
};

template <class T>
auto bits_of(T x) {
  return __builtin_bit_cast(typename Format<T>::Bits, x);
}

/// 2^n, for n in the normal range.
template <class T>
T power_of_two(int n) {
  return __builtin_bit_cast(T, static_cast<typename Format<T>::Bits>(n + Format<T>::kBias) << Format<T>::kFraction);
}

/// Keeps a NaN.
template <class T>
T clamp(T x, T least, T most) {
  x = x < least ? least : x;
  return x > most ? most : x;
}

/// The coefficients come lowest degree first.
template <class T, class... Rest>
T polynomial(T x, T constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return polynomial(x, rest...) * x + constant;
  }
}

// Minimax fits for the relative error of the final result.

/// 2^r, for |r| <= 1/2.
inline float exp2_near_zero(float r) {
  return polynomial(r, 1.0F, 0x1.62e430p-1F, 0x1.ebfbdcp-3F, 0x1.c6aee8p-5F, 0x1.3b2d4cp-7F, 0x1.5f3e54p-10F,
                    0x1.41fbbap-13F);
}

/// (exp r - 1 - r) / r^2, for |r| <= (ln 2) / 2.
inline float exp_tail(float r) {
  return polynomial(r, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558f2p-5F, 0x1.1239e0p-7F, 0x1.6a2436p-10F);
}

}  // namespace rukh::math
