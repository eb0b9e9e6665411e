// The norms of a matrix, and the steps that estimate the norm of one that is known only by its products.
#pragma once

#include "libs/dense/blas/reductions.hpp"
#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

enum class Norm : std::uint8_t { one, frobenius, largest };

/// result := a norm of A, or NaN if A has one. The infinity norm is the one norm of the transposed view.
/// Long contiguous columns are taken one by one, and others side by side.
template <class T>
struct MatrixNorm {
  using R = Real<T>;

  Norm norm;
  Matrices<const T> as;
  Vectors<R> sizes;  ///< one for each column
  Vectors<R> results;

  Teamwork effort() const { return {as.count, as.rows * as.cols + 1}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<const T> a = as[b];
    R* const size = sizes[b].data;
    if (a.row_stride == 1 && (a.rows > kShort || norm == Norm::frobenius)) {
      team.split_finely(a.cols, a.rows, [=, kind = norm](Team part, Index j) {
        const R own = of_vector(part, kind, a.rows, &a(0, j));
        if (part.leader()) size[j] = own;
      });
    } else {
      const Index width = std::clamp<Index>(round_up(a.cols / 8, kStrip), kStrip, 8 * kStrip);
      in_strips(team, a.cols, width, a.rows / 4, [=, adds = norm == Norm::one](Index first, Index end) {
        for (Index j = first; j < end; ++j) size[j] = 0;
        for (Index i = 0; i < a.rows; ++i) {
          for (Index j = first; adds && j < end; ++j) size[j] += magnitude(a(i, j));
          for (Index j = first; !adds && j < end; ++j)
            size[j] = (Greatest<R>::of(size[j]) + Greatest<R>::of(magnitude(a(i, j)))).size();
        }
      });
    }
    const R result = of_vector(team, norm == Norm::one ? Norm::largest : norm, a.cols, size);
    if (team.leader()) results[b][0] = result;
  }

 private:
  static constexpr Index kShort = 8, kStrip = 128;

  template <class Team, class U>
  [[gnu::always_inline]] static RUKH_ANYWHERE R of_vector(Team team, Norm norm, Index n, const U* x) {
    if (norm == Norm::one) return total(team, n, [=](Index i) { return magnitude(x[i]); });
    if (norm == Norm::largest) return team.sum(n, [=](Index i) { return Greatest<R>::of(magnitude(x[i])); }).size();
    if (const R squares = real(team.dot(n, x, x)); is_safe_square(squares)) return square_root(squares);
    return Squares::root(team.sum(n, [=](Index i) { return Squares::of_parts(x[i]); }));
  }
};

/// What lies between two products in Hager's estimate of the one norm of B (1984), as Higham refined it (1988).
///
/// |B x| is convex, so over the vectors with |x| = 1 it is greatest at a column of the identity. The estimate climbs:
/// the gradient at x is B^H sign(B x), and its largest element names the next column. All vectors are `unit` times
/// those, so that neither they nor their products leave the range.
template <class T>
struct ClimbNorm {
  using R = Real<T>;
  enum Stage : std::uint8_t {
    start,   ///< X := the flat vector, and one of alternating signs that catches B where the climb fails
    signs,   ///< takes the estimate from B X, and then x := its signs
    column,  ///< x := the column of the identity that B^H x names
    finish,  ///< takes the estimate from B x, and stores 1 / (|B| norm)
  };
  struct State {
    T going;  ///< 1, or 0 at the top of the climb. The products take it as their factor, and so cost nothing after
              ///< that.
    R unit, estimate, alternating;
    Index column;
  };

  Stage stage;
  Matrices<T> xs;
  Vectors<State> states;
  Vectors<const R> norms;
  Vectors<R> results;

  Teamwork effort() const { return {xs.count, xs.rows + 1}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> x = xs[b];
    const Index n = x.rows;
    const R norm = n > 0 ? norms[b][0] : 1;
    State state = stage == start ? State{T(1), power_of_two_near(square_root(abs1(norm))), 0, 0, -1} : states[b][0];
    const auto size_of = [&](Index j) { return total(team, n, [=](Index i) { return magnitude(x(i, j)); }); };
    const R unit = state.unit;

    if (stage == start) {
      team.each(n, [=](Index i) {
        x(i, 0) = unit / n;
        x(i, 1) = (i % 2 == 0 ? unit : -unit) * (1 + R(i) / std::max<Index>(n - 1, 1));
      });
    } else if (state.going != T(0) && stage == column) {
      const auto most = team.sum(n, [=](Index i) { return Largest<R>::of(magnitude(x(i, 0)), i); });
      if (state.column >= 0 && magnitude(x(state.column, 0)) == most.size) state.going = 0;
      state.column = most.key;
      team.sync();
      team.each(n, [=](Index i) { x(i, 0) = i == most.key ? unit : 0; });
    } else if (state.going != T(0)) {
      if (x.cols > 1) state.alternating = 2 * size_of(1) / (3 * R(n));
      const R size = size_of(0);
      if (!(size > state.estimate && is_finite(size))) state.going = 0;
      state.estimate = (Greatest<R>::of(size) + Greatest<R>::of(state.estimate)).size();
      team.each(n,
                [=](Index i) { x(i, 0) = magnitude(x(i, 0)) > kTiny<R> ? x(i, 0) / magnitude(x(i, 0)) * unit : unit; });
    }

    team.sync();
    if (!team.leader()) return;
    states[b][0] = state;
    if (stage != finish) return;
    const R estimate = (Greatest<R>::of(state.estimate) + Greatest<R>::of(state.alternating)).size();
    const bool singular = norm == 0 || estimate == 0 || !is_finite(estimate);
    results[b][0] = n == 0 ? 1 : singular && !__builtin_isnan(norm) ? 0 : unit / norm / estimate;
  }
};

}  // namespace rukh::linalg
