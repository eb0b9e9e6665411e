// A sum of outer products, held in registers: the inner loop of gemm and of trsm.
//
// A complex sum is the same real loop with twice the columns. It keeps a re(b) and a im(b) apart, and combines them
// once, at the end, where conjugation is only a choice of signs.
#pragma once

#include "libs/dense/cpu/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// The signs with which the halves of a complex sum combine, with or without the conjugates of its factors.
template <class T>
struct Signs {
  HWY_INLINE explicit Signs(bool conjugate_a = false, bool conjugate_b = false) {
    const Real<T> a = conjugate_a ? -1 : 1, b = conjugate_b ? -1 : 1;
    if constexpr (kIsComplex<T>) by_real = splat_pair(Real<T>(1), a), by_imag = splat_pair(-a * b, b);
  }

  Vec<T> by_real, by_imag;
};

template <class T, int kVectors, int kCols>
class Tile {
 public:
  HWY_INLINE Tile() {
    RUKH_UNROLL for (auto& column : sums_) { RUKH_UNROLL for (auto& sum : column) sum = hn::Zero(Tag<T>()); }
  }

  /// Adds a b to column j.
  HWY_INLINE void add(int j, const Vec<T> (&a)[kVectors], const T* b) {
    RUKH_UNROLL for (int part = 0; part < kParts<T>; ++part) {
      const Vec<T> factor = splat(reals(b)[part]);
      auto& column = sums_[j * kParts<T> + part];
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
        column[v] = hn::MulAdd(a[v], factor, column[v]);
        asm volatile("" : "+v"(column[v].raw));  // keeps the order, or loads are hoisted until the sums spill
      }
    }
  }

  HWY_INLINE Vec<T> get(int j, int v, const Signs<T>& signs = Signs<T>()) const {
    if constexpr (kIsComplex<T>) {
      return hn::MulAdd(swap_parts(sums_[2 * j + 1][v]), signs.by_imag, sums_[2 * j][v] * signs.by_real);
    } else {
      return sums_[j][v];
    }
  }

 private:
  Vec<T> sums_[kCols * kParts<T>][kVectors];
};

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
