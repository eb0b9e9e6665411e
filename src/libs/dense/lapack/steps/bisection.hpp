// Eigenvalues of a symmetric tridiagonal matrix by bisection, with a thread for each. The largest element is near 1.
#pragma once

#include "libs/dense/lapack/steps/range.hpp"

namespace rukh::linalg {

template <class R>
struct Sturm {
  Index size;
  const R *d, *e;

  /// The eigenvalues that are at most x: by Sylvester's law of inertia, the negative pivots of T - x I.
  RUKH_ANYWHERE Index count(R x) const {
    Index negative = 0;
    R update = 0;
    for (Index i = 0; i < size; ++i) negative += eliminate(i, x, update);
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
    Bits<R> above = __builtin_bit_cast(Bits<R>, kBound), below = -above;
    while (below + 1 < above && number(above) - number(below) > tolerance) {
      const Bits<R> middle = halfway(below, above);
      (count(number(middle)) > k ? above : below) = middle;
    }
    return {number(below), number(above)};
  }

  /// The same with no tolerance for several eigenvalues from `first` on, in loops that can be vectorised.
  template <int kLanes>
  RUKH_ANYWHERE void find(Index first, R (&values)[kLanes]) const {
    Bits<R> above[kLanes], below[kLanes], negative[kLanes];
    R updates[kLanes];
    for (int k = 0; k < kLanes; ++k) above[k] = __builtin_bit_cast(Bits<R>, kBound), below[k] = -above[k];
    for (std::size_t step = 0; step < 8 * sizeof(R); ++step) {
      for (int k = 0; k < kLanes; ++k) values[k] = number(halfway(below[k], above[k])), updates[k] = negative[k] = 0;
      for (Index i = 0; i < size; ++i) {
        for (int k = 0; k < kLanes; ++k) negative[k] += eliminate(i, values[k], updates[k]);
      }
      for (int k = 0; k < kLanes; ++k) (negative[k] > first + k ? above : below)[k] = halfway(below[k], above[k]);
    }
    for (int k = 0; k < kLanes; ++k) values[k] = Bracket{number(below[k]), number(above[k])}.middle();
  }

  /// Eigenvalue k by a warp, whose lanes cut the interval at once. That is more work, in a fifth of the steps.
  template <class Team>
  RUKH_ANYWHERE R find_together(Team warp, Index k) const {
    constexpr int kCuts = Team::kWarp;
    Bits<R> above = __builtin_bit_cast(Bits<R>, kBound), below = -above;
    while (below + 1 < above) {
      const Bits<R> step = std::max<Bits<R>>(above / (kCuts + 1) - below / (kCuts + 1), 1);
      const int passed = warp.sum(kCuts, [&](Index i) {
        const Bits<R> cut = below + step * (i + 1);
        return int{cut < above && count(number(cut)) <= k};
      });
      below += step * passed;
      if (passed < kCuts) above = std::min(above, below + step);
    }
    return Bracket{number(below), number(above)}.middle();
  }

  /// A bracket for a coarse tolerance, by halving the width of what Gershgorin's interval shares with `x`. That takes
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
  static constexpr R kLeastAccurate = 16 * kLeastPivot / kEpsilon<R>;  ///< smaller eigenvalues may lose digits

 private:
  /// Whether pivot i of T - x I is negative. `update` goes from one row to the next.
  RUKH_ANYWHERE bool eliminate(Index i, R x, R& update) const {
    const R exact = (d[i] - x) - update, pivot = abs1(exact) < kLeastPivot ? -kLeastPivot : exact;
    update = e[i] * (e[i] / pivot);
    return pivot < 0;
  }
  /// The nth floating-point number from zero.
  static RUKH_ANYWHERE R number(Bits<R> n) { return n < 0 ? -__builtin_bit_cast(R, -n) : __builtin_bit_cast(R, n); }
  static constexpr Bits<R> halfway(Bits<R> a, Bits<R> b) { return (a & b) + ((a ^ b) >> 1); }
};

/// values := the largest eigenvalues, ascending, times the unit.
template <class R>
struct Bisect {
  Vectors<R> d, e, units;  ///< e is as long as d
  Vectors<R> values;
  /// The values are known to a rounding error of the largest, so only those that are far below it are found again.
  bool only_small;
  Infos infos;

  Teamwork effort() const { return {d.count, 32 * values.size * (1 + values.size / 64)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Sturm<R> sturm{d.size, d[b].data, e[b].data};
    const Vector<R> x = values[b];
    const R unit = units[b][0];
    Index first = 0, end = x.size;
    if (only_small) {
      const R small = std::max(abs1(x[0]), abs1(x[x.size - 1])) / (8 * x.size);
      first = team.sum(x.size, [=](Index k) { return int{x[k] <= -small}; });
      end = team.sum(x.size, [=](Index k) { return int{x[k] < small}; });
      if (end <= first) return;
    }
    find(team, sturm, d.size - x.size + first, {&x[first], end - first, x.stride}, unit);
    if (only_small) team.once([&] { keep_sorted(x); });
    if (team.leader()) report_not_finite(infos, b, unit, x.size);
  }

 private:
  /// x := the eigenvalues from `first` on.
  template <class Team>
  static RUKH_ANYWHERE void find(Team team, Sturm<R> sturm, Index first, Vector<R> x, R unit) {
    if constexpr (Team::kWarp > 1) {
      if (x.size * Team::kWarp <= team.size()) {
        return team.split_finely(x.size, 0, [&](Team warp, Index k) {
          const R found = sturm.find_together(warp, first + k);
          if (warp.leader()) x[k] = found * unit;
        });
      }
    }
    team.in_lanes(x.size, 32 * sturm.size, [&](Index lane) {
      R found[Team::kLanes];
      sturm.find(first + lane, found);
      for (Index k = 0; k < Team::kLanes && lane + k < x.size; ++k) x[lane + k] = found[k] * unit;
    });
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

  Teamwork effort() const { return {d.count, 32 * d.size * (1 + d.size / 64)}; }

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
        if (i + 1 < n && !is_negligible(beside[i], diagonal[i], diagonal[i + 1], kEpsilon<R>)) continue;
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
