// Solves and products with a triangle, with a lane for each right-hand side.
//
// A strip of B's columns is copied so that each of its rows is a few vectors. Substitution is then gemm's inner loop
// followed by a small triangle in registers, and no lane ever needs another. An upper triangle is a lower one whose
// strides run backwards.
#pragma once

#include <array>

#include "libs/dense/cpu/simd/move.hpp"
#include "libs/dense/cpu/simd/sizes.hpp"
#include "libs/dense/cpu/simd/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr Index kSolveRows = kSizes.solve_rows / kParts<T>;

/// kSolveRows rows of L, and their product with the rows of X above them.
template <class T, int kVectors>
struct RowBlock {
  static constexpr Index kRows = kSolveRows<T>;
  const T* l_row[kRows];  ///< past the end, the last row stands in
  Tile<T, kVectors, kRows> sums;
  T* row;            ///< the first of X that is not in the sums
  Index column = 0;  ///< the offset of its column in a row of L

  HWY_INLINE RowBlock(const Matrix<const T>& l, Index top, T* x, Index x_step, Lookahead& ahead) : row(x) {
    ahead.advance();
    RUKH_UNROLL for (int r = 0; r < kRows; ++r) l_row[r] = &l(std::min(top + r, l.rows - 1), 0);
    for (Index left = top; left > 0; left -= kRows) {
      ahead.advance();
      RUKH_UNROLL for (int step = 0; step < kRows; ++step, row += x_step, column += l.col_stride) {
        Vec<T> terms[kVectors];
        RUKH_UNROLL for (int v = 0; v < kVectors; ++v) terms[v] = load(row + v * kLanes<T>);
        RUKH_UNROLL for (int r = 0; r < kRows; ++r) sums.add(r, terms, l_row[r] + column);
      }
    }
  }
};

/// X := alpha L^-1 X, where row i of X is the kVectors vectors at x + i * x_step. The rows before `first`, a multiple
/// of kSolveRows, have been solved already.
template <class T, int kVectors>
HWY_NOINLINE void substitute(const Matrix<const T>& lower, Index first, Diagonal diagonal, T alpha, T* x, Index x_step,
                             Lookahead& ahead) {
  using R = Real<T>;
  constexpr Index kRows = kSolveRows<T>;
  const Matrix<const T> l = lower;
  for (Index top = first; top < l.rows; top += kRows) {
    RowBlock<T, kVectors> block(l, top, x, x_step, ahead);
    auto& [l_row, known, row, column] = block;
    Vec<T> unknown[kRows][kVectors];
    RUKH_UNROLL for (int r = 0; r < kRows; ++r, row += x_step) {
      if (top + r == l.rows) return;
      auto& u = unknown[r];
      const auto scale = [&](T by) RUKH_INLINE_LAMBDA { RUKH_UNROLL for (auto& v : u) v = Factor<T>(by).times(v); };
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) u[v] = load(row + v * kLanes<T>);
      if (alpha != T(1)) scale(alpha);
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) u[v] -= known.get(r, v);
      RUKH_UNROLL for (int q = 0; q < r; ++q) {
        const Factor<T> factor(l_row[r][column + q * l.col_stride]);
        RUKH_UNROLL for (int v = 0; v < kVectors; ++v) u[v] = factor.subtract_product(u[v], unknown[q][v]);
      }
      if (diagonal == Diagonal::stored) {
        T divisor = l_row[r][column + r * l.col_stride];
        if (HWY_UNLIKELY(abs1(divisor) < kTiny<R>)) {
          divisor = divisor * kBoost<R>;
          scale(kBoost<R>);
        }
        scale(T(1) / divisor);
      }
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) store(u[v], row + v * kLanes<T>);
    }
  }
}

template <class T>
inline constexpr std::array kSubstitute{substitute<T, 1>, substitute<T, 2>, substitute<T, 3>};

/// X := alpha L X, from the last row up to row `first`.
template <class T, int kVectors>
HWY_NOINLINE void multiply_strip(const Matrix<const T>& lower, Index first, Diagonal diagonal, T alpha, T* x,
                                 Index x_step, Lookahead& ahead) {
  constexpr Index kRows = kSolveRows<T>;
  static constexpr T kOne = 1;
  const Matrix<const T> l = lower;
  for (Index top = (l.rows - 1) / kRows * kRows; top >= first; top -= kRows) {
    RowBlock<T, kVectors> block(l, top, x, x_step, ahead);
    auto& [l_row, sums, row, column] = block;
    RUKH_UNROLL for (int q = 0; q < kRows; ++q, row += x_step, column += l.col_stride) {
      if (top + q >= l.rows) continue;
      Vec<T> terms[kVectors];
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) terms[v] = load(row + v * kLanes<T>);
      RUKH_UNROLL for (int r = 0; r < kRows; ++r) {
        if (r >= q) sums.add(r, terms, r == q && diagonal == Diagonal::unit ? &kOne : l_row[r] + column);
      }
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) store(Factor<T>(alpha).times(sums.get(q, v)), row + v * kLanes<T>);
    }
  }
}

template <class T>
inline constexpr std::array kMultiplyStrip{multiply_strip<T, 1>, multiply_strip<T, 2>, multiply_strip<T, 3>};

/// The vectors of the next strip, when `cols` right-hand sides are left. The last two strips share theirs evenly.
template <class T>
HWY_INLINE Index strip_vectors(Index cols) {
  static_assert(kSizes.solve_vectors <= kSubstitute<T>.size());
  const Index left = ceil_div(cols, kLanes<T>);
  return left == kSizes.solve_vectors + 1 ? left / 2 : std::min<Index>(left, kSizes.solve_vectors);
}

/// Copies each strip of B, applies the kernel for its width, and copies it to C.
template <class T, const auto& kKernels>
void by_strips(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c,
               Lookahead& ahead) {
  const Index n = a.rows, blocks = ceil_div(n, kSolveRows<T>);
  const bool upper = fill == Fill::upper;
  if (upper) a = {&a(n - 1, n - 1), n, n, -a.row_stride, -a.col_stride};
  ahead.spread_over(ceil_div(b.cols, kStripCols<T>) * blocks * (blocks + 1) / 2);

  alignas(kCacheLine) T strip[kMaxSolveOrder * kStripCols<T>];
  for (Index j = 0, cols = 0; j < b.cols; j += cols) {
    const Index vectors = strip_vectors<T>(b.cols - j), width = vectors * kLanes<T>;
    cols = std::min(width, b.cols - j);
    if (cols == width && n <= tuning::cpu::kOrderInPlace && c.col_stride == 1 && b.data == c.data) {
      kKernels[vectors - 1](a, 0, diagonal, alpha, &c(upper ? n - 1 : 0, j), upper ? -c.row_stride : c.row_stride,
                            ahead);
      continue;
    }
    if (cols < width)  // stale lanes could hold subnormals, which are slow
      for (Index i = 1; i <= n; ++i) store(hn::Zero(Tag<T>()), strip + i * width - kLanes<T>);

    copy_matrix<T>(&b(0, j), b.col_stride, b.row_stride, strip, width, cols, n);
    kKernels[vectors - 1](a, 0, diagonal, alpha, upper ? strip + (n - 1) * width : strip, upper ? -width : width,
                          ahead);
    if (c.col_stride == 1)
      copy_matrix<T>(strip, 1, width, &c(0, j), c.row_stride, cols, n);
    else
      copy_matrix<T>(strip, width, 1, &c(0, j), c.col_stride, n, cols);
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
