// Counts of the eigenvalues of a symmetric tridiagonal matrix, and bisection with them. The largest element is near 1.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

template <class R>
inline constexpr R kLeastPivot = 16 * kTiny<R>;

/// Which floating-point number x is, counting from zero, and the reverse.
template <class R>
RUKH_ANYWHERE Bits<R> ordinal(R x) {
  return x < 0 ? -__builtin_bit_cast(Bits<R>, -x) : __builtin_bit_cast(Bits<R>, abs1(x));
}
template <class R>
RUKH_ANYWHERE R with_ordinal(Bits<R> n) {
  return n < 0 ? -__builtin_bit_cast(R, -n) : __builtin_bit_cast(R, n);
}

/// An interval (below, above].
template <class R>
struct Bracket {
  R below, above;

  /// Whether it holds only eigenvalues too small to tell from zero.
  constexpr bool is_zero() const {
    return above > -4 * kLeastPivot<R> && below < 4 * kLeastPivot<R> && above - below < kLeastPivot<R>;
  }
  constexpr R middle() const { return is_zero() ? 0 : above - (above - below) / 2; }
};

/// What one elimination of T - x I tells of the eigenvalues w. Distances count in a unit that keeps the sums in range.
template <class R>
struct Probe {
  int count;           ///< of those that are at most x
  R slope, curvature;  ///< the sums of 1 / (x - w), and of its square
  R terms;             ///< the size of the terms from which the latter was computed
};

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

  /// Gershgorin's bound on the size of the eigenvalues, with room for rounding errors.
  template <class Team>
  RUKH_ANYWHERE R bound(Team team) const {
    const auto row_sum = [*this](Index i) {
      return Largest<R>::of(abs1(d[i]) + abs1(e[i]) + (i > 0 ? abs1(e[i - 1]) : 0));
    };
    return std::max(team.sum(size, row_sum).size, R(1)) * R(1.0625);
  }

  /// An interval (below, above] around eigenvalue k. It halves the count of floating-point numbers in the interval
  /// rather than its width, so that even the smallest eigenvalue has all its digits after as many steps as R has bits.
  RUKH_ANYWHERE Bracket<R> bracket(Index k, R tolerance) const {
    Bits<R> above = __builtin_bit_cast(Bits<R>, kBound), below = -above;
    while (below + 1 < above && with_ordinal<R>(above) - with_ordinal<R>(below) > tolerance) {
      const Bits<R> middle = halfway(below, above);
      (count(with_ordinal<R>(middle)) > k ? above : below) = middle;
    }
    return {with_ordinal<R>(below), with_ordinal<R>(above)};
  }

  /// A Probe at each of several points, in loops that can be vectorised. With the pivots q, the polynomial is the
  /// product of q, so `slope` is the sum of t = q' / q, and `curvature` that of -t'.
  template <int kLanes>
  [[gnu::always_inline]] RUKH_ANYWHERE void probe(const R (&x)[kLanes], const R (&units)[kLanes],
                                                  Probe<R> (&probes)[kLanes]) const {
    R update[kLanes] = {}, first[kLanes] = {}, second[kLanes] = {};  // and its two derivatives, but for their signs
    R slope[kLanes] = {}, curvature[kLanes] = {}, terms[kLanes] = {};
    Bits<R> negative[kLanes] = {};
    for (Index i = 0; i < size; ++i) {
      const R diagonal = d[i], beside = e[i];
      for (int k = 0; k < kLanes; ++k) {
        const R pivot = away_from_zero((diagonal - x[k]) - update[k]), inverse = 1 / pivot;
        const R t = (first[k] - units[k]) * inverse, squared = t * t, bend = squared + second[k] * inverse;
        negative[k] += pivot < 0, slope[k] += t, curvature[k] += bend, terms[k] += squared;
        update[k] = beside * (beside * inverse), first[k] = update[k] * t, second[k] = update[k] * (squared + bend);
      }
    }
    for (int k = 0; k < kLanes; ++k) probes[k] = {static_cast<int>(negative[k]), slope[k], curvature[k], terms[k]};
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
        return int{cut < above && count(with_ordinal<R>(cut)) <= k};
      });
      below += step * passed;
      if (passed < kCuts) above = std::min(above, below + step);
    }
    return Bracket<R>{with_ordinal<R>(below), with_ordinal<R>(above)}.middle();
  }

  /// A bracket for a coarse tolerance, by halving the width of what Gershgorin's interval shares with `x`. That takes
  /// fewer steps, and ends in the interval that LAPACK ends in.
  RUKH_ANYWHERE Bracket<R> rough_bracket(Index k, R tolerance, Bracket<R> x) const {
    R least = kBound, most = -kBound;
    for (Index i = 0; i < size; ++i) {
      const R radius = (i > 0 ? abs1(e[i - 1]) : 0) + abs1(e[i]);
      least = std::min(least, d[i] - radius), most = std::max(most, d[i] + radius);
    }
    const R margin = 2 * size * kEpsilon<R> * std::max(-least, most) + 2 * kLeastPivot<R>;
    x = {std::max(x.below, least - margin), std::min(x.above, most + margin)};
    do {
      const R middle = (x.below + x.above) / 2;
      (count(middle) > k ? x.above : x.below) = middle;
    } while (x.above - x.below >= tolerance);
    return x;
  }

  static constexpr R kBound = 16;  ///< on the eigenvalues, by Gershgorin's theorem
  static constexpr R kLeastAccurate = 16 * kLeastPivot<R> / kEpsilon<R>;  ///< smaller eigenvalues may lose digits

 private:
  static RUKH_ANYWHERE R away_from_zero(R pivot) { return abs1(pivot) < kLeastPivot<R> ? -kLeastPivot<R> : pivot; }
  /// Whether pivot i of T - x I is negative. `update` goes from one row to the next.
  RUKH_ANYWHERE bool eliminate(Index i, R x, R& update) const {
    const R pivot = away_from_zero((d[i] - x) - update);
    update = e[i] * (e[i] / pivot);
    return pivot < 0;
  }
  static constexpr Bits<R> halfway(Bits<R> a, Bits<R> b) { return (a & b) + ((a ^ b) >> 1); }
};

}  // namespace rukh::linalg
