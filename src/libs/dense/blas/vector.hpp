// Level 1's element-wise operations on vectors. 16-bit elements are computed with in float.
#pragma once

#include "libs/base/half.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg {

/// y := alpha x + y.
template <class A, class T>
struct Axpy {
  Scalar<A> alpha;
  Vectors<const T> xs;
  Vectors<T> ys;

  Elementwise effort() const { return elementwise(ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Wide<A> a = alpha.get();
    if (a == Wide<A>(0)) return;
    team.each(ys.size, [a, x = xs[b], y = ys[b]](Index i) { y[i] = a * widen(x[i]) + widen(y[i]); });
  }
};

/// x := alpha x. Zero multiplies like any other number, so NaN survives it.
template <class A, class T>
struct Scal {
  Scalar<A> alpha;
  Vectors<T> xs;

  Elementwise effort() const { return elementwise(xs); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Wide<A> a = alpha.get();
    if (a != Wide<A>(1)) team.each(xs.size, [a, x = xs[b]](Index i) { x[i] = a * widen(x[i]); });
  }
};

template <class T>
struct SwapVectors {
  Vectors<T> xs, ys;

  Elementwise effort() const { return elementwise(xs, ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    team.each(xs.size, [x = xs[b], y = ys[b]](Index i) { std::swap(x[i], y[i]); });
  }
};

}  // namespace rukh::linalg
