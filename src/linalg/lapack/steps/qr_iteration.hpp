// The implicit QR iterations for a symmetric tridiagonal and for an upper bidiagonal matrix, on one thread. The largest
// element of the former is near 1, and that of the latter at least 256 times below overflow. Rotations are accumulated
// in matrices with contiguous columns and any number of rows, or none.
#pragma once

#include "linalg/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// An unreduced block, read from its larger end to its smaller, where it will converge.
template <class R>
struct Chase {
  Index lo = -1, hi = -1;
  Index step = 1;
  int stalls = 0;  ///< the sweeps since the block last changed

  /// Moves to the last block of the n rows that is not yet diagonal, if there is one. It keeps its direction for as
  /// long as it stays within the rows that it had.
  template <class Negligible>
  RUKH_ANYWHERE bool find(Index& n, const R* diagonal, R* beside, Negligible negligible) {
    while (n > 1 && negligible(n - 2)) beside[--n - 1] = 0;
    if (n <= 1) return false;
    Index first = n - 2;
    while (first > 0 && !negligible(first - 1)) --first;
    if (first > 0) beside[first - 1] = 0;
    if (first > hi || n - 1 < lo) step = abs1(diagonal[first]) >= abs1(diagonal[n - 1]) ? 1 : -1;
    stalls = first == lo && n - 1 == hi ? stalls + 1 : 0;
    lo = first, hi = n - 1;
    return true;
  }

  /// The relative size below which an element beside the diagonal is dropped. Among values a few roundings apart, a
  /// sweep's own errors can hold that element above epsilon for ever. So the tolerance grows while a block stalls.
  constexpr R tolerance() const { return kEpsilon<R> * (stalls < 4 ? 1 : stalls < 32 ? stalls : 32); }

  constexpr Index last() const { return hi - lo; }
  constexpr Index row(Index k) const { return step > 0 ? lo + k : hi - k; }
  constexpr Vector<R> diagonal(R* d) const { return {d + row(0), last() + 1, step}; }
  constexpr Vector<R> beside(R* e) const { return {e + (step > 0 ? lo : hi - 1), last(), step}; }
};

/// Sorts by selection, which swaps the fewest columns.
template <class R>
RUKH_ANYWHERE void sort_with_columns(Index n, R* d, R direction, Matrix<R> x, Matrix<R> y) {
  for (Index j = 0; j + 1 < n; ++j) {
    Index least = j;
    for (Index k = j + 1; k < n; ++k) least = direction * d[k] < direction * d[least] ? k : least;
    if (least == j) continue;
    std::swap(d[j], d[least]);
    for (Index i = 0; i < x.rows; ++i) std::swap(x(i, j), x(i, least));
    for (Index i = 0; i < y.rows; ++i) std::swap(y(i, j), y(i, least));
  }
}

/// d := the eigenvalues, ascending, and Z := Z times the eigenvectors, with Wilkinson's shift. Returns whether it
/// converged.
template <class R>
RUKH_ANYWHERE bool tridiagonal_qr(Index n, R* diagonal, R* beside, Matrix<R> z) {
  Chase<R> block;
  const auto negligible = [&] {
    return [=, factor = square(block.tolerance() / 2)](Index i) {
      return square(beside[i]) <= factor * abs1(diagonal[i] * diagonal[i + 1]) + square(kSafeToSquare<R>);
    };
  };
  for (Index rows = n, sweeps = 0; block.find(rows, diagonal, beside, negligible()); ++sweeps) {
    if (sweeps == 30 * n) return false;
    const Vector<R> d = block.diagonal(diagonal), e = block.beside(beside);
    const Index m = block.last();
    const R gap = (d[m - 1] - d[m]) / 2, corner = square(e[m - 1]);
    const R shift = d[m] - corner / (gap + with_sign_of(gap, square_root(gap * gap + corner)));
    R x = d[0] - shift, bulge = e[0];
    for (Index k = 0; k < m; ++k) {
      const Givens<R> g(x, bulge);
      if (k > 0) e[k - 1] = g.r;
      const R w = g.s * (d[k + 1] - d[k]) + 2 * g.c * e[k];
      d[k] += g.s * w, d[k + 1] -= g.s * w;
      x = e[k] = g.c * w - e[k];
      if (k + 1 < m) bulge = g.s * e[k + 1], e[k + 1] *= g.c;
      g.apply(z, block.row(k), block.row(k + 1));
    }
  }
  sort_with_columns(n, diagonal, R(1), z, {});
  return true;
}

/// Demmel and Kahan's sweep without a shift (1990). It subtracts nothing, so every element keeps its digits.
template <class R>
RUKH_ANYWHERE void sweep_unshifted(const Chase<R>& block, Vector<R> d, Vector<R> e, Matrix<R> u, Matrix<R> v) {
  const Index m = block.last();
  Givens<R> right(1, 0), left(1, 0);
  for (Index k = 0; k < m; ++k) {
    right = Givens<R>(d[k] * right.c, e[k]);
    if (k > 0) e[k - 1] = left.s * right.r;
    left = Givens<R>(left.c * right.r, d[k + 1] * right.s);
    d[k] = left.r;
    right.apply(v, block.row(k), block.row(k + 1)), left.apply(u, block.row(k), block.row(k + 1));
  }
  const R last = d[m] * right.c;
  d[m] = last * left.c, e[m - 1] = last * left.s;
}

/// Golub and Kahan's sweep, shifted by the smaller singular value of the last two rows and columns.
template <class R>
RUKH_ANYWHERE void sweep_shifted(const Chase<R>& block, Vector<R> d, Vector<R> e, Matrix<R> u, Matrix<R> v) {
  const Index m = block.last();
  const R f = abs1(d[m - 1]), h = abs1(d[m]);
  const R larger = (magnitude(Complex<R>(f + h, e[m - 1])) + magnitude(Complex<R>(f - h, e[m - 1]))) / 2;
  const R shift = f / larger * h;
  // Only the ratio of these two counts, and neither may overflow.
  const R divisor = std::max(R(1), shift / abs1(d[0]));
  R x = (abs1(d[0]) - shift) * ((with_sign_of(d[0], R(1)) + shift / d[0]) / divisor), bulge = e[0] / divisor;
  for (Index k = 0; k < m; ++k) {
    const Givens<R> right(x, bulge);
    if (k > 0) e[k - 1] = right.r;
    const Givens<R> left(right.c * d[k] + right.s * e[k], right.s * d[k + 1]);
    const R above = right.c * e[k] - right.s * d[k], next = right.c * d[k + 1];
    d[k] = left.r, d[k + 1] = left.c * next - left.s * above;
    x = left.c * above + left.s * next;
    if (k + 1 < m) bulge = left.s * e[k + 1], e[k + 1] *= left.c;
    right.apply(v, block.row(k), block.row(k + 1)), left.apply(u, block.row(k), block.row(k + 1));
  }
  e[m - 1] = x;
}

/// d := the singular values, descending and each to high relative accuracy, and U and V := themselves times the
/// singular vectors. Returns whether it converged.
template <class R>
RUKH_ANYWHERE bool bidiagonal_qr(Index n, R* diagonal, R* beside, Matrix<R> u, Matrix<R> v) {
  const auto negligible = [=](Index i) { return abs1(beside[i]) <= kTiny<R>; };
  Chase<R> block;
  for (Index rows = n, sweeps = 0; block.find(rows, diagonal, beside, negligible);) {
    const Vector<R> d = block.diagonal(diagonal), e = block.beside(beside);
    const Index m = block.last();
    // mu estimates the least singular value of the rows so far. An element below it by the tolerance splits the block.
    const R tolerance = block.tolerance();
    R mu = abs1(d[0]), least = mu, most = mu;
    Index split = abs1(e[m - 1]) <= tolerance * abs1(d[m]) ? m - 1 : -1;
    for (Index k = 0; k < m && split < 0; ++k) {
      if (abs1(e[k]) <= tolerance * mu) split = k;
      mu = abs1(d[k + 1]) * (mu / (mu + abs1(e[k])));
      least = std::min(least, mu), most = std::max(most, std::max(abs1(e[k]), abs1(d[k + 1])));
    }
    if (split >= 0) {
      e[split] = 0;
      continue;
    }
    if (++sweeps > 60 * n) return false;
    // Read backwards, the matrix is its transpose.
    const Matrix<R> left = block.step > 0 ? u : v, right = block.step > 0 ? v : u;
    if (least * (100 * n) <= most)
      sweep_unshifted(block, d, e, left, right);
    else
      sweep_shifted(block, d, e, left, right);
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; diagonal[j] < 0 && i < v.rows; ++i) v(i, j) = -v(i, j);
    diagonal[j] = abs1(diagonal[j]);
  }
  sort_with_columns(n, diagonal, R(-1), u, v);
  return true;
}

}  // namespace rukh::linalg
