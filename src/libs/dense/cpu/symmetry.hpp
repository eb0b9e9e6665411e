// Lets gemm take a factor of which only one triangle is stored.
#pragma once

#include <algorithm>

#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/scratch.hpp"

namespace rukh::linalg::cpu {

struct Symmetry {
  Fill stored = Fill::full;  ///< full for a general matrix
  bool hermitian = false;

  explicit operator bool() const { return stored != Fill::full; }
  Symmetry transposed() const { return {flipped(stored), hermitian}; }

  /// The m by n block at (i, j) of the matrix that `a` stands for: a view of `a` where one will do, or else a copy.
  template <class T>
  Matrix<const T> block(Matrix<const T> a, Index i, Index j, Index m, Index n, Scratch& scratch) const {
    const bool lower = stored == Fill::lower, below = i >= j + n, above = i + m <= j;
    if (!*this || (lower ? below : above)) return a.block(i, j, m, n);
    if ((below || above) && !hermitian) return a.transposed().block(i, j, m, n);
    if (a.row_stride != 1) return transposed().block(a.transposed(), j, i, n, m, scratch).transposed();

    // A few columns at a time are taken from the mirror image, in vectors, and then their stored part is put right.
    constexpr Index kColumns = 16;
    const Matrix<T> copy{scratch.take<T>(m * n), m, n, 1, m};
    const auto row_of = [&](Index c) { return std::clamp<Index>(j + c - i, 0, m); };  // where the diagonal crosses it
    for (Index left = 0; left < n; left += kColumns) {
      const Index right = std::min(left + kColumns, n), top = lower ? 0 : row_of(left),
                  bottom = lower ? row_of(right) : m;
      if (top < bottom)
        kernels<T>().copy(&a(j + left, i + top), a.col_stride, 1, &copy(top, left), m, bottom - top, right - left);
      for (Index c = left; c < right; ++c) {
        const Index first = lower ? row_of(c) : 0, end = lower ? m : row_of(c + 1);
        if (hermitian) std::transform(&copy(top, c), &copy(bottom, c), &copy(top, c), conj<T>);
        std::copy(&a(i + first, j + c), &a(i + end, j + c), &copy(first, c));
        if (hermitian && row_of(c) < row_of(c + 1)) copy(row_of(c), c) = real(copy(row_of(c), c));
      }
    }
    return {copy.data, m, n, 1, m, a.conjugate};
  }
};

}  // namespace rukh::linalg::cpu
