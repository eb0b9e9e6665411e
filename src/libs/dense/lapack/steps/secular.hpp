// The secular equation 1 + sum z_i^2 / (p_i - x) = 0, whose roots are the eigenvalues of diag(p) + z z^T.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// The poles p are the ascending, distinct d, or their squares. A root is kept as its offset from the nearer pole, so
/// that its distance from every pole has full relative accuracy.
struct Secular {
  Index size;
  const double* d;
  const double* z;
  bool squared;

  struct Root {
    double origin;  ///< the d of the nearer pole
    double offset;
  };

  /// The pole of x less that of y.
  constexpr double gap(double x, double y) const { return (x - y) * (squared ? x + y : 1); }
  /// p_i less the root.
  constexpr double distance(Index i, Root root) const { return gap(d[i], root.origin) - root.offset; }
  /// The root, on the scale of d.
  RUKH_ANYWHERE double value(Root root) const {
    return squared ? square_root(root.origin * root.origin + root.offset) : root.origin + root.offset;
  }

  /// The root between p_j and the next pole, by Li's middle way (1993): the terms on either side are replaced by a
  /// constant and their nearest pole, to match in value and slope. A step that leaves the bracket becomes a bisection.
  /// It ends when the equation holds to the tolerance, relative to the size of its terms.
  template <class Team>
  [[gnu::always_inline]] RUKH_ANYWHERE Root root(Team team, Index j, double tolerance) const {
    const bool last = j == size - 1;
    const double width = last ? 2 * total(team, size, [&](Index i) { return square(z[i]); }) : gap(d[j + 1], d[j]);

    Root x{d[j], width / 2};
    double below = 0, above = width;
    for (int step = 0; step < 200; ++step) {
      const Terms left = terms(team, 0, j + 1, x), right = terms(team, j + 1, size, x);
      const double f = 1 + left.sum + right.sum;
      if (step == 0 && f < 0 && !last) x = {d[j + 1], -width / 2}, below = -width, above = 0;
      if (abs1(f) <= tolerance * (1 - left.sum + right.sum)) break;
      (f < 0 ? below : above) = x.offset;

      // The model is c + near / (0 - y) + far / (width - y), in a y that runs from the origin towards the other pole.
      const double side = x.offset > 0 ? 1 : -1, y = side * x.offset;
      const double near_slope = side > 0 ? left.slope : right.slope, far_slope = side > 0 ? right.slope : left.slope;
      const double c = side * f + y * near_slope - (width - y) * far_slope;
      const double near = y * y * near_slope, far = square(width - y) * far_slope;
      const double sum = c * width + near + far, root = square_root(abs1(sum * sum - 4 * c * near * width));
      const double next = side * (last ? near / c : sum > 0 ? 2 * near * width / (sum + root) : (sum - root) / (2 * c));
      if (abs1(next - x.offset) <= 2 * kEpsilon<double> * y || above - below <= 2 * kEpsilon<double> * y) break;
      x.offset = next > below && next < above ? next : (below + above) / 2;
    }
    return x;
  }

  /// The z_i for which the computed roots are exact (Loewner's formula). With it the vectors come out orthogonal.
  template <class Team>
  RUKH_ANYWHERE double corrected(Team team, Index i, const double* origins, const double* offsets) const {
    const Factor all = team.sum(
        size, [&](Index j) { return Factor{distance(i, {origins[j], offsets[j]}) / (j == i ? 1 : gap(d[i], d[j]))}; });
    return with_sign_of(z[i], square_root(abs1(all.value)));
  }

 private:
  struct Terms {
    double sum, slope;

    friend constexpr Terms operator+(Terms a, Terms b) {
#pragma clang fp reassociate(on)
      return {a.sum + b.sum, a.slope + b.slope};
    }
  };

  /// The sum of these is their product.
  struct Factor {
    double value = 1;

    friend constexpr Factor operator+(Factor a, Factor b) {
#pragma clang fp reassociate(on)
      return {a.value * b.value};
    }
  };

  template <class Team>
  [[gnu::always_inline]] RUKH_ANYWHERE Terms terms(Team team, Index first, Index end, Root x) const {
    return team.sum(end - first, [&](Index k) {
      const double quotient = z[first + k] / distance(first + k, x);
      return Terms{z[first + k] * quotient, quotient * quotient};
    });
  }
};

}  // namespace rukh::linalg
