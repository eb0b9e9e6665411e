// All that the CPU's special forms know of an instruction set: its kernels and block sizes. A kernel runs on one
// thread, on operands that its caller has cut to fit the caches.
#pragma once

#include "libs/base/view.hpp"
#include "libs/dense/cpu/level.hpp"
#include "libs/dense/cpu/lookahead.hpp"

namespace rukh::linalg::cpu {

/// A, or the transpose of B, as `multiply` reads it: in panels of as many rows as a register tile has rows or columns.
template <class T>
struct Panels {
  const T* data;
  Index pitch;  ///< the panel that begins with row i is at data + i * pitch
  Index row_stride, step;
  bool conjugate, packed;

  static Panels in_place(Matrix<const T> a) {
    return {a.data, a.row_stride, a.row_stride, a.col_stride, a.conjugate, false};
  }
  /// `row` must begin a panel.
  Panels from(Index row) const { return {data + row * pitch, pitch, row_stride, step, conjugate, packed}; }
};

/// C := alpha A B + beta C. The rows of A and of C are adjacent in memory, and k > 0.
///
/// Every entry of A B is summed from zero in the order of k, whatever its place in a tile and however its operands
/// are stored. So cutting m and n, and packing or not, never changes a bit.
template <class T>
struct Product {
  Index m, n, k;
  T alpha;
  Panels<T> a, b;
  T beta;
  T* c;
  Index ldc;
};

/// The greatest k of `multiply_tall`, and the most bytes in a row of its B.
inline constexpr Index kTallDepth = 40, kTallBytes = 512;
/// The largest triangle that `solve` and `multiply_triangle` take.
inline constexpr Index kMaxSolveOrder = 256;
/// The most rows and columns that `factor_group` takes, and the most matrices in a group on any instruction set.
inline constexpr Index kMaxGroupOrder = 48, kMaxGroupSize = 16;
/// Stands for the step of the first zero pivot when there is none.
inline constexpr Index kNoZeroPivot = INT64_MAX;

constexpr Index small_work_size(Index rows, Index cols) { return (rows + 16) * (cols + 40); }

/// Matrices of one shape, each of which gets one lane of every vector.
template <class T>
struct Group {
  Index rows, cols, ld;
  bool pivoting;
  T* matrices[kMaxGroupSize];                          ///< a short group repeats a matrix
  std::int32_t pivots[kMaxGroupOrder][kMaxGroupSize];  ///< out: by step and lane
  Index zero_pivot[kMaxGroupSize];                     ///< out
};

template <class T>
struct Kernels {
  Index vector_bytes;
  Index tile_rows, tile_cols;  ///< of `multiply`'s register tile
  Index depth;                 ///< gemm sums this many terms before it adds them to C
  Index strip_cols;            ///< the right-hand sides that `solve` takes at a time
  Index leaf_cols;             ///< the most columns of `factor_leaf`
  Index group_size;            ///< the matrices of `factor_group`

  void (*multiply)(const Product<T>& product, Lookahead& ahead);
  /// The same, for operands in place, of which A is much the larger and comes from memory.
  void (*multiply_tall)(const Product<T>& product, Lookahead& ahead);
  /// The same for the triangle `fill` of C, whose diagonal has the entries (j + offset, j).
  void (*multiply_part)(const Product<T>& product, Fill fill, Index offset);

  /// to := from, where `to` is column-major and `from` has either order.
  void (*copy)(const T* from, Index row_stride, Index col_stride, T* to, Index ld, Index rows, Index cols);
  /// Copy A, or the transpose of B, into `packed`, which has room for whole panels.
  Panels<T> (*pack_a)(Matrix<const T> a, T* packed);
  Panels<T> (*pack_b)(Matrix<const T> b_transposed, T* packed);

  /// C := alpha A^-1 B, and C := alpha A B, for a triangle A that is not conjugated. C may be B. Columns of B do not
  /// affect each other's bits.
  using Triangular = void (*)(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c,
                              Lookahead& ahead);
  Triangular solve, multiply_triangle;

  /// P A = L U for a column-major A with rows >= cols. Null `pivots` means no pivoting. Advances `ahead` once for each
  /// column, and returns the step of the first zero pivot.
  Index (*factor_leaf)(Matrix<T> a, Index* pivots, Lookahead& ahead);

  /// The same for any shape that fits the cache. `work` has small_work_size elements.
  Index (*factor_small)(Matrix<T> a, Index* pivots, T* work, Lookahead& ahead);

  /// P A = L U for each matrix. `work` has room for all their elements.
  void (*factor_group)(Group<T>& group, T* work, Lookahead& ahead);

  /// Copies with stores that bypass the caches.
  void (*stream)(const T* from, T* to, Index size);

  /// Roughly what this many multiply-adds cost.
  double cycles(double terms) const { return terms * (kIsComplex<T> ? 2 : 1) * sizeof(T) / (2.0 * vector_bytes); }
};

template <class T, Level kLevel>
Kernels<T> kernels_for();

/// Those of the chosen level.
template <class T>
const Kernels<T>& kernels();

/// The size of one core's second-level cache. It may shape blocks of m and n, but nothing that orders a sum.
Index level2_bytes();

}  // namespace rukh::linalg::cpu
