// The GPU's kernel for the Cholesky factorisation of many small matrices, with a row in the registers of each thread.
#pragma once

#include "libs/dense/gpu/portable/launch.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

template <class T, int kWidth>
__global__ void __launch_bounds__(kWidth) cholesky_kernel(const CholeskyBlock<T> step) {
  using R = Real<T>;
  constexpr int kChunk = kWidth / 4;
  __shared__ __attribute__((aligned(16))) T columns[2][kWidth];
  const Index b = blockIdx.x;
  if (step.has_failed(b)) return;

  const Matrix<T> a = step.as[b];
  const int n = a.cols, t = threadIdx.x, length = t < n ? t + 1 : 0;
  T* const own = &a(t, 0);
  T row[kWidth];
#pragma unroll
  for (int k = 0; k < kWidth; ++k) row[k] = k < length ? own[k * a.col_stride] : T(0);

  // Each step moves the row one place to the left, so that every index of a register is a constant.
  int j = 0;
#pragma unroll 1
  for (; j < n; ++j) {
    T* const column = columns[j % 2];
    column[(t - j) & (kWidth - 1)] = row[0];
    __syncthreads();
    const R pivot = real(column[0]);
    if (!(pivot > 0)) break;
    const R root = square_root(pivot), scale = 1 / root;
    const T element = row[0] * scale, factor = element * scale;
    if (j < length) own[j * a.col_stride] = t == j ? root : element;
#pragma unroll
    for (int first = 0; first < kWidth; first += kChunk) {
      if (first >= n - j) break;
#pragma unroll
      for (int k = std::max(first, 1); k < first + kChunk; ++k) row[k - 1] = row[k] - factor * conj(column[k]);
    }
  }
  if (j < n && t == j) own[j * a.col_stride] = real(row[0]);
  if (t == 0) step.report(b, j);
}

template <class T>
void factor_small_cholesky(Gpu& gpu, const CholeskyBlock<T>& step) {
  constexpr int kNarrow = 32, kWide = tuning::gpu::kUnpivotedWidth<T>;
  const bool is_narrow = step.as.cols <= kNarrow;
  launch(gpu, is_narrow ? cholesky_kernel<T, kNarrow> : cholesky_kernel<T, kWide>, step.as.count,
         is_narrow ? kNarrow : kWide, step);
}

}  // namespace rukh::linalg::gpu
