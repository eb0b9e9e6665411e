// Row swaps on one column-major matrix.
#pragma once

#include <utility>

#include "libs/base/view.hpp"

namespace rukh::linalg::cpu {

/// Swaps the two rows `pair_of(step)` of A for each step from `begin` up to `end`. kCold is for columns that come from
/// memory.
template <bool kCold = false, class T, class Pair>
void swap_pairs(Matrix<T> a, Index begin, Index end, Pair pair_of) {
  // Several columns at a time: each pivot is loaded once, and more cache misses are in flight.
  constexpr Index kColumns = 4;
  const Index ld = a.col_stride;
  Index j = 0;
  for (; j + kColumns <= a.cols; j += kColumns) {
    T* const column = &a(0, j);
    for (Index step = begin; step < end; ++step) {
      const auto [i, row] = pair_of(step);
      if (kCold) __builtin_prefetch(column + i + (kColumns + i % kColumns) * ld, 0, 2);
      for (Index c = 0; c < kColumns; ++c) std::swap(column[i + c * ld], column[row + c * ld]);
    }
  }
  for (; j < a.cols; ++j) {
    for (Index step = begin; step < end; ++step) {
      const auto [i, row] = pair_of(step);
      std::swap(a.data[i + j * ld], a.data[row + j * ld]);
    }
  }
}

/// Those rows are i and pivots[i].
template <bool kCold = false, class T>
void swap_rows(Matrix<T> a, const Index* pivots, Index begin, Index end) {
  swap_pairs<kCold>(a, begin, end, [pivots](Index i) { return std::pair(i, pivots[i]); });
}

}  // namespace rukh::linalg::cpu
