// Divide and conquer for a symmetric tridiagonal matrix (Cuppen, 1981) and an upper bidiagonal one (Gu and Eisenstat,
// 1995): the tree, and its leaves. The largest element is near 1, unless the tree is one leaf.
//
// A tridiagonal matrix is torn between two rows, which takes |e| from the diagonal on either side, and leaves the
// rank-one matrix |e| (1, sign e) (1, sign e)^T for the merge.
//
// A bidiagonal matrix gets a last column of zeros, and the tree divides its columns. A node has a row for each of its
// columns but the last, whose row is left for the merge. That column's right vector is the node's null vector, and in U
// it has a 1 on the diagonal. So U, V and the values of a node have the same size.
#pragma once

#include "libs/dense/lapack/steps/qr_iteration.hpp"

namespace rukh::linalg {

/// The columns, cut into nodes of nearly equal size. Node k is the parent of nodes 2k and 2k + 1 of the next level.
struct Level {
  Index size, nodes;

  constexpr Index begin(Index node) const { return node * size / nodes; }
  constexpr Index length(Index node) const { return begin(node + 1) - begin(node); }
  constexpr Level children() const { return {size, 2 * nodes}; }
};

template <class R>
struct Condensed {
  bool is_bidiagonal;
  Vectors<R> d, e;  ///< e is as long as d, and ends with a zero
  Vectors<R> values;
  Infos infos;  ///< set if an iteration does not converge
};

/// Solves each leaf, and stores its vectors as a diagonal block of V and, if it is bidiagonal, of U.
template <class R>
struct SolveLeaves {
  static constexpr Index kMostSize = 33;

  Condensed<R> matrix;
  Level level;
  Matrices<R> us, vs;

  Teamwork effort() const {
    const Index size = level.length(level.nodes - 1);
    return {.teams = vs.count * level.nodes, .breadth = 4 * size, .rounds = 6 * size};
  }

  // The iteration is sequential. So every range of rows repeats it on its own copy, and needs no barrier.
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index t) const {
    const Index b = t / level.nodes, lo = level.begin(t % level.nodes), size = level.length(t % level.nodes);
    team.ranges(size, [&](Index first, Index end) {
      const auto rows = [&](Matrices<R> whole) { return whole[b].block(lo + first, lo, end - first, size); };
      solve<Serially>(matrix.is_bidiagonal, b, lo, first, matrix.is_bidiagonal ? rows(us) : Matrix<R>{}, rows(vs));
    });
  }

  /// U and V get the rows of the vectors from `first` on, of the leaf that begins at `lo`.
  template <class Way>
  [[gnu::always_inline]] RUKH_ANYWHERE void solve(bool is_bidiagonal, Index b, Index lo, Index first, Matrix<R> u,
                                                  Matrix<R> v) const {
    const Index size = v.cols, n = is_bidiagonal ? size - 1 : size;
    R d[kMostSize], e[kMostSize];
    for (Index i = 0; i < n; ++i) d[i] = matrix.d[b][lo + i], e[i] = matrix.e[b][lo + i];
    const auto set_identity = [&](Matrix<R> rows) {
      for (Index j = 0; j < size; ++j) {
        for (Index i = 0; i < rows.rows; ++i) rows(i, j) = first + i == j ? 1 : 0;
      }
    };
    set_identity(v);
    if (is_bidiagonal) {
      // Rotations from the right chase the last column's one element up and out.
      R bulge = e[n - 1];
      for (Index j = n - 1; j >= 0 && bulge != 0; --j) {
        const Givens<R> g = Way::givens(d[j], bulge);
        d[j] = g.r, Rotation<R>(g, j, n).apply(v);
        if (j > 0) bulge = -g.s * e[j - 1], e[j - 1] *= g.c;
      }
      d[n] = 0;
      set_identity(u);
    } else {
      if (lo > 0) d[0] -= abs1(matrix.e[b][lo - 1]);
      d[n - 1] -= abs1(e[n - 1]);
    }
    const bool converged = QrIteration<R, Way>(is_bidiagonal, n, d, e).run(u, v);
    for (Index i = first; i < std::min(first + v.rows, size); ++i) matrix.values[b][lo + i] = d[i];
    if (first == 0 && !converged) matrix.infos.set(b, 0);
  }
};

/// The values alone, by the QR iteration. It destroys the matrix.
template <class R>
struct SolveForValues {
  Condensed<R> matrix;

  Teamwork effort() const { return {matrix.d.count, matrix.d.size}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Index n = matrix.d.size;
    R* const d = matrix.d[b].data;
    R* const e = matrix.e[b].data;
    team.once([&] {
      QrIteration<R> iteration(matrix.is_bidiagonal, n, d, e);
      while (iteration.advance([](bool, Rotation<R>) {})) continue;
      if (!iteration.converged()) matrix.infos.set(b, 0);
    });
    team.each(n, [&](Index i) { matrix.values[b][i] = d[i]; });
  }
};

}  // namespace rukh::linalg
