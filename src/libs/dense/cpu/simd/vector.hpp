// Vectors of real or complex elements, on Highway. A complex vector holds (re, im) pairs, as memory does.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "libs/dense/cpu/kernels.hpp"

// Every index into an array of vectors must be a constant for the array to live in registers.
#define RUKH_UNROLL _Pragma("clang loop unroll(full)")
#define RUKH_INLINE_LAMBDA __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<Real<T>>;
template <class T>
using Vec = hn::Vec<Tag<T>>;

/// The reals in one T, and the Ts in one vector.
template <class T>
inline constexpr int kParts = kIsComplex<T> ? 2 : 1;
template <class T>
inline constexpr Index kLanes = HWY_MAX_BYTES / sizeof(T);

template <class T>
HWY_INLINE auto* reals(T* p) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Real<T>, Real<T>>*>(p);
}

template <class R>
HWY_INLINE Vec<R> splat(R x) {
  return hn::Set(Tag<R>(), x);
}

template <class T>
HWY_INLINE Vec<T> load(const T* p) {
  return hn::LoadU(Tag<T>(), reals(p));
}

template <class T>
HWY_INLINE void store(Vec<T> v, T* p) {
  hn::StoreU(v, Tag<T>(), reals(p));
}

/// Hides where a pointer comes from. The optimiser would otherwise turn its offsets into a chain of dependent
/// additions.
template <class T>
HWY_INLINE void make_opaque(T*& p) {
  asm("" : "+r"(p));
}

/// The lanes of the first n elements. (Highway 1.0's FirstN builds its AVX2 mask with a loop.)
template <class T>
HWY_INLINE hn::Mask<Tag<T>> first_lanes(Index n) {
  if constexpr (HWY_TARGET == HWY_AVX3) return hn::FirstN(Tag<T>(), n * kParts<T>);
  const hn::RebindToSigned<Tag<T>> d;
  static constexpr hn::TFromD<decltype(d)> kLane[16] = {0, 1, 2, 3, 4, 5, 6, 7};
  return hn::RebindMask(Tag<T>(), hn::LoadU(d, kLane) < hn::Set(d, n * kParts<T>));
}

/// The first n < kLanes elements, then zeros. Touches no other memory.
template <class T>
HWY_INLINE Vec<T> load_first(const T* p, Index n) {
  const Tag<T> d;
  if constexpr (HWY_TARGET == HWY_SSE4) {
    auto v = hn::Zero(d);
    RUKH_UNROLL for (int i = 0; i < (kLanes<T> - 1) * kParts<T>; ++i) {
      if (i < n * kParts<T>) v.raw[i] = reals(p)[i];
    }
    return v;
  } else {
    return hn::MaskedLoad(first_lanes<T>(n), d, reals(p));
  }
}

template <class D>
HWY_INLINE void store_by_halves(hn::Vec<D> v, D /*tag*/, hn::TFromD<D>* p, Index n) {
  if constexpr (constexpr Index kHalf = hn::MaxLanes(D()) / 2; kHalf > 0) {
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, v);
    if (n & kHalf) {
      hn::StoreU(rest, half, p);
      rest = hn::UpperHalf(half, v);
      p += kHalf;
    }
    store_by_halves(rest, half, p, n);
  }
}

/// Stores the first n < kLanes elements. (AVX2 has a masked store too, but AMD's takes dozens of cycles.)
template <class T>
HWY_INLINE void store_first(Vec<T> v, T* p, Index n) {
  const Tag<T> d;
  if constexpr (HWY_TARGET == HWY_AVX3)
    hn::BlendedStore(v, first_lanes<T>(n), d, reals(p));
  else
    store_by_halves(v, d, reals(p), n * kParts<T>);
}

/// Loads and stores of whole vectors, or, where less than one is left, of its first `size` elements.
template <class T, bool kPartial>
struct Access {
  Index size;

  HWY_INLINE Vec<T> get(const T* p) const { return kPartial ? load_first(p, size) : load(p); }
  HWY_INLINE void put(Vec<T> v, T* p) const { kPartial ? store_first(v, p, size) : store(v, p); }
};

/// Loads and stores of exactly kSize elements. A masked load would wait for any recent store to its other lanes.
template <class T, Index kSize>
struct Piece {
  HWY_INLINE Vec<T> get(const T* p) const {
    using Unit = std::conditional_t<kSize * sizeof(T) == 4, float, double>;
    auto v = hn::Zero(Tag<Unit>());
    RUKH_UNROLL for (std::size_t i = 0; i < kSize * sizeof(T) / sizeof(Unit); ++i) {
      Unit unit;
      std::memcpy(&unit, reinterpret_cast<const char*>(p) + i * sizeof unit, sizeof unit);
      v.raw[i] = unit;
    }
    return hn::BitCast(Tag<T>(), v);
  }
  HWY_INLINE void put(Vec<T> v, T* p) const {
    if constexpr (kSize == 1 && !kIsComplex<T>)
      *p = hn::GetLane(v);  // memcpy would choose a slower instruction
    else
      std::memcpy(static_cast<void*>(p), &v.raw, kSize * sizeof(T));
  }
};

template <class V>
HWY_INLINE V swap_parts(V v) {
  return hn::Reverse2(hn::DFromV<V>(), v);
}

template <class R>
HWY_INLINE Vec<R> splat_pair(R re, R im) {
  return hn::OddEven(splat(im), splat(re));
}

/// One T, ready to multiply vectors.
template <class T>
class Factor {
 public:
  HWY_INLINE Factor() = default;
  HWY_INLINE explicit Factor(T x) : re_(splat(real(x))), im_(splat_pair(-imag(x), imag(x))) {}

  HWY_INLINE Vec<T> times(Vec<T> v) const {
    if constexpr (kIsComplex<T>) return hn::MulAdd(im_, swap_parts(v), re_ * v);
    return re_ * v;
  }
  HWY_INLINE Vec<T> add_product(Vec<T> sum, Vec<T> v) const {
    if constexpr (kIsComplex<T>) sum = hn::MulAdd(im_, swap_parts(v), sum);
    return hn::MulAdd(re_, v, sum);
  }
  HWY_INLINE Vec<T> subtract_product(Vec<T> sum, Vec<T> v) const {
    if constexpr (kIsComplex<T>) sum = hn::NegMulAdd(im_, swap_parts(v), sum);
    return hn::NegMulAdd(re_, v, sum);
  }

 private:
  Vec<T> re_, im_;
};

/// Divisions are products with a reciprocal. A divisor below kTiny might not have one, so both sides of the division
/// are first multiplied by kBoost, which is exact.
template <class R>
inline constexpr R kTiny = std::numeric_limits<R>::min();
template <class R>
inline constexpr R kBoost = 1 / std::numeric_limits<R>::epsilon();

/// Interleaves the even or the odd runs of kRun lanes of a and b.
template <int kRun, bool kOdd, class V, std::size_t... kLane>
HWY_INLINE V interleave_runs(V a, V b, std::index_sequence<kLane...> /*lanes*/) {
  return V{__builtin_shufflevector(
      a.raw, b.raw, (kLane / kRun % 2 ? sizeof...(kLane) + kLane - kRun : kLane) + (kOdd ? kRun : 0)...)};
}

/// Transposes a square of elements in registers, by exchanging ever smaller off-diagonal blocks.
template <class T, int kBlock = kLanes<T> / 2>
HWY_INLINE void transpose_square(Vec<T> (&v)[kLanes<T>]) {
  if constexpr (kBlock > 0) {
    constexpr std::make_index_sequence<kLanes<Real<T>>> kAll;
    RUKH_UNROLL for (int i = 0; i < kLanes<T>; ++i) {
      if (i & kBlock) continue;
      const Vec<T> a = v[i], b = v[i + kBlock];
      v[i] = interleave_runs<kBlock * kParts<T>, false>(a, b, kAll);
      v[i + kBlock] = interleave_runs<kBlock * kParts<T>, true>(a, b, kAll);
    }
    transpose_square<T, kBlock / 2>(v);
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
