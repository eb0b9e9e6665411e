// gemm for a block of C that the edge of a triangle crosses.
#pragma once

#include "libs/dense/cpu/simd/multiply.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// C := alpha sums + beta C for a run of a column, with the very operations of `write_tile`. Whole vectors of `sums`
/// may be read.
template <class T>
HWY_INLINE void write_run(const Product<T>& p, const T* sums, T* c, Index size) {
  const Factor<T> alpha(p.alpha), beta(p.beta);
  const bool reads = p.beta != T(0), scales = p.beta != T(1);
  const auto write = [&](Index i, auto access) RUKH_INLINE_LAMBDA {
    if (!reads) return access.put(p.alpha == T(1) ? load(sums + i) : alpha.times(load(sums + i)), c + i);
    const Vec<T> old = access.get(c + i);
    access.put(alpha.add_product(scales ? beta.times(old) : old, load(sums + i)), c + i);
  };
  Index i = 0;
  for (; i + kLanes<T> <= size; i += kLanes<T>) write(i, Access<T, false>{});
  if (i < size) write(i, Access<T, true>{size - i});
}

/// Updates only the part `fill` of C, whose diagonal has the entries (j + offset, j). The vectors that the diagonal
/// crosses are summed in a buffer.
template <class T>
void multiply_part(const Product<T>& p, Fill fill, Index offset) {
  constexpr Index kRows = kTileRows<T>, kCols = kTileCols<T>, kLd = round_up(kCols, kLanes<T>) + kLanes<T>;
  const bool lower = fill == Fill::lower;
  Lookahead none;
  alignas(kCacheLine) T crossed[kLd * kCols + kLanes<T>] = {};
  for (Index j = 0; j < p.n; j += kCols) {
    const Index cols = std::min(kCols, p.n - j), diagonal = j + offset;
    // Rows that begin within a panel of A end with it.
    const auto multiply_rows = [&](Index first, Index end, T alpha, T beta, T* c, Index ldc) RUKH_INLINE_LAMBDA {
      for (Index i = first, rows = 0; i < end; i += rows) {
        const Index skipped = i % kRows;
        rows = skipped == 0 ? end - i : std::min(end - i, kRows - skipped);
        Panels<T> a = p.a.from(i - skipped);
        a.data += skipped;
        multiply<T>({rows, cols, p.k, alpha, a, p.b.from(j), beta, c + i - first, ldc}, none);
      }
    };
    const auto at_most = [&](Index row) { return std::min(std::max<Index>(row, 0) & -kLanes<T>, p.m); };
    const Index top = at_most(diagonal), bottom = at_most(diagonal + cols + kLanes<T> - 1);
    T* const c = p.c + j * p.ldc;
    multiply_rows(top, bottom, T(1), T(0), crossed, kLd);
    multiply_rows(lower ? bottom : 0, lower ? p.m : top, p.alpha, p.beta, lower ? c + bottom : c, p.ldc);
    for (Index col = 0; col < cols && top < bottom; ++col) {
      const Index first = lower ? std::max(diagonal + col, top) : top;
      const Index end = lower ? bottom : std::min(diagonal + col + 1, bottom);
      write_run(p, crossed + col * kLd + first - top, c + col * p.ldc + first, end - first);
    }
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
