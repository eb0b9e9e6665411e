// The steps that find eigenvalues of a symmetric tridiagonal matrix from Sturm counts. The largest element is near 1.
#pragma once

#include "libs/dense/lapack/steps/laguerre.hpp"
#include "libs/dense/lapack/steps/range.hpp"

namespace rukh::linalg {

/// Calls found(k, value) for `count` eigenvalues from `first` on, which lie in the bracket.
template <class Team, class R, class Found>
RUKH_ANYWHERE void find_eigenvalues(Team team, Sturm<R> sturm, Index first, Index count, Bracket<R> all,
                                    Search<R>* searches, Found found) {
  if constexpr (Team::kWarp > 1) {
    if (count * Team::kWarp <= team.size()) {
      return team.split_finely(count, 0, [&](Team warp, Index k) {
        const R value = sturm.find_together(warp, first + k);
        if (warp.leader()) found(k, value);
      });
    }
  }
  Laguerre<R>(sturm, first, count, searches).run(team, all, found);
}

/// values := the largest eigenvalues, ascending, times the unit. If they are fewer than all, they are not negative.
template <class R>
struct Bisect {
  Vectors<R> d, e, units;  ///< e is as long as d
  Vectors<R> values;
  /// The values are known to a rounding error of the largest, so only those that are far below it are found again.
  bool only_small;
  Range<R> range;  ///< of positions. The other values become bounds that keep all in order
  Infos infos;
  Vectors<Search<R>> searches;

  Teamwork effort() const { return {d.count, 32 * values.size * (1 + values.size / 64)}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Sturm<R> sturm{d.size, d[b].data, e[b].data};
    const Vector<R> x = values[b];
    const R unit = units[b][0];
    Index first = range.first, end = range.end;
    if (only_small) {
      const R small = std::max(abs1(x[0]), abs1(x[x.size - 1])) / (8 * x.size);
      first = team.sum(x.size, [=](Index k) { return int{x[k] <= -small}; });
      end = team.sum(x.size, [=](Index k) { return int{x[k] < small}; });
      if (end <= first) return;
      // Otherwise a rounding error in the diagonal moves any value by about that of `small`, and nothing is gained.
      if (team.sum(sturm.size, [=](Index i) { return int{abs1(sturm.d[i]) * unit < small}; }) == 0) return;
    }
    const R bound = sturm.bound(team);
    const Bracket<R> all{x.size < d.size ? -kEpsilon<R> * bound : -bound, bound};
    if (range.size() < x.size) team.each(x.size, [=](Index k) { x[k] = (k < first ? all.below : all.above) * unit; });
    find_eigenvalues(team, sturm, d.size - x.size + first, end - first, all, searches[b].data,
                     [=](Index k, R value) { x[first + k] = value * unit; });
    if (only_small) team.once([&] { keep_sorted(x); });
    if (team.leader()) report_not_finite(infos, b, unit, x.size);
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
  Vectors<Search<R>> searches;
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
    // The candidates of a large block are found together, unless a coarse tolerance ends their bisection soon.
    const auto is_large = [&](Index k) { return width <= kBound * kEpsilon<R> && 16 * block(k).size > n + 256; };
    for (Index j = 0, end = 0; j < size; j = end) {
      for (end = j + 1; end < size && block_of[end] == block_of[j];) ++end;
      if (!is_large(block_of[j])) continue;
      const R bound = block(block_of[j]).bound(team);
      find_eigenvalues(team, block(block_of[j]), number_in_block[j], end - j, {-bound, bound}, searches[b].data,
                       [=](Index k, R value) { x[j + k] = std::min(std::max(value, low), high); });
    }
    team.spread(size, 1000 * n, [&](Index j) {
      if (is_large(block_of[j])) return;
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
