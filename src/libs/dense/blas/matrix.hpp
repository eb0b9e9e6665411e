// Element-wise arithmetic on matrices.
#pragma once

#include "libs/base/step.hpp"

namespace rukh::linalg {

/// C := alpha A + beta B. C may be A or B.
template <class T>
struct Geam {
  Scalar<T> alpha;
  Matrices<const T> as;
  Scalar<T> beta;
  Matrices<const T> bs;
  Matrices<T> cs;

  Elementwise effort() const { return elementwise(cs); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index problem) const {
    const T p = alpha.get(), q = beta.get();
    team.each(cs.rows, cs.cols, [p, q, a = as[problem], b = bs[problem], c = cs[problem]](Index i, Index j) {
      c(i, j) = (p == T(0) ? T(0) : p * a.load(i, j)) + (q == T(0) ? T(0) : q * b.load(i, j));
    });
  }
};

/// C := diag(x) A, or A diag(x).
template <class T>
struct Dgmm {
  bool from_left;
  Matrices<const T> as;
  Vectors<const T> xs;
  Matrices<T> cs;

  Elementwise effort() const { return elementwise(cs); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    team.each(cs.rows, cs.cols, [left = from_left, a = as[b], x = xs[b], c = cs[b]](Index i, Index j) {
      c(i, j) = a(i, j) * (left ? x[i] : x[j]);
    });
  }
};

/// Drops the imaginary part of C's diagonal, unless alpha = 0 and beta = 1 leave C alone.
template <class T>
struct MakeDiagonalReal {
  Scalar<T> alpha, beta;
  Matrices<T> cs;

  Elementwise effort() const { return elementwise(diagonal(cs)); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if (alpha.get() != T(0) || beta.get() != T(1)) team.each(cs.rows, [c = cs[b]](Index i) { c(i, i).im = 0; });
  }
};

}  // namespace rukh::linalg
