// Dot products in registers. Complex ones take two real multiply-adds for each vector, and sort out the signs last.
#pragma once

#include "libs/dense/cpu/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Adds neighbouring runs of kRun lanes. The even runs of the result are those of a, and the odd ones those of b.
template <int kRun, class V>
HWY_INLINE V add_runs(V a, V b) {
  constexpr std::make_index_sequence<hn::MaxLanes(hn::DFromV<V>())> kAll;
  return interleave_runs<kRun, false>(a, b, kAll) + interleave_runs<kRun, true>(a, b, kAll);
}

/// The sums of a x, lane by lane.
template <class T>
class Products {
 public:
  /// Not a constructor, whose loop over an array would not be unrolled.
  HWY_INLINE void clear() { straight_ = crossed_ = hn::Zero(Tag<T>()); }
  /// Keeps the compiler from hoisting loads until the sums spill.
  HWY_INLINE void keep_order() { asm volatile("" : "+v"(straight_.raw)); }

  /// `swapped` is swap_parts(x), which several sums can share.
  HWY_INLINE void add(Vec<T> a, Vec<T> x, Vec<T> swapped) {
    straight_ = hn::MulAdd(a, x, straight_);
    if constexpr (kIsComplex<T>) crossed_ = hn::MulAdd(a, swapped, crossed_);
  }
  HWY_INLINE void add(const Products& other) { straight_ += other.straight_, crossed_ += other.crossed_; }

  /// The same sums as elements, with or without the conjugates of a and of x.
  HWY_INLINE Vec<T> elements(bool conjugate_a, bool conjugate_x = false) const {
    if constexpr (kIsComplex<T>) {
      const Real<T> a = conjugate_a ? -1 : 1, x = conjugate_x ? -1 : 1;
      return add_runs<1>(straight_ * splat_pair(Real<T>(1), -a * x), crossed_ * splat_pair(x, a));
    } else {
      return straight_;
    }
  }

 private:
  Vec<T> straight_, crossed_;
};

/// out[k] += the sum of the elements of v[k], for a power of two of vectors. They share the shuffles.
template <class T, int kCount, int kVectors = kCount, int kRun = 1>
HWY_INLINE void add_totals(const Vec<T> (&v)[kVectors], T* out) {
  if constexpr (kRun < kLanes<T>) {
    Vec<T> halved[(kVectors + 1) / 2];
    RUKH_UNROLL for (int i = 0; i < kVectors; i += 2) {
      halved[i / 2] = add_runs<kRun * kParts<T>>(v[i], v[std::min(i + 1, kVectors - 1)]);
    }
    add_totals<T, kCount, (kVectors + 1) / 2, 2 * kRun>(halved, out);
  } else {
    const hn::CappedTag<Real<T>, kCount * kParts<T>> d;
    RUKH_UNROLL for (int i = 0; i < kVectors; ++i) {
      alignas(HWY_MAX_BYTES) T totals[kLanes<T>];
      store(v[i], totals);
      Real<T>* const to = reals(out + i * kLanes<T>);
      hn::StoreU(hn::LoadU(d, to) + hn::Load(d, reals(totals)), d, to);
    }
  }
}

template <class T>
HWY_INLINE T total(Vec<T> v) {
  T sum = 0;
  add_totals<T, 1>({v}, &sum);
  return sum;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
