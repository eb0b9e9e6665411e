// Scalar arithmetic that the steps share.
#pragma once

#include "libs/base/step.hpp"

namespace rukh::linalg {

/// The distance from 1 to the next number.
template <class R>
inline constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
/// The least normal number.
template <class R>
inline constexpr R kTiny = std::numeric_limits<R>::min();
/// Squares of numbers between this and its reciprocal, and sums of them, keep all their digits.
template <class R>
inline constexpr R kSafeToSquare = sizeof(R) == 4 ? R(0x1p-40) : R(0x1p-460);
/// Sums of numbers up to this do not overflow. Scaling a matrix down any further would only lose its small elements.
template <class R>
inline constexpr R kSafeToSum = kEpsilon<R> / kTiny<R>;

template <class R>
constexpr bool is_finite(R x) {
  return x >= -std::numeric_limits<R>::max() && x <= std::numeric_limits<R>::max();
}

template <class R>
constexpr bool is_safe_square(R square) {
  constexpr R kLeast = kSafeToSquare<R> * kSafeToSquare<R>;
  return square >= kLeast && square <= 1 / kLeast;
}

/// |x|^2
template <class T>
constexpr Real<T> square(T x) {
  if constexpr (kIsComplex<T>)
    return x.re * x.re + x.im * x.im;
  else
    return x * x;
}

template <class T>
RUKH_ANYWHERE Real<T> largest_part(T x) {
  if constexpr (kIsComplex<T>)
    return abs1(x.im) <= abs1(x.re) || !is_finite(x.re) ? abs1(x.re) : abs1(x.im);
  else
    return abs1(x);
}

template <class R>
RUKH_ANYWHERE R with_sign_of(R sign, R size) {
  return __builtin_elementwise_copysign(size, sign);
}

template <class R>
using Bits = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;

/// The greatest of some magnitudes, as a sum. Their bits are in the same order as they are, with NaN above all.
template <class R>
struct Greatest {
  Bits<R> bits;

  static RUKH_ANYWHERE Greatest of(R size) { return {__builtin_bit_cast(Bits<R>, abs1(size))}; }
  RUKH_ANYWHERE R size() const { return __builtin_bit_cast(R, bits); }
  friend constexpr Greatest operator+(Greatest a, Greatest b) { return {std::max(a.bits, b.bits)}; }
};

/// A power of two near `size`, whose reciprocal is a normal number too. Scaling by either is exact.
template <class R>
RUKH_ANYWHERE R power_of_two_near(R size) {
  constexpr Bits<R> kSignificand = (Bits<R>{1} << (std::numeric_limits<R>::digits - 1)) - 1;
  const R normal = size < kTiny<R> ? kTiny<R> : size < 1 / kTiny<R> ? size : 1 / kTiny<R>;
  return __builtin_bit_cast(R, __builtin_bit_cast(Bits<R>, normal) & ~kSignificand);
}

/// 1 / x for such a power of two.
template <class R>
RUKH_ANYWHERE R exact_reciprocal(R x) {
  constexpr Bits<R> kOne = __builtin_bit_cast(Bits<R>, R(1));
  return __builtin_bit_cast(R, kOne - __builtin_bit_cast(Bits<R>, x) + kOne);
}

/// Divides by multiplying, and in two stages, since the reciprocal itself might not be in range.
template <class T>
struct Divisor {
  using R = Real<T>;
  R exact;
  T rest;

  Divisor() = default;
  RUKH_ANYWHERE explicit Divisor(T x) : exact(exact_reciprocal(power_of_two_near(largest_part(x)))) {
    if constexpr (kIsComplex<T>)
      rest = conj(x * exact) / square(x * exact);
    else
      rest = 1 / (x * exact);
  }
  constexpr T divide(T x) const { return x * exact * rest; }
};

/// Calls f(first, end) on ranges that cover n items, of which each takes about `cost` operations. On the CPU a range
/// has `width` items, and the loops in f are compiled for its vectors.
template <class Team, class F>
RUKH_ANYWHERE void in_strips(Team team, Index n, [[maybe_unused]] Index width, [[maybe_unused]] Index cost, F f) {
  if constexpr (Team::kWarp > 1) {
    team.ranges(n, f);
  } else {
    team.split_finely(ceil_div(n, width), cost * width, [=](Team /*part*/, Index k) {
      [[clang::always_inline]] f(k * width, std::min((k + 1) * width, n));
    });
  }
}

/// The plane rotation with c f + s g = r and c g - s f = 0.
template <class R>
struct Givens {
  R c = 1, s = 0, r;

  RUKH_ANYWHERE Givens(R f, R g) : r(f) {
    if (g == 0) return;
    R unit = 1;
    if (!is_safe_square(f * f + g * g)) {
      unit = power_of_two_near(std::max(abs1(f), abs1(g)));
      f /= unit, g /= unit;
    }
    const R length = square_root(f * f + g * g);
    c = f / length, s = g / length, r = length * unit;
  }
};

/// [z_j z_k] := [c z_j + s z_k, c z_k - s z_j], for two columns of Z. With j = k it is z_j := c z_j.
template <class R>
struct Rotation {
  R c, s;
  int j, k;

  constexpr Rotation(R cosine, R sine, Index first, Index second) : c(cosine), s(sine), j(first), k(second) {}
  constexpr Rotation(Givens<R> g, Index first, Index second) : Rotation(g.c, g.s, first, second) {}

  RUKH_ANYWHERE void apply(Matrix<R> z) const {
    const R cosine = c, sine = s;
    if (j == k) {
      for (Index i = 0; i < z.rows; ++i) z(i, j) *= cosine;
      return;
    }
    R* __restrict const x = z.data + j * z.col_stride;
    R* __restrict const y = z.data + k * z.col_stride;
    for (Index i = 0; i < z.rows; ++i) {
      const R first = x[i], second = y[i];
      x[i] = cosine * first + sine * second;
      y[i] = cosine * second - sine * first;
    }
  }
};

/// Whether dropping the element that joins two on a diagonal changes even the smaller by no more than the tolerance.
template <class R>
RUKH_ANYWHERE bool is_negligible(R beside, R first, R second, R tolerance) {
  const R size = abs1(beside) - kTiny<R>;
  return size <= tolerance * (abs1(first) + abs1(second)) &&
         size <= tolerance * square_root(abs1(first)) * square_root(abs1(second));
}

/// Restores the order of ascending values, some of which have moved by a rounding error.
template <class R>
RUKH_ANYWHERE void keep_sorted(Vector<R> x) {
  for (Index j = 1; j < x.size; ++j) {
    if (x[j] < x[j - 1]) x[j] = x[j - 1];
  }
}

/// The place of item i when n items are sorted by key(.), with equal keys in their order. No key may be NaN.
template <class Key>
RUKH_ANYWHERE Index rank_of(Index i, Index n, Key key) {
  const auto own = key(i);
  Index rank = 0;
  for (Index k = 0; k < i; ++k) rank += key(k) <= own;
  for (Index k = i + 1; k < n; ++k) rank += key(k) < own;
  return rank;
}

/// The same, by a team.
template <class Team, class Key>
[[gnu::always_inline]] RUKH_ANYWHERE inline Index rank_of(Team team, Index i, Index n, Key key) {
  const auto own = key(i);
  return team.sum(i, [&](Index k) { return int{key(k) <= own}; }) +
         team.sum(n - i, [&](Index k) { return int{key(i + k) < own}; });
}

/// The greatest part of any element of a column-major A, or infinity if one is not finite. `sizes` has room for A's
/// columns.
template <class Team, class T>
RUKH_ANYWHERE auto largest_element(Team team, Matrix<T> a, Real<T>* sizes) {
  using R = Real<T>;
  constexpr Index kParts = kIsComplex<std::remove_const_t<T>> ? 2 : 1, kOneRun = 1 << 14;
  const auto greatest = [](Team part, Index n, const R* x) {
    return Largest<R>::of(part.sum(n, [=](Index i) { return Greatest<R>::of(x[i]); }).size()).size;
  };
  const R* const parts = reinterpret_cast<const R*>(a.data);
  if (Team::kWarp == 1 && (a.cols == 1 || (a.col_stride == a.rows && a.rows * a.cols <= kOneRun)))
    return greatest(team, kParts * a.rows * a.cols, parts);
  team.split(a.cols, 4 * a.rows, [=](Team part, Index j) {
    const R size = greatest(part, kParts * a.rows, parts + kParts * j * a.col_stride);
    if (part.leader()) sizes[j] = size;
  });
  return greatest(team, a.cols, sizes);
}

/// Divides A by a power of two that brings its greatest element between about 1 and `ceiling`, and returns that unit.
/// For a zero matrix it is 0. A matrix that is not finite is replaced by zero and its unit is NaN, so no iteration ever
/// sees such a number.
template <class Team, class T>
RUKH_ANYWHERE Real<T> normalise(Team team, Matrix<T> a, Real<T>* sizes, Real<T> ceiling = 1) {
  using R = Real<T>;
  const R size = largest_element(team, a, sizes);
  const R unit = power_of_two_near(size <= ceiling ? std::min(size, R(1)) : size / ceiling);
  // A subnormal size needs a second factor.
  const R rest = size < kTiny<R> ? power_of_two_near(size / unit) : 1;
  const R first = exact_reciprocal(unit), second = exact_reciprocal(rest);
  const bool finite = is_finite(size);
  if (first != 1 || second != 1 || !finite)
    team.each(a.rows, a.cols, [=](Index i, Index j) { a(i, j) = finite ? a(i, j) * first * second : T(0); });
  return !finite ? std::numeric_limits<R>::quiet_NaN() : size == 0 ? 0 : unit * rest;
}

}  // namespace rukh::linalg
