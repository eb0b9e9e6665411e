// Eigenvalues of a symmetric tridiagonal matrix by bisection, with a thread for each. The largest element is near 1.
#pragma once

#include "linalg/lapack/steps/range.hpp"

namespace rukh::linalg {

template <class R>
struct Sturm {
  Index size;
  const R *d, *e;

  /// The eigenvalues that are at most x: by Sylvester's law of inertia, the negative pivots of T - x I.
  RUKH_ANYWHERE Index count(R x) const {
    Index negative = 0;
    R update = 0;
    for (Index i = 0; i < size; ++i) {
      R pivot = (d[i] - x) - update;
      if (abs1(pivot) < kLeastPivot) pivot = -kLeastPivot;
      negative += pivot < 0;
      update = e[i] * (e[i] / pivot);
    }
    return negative;
  }

  struct Bracket {
    R below, above;
    /// It reaches zero only for an eigenvalue too small to tell from zero.
    constexpr R middle() const {
      return above > -4 * kLeastPivot && below < 4 * kLeastPivot && above - below < kLeastPivot
                 ? 0
                 : above - (above - below) / 2;
    }
  };

  /// An interval (below, above] around eigenvalue k. It halves the count of floating-point numbers in the interval
  /// rather than its width, so that even the smallest eigenvalue has all its digits after as many steps as R has bits.
  RUKH_ANYWHERE Bracket bracket(Index k, R tolerance) const {
    const auto number = [](Bits<R> n) { return n < 0 ? -__builtin_bit_cast(R, -n) : __builtin_bit_cast(R, n); };
    Bits<R> above = __builtin_bit_cast(Bits<R>, kBound), below = -above;
    while (below + 1 < above && number(above) - number(below) > tolerance) {
      const Bits<R> middle = (below & above) + ((below ^ above) >> 1);
      (count(number(middle)) > k ? above : below) = middle;
    }
    return {number(below), number(above)};
  }

  /// The same for a coarse tolerance, by halving the width of what Gershgorin's interval shares with `x`. That takes
  /// fewer steps, and ends in the interval that LAPACK ends in.
  RUKH_ANYWHERE Bracket rough_bracket(Index k, R tolerance, Bracket x) const {
    R least = kBound, most = -kBound;
    for (Index i = 0; i < size; ++i) {
      const R radius = (i > 0 ? abs1(e[i - 1]) : 0) + abs1(e[i]);
      least = std::min(least, d[i] - radius), most = std::max(most, d[i] + radius);
    }
    const R margin = 2 * size * kEpsilon<R> * std::max(-least, most) + 2 * kLeastPivot;
    x = {std::max(x.below, least - margin), std::min(x.above, most + margin)};
    do {
      const R middle = (x.below + x.above) / 2;
      (count(middle) > k ? x.above : x.below) = middle;
    } while (x.above - x.below >= tolerance);
    return x;
  }

  static constexpr R kBound = 16;  ///< on the eigenvalues, by Gershgorin's theorem
  static constexpr R kLeastPivot = 16 * kTiny<R>;
};

/// values := the largest eigenvalues, ascending.
template <class R>
struct Bisect {
  Vectors<R> d, e;  ///< e is as long as d
  Vectors<R> values;

  Effort effort() const { return {d.count, 32 * values.size * (1 + values.size / 64)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Sturm<R> sturm{d.size, d[b].data, e[b].data};
    team.spread(values.size, 1000 * d.size,
                [&](Index k) { values[b][k] = sturm.bracket(d.size - values.size + k, 0).middle(); });
  }
};

/// Splits the matrix into blocks where an off-diagonal element is negligible, and finds the eigenvalues of a range with
/// the block of each.
template <class R>
struct BisectRange {
  Vectors<R> d, e, units;  ///< e is as long as d; the matrix has been divided by the unit
  Range<R> range;
  R tolerance;  ///< negative for epsilon times the matrix's norm
  bool by_blocks;
  Vectors<int> found, block_count, blocks, block_ends, infos;
  Vectors<R> values;
  Vectors<R> candidates;
  Matrices<int> work;  ///< four columns, and two more rows than the matrix

  Effort effort() const { return {d.count, 32 * d.size * (1 + d.size / 64)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Index n = d.size;
    const R unit = units[b][0], divisor = unit > 0 ? unit : 1;
    const R width = tolerance < 0 ? kEpsilon<R> : tolerance / divisor;
    R* const diagonal = d[b].data;
    R* const beside = e[b].data;
    R* const x = candidates[b].data;
    int* const ends = block_ends[b].data;
    int* const block_of = &work[b](0, 0);
    int* const number_in_block = &work[b](0, 1);
    int* const places = &work[b](0, 2);
    int* const counts = &work[b](0, 3);  // the candidates, and the eigenvalues below them
    const auto block = [&](Index k) {
      const Index first = k > 0 ? ends[k - 1] : 0;
      return Sturm<R>{ends[k] - first, diagonal + first, beside + first};
    };

    constexpr R kBound = Sturm<R>::kBound;
    const auto bounded = [&](R value) { return std::min(std::max(value / divisor, -kBound), R(kBound)); };
    const R low = range.by_value ? bounded(range.low) : -kBound, high = range.by_value ? bounded(range.high) : kBound;

    // The candidates are those of an interval that holds the range. Equal eigenvalues can make them too many.
    team.once([&] {
      int count = 0;
      for (Index i = 0; i < n; ++i) {
        if (i + 1 < n && square(beside[i]) >= square(kEpsilon<R>) * abs1(diagonal[i] * diagonal[i + 1]) + kTiny<R>)
          continue;
        beside[i] = 0, ends[count++] = i + 1;
      }
      block_count[b][0] = count;
      const Sturm<R> whole{n, diagonal, beside};
      const R below = range.first > 0 ? whole.bracket(range.first, 0).below : low;
      const R above = range.end < n ? whole.bracket(range.end - 1, 0).above : high;
      counts[0] = counts[1] = 0;
      for (int k = 0; k < count; ++k) {
        const Index first = block(k).count(below), end = block(k).count(above);
        counts[1] += first;
        for (Index j = first; j < end; ++j) block_of[counts[0]] = k, number_in_block[counts[0]++] = j;
      }
    });

    const Index size = counts[0], skipped = range.by_value ? 0 : range.first - counts[1];
    const Index wanted = range.by_value ? size : range.end - range.first;
    team.spread(size, 1000 * n, [&](Index j) {
      const Sturm<R> own = block(block_of[j]);
      x[j] = own.size == 1                  ? own.d[0]
             : width > kBound * kEpsilon<R> ? own.rough_bracket(number_in_block[j], width, {low, high}).middle()
                                            : own.bracket(number_in_block[j], width).middle();
    });
    team.spread(size, size, [&](Index j) { places[j] = rank_of(j, size, [=](Index k) { return x[k]; }) - skipped; });
    team.spread(size, size, [&](Index j) {
      const auto is_wanted = [&](Index k) { return places[k] >= 0 && places[k] < wanted; };
      if (!is_wanted(j)) return;
      Index place = by_blocks ? 0 : places[j];
      for (Index k = 0; by_blocks && k < j; ++k) place += is_wanted(k);
      values[b][place] = x[j] * unit, blocks[b][place] = (is_finite(unit) ? 1 : -1) * (block_of[j] + 1);
    });
    if (team.leader()) found[b][0] = wanted, infos[b][0] = is_finite(unit) ? 0 : 1;
  }
};

}  // namespace rukh::linalg
