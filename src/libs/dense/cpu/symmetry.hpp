// Lets gemm take a factor of which only one triangle is stored.
#pragma once

#include <algorithm>

#include "libs/base/view.hpp"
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

    // Both passes read down the columns of A.
    const Matrix<T> copy{scratch.take<T>(m * n), m, n, 1, m};
    for (Index c = 0; c < n; ++c) {
      const Index first = lower ? std::clamp<Index>(j + c - i, 0, m) : 0;
      const Index end = lower ? m : std::clamp<Index>(j + c - i + 1, 0, m);
      std::copy(&a(i + first, j + c), &a(i + end, j + c), &copy(first, c));
    }
    for (Index r = 0; r < m; ++r) {
      const Index diagonal = i + r - j;
      for (Index c = lower ? std::max<Index>(diagonal + 1, 0) : 0; c < (lower ? n : std::min(diagonal, n)); ++c)
        copy(r, c) = hermitian ? conj(a(j + c, i + r)) : a(j + c, i + r);
      if (hermitian && diagonal >= 0 && diagonal < n) copy(r, diagonal) = real(copy(r, diagonal));
    }
    return {copy.data, m, n, 1, m, a.conjugate};
  }
};

}  // namespace rukh::linalg::cpu
