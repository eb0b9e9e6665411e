// gemm for a block of C that the edge of a triangle crosses.
#pragma once

#include "libs/dense/cpu/simd/multiply.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Updates only the part `fill` of C, whose diagonal has the entries (j + offset, j). The vectors that the diagonal
/// crosses are summed in a buffer.
template <class T>
void multiply_part(const Product<T>& p, Fill fill, Index offset) {
  constexpr Index kRows = kTileRows<T>, kCols = kTileCols<T>, kLd = round_up(kCols, kLanes<T>) + kLanes<T>;
  const bool lower = fill == Fill::lower;
  Lookahead none;
  alignas(kCacheLine) T crossed[kLd * kCols + kLanes<T>] = {};
  const Writer<T> to_c(p), to_buffer(p, T(1), T(0), kLd);
  for (Index j = 0; j < p.n; j += kCols) {
    const Index cols = std::min(kCols, p.n - j), diagonal = j + offset;
    const auto multiply_rows = [&](Index first, Index end, const Writer<T>& writer, T* c) RUKH_INLINE_LAMBDA {
      for (Index i = first, rows = 0; i < end; i += rows) {
        rows = i % kRows == 0 ? end - i : std::min(end - i, kRows - i % kRows);
        update_rows(p, writer, i, i + rows, j, cols, c + i - first, none);
      }
    };
    const auto at_most = [&](Index row) { return std::min(std::max<Index>(row, 0) & -kLanes<T>, p.m); };
    const Index top = at_most(diagonal), bottom = at_most(diagonal + cols + kLanes<T> - 1);
    T* const c = p.c + j * p.ldc;
    multiply_rows(top, bottom, to_buffer, crossed);
    multiply_rows(lower ? bottom : 0, lower ? p.m : top, to_c, lower ? c + bottom : c);
    if (top == bottom) continue;
    to_c.with_formula([&](auto combine) RUKH_INLINE_LAMBDA {
      for (Index col = 0; col < cols; ++col) {
        const auto write = [&, to = c + col * p.ldc](Index i, auto access) RUKH_INLINE_LAMBDA {
          access.put(combine(load(crossed + col * kLd + i - top), to + i, access), to + i);
        };
        const Index end = lower ? bottom : std::min(diagonal + col + 1, bottom);
        Index i = lower ? std::max(diagonal + col, top) : top;
        for (; i + kLanes<T> <= end; i += kLanes<T>) write(i, Access<T, false>{});
        if (i < end) write(i, Access<T, true>{end - i});
      }
    });
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
