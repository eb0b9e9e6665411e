// The steps that bring a matrix into a safe range and back, and that look for a zero which no scale would help.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// Whether a matrix whose greatest element has this size lies near either end of the range.
template <class R>
constexpr bool is_extreme(R size) {
  constexpr R kLeast = kTiny<R> / kEpsilon<R>;
  return size != 0 && is_finite(size) && (size < kLeast || size > 1 / kLeast);
}

/// x times / over, for units that may be at opposite ends of the range.
template <class T>
constexpr T rescaled(T x, Real<T> times, Real<T> over) {
  const Real<T> ratio = times / over;
  return ratio != 0 && is_finite(ratio) ? x * ratio : x * times / over;
}

/// Divides A by its unit, as `normalise` does. With `only_extreme`, the unit of an ordinary matrix is 1.
template <class T>
struct Normalise {
  Matrices<T> as;
  Vectors<Real<T>> units, sizes;  ///< one, and one for each column
  bool only_extreme;
  Real<T> ceiling = 1;

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    const R size = only_extreme ? largest_element(team, as[b], sizes[b].data) : 0;
    const R unit = only_extreme && !is_extreme(size) ? 1 : normalise(team, as[b], sizes[b].data, ceiling);
    if (team.leader()) units[b][0] = unit;
  }
};

/// A := A times / over, of which the latter is optional.
template <class T>
struct Rescale {
  Matrices<T> as;
  Vectors<const Real<T>> times, over = {};

  Elementwise effort() const { return elementwise(as); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    const R p = times[b][0], q = over.size > 0 ? over[b][0] : 1;
    if (p / q == 1) return;
    const Matrix<T> a = as[b];
    team.each(a.rows, a.cols, [=](Index i, Index j) { a(i, j) = rescaled(a(i, j), p, q); });
  }
};

/// info := the position of the first zero in x, or 0.
template <class T>
struct FindZero {
  Vectors<const T> xs;
  Infos infos;

  Teamwork effort() const { return {xs.count, xs.size + 1}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Vector<const T> x = xs[b];
    const auto zero = team.sum(x.size, [=](Index i) { return Largest<float>::of(x[i] == T(0) ? 1 : 0, i); });
    if (team.leader()) zero.size > 0 ? infos.set(b, zero.key) : infos.clear(b);
  }
};

}  // namespace rukh::linalg
