// What all gemm kernels share: which tile of C and which slice of the sum a block has, and how its sums reach C.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"

namespace rukh::linalg::gpu {
namespace {

/// C := alpha A B^T + beta C, for a column-major C. The sum is cut into slices of `slice_depth` terms, and slice s
/// goes to the C that lies s `slice_stride` elements on.
template <class T>
struct TiledProduct {
  Scalar<T> alpha, beta;
  Matrices<const T> a, b;
  Matrices<T> c;
  Fill fill;
  unsigned tile_rows, tile_cols;
  Index slice_depth, slice_stride;
};

template <class T, int kRows, int kCols>
class Tile {
 public:
  RUKH_DEVICE Tile(const TiledProduct<T>& product, Index problem) : product_(product), problem_(problem) {
    constexpr unsigned kBand = tuning::gpu::kGemmBandTiles;
    const unsigned tiles = product.tile_rows * product.tile_cols;
    slice_ = block_index() / tiles;
    const unsigned tile = block_index() % tiles;
    const unsigned band = tile / (kBand * product.tile_cols), within = tile % (kBand * product.tile_cols);
    const unsigned height = __builtin_elementwise_min(kBand, product.tile_rows - band * kBand);
    row_ = Index{band * kBand + within % height} * kRows;
    col_ = Index{within / height} * kCols;
  }

  RUKH_DEVICE int rows() const { return at_most(kRows, product_.c.rows - row_); }
  RUKH_DEVICE int cols() const { return at_most(kCols, product_.c.cols - col_); }

  RUKH_DEVICE bool outside_fill() const {
    return !contains(product_.fill, row_ + kRows - 1, col_) && !contains(product_.fill, row_, col_ + kCols - 1);
  }

  /// The number of terms to sum. If there are none, A and B may be null.
  RUKH_DEVICE Index depth() const {
    if (product_.a.cols == 0 || product_.alpha.get() == T(0)) return 0;
    return __builtin_elementwise_min(product_.slice_depth, product_.a.cols - first_term());
  }

  RUKH_DEVICE Matrix<const T> a() const {
    return matrix_of(product_.a, problem_).block(row_, first_term(), rows(), depth());
  }
  RUKH_DEVICE Matrix<const T> b() const {
    return matrix_of(product_.b, problem_).block(col_, first_term(), cols(), depth());
  }
  RUKH_DEVICE T* c(int i, int j) const {
    return &matrix_of(product_.c, problem_)(0, col_ + j) + row_ + i + slice_ * product_.slice_stride;
  }

  /// Updates the entries (row + i kRowStep, col + col_offset(j)) with sum(i, j). Reads are issued kBurst columns at a
  /// time, since the compiler may not move them above a write.
  template <int kHeight, int kRowStep, int kWidth, int kBurst, class ColOffset, class Sum>
  RUKH_DEVICE void update(int row, int col, ColOffset col_offset, Sum sum) const {
    const bool summed = depth() > 0;
    const T alpha = summed ? product_.alpha.get() : T(0), beta = product_.beta.get();
    if (!summed && beta == T(1)) return;

    const bool reading = beta != T(0);
    T* const corner = c(row, col);
    const auto update_where = [&](auto present) __attribute__((always_inline)) {
#pragma unroll
      for (int first = 0; first < kWidth; first += kBurst) {
        T* columns[kBurst];
        T old[kBurst][kHeight];
#pragma unroll
        for (int j = 0; j < kBurst; ++j) {
          columns[j] = corner + col_offset(first + j) * product_.c.col_stride;
#pragma unroll
          for (int i = 0; i < kHeight; ++i)
            old[j][i] = present(i, first + j) && reading ? columns[j][i * kRowStep] : T(0);
        }
#pragma unroll
        for (int j = 0; j < kBurst; ++j)
#pragma unroll
          for (int i = 0; i < kHeight; ++i)
            if (present(i, first + j))
              columns[j][i * kRowStep] = multiply_add(alpha, sum(i, first + j), scaled(beta, old[j][i]));
      }
    };
    if (rows() == kRows && cols() == kCols && contains(product_.fill, row_, col_ + kCols - 1) &&
        contains(product_.fill, row_ + kRows - 1, col_))
      return update_where([](int, int) { return true; });

    // Each column has one range of rows, counted from the thread's first.
    const int diagonal = at_most(2 * kFar, col_ + col - row_ - row + kFar) - kFar;
    const int lowest = product_.fill == Fill::lower ? diagonal : -kFar;
    const int beyond = product_.fill == Fill::upper ? diagonal + 1 : kFar;
    const int rows_left = rows() - row, cols_left = cols() - col;
    update_where([&](int i, int j) {
      const int end = col_offset(j) < cols_left ? __builtin_elementwise_min(rows_left, beyond + col_offset(j)) : 0;
      return (i * kRowStep >= lowest + col_offset(j)) & (i * kRowStep < end);
    });
  }

 private:
  static constexpr int kFar = kRows + kCols;

  RUKH_DEVICE Index first_term() const { return slice_ * product_.slice_depth; }

  const TiledProduct<T>& product_;
  Index problem_, row_, col_;
  unsigned slice_;
};

}  // namespace
}  // namespace rukh::linalg::gpu
