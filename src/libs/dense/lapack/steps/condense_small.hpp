// The reductions to tridiagonal and bidiagonal form that apply each reflector at once. A panel puts that off, and so
// cancels large elements again in each later product, which costs a graded matrix's small values their digits.
#pragma once

#include "libs/dense/lapack/steps/condense.hpp"

namespace rukh::linalg {

/// A TridiagonalPanel of all the columns.
template <class T>
struct TridiagonalRest {
  Matrices<T> as;
  Vectors<Real<T>> es;
  Vectors<T> taus;
  Vectors<T> spare;  ///< an element for each row

  Teamwork effort() const { return {as.count, as.rows * as.rows}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b];
    T* const w = spare[b].data;
    for (Index j = 0; j < a.rows; ++j) {
      const Index m = a.rows - j - 1;
      if (team.leader()) a(j, j) = real(a(j, j));
      if (m == 0) return;
      T* const v = &a(j + 1, j);
      const Reflection<T> h = make_reflector(team, m, v);
      team.once([&] { v[0] = T(1), es[b][j] = h.beta, taus[b][j] = h.tau; });

      // A := A - v w^H - w v^H, where w = y - (tau y^H v / 2) v and y = tau A v.
      const Matrix<T> rest = trailing(a, j + 1);
      team.hemv(w, h.tau, rest, v);
      team.sync();
      team.axpy(m, T(-0.5) * h.tau * team.dot(m, w, v), v, w);
      team.subtract_mirrored(rest, v, w);
    }
  }
};

/// A BidiagonalPanel of all the columns.
template <class T>
struct BidiagonalRest {
  Matrices<T> as;
  Vectors<Real<T>> ds, es;
  Vectors<T> tauqs, taups;
  Vectors<T> spare;  ///< an element for each row and each column

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b];
    T* const x = spare[b].data;
    T* const u = x + a.rows;
    for (Index j = 0; j < a.cols; ++j) {
      const Index m = a.rows - j, n = a.cols - j - 1;
      T* const v = &a(j, j);
      team.solo([&](Team part) {
        const Reflection<T> h = make_reflector(part, m, v);
        part.once([&] { v[0] = n > 0 ? 1 : h.beta, ds[b][j] = h.beta, tauqs[b][j] = h.tau, taups[b][j] = T(0); });
      });
      if (n == 0) return;
      const Matrix<T> right = a.block(j, j + 1, m, n);
      team.dots(u, tauqs[b][j], right, v);
      team.sync();
      team.subtract_outer(right, v, u);

      team.solo([&](Team part) {
        part.each(n, [&](Index k) { u[k] = conj(a(j, j + 1 + k)); });
        const Reflection<T> g = make_reflector(part, n, u);
        part.once([&] { u[0] = T(1), es[b][j] = g.beta, taups[b][j] = g.tau; });
        part.each(n, [&](Index k) { a(j, j + 1 + k) = conj(u[k]); });
      });
      const Matrix<T> rest = a.block(j + 1, j + 1, m - 1, n);
      team.product(x, taups[b][j], rest, column_at(u, n), false);
      team.sync();
      team.subtract_outer(rest, x, u);
    }
  }
};

}  // namespace rukh::linalg
