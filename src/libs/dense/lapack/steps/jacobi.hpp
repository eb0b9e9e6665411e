// Jacobi's methods for the Hermitian eigenproblem and, in Hestenes's one-sided form, for the SVD. A sweep visits every
// pair of columns once, in the rounds of a tournament, so that the rotations of a round do not touch each other.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// The players of game k in a round among an even number n of them.
struct Pairing {
  int p, q;

  constexpr Pairing(int n, int round, int k)
      : p(round + k < n - 1 ? round + k : round + k - (n - 1)),
        q(k == 0       ? n - 1
          : round >= k ? round - k
                       : round - k + (n - 1)) {}
};

/// The J = [c s; -conj(s) c] of the least angle for which J^H [alpha gamma; conj(gamma) beta] J is diagonal.
template <class T>
struct JacobiRotation {
  using R = Real<T>;
  T s = 0;
  R c = 1;
  R shift = 0;  ///< what it moves from alpha to beta

  JacobiRotation() = default;
  RUKH_ANYWHERE JacobiRotation(R alpha, R beta, T gamma) {
    const R gap = beta - alpha;
    const R slope = with_sign_of(gap, 2 / (abs1(gap) + square_root(gap * gap + 4 * square(gamma))));
    const T tangent = slope * gamma;
    c = 1 / square_root(1 + square(tangent)), s = c * tangent, shift = slope * square(gamma);
  }

  /// [x y] := [x y] J
  RUKH_ANYWHERE void from_right(T& x, T& y) const {
    const T first = x, second = y;
    x = c * first - conj(s) * second, y = s * first + c * second;
  }
  /// [x; y] := J^H [x; y]
  RUKH_ANYWHERE void from_left(T& x, T& y) const {
    const T first = x, second = y;
    x = c * first - s * second, y = conj(s) * first + c * second;
  }
};

/// When to stop, and where to say how it went.
template <class R>
struct Sweeps {
  R tolerance;  ///< of the off-diagonal part's norm over the whole matrix's; not positive for working precision
  int most;
  Vectors<R> residuals;
  Vectors<int> counts, infos;

  constexpr Sweeps problems(Index first, Index n) const {
    return {tolerance, most, residuals.problems(first, n), counts.problems(first, n), infos.problems(first, n)};
  }
  /// A shade less than is asked for, since the norms have been rounded.
  constexpr R goal() const { return R(0.99) * (tolerance > 0 ? tolerance : kEpsilon<R>); }
  /// Whether another method, which reports to the same `infos`, has.
  template <class Team>
  RUKH_ANYWHERE bool has_succeeded(Team team, Index b) const {
    const bool success = infos[b][0] == 0;
    team.sync();
    return success;
  }
  RUKH_ANYWHERE void report(Index b, R residual, int count, bool converged) const {
    residuals[b][0] = residual, counts[b][0] = count, infos[b][0] = converged ? 0 : 1;
  }
};

/// Whether an ordinary matrix may be left to divide and conquer, which is as accurate on it and several times faster.
/// Not if the caller asks for rough results, which Jacobi's method finds sooner.
template <class R>
bool yields(const Device& device, Sweeps<R> sweeps, Index n) {
  return sweeps.tolerance <= kEpsilon<R> && sweeps.most >= tuning::kJacobiAmpleSweeps &&
         n >= tuning::kJacobiYieldsFrom(device);
}

/// A matrix counts as graded if the square of a row's norm is not zero, and yet this far below another's.
inline constexpr int kGradedRatio = 4096;
/// From this ratio on, rotations find the small values more accurately than divide and conquer does.
inline constexpr int kMildlyGradedRatio = 256;

/// The eigenvalues of a Hermitian A. Its eigenvectors replace it if they are wanted and the sweeps converge.
///
/// An element is left alone if it is small beside the norm. In a graded matrix it must also be small beside the two on
/// the diagonal that it joins, which keeps the digits of the small eigenvalues (Demmel and Veselic, 1992).
template <class T>
struct JacobiEigen {
  using R = Real<T>;
  Matrices<T> as;
  Fill fill;
  Vectors<R> values;
  bool wants_vectors, sorts;
  Sweeps<R> sweeps;
  Vectors<T> work;               ///< of work_size elements, or none if those fit in local memory
  bool only_graded;              ///< other matrices have their values already, unless their `info` says otherwise,
  Matrices<const T> found = {};  ///< and their vectors here

  /// The matrix and its vectors, with a column of zeros to make their number even, and a round's rotations.
  static constexpr Index work_size(Index n, bool vectors) { return (n + 2) * ((n + 1) * (vectors ? 2 : 1) + 3); }

  Teamwork effort() const {
    return {as.count, as.rows * as.rows, work.size > 0 ? 0 : work_size(as.rows, wants_vectors) * Index{sizeof(T)}};
  }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    solve(team, b, work.size > 0 ? work[b].data : team.template local<T>(),
          [](Matrix<T>, Matrix<T>, R) { return false; });
  }

  /// A sweep of a matrix that is not graded is left to own_sweep(H, V, the norm of H), if that returns true.
  template <class Team, class Sweep>
  [[gnu::always_inline]] RUKH_ANYWHERE void solve(Team team, Index b, T* memory, Sweep own_sweep) const {
    const Matrix<T> a = as[b];
    const int n = a.rows, even = n + n % 2;
    const Matrix<T> h{memory, even, even, 1, even + 1}, v{&h(0, even), wants_vectors ? n : 0, even, 1, even + 1};
    auto* const rotations = reinterpret_cast<JacobiRotation<T>*>(wants_vectors ? &v(0, even) : v.data);
    R* const sizes = reinterpret_cast<R*>(rotations + even / 2);
    team.each(even, even, [=, fill = fill](Index i, Index j) {
      h(i, j) = i >= n || j >= n ? T(0) : i == j ? real(a(i, j)) : contains(fill, i, j) ? a(i, j) : conj(a(j, i));
      if (i < v.rows) v(i, j) = T(i == j ? 1 : 0);
    });
    const R unit = normalise(team, h, sizes);

    const auto off_diagonal = [&] {
      team.spread(n, n, [=](Index i) {
        R sum = 0;
        for (Index j = 0; j < n; ++j) sum += i == j ? 0 : square(h(i, j));
        sizes[i] = sum;
      });
      return square_root(total(team, n, [=](Index i) { return sizes[i]; }));
    };
    R off = off_diagonal();
    const R norm = square_root(off * off + total(team, n, [=](Index i) { return square(h(i, i)); }));
    const R goal = norm * sweeps.goal();

    const auto row = [=](Index i) { return sizes[i] + square(h(i, i)); };
    const R most = team.sum(n, [=](Index i) { return Largest<R>::of(row(i)); }).size;
    const auto has_row_below = [&](R least) {
      return team.sum(n, [=](Index i) { return int{row(i) > 0 && row(i) < least}; }) > 0;
    };
    const bool graded = has_row_below(most / kGradedRatio);
    if (only_graded && !has_row_below(most / kMildlyGradedRatio) && sweeps.has_succeeded(team, b)) {
      team.each(v.rows, n, [=, z = v.rows > 0 ? found[b] : Matrix<const T>{}](Index i, Index j) { a(i, j) = z(i, j); });
      if (team.leader()) sweeps.report(b, 0, off == 0 ? 0 : 1, true);
      return;
    }
    const Threshold threshold{square(goal / (2 * n)), graded};
    const auto unsettled_in_row = [=](Index i) {
      int large = 0;
      for (Index j = 0; j < i; ++j) large += square(h(i, j)) > 16 * Threshold::beside(h, i, j);
      return large;
    };
    const auto is_unsettled = [&] {
      return graded && sweeps.tolerance <= kEpsilon<R> && team.sum(n, unsettled_in_row) > 0;
    };

    int count = 0;
    for (; count < sweeps.most && (off > goal || is_unsettled()); ++count) {
      if (graded || !own_sweep(h, v, norm)) {
        for (int round = 0; round < even - 1; ++round) play(team, h, v, rotations, round, threshold);
      }
      off = off_diagonal();
    }

    const bool converged = off <= goal && is_finite(unit);
    int* const places = reinterpret_cast<int*>(sizes);
    team.spread(n, n, [&](Index j) {
      places[j] = sorts ? rank_of(j, n, [=](Index i) { return real(h(i, i)); }) : j;
      values[b][places[j]] = real(h(j, j)) * unit;
    });
    if (converged) team.each(v.rows, n, [=](Index i, Index j) { a(i, places[j]) = v(i, j); });
    if (team.leader()) sweeps.report(b, off * unit, count, converged);
  }

 private:
  /// The square of the largest element that is left alone.
  struct Threshold {
    R absolute;
    bool is_relative;

    static RUKH_ANYWHERE R beside(Matrix<T> h, Index p, Index q) {
      return std::max(square(kEpsilon<R> / 2) * abs1(real(h(p, p)) * real(h(q, q))), R(kTiny<R>));
    }
    RUKH_ANYWHERE R at(Matrix<T> h, Index p, Index q) const {
      return std::max(is_relative ? std::min(absolute, beside(h, p, q)) : absolute, R(kTiny<R>));
    }
  };

  /// H := J^H H J and V := V J, for the rotations of one round.
  template <class Team>
  [[gnu::always_inline]] static RUKH_ANYWHERE void play(Team team, Matrix<T> h, Matrix<T> v,
                                                        JacobiRotation<T>* rotations, int round, Threshold threshold) {
    const int n = h.rows, games = n / 2, half = (v.rows + 1) / 2;
    team.each(games, [=](Index k) {
      const auto [p, q] = Pairing(n, round, k);
      rotations[k] = square(h(p, q)) > threshold.at(h, p, q) ? JacobiRotation<T>(real(h(p, p)), real(h(q, q)), h(p, q))
                                                             : JacobiRotation<T>();
    });
    team.each(games, games, [=](Index r, Index k) {
      const auto [i, j] = Pairing(n, round, r);
      const auto [p, q] = Pairing(n, round, k);
      const JacobiRotation<T> left = rotations[r], right = rotations[k];
      T ip = h(i, p), iq = h(i, q), jp = h(j, p), jq = h(j, q);
      if (r != k) {
        right.from_right(ip, iq), right.from_right(jp, jq);
        left.from_left(ip, jp), left.from_left(iq, jq);
      } else if (right.s != T(0)) {
        ip = real(ip) - right.shift, jq = real(jq) + right.shift, iq = jp = T(0);
      }
      h(i, p) = ip, h(i, q) = iq, h(j, p) = jp, h(j, q) = jq;
      if (r < v.rows) right.from_right(v(r, p), v(r, q));
      if (r + half < v.rows) right.from_right(v(r + half, p), v(r + half, q));
    });
  }
};

/// Rotates the columns of a tall A, and those of V = I with them, until they are orthogonal. Then their norms are the
/// singular values. The columns are stored again in the order of those, the largest first.
template <class T>
struct JacobiSvd {
  using R = Real<T>;
  Matrices<T> as, vs;  ///< V may have no rows
  Matrices<T> sorted_as, sorted_vs;
  Vectors<R> values;
  Sweeps<R> sweeps;
  Matrices<R> work;  ///< four elements for each column of A
  bool only_graded;  ///< other matrices have their values and columns already, unless their `info` says otherwise

  /// The elements of A^H A for two columns.
  struct Gram {
    Tally<R> alpha, beta;
    Tally<T> gamma;
    friend constexpr Gram operator+(Gram x, Gram y) { return {x.alpha + y.alpha, x.beta + y.beta, x.gamma + y.gamma}; }
  };

  Teamwork effort() const { return {as.count, as.rows * as.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b], v = vs[b];
    const int m = a.rows, n = a.cols, even = n + n % 2;
    R* const squares = &work[b](0, 0);
    R* const off_squares = &work[b](0, 1);
    R* const cosines = &work[b](0, 2);
    const R unit = normalise(team, a, squares), orthogonal = square_root(R(m + 3)) * kEpsilon<R>;
    // A column that has shrunk to its own rounding errors need not be orthogonal to anything.
    R* const floors = &work[b](0, 3);
    const auto squared_cosine = [=](Index p, Index q, R alpha, R beta, T gamma) {
      return alpha > floors[p] && beta > floors[q] ? square(gamma / (square_root(alpha) * square_root(beta))) : 0;
    };

    if (only_graded && sweeps.has_succeeded(team, b) && !is_graded(team, a, squares)) {
      if (team.leader()) sweeps.report(b, 0, 1, true);
      return;
    }

    int count = 0;
    bool converged = false;
    R off = 0;
    for (;; ++count) {
      team.split(n, m, [=](Team part, Index j) {
        const R sum = real(part.dot(m, &a(0, j), &a(0, j)));
        if (!part.leader()) return;
        squares[j] = sum;
        if (count == 0) floors[j] = std::max(square(kEpsilon<R> / 4) * sum, kTiny<R> / kEpsilon<R>);
      });
      team.split(n, Index{m} * n / 2, [=](Team part, Index j) {
        R sum = 0, most = 0;
        for (Index i = 0; i < j; ++i) {
          const T gamma = part.dot(m, &a(0, i), &a(0, j));
          sum += 2 * square(gamma), most = std::max(most, squared_cosine(i, j, squares[i], squares[j], gamma));
        }
        if (part.leader()) off_squares[j] = sum, cosines[j] = most;
      });
      off = square_root(total(team, n, [=](Index j) { return off_squares[j]; }));
      const R norm = square_root(off * off + total(team, n, [=](Index j) { return square(squares[j]); }));
      const R most = team.sum(n, [=](Index j) { return Largest<R>::of(cosines[j]); }).size;
      converged = most <= square(orthogonal) || (sweeps.tolerance > 0 && off <= sweeps.tolerance * norm);
      if (converged || count == sweeps.most) break;

      for (int round = 0; round < even - 1; ++round) {
        team.split(even / 2, 16 * Index{m}, [=](Team part, Index k) {
          const auto [p, q] = Pairing(even, round, k);
          if (q == n) return;
          T* const x = &a(0, p);
          T* const y = &a(0, q);
          const auto [alpha, beta, gamma] =
              part.sum(m, [=](Index i) { return Gram{{square(x[i])}, {square(y[i])}, {conj(x[i]) * y[i]}}; });
          if (16 * squared_cosine(p, q, alpha.value, beta.value, gamma.value) <= square(orthogonal)) return;
          const R scale = 1 / (alpha.value + beta.value);
          const JacobiRotation<T> rotation(alpha.value * scale, beta.value * scale, gamma.value * scale);
          part.each(m, [=](Index i) { rotation.from_right(x[i], y[i]); });
          part.each(v.rows, [=](Index i) { rotation.from_right(v(i, p), v(i, q)); });
        });
      }
    }

    int* const places = reinterpret_cast<int*>(cosines);
    team.spread(n, n, [&](Index j) {
      places[j] = rank_of(j, n, [=](Index i) { return -squares[i]; });
      values[b][places[j]] = square_root(squares[j]) * unit;
    });
    const Matrix<T> sorted_a = sorted_as[b], sorted_v = sorted_vs[b];
    team.each(m, sorted_a.cols, [=](Index i, Index j) { sorted_a(i, places[j]) = a(i, j); });
    team.each(v.rows, n, [=](Index i, Index j) { sorted_v(i, places[j]) = v(i, j); });
    if (team.leader()) sweeps.report(b, off * unit * unit, count, converged && is_finite(unit));
  }

 private:
  /// By its columns or by its rows, for a normalised A. `squares` has room for the former.
  template <class Team>
  static RUKH_ANYWHERE bool is_graded(Team team, Matrix<T> a, R* squares) {
    const auto count_small = [&](Index n, auto size) {
      const R least = team.sum(n, [=](Index i) { return Largest<R>::of(size(i)); }).size / kMildlyGradedRatio;
      return team.sum(n, [=](Index i) { return int{size(i) < least}; });
    };
    team.split(a.cols, a.rows, [=](Team part, Index j) {
      const R sum = real(part.dot(a.rows, &a(0, j), &a(0, j)));
      if (part.leader()) squares[j] = sum;
    });
    const auto row = [=](Index i) {
      R sum = 0;
      for (Index j = 0; j < a.cols; ++j) sum += square(a(i, j));
      return sum;
    };
    if (count_small(a.cols, [=](Index j) { return squares[j]; }) > 0) return true;
    // Small rows matter only if too few others are left to give the matrix its rank. No part of an element exceeds 2,
    // so in a thin matrix the first column alone mostly shows that enough are.
    const auto leaves_too_few = [&](Index small) { return 2 * small > a.rows - a.cols; };
    const R surely_large = R(kIsComplex<T> ? 8 : 4) * a.cols / kMildlyGradedRatio;
    return leaves_too_few(team.sum(a.rows, [=, x = a.data](Index i) { return int{square(x[i]) < surely_large}; })) &&
           leaves_too_few(count_small(a.rows, row));
  }
};

/// y := the signs of x's real parts, where that of zero is 1.
template <class T>
struct CopySigns {
  Vectors<const T> xs;
  Vectors<T> ys;

  Elementwise effort() const { return {xs.count, xs.size}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    team.each(xs.size, [&](Index i) { ys[b][i] = T(real(xs[b][i]) < 0 ? -1 : 1); });
  }
};

}  // namespace rukh::linalg
