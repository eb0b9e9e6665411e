// Lets gemm take a factor of which only one triangle is stored.
#pragma once

#include <algorithm>

#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::cpu {

struct Symmetry {
  Fill stored = Fill::full;  ///< full for a general matrix
  bool hermitian = false;
  Index top = 0, left = 0;  ///< where the factor begins, if it is only a block of the matrix

  explicit operator bool() const { return stored != Fill::full; }
  Symmetry transposed() const { return {flipped(stored), hermitian, left, top}; }
  Symmetry from(Index i, Index j) const { return {stored, hermitian, top + i, left + j}; }

  /// The m by n block at (i, j) of the matrix that `a` stands for: a view of `a` where one will do, or else a copy.
  template <class T>
  Matrix<const T> block(Matrix<const T> a, Index i, Index j, Index m, Index n, Scratch& scratch) const {
    if (*this && (top != 0 || left != 0))
      return from(-top, -left).block(a.block(-top, -left, a.rows, a.cols), top + i, left + j, m, n, scratch);
    const bool lower = stored == Fill::lower, below = i >= j + n, above = i + m <= j;
    if (!*this || (lower ? below : above)) return a.block(i, j, m, n);
    if ((below || above) && !hermitian) return a.transposed().block(i, j, m, n);
    if (a.row_stride != 1) return transposed().block(a.transposed(), j, i, n, m, scratch).transposed();

    const Matrix<T> copy{scratch.take<T>(m * n), m, n, 1, m};
    const auto row_of = [&](Index c) { return std::clamp<Index>(j + c - i, 0, m); };  // where the diagonal crosses it
    if (m * n <= tuning::cpu::kSymmScalarElements) {
      for (Index c = 0; c < n; ++c) {
        for (Index r = 0; r < m; ++r) {
          const bool is_stored = contains(stored, i + r, j + c);
          const T entry = is_stored ? a(i + r, j + c) : a(j + c, i + r);
          copy(r, c) = !hermitian ? entry : i + r == j + c ? real(entry) : is_stored ? entry : conj(entry);
        }
      }
      return {copy.data, m, n, 1, m, a.conjugate};
    }

    // A few columns at a time are taken from the mirror image, in vectors, and then their stored part is put right.
    constexpr Index kColumns = 16;
    for (Index start = 0; start < n; start += kColumns) {
      const Index stop = std::min(start + kColumns, n), high = lower ? 0 : row_of(start),
                  low = lower ? row_of(stop) : m;
      if (high < low)
        kernels<T>().copy(&a(j + start, i + high), a.col_stride, 1, &copy(high, start), m, low - high, stop - start);
      for (Index c = start; c < stop; ++c) {
        const Index first = lower ? row_of(c) : 0, end = lower ? m : row_of(c + 1);
        if (hermitian) std::transform(&copy(high, c), &copy(low, c), &copy(high, c), conj<T>);
        std::copy(&a(i + first, j + c), &a(i + end, j + c), &copy(first, c));
        if (hermitian && row_of(c) < row_of(c + 1)) copy(row_of(c), c) = real(copy(row_of(c), c));
      }
    }
    return {copy.data, m, n, 1, m, a.conjugate};
  }
};

}  // namespace rukh::linalg::cpu
