// LU of a matrix that fits the cache, on a row-major copy.
//
// At this size, swapping the rows of a column-major matrix takes nearly as long as all the multiply-adds. In the copy,
// a swap moves vectors, and the rows of U are already what substitution works on. The order is Crout's, which writes
// each entry once. For each panel of a leaf's width:
//
//     [L11 U11]      [A11]   [L10]
//     [L21    ]  of  [A21] - [L20] U01,    then    U12 = L11^-1 (A12 - L10 U02)
#pragma once

#include "libs/dense/cpu/simd/leaf.hpp"
#include "libs/dense/cpu/simd/multiply.hpp"
#include "libs/dense/cpu/simd/solve.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class T>
Index factor_small(Matrix<T> a, Index* pivots, T* work, Lookahead& ahead) {
  constexpr Index kWidth = kLeafCols<T>, kVector = kLanes<T>;
  static_assert(kWidth % kSolveRows<T> == 0);
  const Index m = a.rows, n = a.cols, steps = std::min(m, n);
  // A vector that begins in any column ends in its row's padding.
  const Index ld = round_up(n + kVector - 1, kVector);
  const Matrix<T> w{work, m, n, ld, 1};
  T* const panel = work + m * ld;
  for (Index i = 0; i < m; ++i) {
    store(hn::Zero(Tag<T>()), &w(i, n - 1));
    store(hn::Zero(Tag<T>()), &w(i, ld - kVector));
  }
  copy_matrix(a.data, a.col_stride, 1, work, ld, n, m);

  ahead.spread_over(steps);
  Lookahead none;
  Index zero_pivot = kNoZeroPivot;
  for (Index j = 0; j < steps; j += kWidth) {
    const Index cols = std::min(kWidth, steps - j), rows = m - j, panel_ld = round_up(rows, kVector);
    if (j > 0)
      multiply<T>({cols, rows, j, T(-1), Panels<T>::in_place(w.block(0, j, j, cols).transposed()),
                   Panels<T>::in_place(w.block(j, 0, rows, j)), T(1), &w(j, j), ld},
                  none);
    copy_matrix(&w(j, j), ld, 1, panel, panel_ld, rows, cols);
    const Index zero = factor_leaf<T>({panel, rows, cols, 1, panel_ld}, pivots ? pivots + j : nullptr, ahead);
    if (zero != kNoZeroPivot) zero_pivot = std::min(zero_pivot, j + zero);

    for (Index i = j; pivots && i < j + cols; ++i) {
      T *top = &w(i, 0), *other = &w(pivots[i] += j, 0);
      for (Index c = 0; c < n; c += kVector) {
        const Vec<T> sunk = load(top + c);
        store(load(other + c), top + c);
        store(sunk, other + c);
      }
    }
    copy_matrix(panel, panel_ld, 1, &w(j, j), ld, cols, rows);

    const Matrix<const T> l = w.block(0, 0, j + cols, j + cols);
    for (Index c = j + cols, vectors = 0; c < n; c += vectors * kVector) {
      vectors = strip_vectors<T>(n - c);
      kSubstitute<T>[vectors - 1](l, j, Diagonal::unit, T(1), &w(0, c), ld, none);
    }
  }
  copy_matrix(work, ld, 1, a.data, a.col_stride, m, n);
  return zero_pivot;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
