// Level 1's sums and searches over vectors. 16-bit elements are computed with in float.
#pragma once

#include <limits>

#include "libs/base/half.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg {

/// N running sums. The compiler may spread each over vector lanes, which fixes its order once and for all.
template <class R, int N = 1>
struct Sums {
  R part[N];

  friend constexpr Sums operator+(Sums a, Sums b) {
#pragma clang fp reassociate(on)
    for (int k = 0; k < N; ++k) a.part[k] = a.part[k] + b.part[k];
    return a;
  }
};

/// results[b] := x^T y, or x^H y.
template <class T, class Result>
struct Dot {
  bool conjugate;
  Vectors<const T> xs, ys;
  Result* results;

  Reduction effort() const { return {xs.count, xs.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<Wide<Result>>;
    const Vector<const T> x = xs[b], y = ys[b];
    if constexpr (kIsComplex<T>) {
      // The four products are summed apart, and conjugation is then a choice of signs.
      const auto term = [x, y](Index i) {
        return Sums<R, 4>{x[i].re * y[i].re, x[i].im * y[i].im, x[i].re * y[i].im, x[i].im * y[i].re};
      };
      team.reduce(x.size, term, [&, sign = R(conjugate ? -1 : 1)](Sums<R, 4> s) {
        results[b] = {s.part[0] - sign * s.part[1], s.part[2] + sign * s.part[3]};
      });
    } else {
      const auto term = [x, y](Index i) { return Sums<R>{R(x[i]) * R(y[i])}; };
      team.reduce(x.size, term, [&](Sums<R> s) { results[b] = s.part[0]; });
    }
  }
};

/// results[b] := the sum of |re| + |im|.
template <class T>
struct Asum {
  Vectors<const T> xs;
  Real<T>* results;

  Reduction effort() const { return {xs.count, xs.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using Sum = Sums<Real<T>>;
    const auto term = [x = xs[b]](Index i) { return Sum{abs1(x[i])}; };
    team.reduce(xs.size, term, [&](Sum s) { results[b] = s.part[0]; });
  }
};

/// A sum of squares that neither overflows nor underflows (Blue, 1978). Small, middling and large numbers are summed
/// apart, the first and last at a scale that brings their squares into range.
struct Squares {
  static constexpr double kSmall = 0x1p-500, kLarge = 0x1p480, kScale = 0x1p600;
  using Sum = Sums<double, 3>;

  static RUKH_ANYWHERE Sum of(double x) {
    const double size = abs1(x);
    const bool is_small = size < kSmall, is_large = kLarge < size;
    const double small = (is_small ? x : 0) * kScale, large = (is_large ? x : 0) * (1 / kScale);
    const double middling = is_small || is_large ? 0 : x;
    return {small * small, middling * middling, large * large};
  }

  template <class T>
  static RUKH_ANYWHERE Sum of_parts(T x) {
    if constexpr (kIsComplex<T>)
      return of(x.re) + of(x.im);
    else
      return of(x);
  }

  static RUKH_ANYWHERE double root(Sum sum) {
    const auto [small, middling, large] = sum.part;
    if (large > 0) return square_root(large + middling / kScale / kScale) * kScale;
    if (middling < kSmall) return square_root(small + middling * kScale * kScale) / kScale;
    return square_root(middling);
  }
};

/// results[b] := the Euclidean norm. The square of a float always fits in a double.
template <class T>
struct Nrm2 {
  Vectors<const T> xs;
  Real<T>* results;

  Reduction effort() const { return {xs.count, xs.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if constexpr (std::is_same_v<Real<T>, double>) {
      const auto term = [x = xs[b]](Index i) { return Squares::of_parts(x[i]); };
      team.reduce(xs.size, term, [&](Squares::Sum s) { results[b] = Squares::root(s); });
    } else {
      const auto term = [x = xs[b]](Index i) {
        const double re = real(widen(x[i])), im = imag(widen(x[i]));
        return Sums<double>{kIsComplex<T> ? re * re + im * im : re * re};
      };
      team.reduce(xs.size, term, [&](Sums<double> s) { results[b] = static_cast<float>(square_root(s.part[0])); });
    }
  }
};

/// The greatest key so far, at the least position that has it.
template <class R>
struct Leader {
  R key;
  Index position;  ///< 1-based; 0 before the first

  friend constexpr Leader operator+(Leader a, Leader b) {
    // A choice between the two objects would put them in a GPU's memory.
    const bool beats = b.key > a.key || (b.key == a.key && b.position < a.position);
    if (a.position == 0 || (b.position != 0 && beats)) a.key = b.key, a.position = b.position;
    return a;
  }
};

/// The 1-based position of the first element of the greatest, or least, |re| + |im|. As in a serial search, NaN wins
/// only from the first position.
template <class T>
struct FindExtreme {
  bool greatest;
  Vectors<const T> xs;
  Integers results;

  Reduction effort() const { return {xs.count, xs.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    const auto term = [x = xs[b], sign = R(greatest ? 1 : -1)](Index i) {
      constexpr R kInfinity = std::numeric_limits<R>::infinity();
      const R key = sign * abs1(x[i]);
      return Leader<R>{!__builtin_isnan(key) ? key : i == 0 ? kInfinity : -kInfinity, i + 1};
    };
    team.reduce(xs.size, term, [&](Leader<R> best) { results.set(b, best.position); });
  }
};

}  // namespace rukh::linalg
