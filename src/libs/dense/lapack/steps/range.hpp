// The steps that begin and finish an eigenvalue or singular value problem.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// Some of a sorted list of values: those from `first` to `end`, of which `by_value` keeps only an interval.
template <class R>
struct Range {
  Index first, end;
  bool by_value = false;
  R low = 0, high = 0;  ///< (low, high] of ascending eigenvalues, [low, high) of descending singular values

  constexpr Index size() const { return end - first; }
};

/// A := two diagonals side by side, padded with zeros and divided by their unit, as `normalise` does. If they are
/// `interleaved`, both go to the second column.
template <class R>
struct TakeDiagonals {
  Vectors<const R> ds, es;
  bool interleaved;
  Matrices<R> as;
  Vectors<R> units, sizes;  ///< one, and two
  R ceiling;

  Teamwork effort() const { return {as.count, 2 * as.rows}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<R> a = as[b];
    const auto at = [](Vector<const R> x, Index i) { return i < x.size ? x[i] : R(0); };
    team.each(a.rows, [=, d = ds[b], e = es[b], both = interleaved](Index i) {
      a(i, 0) = both ? 0 : at(d, i);
      a(i, 1) = both ? at(i % 2 == 0 ? d : e, i / 2) : at(e, i);
    });
    const R unit = normalise(team, a, sizes[b].data, ceiling);
    if (team.leader()) units[b][0] = unit;
  }
};

/// Moves each eigenvalue of a tridiagonal matrix to its vector's Rayleigh quotient. That removes the rounding errors
/// that an iteration has piled up on the diagonal.
template <class R>
struct RefineValues {
  Vectors<const R> d, e;
  Matrices<const R> vectors;
  Vectors<R> values;  ///< ascending

  Teamwork effort() const { return {values.count, 32 * values.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<const R> z = vectors[b];
    const Vector<R> x = values[b];
    team.spread(x.size, 5 * x.size, [&](Index j) {
      R change = 0;
      for (Index i = 0; i < x.size; ++i)
        change += z(i, j) * ((d[b][i] - x[j]) * z(i, j) + (i > 0 ? 2 * e[b][i - 1] * z(i - 1, j) : 0));
      x[j] += change;
    });
    // Two values a few roundings apart may have had each other's vectors.
    team.once([&] {
      for (Index j = 1; j < x.size; ++j) {
        if (x[j] < x[j - 1]) std::swap(x[j], x[j - 1]);
      }
      keep_sorted(x);
    });
  }
};

/// None of a matrix's n values has converged if its unit is not finite.
template <class R>
RUKH_ANYWHERE void report_not_finite(Infos infos, Index b, R unit, Index n) {
  if (!is_finite(unit)) infos.set(b, std::max<Index>(n - 2, 0));
}

/// Multiplies the values by the unit that their matrix was divided by.
template <class R>
struct RestoreValues {
  Vectors<R> values;
  Vectors<const R> units;
  Infos infos;

  Elementwise effort() const { return {values.count, values.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const R unit = units[b][0];
    const Vector<R> x = values[b];
    team.each(x.size, [=](Index i) { x[i] *= unit; });
    if (team.leader()) report_not_finite(infos, b, unit, x.size);
  }
};

/// Picks a range of values, and sets a window for Copy to pick their vectors from those of first to end.
template <class R>
struct Choose {
  Vectors<const R> all;
  Range<R> range;
  bool descending;
  Infos infos;
  Vectors<R> chosen;
  Vectors<int> counts, windows;
  Vectors<int> failures;  ///< optional: the first `info` are positions, and the other chosen ones 0

  Teamwork effort() const { return {all.count, all.size + 1}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Vector<const R> x = all[b];
    const auto before = [&](R bound) {
      return team.sum(x.size, [&](Index i) { return int{descending ? x[i] >= bound : x[i] <= bound}; });
    };
    const Index first = range.by_value ? before(descending ? range.high : range.low) : range.first;
    const Index end = range.by_value ? std::max<Index>(first, before(descending ? range.low : range.high)) : range.end;
    const Index failed = infos.array.get(infos.offset + b);
    team.each(x.size, [&](Index i) {
      if (i < end - first) chosen[b][i] = x[first + i];
      if (i < failures.size && i < std::max(failed, end - first)) failures[b][i] = i < failed ? i + 1 : 0;
    });
    if (team.leader()) counts[b][0] = windows[b][1] = end - first, windows[b][0] = first - range.first;
  }
};

/// A generalised problem whose B is not positive definite has the info n + i, for Cholesky's i, and no eigenvalues.
/// So has one with an infinite B_ii, which is the only number that is not finite and yet passes Cholesky's test.
template <class R>
struct ReportIndefinite {
  Vectors<const int> cholesky;
  Vectors<const R> pivots;     ///< the diagonal of the factor
  Vectors<int> infos, counts;  ///< the latter is optional

  Teamwork effort() const { return {infos.count, 4 * pivots.size + 1}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const int stopped = cholesky[b][0];
    const auto infinite = team.sum(stopped > 0 ? stopped - 1 : pivots.size,
                                   [x = pivots[b]](Index i) { return Largest<float>::of(is_finite(x[i]) ? 0 : 1, i); });
    const int failed = infinite.size > 0 ? infinite.key + 1 : stopped;
    if (failed == 0 || !team.leader()) return;
    infos[b][0] = pivots.size + failed;
    if (counts.size > 0) counts[b][0] = 0;
  }
};

}  // namespace rukh::linalg
