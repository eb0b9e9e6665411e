// Many eigenvalues of a symmetric tridiagonal matrix at once, each as accurately as bisection finds it.
//
// Every eigenvalue keeps a bracket, which Sturm counts prove. In each round, every one that is still open proposes a
// point, and the matrix is eliminated at all those points side by side. Eigenvalues that share a bracket cut it evenly,
// and all learn from each other's counts. One that is alone takes a step of Laguerre's iteration instead (Li and Zeng,
// 1994), which cannot overshoot, and triples its digits. That takes about 7 eliminations, where bisection takes 64.
#pragma once

#include "libs/dense/lapack/steps/sturm.hpp"

namespace rukh::linalg {

/// The search for one eigenvalue.
template <class R>
struct Search {
  R below, above;    ///< its bracket
  int least, most;   ///< the counts at those ends
  R floor, ceiling;  ///< the first bracket that held no other eigenvalue
  R point;           ///< where it last asked for a Probe
  R length;          ///< of the step to that point, or twice the bracket's if it was a cut
  Probe<R> probe;
  int queued;  ///< the search that has this one's place in the queue of a round
  bool is_open;
};

template <class R>
class Laguerre {
 public:
  /// For `count` eigenvalues from `first` on, with a Search for each.
  constexpr Laguerre(Sturm<R> sturm, Index first, Index count, Search<R>* searches)
      : sturm_(sturm), first_(first), count_(count), searches_(searches) {}

  /// Calls found(k, value) for each k below `count`. All the values lie in the bracket.
  template <class Team, class Found>
  RUKH_ANYWHERE void run(Team team, Bracket<R> all, Found found) const {
    team.each(count_, [&](Index k) {
      searches_[k] = {all.below, all.above, 0,  static_cast<int>(sturm_.size), all.below, all.above,
                      all.below, 0,         {}, static_cast<int>(k),           true};
    });
    for (int round = 0;; ++round) {
      team.each(count_, [&](Index k) {
        Search<R>& s = searches_[k];
        if (s.is_open && !propose(s, k, round)) s.is_open = false, found(k, s.point);
      });
      const Index open = team.sum(count_, [&](Index k) { return int{searches_[k].is_open}; });
      if (open == 0) return;
      probe(team, open);
      team.each(count_, [&](Index k) {
        if (searches_[k].is_open) learn(searches_[k], k);
      });
    }
  }

 private:
  /// A bracket that has kept up to kFew eigenvalues for kRoundsToPart rounds may hold a multiple one. After
  /// kRoundsToStep rounds there are only cuts that halve the count of the numbers, so that the search must end.
  static constexpr int kFew = 6, kRoundsToPart = 4, kRoundsToStep = 40;
  /// So many lanes take no longer than one, which waits for its divisions.
  static constexpr int kFewLanes = 32 / sizeof(R);

  /// The searches that share a bracket.
  constexpr Index begin_of(const Search<R>& s) const { return std::max<Index>(s.least - first_, 0); }
  constexpr Index end_of(const Search<R>& s) const { return std::min<Index>(s.most - first_, count_); }

  /// Moves the point. Returns false if it is then the eigenvalue.
  RUKH_ANYWHERE bool propose(Search<R>& s, Index k, int round) const {
    const Bits<R> low = ordinal(s.below), high = ordinal(s.above);
    const bool is_zero = Bracket<R>{s.below, s.above}.is_zero();
    if (is_zero || low + 1 >= high) return s.point = is_zero ? 0 : s.above, false;
    const auto move_to = [&](Bits<R> place, R length) {
      s.point = with_ordinal<R>(std::min<Bits<R>>(std::max<Bits<R>>(place, low + 1), high - 1)), s.length = length;
      return true;
    };

    const int roots = s.most - s.least;
    const bool steps = round < kRoundsToStep && (roots == 1 || (roots <= kFew && round > kRoundsToPart));
    if (steps && round > 0 && (s.point == s.below || s.point == s.above)) {
      const R length = step_length(s, roots), next = s.point == s.below ? s.point + length : s.point - length;
      if (roots == 1 && has_converged(s, length, next)) return s.point = next, false;
      if (length < s.length / 2) return move_to(ordinal(next), length);
    }

    // Cuts of equal widths part ordinary eigenvalues, and cuts of equal counts of numbers part those of any size.
    const Index pieces = end_of(s) - begin_of(s) + 1, own = k - begin_of(s) + 1;
    const R width = s.above - s.below;
    if (round < kRoundsToStep && (round < kRoundsToPart || round % 2 == 0))
      return move_to(ordinal(s.below + width * (R(own) / R(pieces))), 2 * width);
    using Unsigned = std::make_unsigned_t<Bits<R>>;
    const Unsigned numbers = Unsigned(high) - Unsigned(low), piece = std::max<Unsigned>(numbers / pieces, 1);
    return move_to(Bits<R>(Unsigned(low) + std::min<Unsigned>(piece * own, numbers)), 2 * width);
  }

  /// Laguerre's step to a root of this multiplicity. It is 0 if the point has hit a root, or a pivot's zero.
  RUKH_ANYWHERE R step_length(const Search<R>& s, int roots) const {
    const R n = sturm_.size, towards = s.point == s.below ? -s.probe.slope : s.probe.slope;
    const R spread = square_root(abs1((n - roots) / roots * (n * s.probe.curvature - towards * towards)));
    const R length = s.length * (n / (towards + spread));
    return length > 0 ? length : 0;
  }

  /// The step falls short by at most n length^3 / gap^2, if all other roots are a gap away. Its rounding errors grow
  /// with the terms that have cancelled in the curvature.
  RUKH_ANYWHERE bool has_converged(const Search<R>& s, R length, R next) const {
    const R shortfall = sturm_.size * square(length / std::min(s.point - s.floor, s.ceiling - s.point));
    const R rounding = 16 * (s.probe.terms / s.probe.curvature);
    return length > 0 && shortfall <= R(0.25) && rounding > 0 && next >= s.below && next <= s.above &&
           length * (shortfall / kEpsilon<R> + rounding) <= abs1(next) / 4 && abs1(next) > Sturm<R>::kLeastAccurate;
  }

  /// Lanes that share a vector cost the same whether they are busy or not, so there the open searches close ranks.
  template <class Team>
  RUKH_ANYWHERE void probe(Team team, Index open) const {
    constexpr int kLanes = Team::kLanes;
    if constexpr (kLanes > 1) {
      team.once([&] {
        for (Index k = 0, place = 0; k < count_; ++k) searches_[place].queued = k, place += searches_[k].is_open;
      });
    }
    const Index length = kLanes > 1 ? open : count_;
    team.in_lanes(length, 2 * sturm_.size, [&](Index first) {
      if constexpr (kLanes > kFewLanes) {
        if (length - first <= kFewLanes) return probe_lanes<kFewLanes>(first, length);
      }
      probe_lanes<kLanes>(first, length);
    });
  }

  /// For the places in the queue from `first` on.
  template <int kLanes>
  [[gnu::always_inline]] RUKH_ANYWHERE void probe_lanes(Index first, Index length) const {
    const auto search = [&](int lane) -> Search<R>& {
      return searches_[searches_[std::min(first + lane, length - 1)].queued];
    };
    if (!search(0).is_open) return;
    R points[kLanes], units[kLanes];
    Probe<R> probes[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) points[lane] = search(lane).point, units[lane] = search(lane).length;
    sturm_.probe(points, units, probes);
    for (int lane = 0; lane < kLanes; ++lane) search(lane).probe = probes[lane];
  }

  /// Narrows the bracket by the counts of those who share it. If they are many, their points are in order.
  RUKH_ANYWHERE void learn(Search<R>& s, Index k) const {
    Index begin = begin_of(s), end = end_of(s);
    while (end - begin > kFew) {
      const Index middle = (begin + end) / 2;
      searches_[middle].probe.count > first_ + k ? end = middle + 1 : begin = middle;
    }
    const auto narrow = [&](const Search<R>& other) {
      if (!(other.point > s.below && other.point < s.above)) return;
      if (other.probe.count > first_ + k)
        s.above = other.point, s.most = other.probe.count;
      else
        s.below = other.point, s.least = other.probe.count;
    };
    const bool was_alone = s.most - s.least == 1;
    for (Index j = begin; j < end; ++j) {
      if (searches_[j].is_open) narrow(searches_[j]);
    }
    narrow(s);
    if (!was_alone) s.floor = s.below, s.ceiling = s.above;
  }

  Sturm<R> sturm_;
  Index first_, count_;
  Search<R>* searches_;
};

}  // namespace rukh::linalg
