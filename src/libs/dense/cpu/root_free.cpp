// The values alone of a small tridiagonal or bidiagonal matrix, by iterations on the squares of its elements.
//
// The QR iteration's time is all in one chain, with a square root and a division for each rotation. These have one
// division. They work in double precision, and leave alone a matrix whose squares would not be safe, or that is
// tridiagonal and graded.
#include <cmath>

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/lapack/steps/graded.hpp"

namespace rukh::linalg::cpu {
namespace {

constexpr Index kMostOrder = tuning::kMostIterated.cpu, kMostSweepsEach = 30;
/// The largest element is near 1. A square below this counts as zero.
constexpr double kNothing = 0x1p-400;

/// Pal, Walker and Kahan's form of the QR iteration, on a diagonal d and the squares e beside it. d gets the
/// eigenvalues. The tolerance is a square too.
[[gnu::always_inline]] inline bool iterate_tridiagonal(Index n, double* d, double* e, double tolerance) {
  const auto splits = [=](Index i) { return e[i] <= tolerance * std::abs(d[i] * d[i + 1]) + kNothing; };
  for (Index last = n - 1, sweeps = 0; last > 0;) {
    if (splits(last - 1)) {
      --last;
      continue;
    }
    if (++sweeps > kMostSweepsEach * n) return false;
    Index first = last - 1;
    while (first > 0 && !splits(first - 1)) --first;
    if (first > 0) e[first - 1] = 0;
    const double gap = (d[last - 1] - d[last]) / 2;
    const double move = e[last - 1] / (gap + std::copysign(std::sqrt(gap * gap + e[last - 1]), gap));
    const double shift = d[last] - move;
    if (first == last - 1) {
      d[first] += move, d[last] = shift, last -= 2;
      continue;
    }

    // c and s are the squares of a rotation's cosine and sine, and p = gamma^2 / c is that of its pivot.
    double c = 1, s = 0, gamma = d[first] - shift, p = gamma * gamma;
    for (Index i = first; i < last; ++i) {
      const double r = p + e[i], top = p * (d[i + 1] - shift) - e[i] * gamma, inverse = 1 / r, next = top * inverse;
      const double next_p = p > kNothing ? next * (top / p) : c * e[i];
      if (i > first) e[i - 1] = s * r;
      d[i] = gamma + (d[i + 1] - next);
      c = p * inverse, s = e[i] * inverse, gamma = next, p = next_p;
    }
    e[last - 1] = s * p, d[last] = shift + gamma;
  }
  return std::all_of(d, d + n, is_finite<double>);
}

/// A lower bound on the least eigenvalue of B^T B, by Laguerre's step from zero. That needs the traces of the inverse
/// and of its square, which recurrences give without a subtraction (Kimura, Yamashita and Nakamura, 2011).
[[gnu::always_inline]] inline double bound_least(Index n, const double* q, const double* e) {
  double g = 1 / q[0], h = g * g, trace = g, squares = h;
  for (Index i = 1; i < n; ++i) {
    const double inverse = 1 / q[i], ratio = e[i - 1] * inverse, before = g * g;
    g = inverse + ratio * g, h = g * g + ratio * (h + before);
    trace += g, squares += h;
  }
  const double order = n, margin = 8 * order * kEpsilon<double>;
  const double spread = (order - 1) * (order * squares - (1 - margin) * trace * trace);
  const double bound = (1 - margin) * order / (trace + std::sqrt(spread));
  return bound > 0 ? bound : 0;
}

/// One sweep of dqds. It changes nothing, and returns false, if the shift exceeds an eigenvalue.
[[gnu::always_inline]] inline bool sweep_bidiagonal(Index n, double* q, double* e, double shift) {
  double next_q[kMostOrder], next_e[kMostOrder], d = q[0] - shift;
  for (Index i = 0; i + 1 < n && d >= 0; ++i) {
    next_q[i] = d + e[i];
    const double ratio = q[i + 1] / next_q[i];
    next_e[i] = e[i] * ratio, d = d * ratio - shift;
  }
  if (!(d >= 0)) return false;
  for (Index i = 0; i + 1 < n; ++i) q[i] = next_q[i], e[i] = next_e[i];
  q[n - 1] = d;
  return true;
}

/// The differential qd algorithm with shifts (Fernando and Parlett, 1994), on the squares q and e of a bidiagonal
/// matrix. q gets those of the singular values, each to high relative accuracy.
[[gnu::always_inline]] inline bool iterate_bidiagonal(Index n, double* q, double* e, double tolerance) {
  double shifts[kMostOrder] = {};  // the sum of each row's so far
  for (Index last = n - 1, sweeps = 0; last >= 0;) {
    const double least = tolerance * shifts[last] + kNothing * tolerance;
    if (last == 0 || e[last - 1] <= least + tolerance * q[last]) {
      q[last] += shifts[last];
      if (!(q[last--] > kNothing)) return false;
      continue;
    }
    Index first = last - 1;
    while (first > 0 && e[first - 1] > least) --first;
    if (first > 0) e[first - 1] = 0;
    const Index size = last + 1 - first;
    double shift = bound_least(size, q + first, e + first);
    for (;; shift /= 2) {
      if (++sweeps > kMostSweepsEach * n) return false;
      if (sweep_bidiagonal(size, q + first, e + first, shift)) break;
    }
    for (Index i = first; i <= last; ++i) shifts[i] += shift;
  }
  return true;
}

/// Returns false, having stored nothing, for a matrix that it leaves to the QR iteration.
template <class R>
[[gnu::always_inline]] inline bool find_values(bool is_bidiagonal, const R* diagonal, const R* beside,
                                               Vector<R> values) {
  const Index n = values.size;
  R most = 0, least = std::numeric_limits<R>::max();
  for (Index i = 0; i < n; ++i) {
    const R row = (i > 0 ? abs1(beside[i - 1]) : 0) + abs1(diagonal[i]) + abs1(beside[i]);
    most = std::max(most, row), least = std::min(least, row);
  }
  if (!is_bidiagonal && least < most / most_alike_ratio(n)) return false;

  const double unit = power_of_two_near(most), scale = 1 / unit, tolerance = square(kEpsilon<R> / 2.0);
  double d[kMostOrder], e[kMostOrder];
  for (Index i = 0; i < n; ++i) {
    d[i] = is_bidiagonal ? square(diagonal[i] * scale) : diagonal[i] * scale;
    e[i] = square(beside[i] * scale);
  }
  if (!(is_bidiagonal ? iterate_bidiagonal(n, d, e, tolerance) : iterate_tridiagonal(n, d, e, tolerance))) return false;
  for (Index i = 0; i < n; ++i) {
    const Index rank = rank_of(i, n, [&](Index k) { return d[k]; });
    values[is_bidiagonal ? n - 1 - rank : rank] = (is_bidiagonal ? std::sqrt(d[i]) : d[i]) * unit;
  }
  return true;
}

}  // namespace

template <class R>
bool run_root_free(Device /*device*/, const SolveForValues<R>& step) {
  const Condensed<R>& matrix = step.matrix;
  const Index n = matrix.d.size;
  if (n > kMostOrder) return false;
  run_batch(matrix.d.count, 32.0 * n * (n + 8), [&](Index b, Workers /*workers*/) {
    const bool is_done = at_chosen_level([&](auto /*level*/) {
      return find_values(matrix.is_bidiagonal, matrix.d[b].data, matrix.e[b].data, matrix.values[b]);
    });
    if (!is_done) step(PlainTeam(), b);
  });
  return true;
}

template bool run_root_free(Device, const SolveForValues<float>&);
template bool run_root_free(Device, const SolveForValues<double>&);

}  // namespace rukh::linalg::cpu
