// Divide and conquer is accurate relative to the largest value. The QR iteration, for which it stands in, also finds
// the small values of a graded matrix and their vectors. These steps tell where that makes a difference, and there run
// the iteration after all.
#pragma once

#include "libs/dense/lapack/steps/bisection.hpp"
#include "libs/dense/lapack/steps/qr_iteration.hpp"

namespace rukh::linalg {

/// The method that a routine names, and whose accuracy it must have.
enum class Method : std::uint8_t { divide, iterate, bisect };

/// Sizes within this ratio count as alike in a matrix of order n. It is the most that a vector's error may grow by.
constexpr Index most_alike_ratio(Index n) { return 32 * n; }

/// A matrix is flat if a quarter of each row and column is like its largest element. Reducing it to condensed form
/// then makes errors of that element's order everywhere, so no method could find its small values' vectors.
template <class T>
struct FindFlat {
  Matrices<const T> as;
  Vectors<int> flat;
  Vectors<Real<T>> work;  ///< an element for each row, of which there are at least as many as columns

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    R* const marks = work[b].data;
    const R least = largest_element(team, as[b], marks) / most_alike_ratio(as.rows);
    const auto thin_columns = [&](Matrix<const T> a) {
      team.split(a.cols, 4 * a.rows, [=](Team part, Index j) {
        const Index large = part.sum(a.rows, [=](Index i) { return int{abs1(a(i, j)) >= least}; });
        if (part.leader()) marks[j] = 4 * large < a.rows;
      });
      return team.sum(a.cols, [=](Index j) { return int{marks[j] != 0}; });
    };
    const bool is_flat = thin_columns(as[b]) == 0 && thin_columns(as[b].transposed()) == 0;
    if (team.leader()) flat[b][0] = is_flat;
  }
};

/// Runs the QR iteration on the matrices that need it, and replaces the vectors and the values that it finds better.
template <class R>
struct IterateIfGraded {
  /// The sweeps whose rotations are applied together, so that some rows of the vectors stay in the cache.
  static constexpr Index kSweeps = 16;

  Method method;  ///< unless it is to divide, the small values have been found by bisection
  bool is_bidiagonal;
  Vectors<R> d, e, units;   ///< a copy, which has been divided by the unit and is destroyed
  Vectors<const int> flat;  ///< optional: of the matrix that it was reduced from
  Vectors<R> values;
  Matrices<R> us, vs;  ///< either may have no rows
  Infos infos;
  Matrices<Rotation<R>> logs;  ///< a column for V and one for U, with room for kSweeps n rotations if V has rows
  Vectors<int> lengths;        ///< of the two logs, and whether more will follow
  Vectors<const int> missing;  ///< optional: if not zero, the vectors must be found whatever the matrix

  Teamwork effort() const { return {d.count, d.size * std::max<Index>(vs.rows, 1)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if (infos.failed(b)) return;
    const Index n = d.size;
    const Vector<R> x = values[b];
    const R most = std::max(abs1(x[0]), abs1(x[n - 1]));
    // Bisection divides the matrix by its size, which can make a value underflow that the matrix itself can hold.
    const R lost = most * Sturm<R>::kLeastAccurate;
    const bool recovers = method != Method::divide && most > 1 / kEpsilon<R> && count_below(team, b, lost) > 0;
    const bool rotates = (missing.size > 0 && missing[b][0] != 0) ||
                         (vs.rows > 0 && (flat.size == 0 || flat[b][0] == 0) && is_graded(team, b, most));
    if (!recovers && !rotates) return;

    const Matrix<R> sides[] = {vs[b].block(0, 0, rotates ? vs.rows : 0, n),
                               us[b].block(0, 0, rotates ? us.rows : 0, n)};
    for (const Matrix<R> z : sides) team.each(z.rows, z.rows, [=](Index i, Index j) { z(i, j) = i == j ? 1 : 0; });

    // One thread iterates, and all apply what it has logged.
    QrIteration<R> iteration(is_bidiagonal, n, d[b].data, e[b].data);
    const Matrix<Rotation<R>> log = logs[b];
    const Vector<int> length = lengths[b];
    for (bool more = true; more;) {
      team.once([&] {
        int on_right = 0, on_left = 0;
        const auto record = [&](bool left, Rotation<R> rotation) {
          if (rotates) log(left ? on_left++ : on_right++, left) = rotation;
        };
        bool goes_on = true;
        while (goes_on && (!rotates || on_right + 2 * n <= log.rows)) goes_on = iteration.advance(record);
        length[0] = on_right, length[1] = on_left, length[2] = goes_on;
      });
      more = length[2] != 0;
      const Index padded = round_up(sides[0].rows, Team::kLanes);
      team.in_lanes(padded + sides[1].rows, length[0], [&](Index first) {
        const bool left = first >= padded;
        const Index top = left ? first - padded : first, count = length[left];
        const Matrix<R> rows = (left ? sides[1] : sides[0]).block(top, 0, std::min<Index>(n - top, +Team::kLanes), n);
        for (Index k = 0; k < count; ++k) log(k, left).apply(rows);
      });
    }
    if (team.leader() && !iteration.converged()) infos.set(b, 0);
    team.each(n, [&](Index i) {
      if (method == Method::divide || abs1(x[i]) < lost) x[i] = d[b][i] * units[b][0];
    });
    team.once([&] { keep_sorted(is_bidiagonal ? Vector<R>{&x[n - 1], n, -x.stride} : x); });
  }

 private:
  template <class Team>
  RUKH_ANYWHERE int count_below(Team team, Index b, R bound) const {
    return team.sum(d.size, [&](Index i) { return int{abs1(values[b][i]) < bound}; });
  }

  /// One small value alone is far from all others, so its vector is right. The iteration finds any bidiagonal matrix's
  /// small values, but a tridiagonal one's only if it has small rows. Dividing does if they make a block of their own.
  template <class Team>
  RUKH_ANYWHERE bool is_graded(Team team, Index b, R most) const {
    const Index n = d.size;
    const R small = most / most_alike_ratio(n);
    if (count_below(team, b, small) < 2) return false;
    if (is_bidiagonal) return true;
    const Vector<R> diagonal = d[b], beside = e[b];
    const auto splits = [=](Index i) { return is_negligible(beside[i], diagonal[i], diagonal[i + 1], kEpsilon<R>); };
    const auto is_small = [&](Index i) { return (abs1(diagonal[i]) + abs1(beside[i])) * units[b][0] < small; };
    const auto any = [&](auto test) { return team.sum(n - 1, [&](Index i) { return int{test(i)}; }) > 0; };
    if (method != Method::divide) return any(is_small);
    return any([&](Index first) {
      if (splits(first) || (first > 0 && !splits(first - 1))) return false;
      Index i = first;
      while (i + 1 < n && is_small(i) && !splits(i)) ++i;
      return is_small(i);
    });
  }
};

}  // namespace rukh::linalg
