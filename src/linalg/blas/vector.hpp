// Level 1: element-wise operations on vectors, and reductions. 16-bit elements are computed with in float.
#pragma once

#include <limits>

#include "linalg/cpu/blas.hpp"
#include "linalg/half.hpp"
#include "linalg/reduce.hpp"

namespace rukh::linalg {

template <class T>
constexpr Wide<T> widen(T x) {
  return x;
}

/// y := alpha x + y.
template <class Device, class A, class T>
void axpy(Device& device, Scalar<A> alpha, VectorsIn<T> xs, Vectors<T> ys) {
  if constexpr (std::is_same_v<Device, Cpu> && std::is_same_v<T, Wide<T>>) {
    if (xs.stride == 1 && ys.stride == 1) return cpu::dense_axpy<T>(alpha.get(), xs, ys);
  }
  const auto step = [](Index i, A a, Vector<const T> x, Vector<T> y) {
    if (widen(a) != Wide<A>(0)) y[i] = widen(a) * widen(x[i]) + widen(y[i]);
  };
  for_each(device, extent(ys), step, alpha, xs, ys);
}

/// x := alpha x. Zero multiplies like any other number, so NaN survives it.
template <class Device, class A, class T>
void scal(Device& device, Scalar<A> alpha, Vectors<T> xs) {
  const auto step = [](Index i, A a, Vector<T> x) {
    if (widen(a) != Wide<A>(1)) x[i] = widen(a) * widen(x[i]);
  };
  for_each(device, extent(xs), step, alpha, xs);
}

template <class Device, class T>
void swap(Device& device, Vectors<T> xs, Vectors<T> ys) {
  const auto step = [](Index i, Vector<T> x, Vector<T> y) {
    const T kept = x[i];
    x[i] = y[i];
    y[i] = kept;
  };
  for_each(device, extent(xs), step, xs, ys);
}

/// results[b] := x^T y, or x^H y, summed in the type Compute.
template <class Compute, class Device, class T, class Result>
void dot(Device& device, bool conjugate, Vectors<const T> xs, Vectors<const T> ys, Result* results) {
  using R = Real<Compute>;
  if constexpr (kIsComplex<T>) {
    // The four products are summed apart, and conjugation is then a choice of signs.
    const auto term = [](Index i, Vector<const T> x, Vector<const T> y) {
      return Sums<R, 4>{x[i].re * y[i].re, x[i].im * y[i].im, x[i].re * y[i].im, x[i].im * y[i].re};
    };
    const auto finish = [results, sign = R(conjugate ? -1 : 1)](Index b, Sums<R, 4> s) {
      results[b] = {s.part[0] - sign * s.part[1], s.part[2] + sign * s.part[3]};
    };
    reduce(device, xs.count, xs.size, finish, term, xs, ys);
  } else {
    const auto term = [](Index i, Vector<const T> x, Vector<const T> y) { return Sums<R>{R(x[i]) * R(y[i])}; };
    reduce(device, xs.count, xs.size, [results](Index b, Sums<R> s) { results[b] = s.part[0]; }, term, xs, ys);
  }
}

/// results[b] := the sum of |re| + |im|.
template <class Device, class T>
void asum(Device& device, Vectors<const T> xs, Real<T>* results) {
  using Sum = Sums<Real<T>>;
  const auto term = [](Index i, Vector<const T> x) { return Sum{abs1(x[i])}; };
  reduce(device, xs.count, xs.size, [results](Index b, Sum s) { results[b] = s.part[0]; }, term, xs);
}

/// A sum of squares that neither overflows nor underflows (Blue, 1978). Small, middling and large numbers are summed
/// apart, the first and last at a scale that brings their squares into range.
struct Squares {
  static constexpr double kSmall = 0x1p-500, kLarge = 0x1p480, kScale = 0x1p600;
  using Sum = Sums<double, 3>;

  static RUKH_ANYWHERE Sum of(double x) {
    const bool is_small = abs1(x)<kSmall, is_large = abs1(x)> kLarge;
    const double small = (is_small ? x : 0) * kScale, large = (is_large ? x : 0) * (1 / kScale);
    const double middling = is_small || is_large ? 0 : x;
    return {small * small, middling * middling, large * large};
  }

  static RUKH_ANYWHERE double root(Sum sum) {
    const auto [small, middling, large] = sum.part;
    if (large > 0) return square_root(large + middling / kScale / kScale) * kScale;
    if (middling < kSmall) return square_root(small + middling * kScale * kScale) / kScale;
    return square_root(middling);
  }
};

/// results[b] := the Euclidean norm. The square of a float always fits in a double.
template <class Device, class T>
void nrm2(Device& device, Vectors<const T> xs, Real<T>* results) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    const auto term = [](Index i, Vector<const T> x) {
      if constexpr (kIsComplex<T>)
        return Squares::of(x[i].re) + Squares::of(x[i].im);
      else
        return Squares::of(x[i]);
    };
    reduce(device, xs.count, xs.size, [results](Index b, Squares::Sum s) { results[b] = Squares::root(s); }, term, xs);
  } else {
    const auto term = [](Index i, Vector<const T> x) {
      const double re = real(widen(x[i])), im = imag(widen(x[i]));
      return Sums<double>{kIsComplex<T> ? re * re + im * im : re * re};
    };
    const auto finish = [results](Index b, Sums<double> s) { results[b] = static_cast<float>(square_root(s.part[0])); };
    reduce(device, xs.count, xs.size, finish, term, xs);
  }
}

/// The greatest key so far, at the least position that has it.
template <class R>
struct Leader {
  R key;
  Index position;  ///< 1-based; 0 before the first

  friend constexpr Leader operator+(Leader a, Leader b) {
    if (a.position == 0 || b.position == 0) return a.position == 0 ? b : a;
    return b.key > a.key || (b.key == a.key && b.position < a.position) ? b : a;
  }
};

/// The 1-based position of the first element of the greatest, or least, |re| + |im|. As in a serial search, NaN wins
/// only from the first position.
template <class Device, class T>
void find_extreme(Device& device, bool greatest, Vectors<const T> xs, Integers results) {
  using R = Real<T>;
  const auto term = [sign = R(greatest ? 1 : -1)](Index i, Vector<const T> x) {
    constexpr R kInfinity = std::numeric_limits<R>::infinity();
    const R key = sign * abs1(x[i]);
    return Leader<R>{!__builtin_isnan(key) ? key : i == 0 ? kInfinity : -kInfinity, i + 1};
  };
  reduce(device, xs.count, xs.size, [results](Index b, Leader<R> best) { results.set(b, best.position); }, term, xs);
}

}  // namespace rukh::linalg
