// The Cholesky factorisation of a matrix that fits in a team's local memory.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// A = L L^H in the lower triangle. It stops at the first pivot that is not positive, which it leaves on the diagonal,
/// and skips a problem that has broken down before.
template <class T>
struct CholeskyBlock {
  Matrices<T> as;
  Infos infos;
  bool is_first;  ///< so that `infos` is not yet cleared

  Teamwork effort() const { return {as.count, as.rows * as.rows, (as.rows | 1) * as.rows * Index{sizeof(T)}}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    if (has_failed(b)) return;
    const Matrix<T> a = as[b];
    const Index n = a.rows;
    const Matrix<T> l{team.template local<T>(), n, n, 1, n | 1};
    team.each(n, n, [=](Index i, Index j) {
      if (i >= j) l(i, j) = a(i, j);
    });

    // The columns are divided by their pivots' roots only at the end, so that each takes one barrier.
    Index done = 0;
    for (; done < n && real(l(done, done)) > 0; ++done) {
      const R scale = 1 / square_root(real(l(done, done)));
      const T* const x = &l(done + 1, done);
      const Matrix<T> rest = l.block(done + 1, done + 1, n - done - 1, n - done - 1);
      team.each(rest.rows, rest.cols, [=](Index i, Index j) {
        if (i >= j) rest(i, j) -= (x[i] * scale) * conj(x[j] * scale);
      });
    }
    team.each(n, std::min(done + 1, n), [=](Index i, Index j) {
      const R pivot = real(l(j, j));
      if (i == j) a(i, j) = j < done ? square_root(pivot) : pivot;
      if (i > j && j < done) a(i, j) = l(i, j) / square_root(pivot);
    });
    if (team.leader()) report(b, done);
  }

  RUKH_ANYWHERE bool has_failed(Index b) const { return !is_first && infos.failed(b); }
  /// So many pivots were positive.
  RUKH_ANYWHERE void report(Index b, Index done) const {
    if (is_first) infos.clear(b);
    if (done < as.rows) infos.set(b, done);
  }
};

}  // namespace rukh::linalg
