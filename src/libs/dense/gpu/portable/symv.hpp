// The product of a symmetric or Hermitian matrix and a vector. A matrix that stays in the cache is read twice by one
// kernel. A larger one is read once, by tiles, whose sums a second kernel adds up.
#pragma once

#include "libs/dense/gpu/portable/gemv.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Stores element i of y, given the sum beside the diagonal.
template <class T>
RUKH_DEVICE void finish_symv(const Symv<T>& step, Index b, Index i, T sum) {
  const T alpha = step.alpha.get();
  if (alpha != T(0)) sum += step.hermitian ? real(step.a[b](i, i)) * step.x[b][i] : step.a[b](i, i) * step.x[b][i];
  step.y[b][i] = blend(alpha, sum, step.beta.get(), step.y[b][i]);
}

constexpr int kSymvRows = kLevel2Threads / 32;

/// A block has kSymvRows elements. A warp goes down the column of each, and then all go along their rows together.
template <class T>
__global__ void __launch_bounds__(kLevel2Threads) symv_kernel(Symv<T> step) {
  __shared__ T of_columns[kSymvRows];
  const int thread = threadIdx.y * kSymvRows + threadIdx.x;
  const Index b = blockIdx.y, top = Index{blockIdx.x} * kSymvRows, n = step.y.size;
  T sum = 0;
#pragma unroll 1
  for (int down = 1; down >= 0; --down) {
    const Index out = top + (down ? thread / 32 : threadIdx.x);
    sum = 0;
    if (out < n && step.alpha.get() != T(0))
      sum = line_product(step.a.strict(step.fill)[b], step.x[b], down == 1, down && step.hermitian, out,
                         down ? thread % 32 : threadIdx.y, 32);
    if (!down) break;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) sum += shuffle<32>(sum, (thread ^ distance) % 32);
    if (thread % 32 == 0) of_columns[thread / 32] = sum;
  }
  sum = sum_along(true, sum);
  if (threadIdx.y == 0 && top + thread < n) finish_symv(step, b, top + thread, sum + of_columns[thread]);
}

constexpr int kTile = 128;

/// The sums of S x and S^T x over each square tile of some columns of S, the part of A beside its diagonal.
template <class T>
struct TileSums {
  Index first;          ///< of those columns
  Matrices<T> of_rows;  ///< a column for each column of tiles
  Matrices<T> of_cols;  ///< a column for each row of tiles
};

/// A block reads one tile, once for both products. A lane has four rows, and its warp takes four columns at a time.
template <class T>
__global__ void __launch_bounds__(kLevel2Threads)
    mirrored_kernel(Scalar<T> alpha, Operator<T> m, Vectors<const T> xs, TileSums<T> sums) {
  constexpr int kWarps = kLevel2Threads / 32, kHeight = kTile / 32, kWidth = 4;
  __shared__ T row_sums[kWarps][kTile], factors[kTile];
  const int lane = threadIdx.x, warp = threadIdx.y, thread = warp * 32 + lane;
  const Index b = blockIdx.z, top = Index{blockIdx.x} * kTile, left = sums.first + Index{blockIdx.y} * kTile;
  if (alpha.get() == T(0) || top >= m.a.end_row(left + kTile - 1) || top + kTile <= m.a.first_row(left)) return;
  const Band<const T> a = m.a[b];
  const Vector<const T> x = xs[b];
  if (thread < kTile) factors[thread] = left + thread < a.cols ? x[left + thread] : T(0);
  T own[kHeight], across[kHeight] = {};
#pragma unroll
  for (int r = 0; r < kHeight; ++r) own[r] = top + lane + 32 * r < a.rows ? x[top + lane + 32 * r] : T(0);
  __syncthreads();

  // In the tile's numbering, element (i, j) exists if i - j is from -above to below, and both are in range.
  const int above = at_most(2 * kTile, a.above + top - left + kTile) - kTile + lane;
  const int below = at_most(2 * kTile, a.below + left - top + kTile) - kTile - lane;
  const int rows = at_most(kTile, a.rows - top) - lane, cols = at_most(kTile, a.cols - left);
#pragma unroll 1
  for (int col = warp * kWidth; col < kTile; col += kWarps * kWidth) {
    T elements[kWidth][kHeight], down[kWidth] = {};
    const auto exists = [&](int r, int c) {
      return (32 * r >= col + c - above) & (32 * r <= col + c + below) & (32 * r < rows) & (col + c < cols);
    };
    const T* column = &a(top + lane, left + col);
    Index hop = a.step + a.growth * (left + col);
#pragma unroll
    for (int c = 0; c < kWidth; ++c, column += hop += a.growth) {
#pragma unroll
      for (int r = 0; r < kHeight; ++r) elements[c][r] = exists(r, c) ? column[32 * r] : T(0);
    }
    __builtin_amdgcn_wave_barrier();  // or ptxas waits for each load in turn
#pragma unroll
    for (int c = 0; c < kWidth; ++c) {
      const T factor = factors[col + c];
#pragma unroll
      for (int r = 0; r < kHeight; ++r) {
        if (!exists(r, c)) continue;
        across[r] = multiply_add(elements[c][r], factor, across[r]);
        down[c] = multiply_add(m.conjugate ? conj(elements[c][r]) : elements[c][r], own[r], down[c]);
      }
    }
    // The first two exchanges also deal the columns out, each to eight lanes.
#pragma unroll
    for (int half = kWidth / 2; half > 0; half /= 2) {
      const bool later = lane & 8 * half;
#pragma unroll
      for (int c = 0; c < half; ++c) {
        const T low = down[c], high = down[c + half];
        down[c] = (later ? high : low) + shuffle<32>(later ? low : high, lane ^ 8 * half);
      }
    }
    down[0] = group_sum(down[0], 8);
    if (lane % 8 == 0) sums.of_cols[b](left - sums.first + col + lane / 8, blockIdx.x) = down[0];
  }
#pragma unroll
  for (int r = 0; r < kHeight; ++r) row_sums[warp][lane + 32 * r] = across[r];
  __syncthreads();
  if (thread >= kTile) return;
  T sum = 0;
#pragma unroll
  for (const auto& part : row_sums) sum += part[thread];
  sums.of_rows[b](top + thread, blockIdx.y) = sum;
}

/// Adds the sums of the tiles that `mirrored_kernel` has read to y. With the first columns come D x and beta.
template <class T>
__global__ void __launch_bounds__(kLevel2Threads) add_tiles_kernel(Symv<T> step, TileSums<T> sums) {
  const Index b = blockIdx.y, i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index first = sums.first, cols = sums.of_cols.rows;
  const BandShape shape = step.a.strict(step.fill);
  const T alpha = step.alpha.get();
  T sum = 0;
  const auto add_tiles = [&](Matrix<T> tiles, Index row, Index begin, Index end) __attribute__((always_inline)) {
    in_bursts<4>(
        begin / kTile + threadIdx.y, begin < end ? ceil_div(end, kTile) : 0, blockDim.y,
        [&](int tile) { return tiles(row, tile); }, [&](int, T term) { sum += term; });
  };
  if (i < step.y.size && alpha != T(0)) {
    add_tiles(sums.of_rows[b], i, std::max<Index>(shape.first_col(i) - first, 0),
              std::min(shape.end_col(i) - first, cols));
    if (i >= first && i < first + cols) add_tiles(sums.of_cols[b], i - first, shape.first_row(i), shape.end_row(i));
  }
  sum = sum_along(true, sum);
  if (threadIdx.y != 0 || i >= step.y.size) return;
  if (first == 0) return finish_symv(step, b, i, sum);
  step.y[b][i] = blend(alpha, sum, T(1), step.y[b][i]);
}

/// For as many columns at a time as have room for their sums. False if that is none.
template <class T>
bool multiply_by_tiles(Gpu& gpu, const Symv<T>& step) {
  const Index count = step.y.count, tiles = ceil_div(step.y.size, kTile), size = tiles * kTile;
  const Index group = std::min<Index>(tiles, Gpu::kScratchBytes / sizeof(T) / (2 * size * count));
  T* const scratch = static_cast<T*>(gpu.scratch());
  for (Index done = 0; group > 0 && done < tiles; done += group) {
    const Index across = std::min(group, tiles - done);
    const TileSums<T> sums{done * kTile, Matrices<T>::packed(scratch, count, size, across),
                           Matrices<T>::packed(scratch + count * size * across, count, across * kTile, tiles)};
    launch(gpu, mirrored_kernel<T>, dim3(tiles, across, count), dim3(32, kLevel2Threads / 32), step.alpha,
           step.beside_diagonal(T(1)).m, step.x, sums);
    launch(gpu, add_tiles_kernel<T>, dim3(size / 16, count), dim3(16, kLevel2Threads / 16), step, sums);
  }
  return group > 0;
}

}  // namespace

template <class T>
void run_symv(Device device, const Symv<T>& step) {
  using namespace tuning::gpu;
  constexpr Index kMostProblems = 65535;
  Gpu& gpu = *device.gpu();
  const Index n = step.y.size, count = step.y.count, height = step.a.height();
  const bool is_large = static_cast<double>(n) * height * count * sizeof(T) / 2 > kSymvOnceBytes;
  if (is_large && height >= std::max(n / 2, kSymvOnceHeight) && multiply_by_tiles(gpu, step)) return;
  if (count > kMostProblems || (height < kSymvNarrowBand && n * count > kBusyThreads / 32)) return step(device);
  launch(gpu, symv_kernel<T>, dim3(ceil_div(n, kSymvRows), count), dim3(kSymvRows, 32), step);
}

}  // namespace rukh::linalg::gpu
