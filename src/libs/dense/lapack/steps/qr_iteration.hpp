// The implicit QR iterations for a symmetric tridiagonal and for an upper bidiagonal matrix, on one thread. They square
// no element, so the largest may be anywhere from 1 to 256 times below overflow.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// How one thread makes a rotation, and searches. A GPU's warp has quicker ways.
struct Serially {
  template <class R>
  static RUKH_ANYWHERE Givens<R> givens(R f, R g) {
    return {f, g};
  }
  /// The place after the last one below `end` that passes the test, or 0.
  template <class Test>
  static RUKH_ANYWHERE Index after_last(Index end, Test test) {
    while (end > 0 && !test(end - 1)) --end;
    return end;
  }
};

/// An unreduced block, read from its larger end to its smaller, where it will converge.
template <class R, class Way>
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
    const Index first = Way::after_last(n - 2, negligible);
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

/// Turns d into the eigenvalues, ascending, or into the singular values, descending and each to high relative accuracy.
/// It tells of each rotation with `rotate(left, rotation)`: those on the left make U, and the others V.
template <class R, class Way = Serially>
class QrIteration {
 public:
  constexpr QrIteration(bool is_bidiagonal, Index n, R* diagonal, R* beside)
      : is_bidiagonal_(is_bidiagonal), n_(n), rows_(n), diagonal_(diagonal), beside_(beside) {}

  /// Makes at most 2 n rotations on each side, and returns whether there is more to do.
  template <class Rotate>
  RUKH_ANYWHERE bool advance(Rotate rotate) {
    if (is_bidiagonal_ ? sweep_bidiagonal(rotate) : sweep_tridiagonal(rotate)) return ++sweeps_ < 60 * n_;
    sort(rotate);
    return false;
  }
  constexpr bool converged() const { return rows_ <= 1; }

  /// The whole iteration, on matrices with contiguous columns and any number of rows, or none.
  RUKH_ANYWHERE bool run(Matrix<R> u, Matrix<R> v) {
    while (advance([=](bool left, Rotation<R> rotation) { rotation.apply(left ? u : v); })) continue;
    return converged();
  }

 private:
  constexpr Rotation<R> at(Index k, Givens<R> g) const { return {g, block_.row(k), block_.row(k + 1)}; }

  /// With Wilkinson's shift.
  template <class Rotate>
  RUKH_ANYWHERE bool sweep_tridiagonal(Rotate rotate) {
    // A bulge can underflow among tiny elements, and the shift then never reaches the end. So at last they are dropped.
    R floor = 0;
    for (Index i = 0; sweeps_ >= 30 * n_ && i + 1 < rows_; ++i)
      floor = std::max(floor, kSafeToSquare<R> * std::max(abs1(diagonal_[i]), abs1(beside_[i])));
    const auto negligible = [floor, d = diagonal_, e = beside_, tolerance = block_.tolerance() / 2](Index i) {
      return is_negligible(e[i], d[i], d[i + 1], tolerance) || abs1(e[i]) <= floor;
    };
    if (!block_.find(rows_, diagonal_, beside_, negligible)) return false;
    const Vector<R> d = block_.diagonal(diagonal_), e = block_.beside(beside_);
    const Index m = block_.last();
    const R gap = (d[m - 1] - d[m]) / (2 * e[m - 1]);
    const R shift = d[m] - e[m - 1] / (gap + with_sign_of(gap, square_root(gap * gap + 1)));
    R x = d[0] - shift, bulge = e[0], diagonal = d[0], beside = bulge;
    for (Index k = 0; k < m; ++k) {
      const R next_diagonal = d[k + 1], next_beside = k + 1 < m ? e[k + 1] : 0;
      const Givens<R> g = Way::givens(x, bulge);
      if (k > 0) e[k - 1] = g.r;
      const R w = g.s * (next_diagonal - diagonal) + 2 * g.c * beside;
      d[k] = diagonal + g.s * w, diagonal = next_diagonal - g.s * w;
      x = g.c * w - beside, bulge = g.s * next_beside, beside = g.c * next_beside;
      rotate(false, at(k, g));
    }
    d[m] = diagonal, e[m - 1] = x;
    return true;
  }

  template <class Rotate>
  RUKH_ANYWHERE bool sweep_bidiagonal(Rotate rotate) {
    while (block_.find(rows_, diagonal_, beside_, [e = beside_](Index i) { return abs1(e[i]) <= kTiny<R>; })) {
      const Vector<R> d = block_.diagonal(diagonal_), e = block_.beside(beside_);
      const Index m = block_.last();
      // mu estimates the least singular value of the rows so far. An element below it by the tolerance splits them.
      const R tolerance = block_.tolerance();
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
      // Read backwards, the matrix is its transpose.
      const auto turn = [&](Index k, Givens<R> left, Givens<R> right) {
        rotate(false, at(k, block_.step > 0 ? right : left)), rotate(true, at(k, block_.step > 0 ? left : right));
      };
      least <= most / (100 * n_) ? sweep_unshifted(d, e, turn) : sweep_shifted(d, e, turn);
      return true;
    }
    return false;
  }

  /// Demmel and Kahan's sweep without a shift (1990). It subtracts nothing, so every element keeps its digits.
  template <class Turn>
  static RUKH_ANYWHERE void sweep_unshifted(Vector<R> d, Vector<R> e, Turn turn) {
    const Index m = e.size;
    Givens<R> right(1, 0), left(1, 0);
    for (Index k = 0; k < m; ++k) {
      right = Way::givens(d[k] * right.c, e[k]);
      if (k > 0) e[k - 1] = left.s * right.r;
      left = Way::givens(left.c * right.r, d[k + 1] * right.s);
      d[k] = left.r;
      turn(k, left, right);
    }
    const R last = d[m] * right.c;
    d[m] = last * left.c, e[m - 1] = last * left.s;
  }

  /// Golub and Kahan's sweep, shifted by the smaller singular value of the last two rows and columns.
  template <class Turn>
  static RUKH_ANYWHERE void sweep_shifted(Vector<R> d, Vector<R> e, Turn turn) {
    const Index m = e.size;
    const R f = abs1(d[m - 1]), h = abs1(d[m]);
    const R larger = (magnitude(Complex<R>(f + h, e[m - 1])) + magnitude(Complex<R>(f - h, e[m - 1]))) / 2;
    const R shift = f / larger * h;
    // Only the ratio of these two counts, and neither may overflow.
    const R divisor = std::max(R(1), shift / abs1(d[0]));
    R x = (abs1(d[0]) - shift) * ((with_sign_of(d[0], R(1)) + shift / d[0]) / divisor), bulge = e[0] / divisor;
    for (Index k = 0; k < m; ++k) {
      const Givens<R> right = Way::givens(x, bulge);
      if (k > 0) e[k - 1] = right.r;
      const Givens<R> left = Way::givens(right.c * d[k] + right.s * e[k], right.s * d[k + 1]);
      const R above = right.c * e[k] - right.s * d[k], next = right.c * d[k + 1];
      d[k] = left.r, d[k + 1] = left.c * next - left.s * above;
      x = left.c * above + left.s * next;
      if (k + 1 < m) bulge = left.s * e[k + 1], e[k + 1] *= left.c;
      turn(k, left, right);
    }
    e[m - 1] = x;
  }

  /// Sorts by selection, which swaps the fewest columns. A quarter turn swaps two.
  template <class Rotate>
  RUKH_ANYWHERE void sort(Rotate rotate) {
    R* const d = diagonal_;
    for (Index j = 0; is_bidiagonal_ && j < n_; ++j) {
      if (d[j] < 0) rotate(false, Rotation<R>(-1, 0, j, j));
      d[j] = abs1(d[j]);
    }
    const R direction = is_bidiagonal_ ? -1 : 1;
    for (Index j = 0; j + 1 < n_; ++j) {
      Index least = j;
      for (Index k = j + 1; k < n_; ++k) least = direction * d[k] < direction * d[least] ? k : least;
      if (least == j) continue;
      std::swap(d[j], d[least]);
      rotate(false, Rotation<R>(0, 1, j, least));
      if (is_bidiagonal_) rotate(true, Rotation<R>(0, 1, j, least));
    }
  }

  bool is_bidiagonal_;
  Index n_, rows_;  // the rows after the latter have converged
  R *diagonal_, *beside_;
  Chase<R, Way> block_;
  Index sweeps_ = 0;
};

}  // namespace rukh::linalg
