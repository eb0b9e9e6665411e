// Eigenvectors of a symmetric tridiagonal matrix for given eigenvalues. The largest element is near 1.
//
// All vectors take a step of inverse iteration together, each on a thread of its own. Then each is made orthogonal to
// the earlier ones of its block whose eigenvalues are near, which the iteration alone would not do.
#pragma once

#include "libs/dense/lapack/steps/sturm.hpp"

namespace rukh::linalg {

template <class R>
struct InverseIteration {
  Vectors<R> d, e, units;                         ///< e is as long as d; the matrix has been divided by the unit
  Vectors<const int> wanted, blocks, block_ends;  ///< optional: or else the matrix is one block, and all of Z is wanted
  Vectors<const R> values;
  Matrices<R> zs;
  Vectors<int> failures, infos;
  Vectors<int> windows;  ///< for Copy, to take the vectors from Z
  Vectors<R> shifts;
  Matrices<R> factors;  ///< a row for each solve that may run at once, of three elements for each row of the matrix

  Teamwork effort() const { return {d.count, std::min<Index>(d.size * d.size + 1, 1 << 15)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    constexpr int kSteps = 4, kMostPasses = 8;
    const Index n = d.size, lanes = factors.rows;
    const Index count = blocks.size > 0 ? std::min<Index>(std::max(wanted[b][0], 0), n) : zs.cols;
    const R unit = units[b][0], divisor = unit > 0 ? unit : 1;
    const Matrix<R> z = zs[b];
    R* const shift = shifts[b].data;
    const auto number = [&](Index j) { return blocks.size > 0 ? blocks[b][j] : 1; };
    const auto block = [&](Index j) { return Block(*this, b, number(j)); };

    // Equal eigenvalues are moved apart, so that each favours another vector.
    team.once([&] {
      for (Index j = 0; j < count; ++j) {
        shift[j] = values[b][j] / divisor;
        if (j > 0 && number(j) == number(j - 1) && values[b][j] >= values[b][j - 1])
          shift[j] = std::max(shift[j], shift[j - 1] + 10 * kEpsilon<R> * abs1(shift[j]));
      }
    });
    // With values from a coarse bisection, even a far one's vector is not damped enough, so all count as near.
    team.spread(count, 20 * n,
                [&](Index j) { failures[b][j] = !block(j).has_eigenvalue_near(values[b][j] / divisor); });
    const bool all_near = team.sum(count, [&](Index j) { return failures[b][j]; }) > 0;
    team.each(n, count, [&](Index i, Index j) { z(i, j) = block(j).has(i) ? noise(i, j) : 0; });

    for (int step = 0; step < kSteps; ++step) {
      team.spread(lanes, 30 * n * ceil_div(count, lanes), [&](Index lane) {
        for (Index j = lane; j < count; j += lanes) {
          const Block own = block(j);
          own.solve(shift[j], &z(own.first, j), factors[b].block(lane, 0, 1, 3 * n));
        }
      });
      // Vectors that were nearly dependent leave rounding errors, which need not be independent either. So the passes
      // go on until one finds the vectors orthogonal and leaves them their lengths.
      bool settled = false;
      for (int pass = 0; pass < kMostPasses && !settled; ++pass) {
        settled = pass > 0;
        for (Index j = 0; j < count; ++j) {
          const Block own = block(j);
          if (own.size == 0) continue;
          R* const x = &z(own.first, j);
          const R near = own.norm(team) * std::max(R(1e-3), R(4) / own.size);
          const bool shrank = own.normalise(team, x, j + n * (pass + 1)) < R(0.9);
          settled = settled && !shrank;
          if (team.leader()) failures[b][j] = shrank;
          Index end = j + 1;
          while (end < count && number(end) == number(j) && (all_near || abs1(shift[end] - shift[j]) <= near)) ++end;
          team.split(end - j - 1, own.size, [&](Team part, Index k) {
            R* const y = &z(own.first, j + 1 + k);
            part.axpy(own.size, -part.dot(own.size, x, y), x, y);
          });
        }
      }
    }

    // A vector has converged if its residual is as small as rounding, or the errors in the given values, allow. Those
    // exceed `radius` if more of the values lie within that distance than eigenvalues do within twice as much.
    for (Index j = 0; j < count; ++j) {
      const Block own = block(j);
      const R* const x = &z(own.first, j);
      const R value = values[b][j] / divisor, norm = own.norm(team);
      const R residual =
          team.sum(own.size, [&](Index i) { return Largest<R>::of(abs1(own.times(x, i) - value * x[i])); }).size;
      const auto values_are_rough = [&](R radius) {
        const Index given = team.sum(count, [&](Index k) {
          return int{number(k) == number(j) && abs1(values[b][k] / divisor - value) <= radius};
        });
        return given > own.eigenvalues_within(2 * radius, value);
      };
      const bool good = own.size > 0 && is_finite(unit) && is_finite(residual) &&
                        (residual <= 100 * own.size * kEpsilon<R> * norm || values_are_rough(residual / 32));
      if (team.leader()) shift[j] = good && failures[b][j] == 0 ? 0 : 1;
    }
    if (!team.leader()) return;
    int failed = 0;
    for (Index j = 0; j < count; ++j) {
      failures[b][j] = 0;
      if (shift[j] != 0) failures[b][failed++] = j + 1;
    }
    infos[b][0] = failed, windows[b][0] = 0, windows[b][1] = count;
  }

 private:
  /// A number in [-1, 1) that depends on its place alone.
  static RUKH_ANYWHERE R noise(Index i, Index j) {
    std::uint64_t bits = (static_cast<std::uint64_t>(j) << 32) + i + 1;
    for (int round = 0; round < 3; ++round) bits *= 0x9e3779b97f4a7c15, bits ^= bits >> 29;
    return static_cast<std::int32_t>(bits >> 32) * R(0x1p-31);
  }

  /// The diagonal block with a 1-based number. It is empty if the user's numbers describe none.
  struct Block {
    Index first = 0, size = 0;
    const R *d, *e;

    RUKH_ANYWHERE Block(const InverseIteration& step, Index b, Index number) {
      if (step.blocks.size == 0) {
        size = step.d.size;
      } else if (number >= 1 && number <= step.d.size) {
        const Index begin = number > 1 ? step.block_ends[b][number - 2] : 0, end = step.block_ends[b][number - 1];
        if (begin >= 0 && begin < end && end <= step.d.size) first = begin, size = end - begin;
      }
      d = &step.d[b][first], e = &step.e[b][first];
    }

    constexpr bool has(Index i) const { return i >= first && i < first + size; }
    constexpr R beside(Index i) const { return i >= 0 && i + 1 < size ? e[i] : 0; }
    RUKH_ANYWHERE R row_sum(Index i) const { return abs1(beside(i - 1)) + abs1(d[i]) + abs1(beside(i)); }
    template <class Team>
    RUKH_ANYWHERE R norm(Team team) const {
      return team.sum(size, [&](Index i) { return Largest<R>::of(row_sum(i)); }).size;
    }
    /// Element i of T x.
    constexpr R times(const R* x, Index i) const {
      return (i > 0 ? e[i - 1] * x[i - 1] : 0) + d[i] * x[i] + (i + 1 < size ? e[i] * x[i + 1] : 0);
    }

    RUKH_ANYWHERE Index eigenvalues_within(R radius, R value) const {
      const Sturm<R> sturm{size, d, e};
      return sturm.count(value + radius) - sturm.count(value - radius);
    }
    /// Near enough that four steps damp the vectors that are a thousandth of the norm away to epsilon.
    RUKH_ANYWHERE bool has_eigenvalue_near(R value) const {
      R most = 0;
      for (Index i = 0; i < size; ++i) most = std::max(most, row_sum(i));
      return size <= 1 || eigenvalues_within(most * R(1e-3) * square_root(square_root(kEpsilon<R>)), value) > 0;
    }

    /// Gives x the length 1, and returns the one it had. A vector that has vanished starts afresh from this seed.
    template <class Team>
    RUKH_ANYWHERE R normalise(Team team, R* x, Index seed) const {
      const auto top = team.sum(size, [=](Index i) { return Largest<R>::of(abs1(x[i]), i); });
      const bool lost = top.size == 0 || !is_finite(top.size);
      if (lost) team.each(size, [=](Index i) { x[i] = noise(i, seed); });
      const R peak = lost ? 1 : x[top.key];
      const R length = square_root(total(team, size, [=](Index i) { return square(x[i] / peak); }));
      team.each(size, [=](Index i) { x[i] = x[i] / peak / length; });
      return lost ? 0 : top.size * length;
    }

    /// x := a multiple of (T - shift I)^-1 x, by elimination with row swaps. Pivots are kept from falling below the
    /// rounding errors in T.
    RUKH_ANYWHERE void solve(R shift, R* x, Matrix<R> u) const {
      if (size <= 1) return;
      R least = kTiny<R> / kEpsilon<R>;
      for (Index i = 0; i < size; ++i) least = std::max(least, row_sum(i));
      least *= kEpsilon<R> / 2;
      const auto raised = [=](R pivot) { return abs1(pivot) < least ? with_sign_of(pivot, least) : pivot; };

      R pivot = d[0] - shift, right = e[0], rest = x[0] * least;
      for (Index i = 0; i + 1 < size; ++i) {
        pivot = raised(pivot);
        R upper[] = {pivot, right, 0, rest}, lower[] = {e[i], d[i + 1] - shift, beside(i + 1), x[i + 1] * least};
        for (int k = 0; abs1(e[i]) > abs1(pivot) && k < 4; ++k) std::swap(upper[k], lower[k]);
        const R factor = lower[0] / upper[0];
        u(0, 3 * i) = upper[0], u(0, 3 * i + 1) = upper[1], u(0, 3 * i + 2) = upper[2], x[i] = upper[3];
        pivot = lower[1] - factor * upper[1], right = lower[2] - factor * upper[2], rest = lower[3] - factor * upper[3];
      }
      R next = x[size - 1] = rest / raised(pivot), after = 0;
      for (Index i = size - 2; i >= 0; --i) {
        x[i] = (x[i] - u(0, 3 * i + 1) * next - u(0, 3 * i + 2) * after) / u(0, 3 * i);
        // An element can exceed the last by 1 / epsilon or so, again and again.
        if (abs1(x[i]) > 1 / kSafeToSquare<R>) {
          for (Index k = 0; k < size; ++k) x[k] *= kSafeToSquare<R>;
        }
        after = x[i + 1], next = x[i];
      }
    }
  };
};

}  // namespace rukh::linalg
