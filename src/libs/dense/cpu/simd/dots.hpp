// gemm by dot products, with the lanes along k. It needs no packing, and no lane is idle however few rows C has.
#pragma once

#include <array>
#include <bit>

#include "libs/dense/cpu/simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr int kDotRows = 4 / kParts<T>;
template <class T>
inline constexpr int kDotCols = HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_AVX2 && !kIsComplex<T>) ? 3 : 2;

/// Updates the tile whose first entry is (i, j). An entry's bits do not depend on the shape of its tile.
template <class T, int kRows, int kCols>
HWY_NOINLINE void update_by_dots(const Product<T>& p, Fill fill, Index i, Index j) {
  const T *const a = p.a.from(i).data, *const b = p.b.from(j).data;
  Products<T> sums[kCols][kRows];
  RUKH_UNROLL for (auto& column : sums) { RUKH_UNROLL for (auto& sum : column) sum.clear(); }
  const auto add = [&](Index k, auto access) RUKH_INLINE_LAMBDA {
    Vec<T> x[kCols];
    RUKH_UNROLL for (int c = 0; c < kCols; ++c) x[c] = access.get(b + c * p.b.row_stride + k);
    RUKH_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec<T> row = access.get(a + r * p.a.row_stride + k), swapped = swap_parts(row);
      RUKH_UNROLL for (int c = 0; c < kCols; ++c) sums[c][r].add(x[c], row, swapped), sums[c][r].keep_order();
    }
  };
  const Index whole = p.k & -kLanes<T>;
  if (whole < p.k) add(whole, Access<T, true>{p.k - whole});
  for (Index k = 0; k < whole; k += kLanes<T>) add(k, Access<T, false>{});

  const T alpha = p.alpha, beta = p.beta;
  RUKH_UNROLL for (int c = 0; c < kCols; ++c) {
    Vec<T> column[kRows];
    RUKH_UNROLL for (int r = 0; r < kRows; ++r) column[r] = sums[c][r].elements(p.b.conjugate, p.a.conjugate);
    T totals[kRows] = {};
    add_totals<T, kRows>(column, totals);
    T* const to = p.c + i + (j + c) * p.ldc;
    RUKH_UNROLL for (int r = 0; r < kRows; ++r) {
      if (!contains(fill, i + r, j + c)) continue;
      const T term = alpha * totals[r];
      to[r] = beta == T(0) ? term : beta == T(1) ? term + to[r] : term + beta * to[r];
    }
  }
}

template <class T>
inline constexpr auto kDotKernels = []<std::size_t... kShape>(std::index_sequence<kShape...>) {
  return std::array{update_by_dots<T, 1 << kShape / kDotCols<T>, kShape % kDotCols<T> + 1>...};
}(std::make_index_sequence<std::bit_width(unsigned{kDotRows<T>}) * kDotCols<T>>());

/// The longer side of C is the outer loop, so that its operand is read once.
template <class T>
void multiply_by_dots(const Product<T>& p, Fill fill) {
  const auto each_row = [&](const auto& visit) RUKH_INLINE_LAMBDA {
    for (Index i = 0, rows = 0; i < p.m; i += rows)
      visit(i, rows = std::bit_floor<std::size_t>(std::min<Index>(kDotRows<T>, p.m - i)));
  };
  const auto each_column = [&](const auto& visit) RUKH_INLINE_LAMBDA {
    for (Index j = 0, cols = 0; j < p.n; j += cols)
      visit(j, cols = p.n - j == 4 ? 2 : std::min<Index>(kDotCols<T>, p.n - j));
  };
  const auto tile = [&](Index i, Index rows, Index j, Index cols) RUKH_INLINE_LAMBDA {
    if (contains(fill, i + rows - 1, j) || contains(fill, i, j + cols - 1))
      kDotKernels<T>[rows / 2 * kDotCols<T> + cols - 1](p, fill, i, j);
  };
  if (p.m >= p.n)
    each_row([&](Index i, Index rows) { each_column([&](Index j, Index cols) { tile(i, rows, j, cols); }); });
  else
    each_column([&](Index j, Index cols) { each_row([&](Index i, Index rows) { tile(i, rows, j, cols); }); });
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
