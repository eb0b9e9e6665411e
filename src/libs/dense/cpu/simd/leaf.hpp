// LU of a panel a few columns wide, in Crout's order.
//
// Step j makes one pass down the rows. It divides column j - 1 by its pivot, subtracts all earlier columns from
// column j, and finds the largest entry of the result. Then it swaps two rows and finishes row j of U.
#pragma once

#include <bit>

#include "libs/dense/cpu/simd/sizes.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Finds the first element of greatest abs1 in a sequence of vectors. NaN never wins.
template <class T>
class Largest {
 public:
  HWY_INLINE Largest() : size_(splat(Real<T>(-1))), where_(hn::Zero(Count())), count_(where_) {}

  HWY_INLINE void add(Vec<T> v) {
    Vec<T> size = hn::Abs(v);
    if constexpr (kIsComplex<T>) size += swap_parts(size);
    where_ = hn::IfThenElse(hn::RebindMask(Count(), size > size_), count_, where_);
    size_ = hn::Max(size, size_);  // x86 gives the second operand if the first is NaN
    count_ += hn::Set(Count(), 1);
  }

  /// Vector i began at element min(i * kLanes, last).
  HWY_INLINE Index position(Index last) const {
    const Tag<T> d;
    HWY_ALIGN hn::TFromD<Count> where[kLanes<Real<T>>];
    hn::Store(where_, Count(), where);
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, size_ == hn::MaxOfLanes(d, size_), bytes);
    std::uint64_t lanes = std::bit_cast<std::uint64_t>(bytes) & (kIsComplex<T> ? 0x5555 : 0xffff);
    Index first = INT64_MAX;
    do {
      const int lane = std::countr_zero(lanes);
      first = std::min(first, std::min<Index>(where[lane] * kLanes<T>, last) + lane / kParts<T>);
    } while (lanes &= lanes - 1);
    return first;
  }

 private:
  using Count = hn::RebindToUnsigned<Tag<T>>;
  Vec<T> size_;
  hn::Vec<Count> where_, count_;
};

/// The pass of step kStep over `rows` rows that begin at `a`. `u` is the part of its column above the diagonal.
/// Returns the position of the largest entry. Without kUpdate, the pass only divides: it follows the last step.
template <class T, int kStep, bool kUpdate, bool kPartial>
HWY_INLINE Index sweep(T* a, Index ld, Index rows, const T* u, T reciprocal) {
  const Access<T, kPartial> access{rows};
  const Factor<T> scale(reciprocal);
  Factor<T> factors[kStep + 1];
  if constexpr (kUpdate) {
    RUKH_UNROLL for (int j = 0; j < kStep; ++j) factors[j] = Factor<T>(u[j]);
  }

  struct Result {
    Vec<T> divided, updated;
  };
  const auto compute = [&](const T* row) RUKH_INLINE_LAMBDA {
    Result result{};
    if constexpr (kStep > 0) result.divided = scale.times(access.get(row + (kStep - 1) * ld));
    if constexpr (kUpdate) {
      result.updated = access.get(row + kStep * ld);
      RUKH_UNROLL for (int j = 0; j < kStep; ++j) {
        result.updated =
            factors[j].subtract_product(result.updated, j == kStep - 1 ? result.divided : access.get(row + j * ld));
      }
    }
    return result;
  };
  Largest<T> largest;
  const auto commit = [&](T* row, Result result) RUKH_INLINE_LAMBDA {
    if constexpr (kStep > 0) access.put(result.divided, row + (kStep - 1) * ld);
    if constexpr (kStep > 0 && kUpdate) access.put(result.updated, row + kStep * ld);
    if constexpr (kUpdate) largest.add(result.updated);
  };

  // The last vector may overlap the one before it, so it is computed before that one is stored.
  const Index last = kPartial ? 0 : rows - kLanes<T>;
  const Result bottom = compute(a + last);
  for (T* row = a; row < a + last; row += kLanes<T>) commit(row, compute(row));
  commit(a + last, bottom);
  return kUpdate ? largest.position(last) : 0;
}

template <class T, int kStep, bool kUpdate>
HWY_INLINE Index sweep(T* a, Index ld, Index rows, const T* u, T reciprocal) {
  return rows < kLanes<T> ? sweep<T, kStep, kUpdate, true>(a, ld, rows, u, reciprocal)
                          : sweep<T, kStep, kUpdate, false>(a, ld, rows, u, reciprocal);
}

template <class T>
Index factor_leaf(Matrix<T> panel, Index* pivots, Lookahead& ahead) {
  using R = Real<T>;
  T* const a = panel.data;
  const Index m = panel.rows, n = panel.cols, ld = panel.col_stride;
  Index zero_pivot = kNoZeroPivot;
  T reciprocal = 1;

  const auto step = [&]<int kStep>() RUKH_INLINE_LAMBDA {
    ahead.advance();
    T* const column = a + kStep * ld;
    Index row = kStep + sweep<T, kStep, true>(a + kStep, ld, m - kStep, column, reciprocal);
    // As in LAPACK, NaN on the diagonal is the pivot. That covers a column of nothing else.
    if (HWY_UNLIKELY(!pivots || __builtin_isnan(abs1(column[kStep])))) row = kStep;
    if (pivots) pivots[kStep] = row;

    const T pivot = column[row];
    T l[kStep + 1];
    RUKH_UNROLL for (int j = 0; j <= kStep; ++j) {
      l[j] = std::exchange(a[row + j * ld], a[kStep + j * ld]);
      a[kStep + j * ld] = l[j];
    }
    RUKH_UNROLL for (int j = kStep + 1; j < kLeafCols<T>; ++j) {
      if (j >= n) break;
      T* const right = a + j * ld;
      T u = std::exchange(right[row], right[kStep]);
      RUKH_UNROLL for (int i = 0; i < kStep; ++i) u -= l[i] * right[i];
      right[kStep] = u;
    }

    if (HWY_LIKELY(!(abs1(pivot) < kTiny<R>))) {
      reciprocal = T(1) / pivot;
    } else if (pivot == T(0)) {
      zero_pivot = std::min<Index>(zero_pivot, kStep);
      reciprocal = 1;
    } else {
      for (Index i = kStep + 1; i < m; ++i) column[i] = column[i] * kBoost<R>;
      reciprocal = T(1) / (pivot * kBoost<R>);
    }
    return kStep + 1 < n;
  };
  [&]<int... kStep>(std::integer_sequence<int, kStep...>) RUKH_INLINE_LAMBDA {
    (step.template operator()<kStep>() && ...);
  }(std::make_integer_sequence<int, kLeafCols<T>>());
  if (m > n) sweep<T, 1, false>(a + n + (n - 1) * ld, ld, m - n, nullptr, reciprocal);
  return zero_pivot;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
