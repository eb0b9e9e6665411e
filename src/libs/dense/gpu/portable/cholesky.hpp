// The GPU's kernel for a CholeskyPanel, with a row in the registers of each thread.
//
// Every block factors the top square for itself, and takes some of the rows below along, so no block waits for another.
// The last one to have read the square is the one that overwrites it.
#pragma once

#include "libs/dense/gpu/portable/launch.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

inline constexpr int kCholeskyThreads = 128;

template <class T, int kWidth>
__global__ void __launch_bounds__(kCholeskyThreads)
    cholesky_kernel(const CholeskyPanel<T> panel, const unsigned blocks) {
  using R = Real<T>;
  constexpr int kChunk = kWidth / 4;
  __shared__ __attribute__((aligned(16))) T columns[2][kWidth];
  __shared__ bool is_last;
  const Index b = blockIdx.x / blocks;
  if (!panel.is_first && panel.infos.failed(b)) return;

  const Matrix<T> a = panel.as[b];
  const int n = a.cols, t = threadIdx.x;
  const bool in_square = t < kWidth;
  const Index i = in_square ? t : n + Index{blockIdx.x % blocks} * (kCholeskyThreads - kWidth) + (t - kWidth);
  const int length = i >= (in_square ? n : a.rows) ? 0 : in_square ? t + 1 : n;
  T* const own = &a(i, 0);
  T row[kWidth];
#pragma unroll
  for (int k = 0; k < kWidth; ++k) row[k] = k < length ? own[k * a.col_stride] : T(0);
  if (blocks > 1) {
    __syncthreads();
    if (t == 0)
      __threadfence(),
          is_last = atomicInc(reinterpret_cast<unsigned*>(panel.tickets[b].data), blocks - 1) == blocks - 1;
    __syncthreads();
  }
  const bool has_square = blocks == 1 || is_last;
  const int stored = in_square && !has_square ? 0 : length;

  // Each step moves the row one place to the left, so that every index of a register is a constant.
  int j = 0;
#pragma unroll 1
  for (; j < n; ++j) {
    T* const column = columns[j % 2];
    if (in_square) column[(t - j) & (kWidth - 1)] = row[0];
    __syncthreads();
    const R pivot = real(column[0]);
    if (!(pivot > 0)) break;
    const R root = square_root(pivot), scale = 1 / root;
    const T element = row[0] * scale, factor = element * scale;
    if (j < stored) own[j * a.col_stride] = t == j ? root : element;
#pragma unroll
    for (int first = 0; first < kWidth; first += kChunk) {
      if (first >= n - j) break;
#pragma unroll
      for (int k = std::max(first, 1); k < first + kChunk; ++k) row[k - 1] = row[k] - factor * conj(column[k]);
    }
  }
  if (!has_square) return;
  if (j == n && t == 0 && panel.is_first) panel.infos.clear(b);
  if (j < n && t == j) own[j * a.col_stride] = real(row[0]), panel.infos.set(b, j);
}

template <class T>
void factor_cholesky_panel(Gpu& gpu, const CholeskyPanel<T>& panel) {
  constexpr int kNarrow = 32, kWide = CholeskyPanel<T>::kMostOrder;
  const Index below = panel.as.rows - panel.as.cols, width = panel.as.cols <= kNarrow ? kNarrow : kWide;
  const unsigned blocks = std::max<Index>(ceil_div(below, kCholeskyThreads - width), 1);
  launch(gpu, width == kNarrow ? cholesky_kernel<T, kNarrow> : cholesky_kernel<T, kWide>, panel.as.count * blocks,
         below > 0 ? kCholeskyThreads : width, panel, blocks);
}

}  // namespace rukh::linalg::gpu
