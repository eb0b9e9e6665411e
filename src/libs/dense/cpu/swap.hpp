// Row swaps on one column-major matrix, for LU.
#pragma once

#include <utility>

#include "libs/base/view.hpp"

namespace rukh::linalg::cpu {

/// Swaps rows i and pivots[i] of A for each i from `begin` up to `end`. kCold is for columns that come from memory.
template <bool kCold = false, class T>
void swap_rows(Matrix<T> a, const Index* pivots, Index begin, Index end) {
  // Several columns at a time: each pivot is loaded once, and more cache misses are in flight.
  constexpr Index kColumns = 4;
  const Index ld = a.col_stride;
  Index j = 0;
  for (; j + kColumns <= a.cols; j += kColumns) {
    T* const column = &a(0, j);
    for (Index i = begin; i < end; ++i) {
      const Index row = pivots[i];
      if (kCold) __builtin_prefetch(column + i + (kColumns + i % kColumns) * ld, 0, 2);
      for (Index c = 0; c < kColumns; ++c) std::swap(column[i + c * ld], column[row + c * ld]);
    }
  }
  for (; j < a.cols; ++j)
    for (Index i = begin; i < end; ++i) std::swap(a.data[i + j * ld], a.data[pivots[i] + j * ld]);
}

}  // namespace rukh::linalg::cpu
