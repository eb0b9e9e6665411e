// The kernels on vectors. Each says what it does to one register of elements, and `walk` or `update_each` fills
// those registers from any strides.
#pragma once

#include <bit>

#include "libs/dense/cpu/simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// The elements of an operand that share a register: a whole register of them from `first` on, or the last `size`.
/// Only an operand that is constant may have gaps.
template <class T, bool kGaps, bool kPartial>
struct Place {
  /// An element moves as one or two of these.
  using Unit = std::conditional_t<sizeof(T) == 4, float, double>;
  static constexpr int kUnits = sizeof(T) == 16 ? 2 : 1;

  Index first, size;

  template <class U>
  HWY_INLINE Vec<T> get(const Vector<U>& x) const {
    if constexpr (!kGaps || !std::is_const_v<U>) return Access<T, kPartial>{size}.get(x.data + first);
    auto v = hn::Zero(Tag<Unit>());
    const T* from = &x[first];
    RUKH_UNROLL for (int i = 0; i < kLanes<T>; ++i, from += x.stride) {
      Unit units[kUnits] = {};
      if (!kPartial || i < size) std::memcpy(units, from, sizeof(T));
      RUKH_UNROLL for (int u = 0; u < kUnits; ++u) v.raw[i * kUnits + u] = units[u];
    }
    return hn::BitCast(Tag<T>(), v);
  }

  HWY_INLINE void put(Vec<T> v, const Vector<T>& x) const { Access<T, kPartial>{size}.put(v, x.data + first); }
};

/// One element in a register. For a vector with gaps that is written, that is faster than filling registers.
template <class T>
struct LonePlace {
  Index index;

  template <class U>
  HWY_INLINE Vec<T> get(const Vector<U>& x) const {
    return Piece<T, 1>().get(&x[index]);
  }
  HWY_INLINE void put(Vec<T> v, const Vector<T>& x) const { Piece<T, 1>().put(v, &x[index]); }
};

/// How many registers of a sum are in flight.
inline constexpr int kTurns = 4;

/// Calls body(place, turn) for places that cover `size` elements, in order. `turn` is a constant below kTurns.
template <class T, class Body>
HWY_INLINE void walk(Index size, bool has_gaps, const Body& body) {
  constexpr Index kStep = kLanes<T>;
  Index i = 0;
  if (has_gaps) {
    for (; i + kStep <= size; i += kStep) body(Place<T, true, false>{i, kStep}, 0);
    if (i < size) body(Place<T, true, true>{i, size - i}, 0);
    return;
  }
  for (; i + kTurns * kStep <= size; i += kTurns * kStep) {
    RUKH_UNROLL for (int turn = 0; turn < kTurns; ++turn) body(Place<T, false, false>{i + turn * kStep, kStep}, turn);
  }
  for (; i + kStep <= size; i += kStep) body(Place<T, false, false>{i, kStep}, 0);
  if (i < size) body(Place<T, false, true>{i, size - i}, 1);
}

/// Calls body(place, x, y), with copies of the views that no store can change.
template <class X, class T, class Body>
HWY_INLINE void update_each(const Vector<X> x, const Vector<T> y, const Body& body) {
  const bool gathers = std::is_const_v<X> && x.stride != 1;
  if (y.stride == 1 && (x.stride == 1 || gathers))
    return walk<T>(x.size, gathers, [&](auto at, int) RUKH_INLINE_LAMBDA { body(at, x, y); });
  _Pragma("clang loop unroll_count(4)") for (Index i = 0; i < x.size; ++i) body(LonePlace<T>{i}, x, y);
}

template <class T>
void copy_vector(const Vector<const T>& from, const Vector<T>& to) {
  const Vector<const T> x = from;
  const Vector<T> y = to;
  _Pragma("clang loop unroll_count(4)") for (Index i = 0; i < x.size; ++i) y[i] = x[i];
}

template <class T>
void swap_vectors(const Vector<T>& xs, const Vector<T>& ys) {
  update_each(xs, ys, [](auto at, auto x, auto y) RUKH_INLINE_LAMBDA {
    const Vec<T> u = at.get(x), v = at.get(y);
    at.put(v, x), at.put(u, y);
  });
}

template <class T>
void combine(T alpha, const Vector<const T>& xs, T beta, const Vector<T>& ys) {
  const Factor<T> a(alpha), b(beta);
  if (beta == T(0))
    return update_each(xs, ys, [&](auto at, auto x, auto y) RUKH_INLINE_LAMBDA { at.put(a.times(at.get(x)), y); });
  const auto add_to = [&](auto kept) RUKH_INLINE_LAMBDA {
    update_each(xs, ys, [&](auto at, auto x, auto y) RUKH_INLINE_LAMBDA {
      at.put(a.add_product(kept(at.get(y)), at.get(x)), y);
    });
  };
  if (beta == T(1))  // a complex 1 would turn an infinity into NaN
    add_to([](Vec<T> old) RUKH_INLINE_LAMBDA { return old; });
  else
    add_to([&](Vec<T> old) RUKH_INLINE_LAMBDA { return b.times(old); });
}

template <class S, class T>
void scale_vector(S alpha, const Vector<T>& xs) {
  const Factor<S> a(alpha);
  update_each(xs, xs, [&](auto at, auto x, auto) RUKH_INLINE_LAMBDA { at.put(a.times(at.get(x)), x); });
}

template <class S, class T>
void rotate_vectors(Real<T> cosine, S sine, const Vector<T>& xs, const Vector<T>& ys) {
  const Vec<T> c = splat(cosine);
  const Factor<S> s(sine), conjugate(conj(sine));
  update_each(xs, ys, [&](auto at, auto x, auto y) RUKH_INLINE_LAMBDA {
    const Vec<T> u = at.get(x), v = at.get(y);
    at.put(s.add_product(c * u, v), x), at.put(conjugate.subtract_product(c * v, u), y);
  });
}

template <class T>
T dot(const Vector<const T>& x, const Vector<const T>& y, bool conjugate) {
  Products<T> sums[kTurns];
  RUKH_UNROLL for (Products<T>& sum : sums) sum.clear();
  walk<T>(x.size, x.stride != 1 || y.stride != 1, [&](auto at, int turn) RUKH_INLINE_LAMBDA {
    const Vec<T> v = at.get(y);
    sums[turn].add(at.get(x), v, swap_parts(v));
  });
  sums[0].add(sums[1]), sums[2].add(sums[3]), sums[0].add(sums[2]);
  return total<T>(sums[0].elements(conjugate));
}

/// The total of all lanes, to which `add(sum, elements)` has added each register of x.
template <class S, class T, class Add>
HWY_INLINE S sum_over(const Vector<const T>& x, const Add& add) {
  Vec<S> sums[kTurns];
  RUKH_UNROLL for (Vec<S>& sum : sums) sum = hn::Zero(Tag<S>());
  walk<T>(x.size, x.stride != 1,
          [&](auto at, int turn) RUKH_INLINE_LAMBDA { sums[turn] = add(sums[turn], at.get(x)); });
  return total<S>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <class T>
Real<T> sum_of_sizes(const Vector<const T>& x) {
  return sum_over<Real<T>>(x, [](Vec<T> sum, Vec<T> v) RUKH_INLINE_LAMBDA { return sum + hn::Abs(v); });
}

template <class T>
double sum_of_squares(const Vector<const T>& x, double scale) {
  return sum_over<double>(x, [factor = splat(scale)](Vec<double> sum, Vec<T> v) RUKH_INLINE_LAMBDA {
    if constexpr (std::is_same_v<Real<T>, double>) {
      return hn::MulAdd(v * factor, v * factor, sum);
    } else {
      const hn::Half<Tag<T>> half;
      const Vec<double> low = hn::PromoteTo(Tag<double>(), hn::LowerHalf(half, v));
      const Vec<double> high = hn::PromoteTo(Tag<double>(), hn::UpperHalf(half, v));
      return hn::MulAdd(high, high, hn::MulAdd(low, low, sum));
    }
  });
}

/// Each element's key in all its lanes, and minus infinity past the end.
template <class T, bool kGaps, bool kPartial>
HWY_INLINE Vec<T> keys_at(Place<T, kGaps, kPartial> at, const Vector<const T>& x, Vec<T> sign) {
  Vec<T> size = hn::Abs(at.get(x));
  if constexpr (kIsComplex<T>) size += swap_parts(size);
  const Vec<T> key = hn::CopySignToAbs(size, sign);
  return kPartial ? hn::IfThenElse(first_lanes<T>(at.size), key, splat(-std::numeric_limits<Real<T>>::infinity()))
                  : key;
}

template <class T>
Real<T> greatest_key(const Vector<const T>& x, Real<T> sign) {
  Vec<T> best[kTurns];
  RUKH_UNROLL for (Vec<T>& key : best) key = splat(-std::numeric_limits<Real<T>>::infinity());
  walk<T>(x.size, x.stride != 1, [&](auto at, int turn) RUKH_INLINE_LAMBDA {
    const auto key = keys_at(at, x, splat(sign)).raw;
    best[turn].raw = key > best[turn].raw ? key : best[turn].raw;
  });
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), hn::Max(hn::Max(best[0], best[1]), hn::Max(best[2], best[3]))));
}

/// The matches of many registers make one word, since a branch for each would be mispredicted.
template <class T>
Index find_key(const Vector<const T>& x, Real<T> sign, Real<T> key) {
  constexpr Index kStretch = 64 / kParts<T>;
  for (Index first = 0; first < x.size; first += kStretch) {
    const Vector<const T> some{&x[first], std::min(kStretch, x.size - first), x.stride};
    std::uint64_t matches = 0;
    walk<T>(some.size, some.stride != 1, [&](auto at, int) RUKH_INLINE_LAMBDA {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(Tag<T>(), keys_at(at, some, splat(sign)) == splat(key), reinterpret_cast<std::uint8_t*>(&bits));
      matches |= bits << at.first * kParts<T>;
    });
    if (matches != 0) return first + std::countr_zero(matches) / kParts<T>;
  }
  return 0;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
