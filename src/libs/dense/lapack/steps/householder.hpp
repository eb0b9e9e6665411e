// Householder reflectors H = I - tau v v^H, where v_0 = 1, and the QR factorisation of a panel.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

template <class T>
struct Reflection {
  Real<T> beta;
  T tau;
};

/// For an x that begins with alpha, and whose other elements have these squares in all.
template <class T>
constexpr bool is_safe_to_reflect(T alpha, Real<T> squares) {
  return is_safe_square(squares) && is_safe_square(squares + square(alpha));
}
/// The rest of v is then that of x over alpha - beta.
template <class T>
RUKH_ANYWHERE Reflection<T> reflection_of(T alpha, Real<T> squares) {
  const Real<T> beta = -with_sign_of(real(alpha), square_root(square(alpha) + squares));
  return {beta, (beta - alpha) / beta};
}

/// Finds the H with H^H x = beta e_0, for the real beta of the sign opposite to x_0's, or H = I if x is such already.
/// x is alpha and then the n elements of `tail`, which are replaced by those of v.
template <class Team, class T>
RUKH_ANYWHERE Reflection<T> make_reflector(Team team, T alpha, Index n, T* tail) {
  using R = Real<T>;
  R squares = real(team.dot(n, tail, tail)), unit = 1;
  if (!is_safe_to_reflect(alpha, squares)) {
    const R size = team.sum(n, [=](Index i) { return Largest<R>::of(largest_part(tail[i])); }).size;
    if (size == 0 && imag(alpha) == 0) return {real(alpha), T(0)};
    unit = power_of_two_near(std::max(size, largest_part(alpha)));
    alpha = alpha / unit;
    team.each(n, [=](Index i) { tail[i] = tail[i] / unit; });
    squares = real(team.dot(n, tail, tail));
  }
  const Reflection<T> h = reflection_of(alpha, squares);
  team.scale(n, T(1) / (alpha - h.beta), tail, tail);
  return {h.beta * unit, h.tau};
}
/// The same for a contiguous x, whose first element is left to the caller.
template <class Team, class T>
RUKH_ANYWHERE Reflection<T> make_reflector(Team team, Index n, T* x) {
  return make_reflector(team, x[0], n - 1, x + 1);
}

/// y := (I - tau v v^H) y. v_0 is not read.
template <class Team, class T>
RUKH_ANYWHERE void reflect(Team team, Index n, const T* v, T tau, T* y) {
  if (tau == T(0)) return;
  const T head = y[0], amount = tau * (head + team.dot(n - 1, v + 1, y + 1));
  if (team.leader()) y[0] = head - amount;
  team.axpy(n - 1, -amount, v + 1, y + 1);
}

/// A = H_0 H_1 ... R, with R and the vectors in A's place. Each column has a part of the team to itself. The part that
/// applies one reflector to the next column goes on to make the next reflector, so a column costs one barrier of all.
template <class T>
struct QrPanel {
  Matrices<T> as;
  Vectors<T> taus;

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b];
    const Vector<T> tau = taus[b];
    for (Index j = 0; j <= tau.size; ++j) {
      const Index m = a.rows - j;
      team.split(j == 0 ? 1 : a.cols - j, 2 * m, [&](Team part, Index k) {
        if (j > 0) reflect(part, m + 1, &a(j - 1, j - 1), conj(tau[j - 1]), &a(j - 1, j + k));
        if (k > 0 || j == tau.size) return;
        const Reflection<T> h = make_reflector(part, m, &a(j, j));
        if (part.leader()) a(j, j) = h.beta, tau[j] = h.tau;
      });
    }
  }
};

/// C := H_0 H_1 ... C, or with the adjoint of that product, for a plain V and C, or for other views where
/// tuning::kReflectsViews says so. It makes no triangular factor, which small operands do not repay.
template <class T>
struct ApplyReflectors {
  Matrices<T> vs;
  Vectors<T> taus;
  bool adjoint;
  Matrices<T> cs;
  bool is_identity;  ///< in the first columns of C, of which a reflector then leaves those before its own alone

  Teamwork effort() const { return {cs.count, cs.rows * cs.cols * taus.size}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> v = vs[b], c = cs[b];
    const Vector<T> tau = taus[b];
    team.split(c.cols, 2 * c.rows * tau.size, [&](Team part, Index k) {
      for (Index step = 0; step < tau.size; ++step) {
        const Index j = adjoint ? step : tau.size - 1 - step;
        if (is_identity && k < j) continue;
        reflect(part, c.rows - j, &v(j, j), adjoint ? conj(tau[j]) : tau[j], &c(j, k));
      }
    });
  }
};

/// Finds the reflectors whose product begins with given orthonormal columns Q, but for their signs S: they are the V of
/// Q - S = V U (Ballard and others, 2015). Each sign makes its pivot at least 1, so this LU needs no swaps.
///
/// It works on the top squares. That of Q gets U, and that of A gets V, with S R above it.
template <class T>
struct RecoverReflectors {
  Matrices<T> qs, rs, as;
  Vectors<T> taus;

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> q = qs[b], r = rs[b], a = as[b];
    const Index n = a.rows;
    for (Index j = 0; j < n; ++j) {
      const Real<T> sign = -with_sign_of(real(q(j, j)), Real<T>(1));
      const T pivot = q(j, j) - sign;
      team.each(n - j, [=](Index k) {
        a(j, j + k) = sign * r(j, j + k);
        if (k > 0) a(j + k, j) = q(j + k, j) / pivot;
      });
      if (team.leader()) q(j, j) = pivot, taus[b][j] = -sign * pivot;
      team.each(n - j - 1, n - j - 1,
                [=](Index i, Index k) { q(j + 1 + i, j + 1 + k) -= a(j + 1 + i, j) * q(j, j + 1 + k); });
    }
  }
};

/// G := diag(tau) G above its diagonal, and T := diag(tau).
template <class T>
struct WeighByTau {
  Vectors<const T> taus;
  Matrices<T> gs, ts;

  Elementwise effort() const { return {ts.count, ts.rows * ts.cols}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Vector<const T> tau = taus[b];
    const Matrix<T> g = gs[b], t = ts[b];
    team.each(t.rows, t.cols, [=](Index i, Index j) {
      if (i < j) g(i, j) *= tau[i];
      t(i, j) = i == j ? tau[i] : T(0);
    });
  }
};

}  // namespace rukh::linalg
