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

}  // namespace rukh::math
