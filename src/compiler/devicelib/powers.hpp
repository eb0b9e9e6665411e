// The steps of powers, logarithms and tanh, which end within one unit in the last place. ocml's own carry twice the
// precision through every step, which makes their vector forms no faster than a C library's scalar ones. These carry it
// only where it counts, and have no tables, since a look-up would be a gather.
//
//   ln x  = e ln 2 + 2s + s^3 (2/3 + 2/5 s^2 + ...)    for x = 2^e m, m in [sqrt(1/2), sqrt(2)), s = (m - 1) / (m + 1)
//   exp y = 2^n (1 + r + r^2 (1/2 + r/6 + ...))        for y = n ln 2 + r, |r| <= (ln 2) / 2
//
// The series are Chebyshev fits. A product and a sum that must not be fused are in separate statements.
#pragma once

#include "compiler/devicelib/floats.hpp"

namespace rukh::math {

/// A number with about twice the precision: the sum of the two.
template <class T>
struct Pair {
  T high;
  T low;
};

template <class T>
struct Constants;

// The high part of ln 2 has few enough bits that its product with an exponent is exact.
template <>
struct Constants<float> {
  static constexpr Pair<float> kLn2{0x1.62e4p-1F, 0x1.7f7d1cp-20F};
  static constexpr Pair<float> kTwoThirds{0x1.555556p-1F, -0x1.555556p-26F};
  static constexpr float kFarthestExponent = 110;

  static float log_series(float z) {
    return polynomial(z, 0x1.99999ap-2F, 0x1.24928ep-2F, 0x1.c6c0bcp-3F, 0x1.879ad6p-3F);
  }
  static float exp_series(float r) {
    return polynomial(r, 0.5F, 0x1.555556p-3F, 0x1.5554e8p-5F, 0x1.1110e0p-7F, 0x1.6d444ap-10F, 0x1.a125f6p-13F);
  }
};

template <>
struct Constants<double> {
  static constexpr Pair<double> kLn2{0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr Pair<double> kTwoThirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};
  static constexpr double kFarthestExponent = 760;

  static double log_series(double z) {
    return polynomial(z, 0x1.999999999999ap-2, 0x1.2492492492522p-2, 0x1.c71c71c6ea5acp-3, 0x1.745d177ad436ap-3,
                      0x1.3b1395b82701ep-3, 0x1.1118cd67251c5p-3, 0x1.df7ba1f4809c3p-4, 0x1.e03a7acf07f85p-4);
  }
  static double exp_series(double r) {
    return polynomial(r, 0.5, 0x1.5555555555557p-3, 0x1.5555555555556p-5, 0x1.111111111009cp-7, 0x1.6c16c16c162b0p-10,
                      0x1.a01a01ac0a9eep-13, 0x1.a01a01a6ec522p-16, 0x1.71de01c3fc936p-19, 0x1.27e4db25ce3adp-22,
                      0x1.af4ecd2129492p-26, 0x1.1f7385560be05p-29);
  }
};

constexpr Pair<double> kLog2OfE{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
constexpr Pair<double> kLog10OfE{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};

template <class T>
constexpr T kInfinity = __builtin_inf();

template <class T>
T fused(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

/// Exact if `larger` is zero or has the larger exponent.
template <class T>
Pair<T> sum(T larger, T smaller) {
  const T high = larger + smaller;
  return {high, larger - high + smaller};
}

template <class T>
Pair<T> product(Pair<T> a, Pair<T> b) {
  const T high = a.high * b.high;
  return {high, fused(a.high, b.low, fused(a.low, b.high, fused(a.high, b.high, -high)))};
}

/// A power multiplies the error of the logarithm by up to a thousand, so it needs more than a rounded result does.
enum class Precision { result, power };

/// How a processor likes its code. This is for one whose threads are the lanes of a vector.
struct Lanes {
  static constexpr bool kBranches = false;

  /// The last bits may be wrong, and a tiny result may be zero.
  template <class T>
  static T quotient(T x, T y) {
    return x / y;
  }
};

/// For a positive, finite x.
template <Precision precision, class Processor = Lanes, class T>
Pair<T> logarithm(T x) {
  using F = Format<T>;
  using C = Constants<T>;
  const auto root_half = bits_of(T(0x1.6a09e667f3bcdp-1));
  const T unit = power_of_two<T>(F::kFraction);  // an integer in its low bits adds to it
  const bool tiny = x < power_of_two<T>(1 - F::kBias);
  const auto bits = bits_of(tiny ? x * unit : x) + (bits_of(T{1}) - root_half);
  const T e = __builtin_bit_cast(T, bits >> F::kFraction | bits_of(unit)) -
              (unit + (tiny ? T{F::kBias + F::kFraction} : T{F::kBias}));
  const T f = __builtin_bit_cast(T, (bits & ((typename F::Bits{1} << F::kFraction) - 1)) + root_half) - 1;

  const T reciprocal = Processor::quotient(T{1}, f + 2);
  const T s = f * reciprocal;
  const T s_low = fused(-s, f, fused(T{-2}, s, f)) * reciprocal;
  const T z = s * s;
  const Pair<T> head = sum(e * C::kLn2.high, s + s);
  const T rest = fused(e, C::kLn2.low, fused(T{2}, s_low, head.low));
  if constexpr (precision == Precision::result) {
    return {head.high, fused(z, fused(s, fused(z, C::log_series(z), C::kTwoThirds.high), s_low + s_low), rest)};
  } else {
    const Pair<T> cube = product<T>({z, fused(s + s, s_low, fused(s, s, -z))}, {s, s_low});
    const Pair<T> factor = sum(C::kTwoThirds.high, z * C::log_series(z));
    const Pair<T> tail = product(cube, {factor.high, factor.low + C::kTwoThirds.low});
    const Pair<T> whole = sum(head.high, tail.high);
    return sum(whole.high, whole.low + (tail.low + rest));
  }
}

/// `ordinary`, if x is positive and finite, and otherwise its logarithm.
template <class T>
T unless_special(T x, T ordinary) {
  return x > 0 ? (x == kInfinity<T> ? x : ordinary) : (x == 0 ? -kInfinity<T> : T(__builtin_nan("")));
}

template <class Processor = Lanes>
float logarithm_of_one_plus(float x) {
  const Pair<float> u = sum(1.0F, x);
  const Pair<float> natural = logarithm<Precision::result, Processor>(u.high);
  const float result = natural.high + (natural.low + Processor::quotient(u.low, u.high));
  // Near zero the rounding of 1 + x would be much of the result.
  return __builtin_fabsf(x) < 0x1p-15F ? fused(x * -0.5F, x, x) : unless_special(u.high, result);
}

/// exp y is near_one * scales[0] * scales[1]. One scale alone might overflow.
template <class T>
struct Exponential {
  Pair<T> near_one;
  T scales[2];

  T rounded() const { return (near_one.high + near_one.low) * scales[0] * scales[1]; }
};

/// For a y of up to kFarthestExponent.
template <class T>
Exponential<T> exponential(Pair<T> y) {
  using F = Format<T>;
  using C = Constants<T>;
  // Adding this rounds to an integer, which is then also in the low bits of the sum.
  const T rounder = 3 * power_of_two<T>(F::kFraction - 1);
  const T rounded = fused(y.high, T(kLog2OfE.high), rounder);
  const T n = rounded - rounder;
  const T r_high = fused(n, -C::kLn2.high, y.high);
  const T r_low = fused(n, -C::kLn2.low, y.low);
  const T r = r_high + r_low;
  const Pair<T> head = sum(T{1}, r_high);
  const auto half = bits_of(fused(n, T{0.5}, rounder));
  const auto scale = [](auto exponent) { return __builtin_bit_cast(T, (exponent + F::kBias) << F::kFraction); };
  return {{head.high, fused(r * r, C::exp_series(r), head.low + r_low)}, {scale(half), scale(bits_of(rounded) - half)}};
}

template <class T>
bool is_integer(T x) {
  return __builtin_elementwise_trunc(x) == x;
}

template <class Processor = Lanes, class T>
T power(T x, T y) {
  if (y == 2) return x * x;  // all that is left of the usual call, where y is a constant
  constexpr T kFarthest = Constants<T>::kFarthestExponent;
  const T size = __builtin_elementwise_abs(x);
  const Pair<T> natural = logarithm<Precision::power, Processor>(size);
  const auto times_y = [&](T high) { return Pair<T>{high, fused(y, natural.low, fused(y, natural.high, -high))}; };
  if (Processor::kBranches && ((x > 0) & (x < kInfinity<T>)&(__builtin_elementwise_abs(y * natural.high) < kFarthest)))
    return exponential(times_y(y * natural.high)).rounded();

  const T high = y * unless_special(size, natural.high);
  const T low = __builtin_elementwise_abs(high) < kFarthest ? times_y(high).low : 0;
  T result = exponential<T>({clamp(high, -kFarthest, kFarthest), low}).rounded();

  if ((y == 0) | (size == 1)) result = 1;
  const bool whole = is_integer(y);
  if (whole & !is_integer(y / 2)) result = __builtin_elementwise_copysign(result, x);
  return (!whole & (x < 0) & (x > -kInfinity<T>)) ? T(__builtin_nan("")) : result;
}

}  // namespace rukh::math
