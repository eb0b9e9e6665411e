// Panels of the reductions to tridiagonal and bidiagonal form (Dongarra, Hammarling and Sorensen, 1989). The rest of
// the matrix is left as it was, with its update kept as a product of thin matrices. The vectors' ones are stored in A.
#pragma once

#include "libs/dense/lapack/steps/householder.hpp"

namespace rukh::linalg {

/// The first `count` elements of row i, conjugated, as a column.
template <class T>
constexpr Matrix<T> row_adjoint(Matrix<T> a, Index i, Index count) {
  return {&a(i, 0), count, 1, a.col_stride, 0, kIsComplex<T>};
}

template <class T>
constexpr Matrix<T> column_at(T* data, Index size) {
  return {data, size, 1, 1, size};
}

/// Reduces as many columns of a Hermitian A's lower triangle as W has. Then Q^H A Q = A - V W^H - W V^H in the rest.
template <class T>
struct TridiagonalPanel {
  Matrices<T> as, ws;
  Vectors<Real<T>> es;
  Vectors<T> taus;
  Vectors<T> spare;  ///< of spare_size elements

  static constexpr Index spare_size(Index rows, Index cols) { return 3 * rows + 2 * cols; }

  Teamwork effort() const { return {as.count, ws.cols > 0 ? as.rows * as.rows : 0}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b], w = ws[b];
    T* const p = spare[b].data;
    T* const q = p + w.cols;
    for (Index j = 0; j < w.cols; ++j) {
      const Index m = a.rows - j - 1;
      if (j > 0) {
        team.product(&a(j, j), T(-1), a.block(j, 0, m + 1, j), row_adjoint(w, j, j), true);
        team.product(&a(j, j), T(-1), w.block(j, 0, m + 1, j), row_adjoint(a, j, j), true);
        team.sync();
      }
      if (team.leader()) a(j, j) = real(a(j, j));
      if (m == 0) return;

      T* const v = &a(j + 1, j);
      team.solo([&](Team part) {
        const Reflection<T> h = make_reflector(part, m, v);
        part.once([&] { v[0] = T(1), es[b][j] = h.beta, taus[b][j] = h.tau; });
      });

      // y := tau (A - V W^H - W V^H) v, and then the new column of W is y - (tau y^H v / 2) v.
      const T tau = taus[b][j];
      const Matrix<T> earlier_v = a.block(j + 1, 0, m, j), earlier_w = w.block(j + 1, 0, m, j);
      T* const y = &w(j + 1, j);
      team.hemv(y, tau, a.block(j + 1, j + 1, m, m), v);
      team.dots(p, tau, earlier_w, v);
      team.dots(q, tau, earlier_v, v);
      team.sync();
      if (j > 0) {
        team.product(y, T(-1), earlier_v, column_at(p, j), true);
        team.product(y, T(-1), earlier_w, column_at(q, j), true);
        team.sync();
      }
      team.solo([&](Team part) { part.axpy(m, T(-0.5) * tau * part.dot(m, y, v), v, y); });
    }
  }
};

/// Reduces as many rows and columns of a tall A as X has columns. Then Q^H A P = A - V Y^H - X U^H in the rest, where V
/// holds the vectors of Q, and U those of P. A's rows get U^H.
template <class T>
struct BidiagonalPanel {
  Matrices<T> as, xs, ys, us;
  Vectors<Real<T>> ds, es;
  Vectors<T> tauqs, taups;
  Vectors<T> spare;  ///< two elements for each column of X

  Teamwork effort() const { return {as.count, xs.cols > 0 ? as.rows * as.cols : 0}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b], x = xs[b], y = ys[b], u = us[b];
    T* const p = spare[b].data;
    T* const q = p + x.cols;
    for (Index j = 0; j < x.cols; ++j) {
      const Index m = a.rows - j, n = a.cols - j - 1;
      T* const v = &a(j, j);
      const Matrix<T> earlier_v = a.block(j, 0, m, j), earlier_x = x.block(j, 0, m, j);
      if (j > 0) {
        team.product(v, T(-1), earlier_v, row_adjoint(y, j, j), true);
        team.product(v, T(-1), earlier_x, row_adjoint(u, j, j), true);
        team.sync();
      }
      team.solo([&](Team part) {
        const Reflection<T> h = make_reflector(part, m, v);
        part.once([&] {
          v[0] = n > 0 ? 1 : h.beta, ds[b][j] = h.beta, tauqs[b][j] = h.tau;
          if (n == 0) taups[b][j] = T(0);
        });
      });
      if (n == 0) return;

      // The new column of Y is tauq (A - V Y^H - X U^H)^H v.
      const T tauq = tauqs[b][j];
      const Matrix<T> earlier_y = y.block(j + 1, 0, n, j), earlier_u = u.block(j + 1, 0, n, j);
      T* const new_y = &y(j + 1, j);
      T* const new_u = &u(j + 1, j);
      const Matrix<T> right = a.block(j, j + 1, m, n);
      if (!Team::kMakesRoundTrips) team.dots(new_y, tauq, right, v);
      team.dots(p, tauq, earlier_v, v);
      team.dots(q, tauq, earlier_x, v);
      team.sync();
      team.product(new_y, T(-1), earlier_y, column_at(p, j), !Team::kMakesRoundTrips);
      team.product(new_y, T(-1), earlier_u, column_at(q, j), true);

      // The adjoint of row j, brought up to date, gives the next reflector of P.
      team.product(new_u, T(-1), earlier_y, row_adjoint(a, j, j), false);
      team.product(new_u, T(-1), earlier_u, row_adjoint(x, j, j), true);
      team.sync();
      [[maybe_unused]] const Real<T> unit = power_of_two_near(abs1(ds[b][j]));
      team.solo([&](Team part) {
        part.each(n, [&](Index k) { new_u[k] += conj(a(j, j + 1 + k)) - (Team::kMakesRoundTrips ? T(0) : new_y[k]); });
        if constexpr (Team::kMakesRoundTrips) team.round_trip(new_y, tauq, right, v, new_u, 1 / unit, &x(j, j));
        const Reflection<T> g = make_reflector(part, n, new_u);
        part.once([&] { new_u[0] = T(1), es[b][j] = g.beta, taups[b][j] = g.tau; });
        part.each(n, [&](Index k) { a(j, j + 1 + k) = conj(new_u[k]); });
      });

      // The new column of X is taup (A - V Y^H - X U^H) u.
      const T taup = taups[b][j];
      T* const new_x = &x(j + 1, j);
      if (!Team::kMakesRoundTrips || taup == T(0) || !finish_trip(team, m - 1, es[b][j] / unit, &right(1, 0), new_x))
        team.product(new_x, taup, right.block(1, 0, m - 1, n), column_at(new_u, n), false);
      team.dots(p, taup, y.block(j + 1, 0, n, j + 1), new_u);
      team.dots(q, taup, earlier_u, new_u);
      team.sync();
      team.product(new_x, T(-1), a.block(j + 1, 0, m - 1, j + 1), column_at(p, j + 1), true);
      team.product(new_x, T(-1), x.block(j + 1, 0, m - 1, j), column_at(q, j), true);
      team.sync();
    }
  }

 private:
  /// A round trip multiplies A by the row r before that has become a reflector (Howell and others, 2008). As
  /// tau u = e_0 - r / beta, this turns z = A r into tau A u. It refuses if z may have left the range of the numbers.
  template <class Team>
  static RUKH_ANYWHERE bool finish_trip(Team team, Index m, Real<T> beta, const T* first_column, T* z) {
    constexpr Real<T> kMostRatio = 1024;
    if (!(abs1(beta) <= kMostRatio && abs1(beta) >= 1 / kMostRatio && is_finite(real(team.dot(m, z, z))))) return false;
    team.scale(m, T(-1 / beta), z, z);
    team.axpy(m, T(1), first_column, z);
    return true;
  }
};

}  // namespace rukh::linalg
