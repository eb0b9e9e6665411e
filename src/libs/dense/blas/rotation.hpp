// Plane rotations, plain and modified: how they are made and applied.
#pragma once

#include "libs/base/half.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg {

/// [x y] := [c x + s y, c y - conj(s) x], for a real c.
template <class Sine, class T>
struct Rot {
  Vectors<T> xs, ys;
  Scalar<Real<T>> cosine;
  Scalar<Sine> sine;

  Elementwise effort() const { return elementwise(xs, ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    team.each(xs.size, [x = xs[b], y = ys[b], c = widen(cosine.get()), s = widen(sine.get())](Index i) {
      const Wide<T> u = x[i], v = y[i];
      x[i] = c * u + s * v;
      y[i] = c * v - conj(s) * u;
    });
  }
};

/// The rotation (c, s) that takes (a, b) to (r, 0); a := r. For real numbers r has the sign of the larger of the two,
/// and b becomes the one number from which c and s can be recovered.
template <class T>
RUKH_ANYWHERE void make_rotation(T& a, T& b, Real<T>& c, T& s) {
  using R = Real<T>;
  const R size_a = magnitude(a), size_b = magnitude(b), length = magnitude(Complex<R>(size_a, size_b));
  if (size_b == 0) {
    c = 1;
    s = b = 0;
  } else if constexpr (kIsComplex<T>) {
    const T phase = size_a == 0 ? T(1) : a / size_a;
    c = size_a / length;
    s = phase * (conj(b) / length);
    a = phase * length;
  } else {
    const T r = (size_a > size_b ? a : b) < 0 ? -length : length;
    c = a / r;
    s = b / r;
    a = r;
    b = size_a > size_b ? s : c != 0 ? 1 / c : 1;
  }
}

/// make_rotation on the one element of each vector.
template <class T>
struct Rotg {
  Vectors<T> as, bs;
  Vectors<Real<T>> cs;
  Vectors<T> ss;

  Elementwise effort() const { return elementwise(as); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if (team.leader()) make_rotation(as[b][0], bs[b][0], cs[b][0], ss[b][0]);
  }
};

/// BLAS's five numbers for the matrix H of a modified rotation. The flag tells which entries are implied.
template <class R>
struct ModifiedRotation {
  static constexpr R kIdentity = -2, kFull = -1, kUnitDiagonal = 0, kUnitOffDiagonal = 1;

  R flag, h11, h21, h12, h22;

  constexpr ModifiedRotation spelled_out() const {
    if (flag == kIdentity) return {kIdentity, 1, 0, 0, 1};
    if (flag < 0) return *this;
    return flag == kUnitDiagonal ? ModifiedRotation{kFull, 1, h21, h12, 1} : ModifiedRotation{kFull, h11, -1, 1, h22};
  }
};

/// The rotation of each problem: in device memory, or else one that is known now.
template <class R>
struct ModifiedRotations {
  Batch<const R> stored;
  ModifiedRotation<R> known;

  static constexpr ModifiedRotation<R> read(const R* p) { return {p[0], p[1], p[2], p[3], p[4]}; }
  constexpr ModifiedRotation<R> operator[](Index b) const { return (stored ? read(stored[b]) : known).spelled_out(); }
};

/// [x y] := [x y] H^T.
template <class R>
struct Rotm {
  Vectors<R> xs, ys;
  ModifiedRotations<R> rotations;

  Elementwise effort() const { return elementwise(xs, ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const ModifiedRotation<R> h = rotations[b];
    if (h.flag == h.kIdentity) return;
    team.each(xs.size, [h, x = xs[b], y = ys[b]](Index i) {
      const R u = x[i], v = y[i];
      x[i] = h.h11 * u + h.h12 * v;
      y[i] = h.h21 * u + h.h22 * v;
    });
  }
};

/// The H, and the new weights and x, that zero the second part of (sqrt(d1) x, sqrt(d2) y) without a square root
/// (Gentleman, 1973). Implied entries of `param` are not written.
template <class R>
RUKH_ANYWHERE void make_modified_rotation(R& d1, R& d2, R& x, R y, R* param) {
  using H = ModifiedRotation<R>;
  const R weighted_x = d1 * x, weighted_y = d2 * y;
  if (d1 >= 0 && weighted_y == 0) {
    param[0] = H::kIdentity;
    return;
  }

  // The larger component keeps a coefficient of 1, so that the weights shrink by a factor u between 1 and 2.
  const bool x_leads = abs1(weighted_x * x) > abs1(weighted_y * y);
  H h = x_leads ? H{H::kUnitDiagonal, 1, -y / x, weighted_y / weighted_x, 1}
                : H{H::kUnitOffDiagonal, weighted_x / weighted_y, -1, 1, x / y};
  const R u = h.h11 * h.h22 - h.h12 * h.h21;
  if (d1 < 0 || (x_leads ? !(u > 0) : weighted_y * y < 0)) {
    h = {H::kFull, 0, 0, 0, 0};
    d1 = d2 = x = 0;
  } else {
    const R leading = x_leads ? d1 : d2, other = x_leads ? d2 : d1;
    d1 = leading / u;
    d2 = other / u;
    x = (x_leads ? x : y) * u;
  }

  // Brings a weight within 2^-24 and 2^24, and returns the factor that makes up for it in its row of H.
  const auto rescale = [&](R& weight) {
    constexpr R kStep = 4096;
    R factor = 1;
    while (weight != 0 && __builtin_isfinite(weight) &&
           (abs1(weight) <= 1 / (kStep * kStep) || abs1(weight) >= kStep * kStep)) {
      const R step = abs1(weight) < 1 ? 1 / kStep : kStep;
      weight /= step * step;
      factor *= step;
      h.flag = H::kFull;
    }
    return factor;
  };
  const R top = rescale(d1), bottom = rescale(d2);
  x *= top;
  param[0] = h.flag;
  if (h.flag != H::kUnitDiagonal) param[1] = h.h11 * top, param[4] = h.h22 * bottom;
  if (h.flag != H::kUnitOffDiagonal) param[2] = h.h21 * bottom, param[3] = h.h12 * top;
}

/// make_modified_rotation on the one element of each vector.
template <class R>
struct Rotmg {
  Vectors<R> d1s, d2s, xs;
  Vectors<const R> ys;
  Batch<R> params;

  Elementwise effort() const { return elementwise(xs, ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if (team.leader()) make_modified_rotation(d1s[b][0], d2s[b][0], xs[b][0], ys[b][0], params[b]);
  }
};

}  // namespace rukh::linalg
