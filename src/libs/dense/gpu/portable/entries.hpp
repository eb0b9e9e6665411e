// geam and dgmm, which only the memory's speed should limit. A thread has a few neighbouring entries of a row, and
// reads all before it writes any. So it also uses whole sectors of an operand that is transposed.
#pragma once

#include "libs/dense/gpu/portable/launch.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

template <class T>
inline constexpr int kEntriesInRow = sizeof(T) == 4 ? 8 : 4;

/// The entries of C from (i, j) on, of which the first `count` exist.
template <class T>
__device__ __forceinline__ void find_entries(const Geam<T>& step, Index problem, Index i, Index j, int count,
                                             T (&entries)[kEntriesInRow<T>]) {
  const T p = step.alpha.get(), q = step.beta.get();
  const Matrix<const T> a = p == T(0) ? Matrix<const T>{} : step.as[problem];
  const Matrix<const T> b = q == T(0) ? Matrix<const T>{} : step.bs[problem];
  T others[kEntriesInRow<T>];
#pragma unroll
  for (int n = 0; n < kEntriesInRow<T>; ++n) {
    entries[n] = n < (p == T(0) ? 0 : count) ? a(i, j + n) : T(0);
    others[n] = n < (q == T(0) ? 0 : count) ? b(i, j + n) : T(0);
  }
#pragma unroll
  for (int n = 0; n < kEntriesInRow<T>; ++n)
    entries[n] = p * (a.conjugate ? conj(entries[n]) : entries[n]) + q * (b.conjugate ? conj(others[n]) : others[n]);
}

template <class T>
__device__ __forceinline__ void find_entries(const Dgmm<T>& step, Index problem, Index i, Index j, int count,
                                             T (&entries)[kEntriesInRow<T>]) {
  const Matrix<const T> a = step.as[problem];
  const Vector<const T> x = step.xs[problem];
  T factors[kEntriesInRow<T>];
#pragma unroll
  for (int n = 0; n < kEntriesInRow<T>; ++n)
    entries[n] = n < count ? a(i, j + n) : T(0), factors[n] = n < count ? x[step.from_left ? i : j + n] : T(0);
#pragma unroll
  for (int n = 0; n < kEntriesInRow<T>; ++n) entries[n] *= factors[n];
}

template <class T, class Step>
__global__ void __launch_bounds__(kMostLightThreads) entries_kernel(const Step step, const unsigned blocks_down) {
  const Index i = Index{blockIdx.x % blocks_down} * blockDim.x + threadIdx.x;
  const Index j = (Index{blockIdx.x / blocks_down} * blockDim.y + threadIdx.y) * kEntriesInRow<T>;
  if (i >= step.cs.rows || j >= step.cs.cols) return;
  const int count = std::min<Index>(step.cs.cols - j, +kEntriesInRow<T>);
  T entries[kEntriesInRow<T>];
  find_entries(step, blockIdx.y, i, j, count, entries);
  const Matrix<T> c = step.cs[blockIdx.y];
#pragma unroll
  for (int n = 0; n < kEntriesInRow<T>; ++n)
    if (n < count) c(i, j + n) = entries[n];
}

template <class T, class Step>
bool run_by_entries(Gpu& gpu, const Step& step, bool turns) {
  const Matrices<T> c = step.cs;
  const Index groups = ceil_div(c.cols, kEntriesInRow<T>);
  if (c.cols < kEntriesInRow<T> || c.rows < 16 || c.rows * groups < kMostLightThreads) return false;
  const unsigned across = power_of_two(groups, kMostLightThreads / power_of_two(c.rows, turns ? 32 : 128));
  const dim3 block(kMostLightThreads / across, across);
  const Index down = ceil_div(c.rows, block.x), blocks = down * ceil_div(groups, across);
  const dim3 grid = capped_grid(blocks, c.count);
  if (grid.x < blocks || grid.y < c.count) return false;
  launch(gpu, entries_kernel<T, Step>, grid, block, step, down);
  return true;
}

template <class T>
bool run_geam(Device device, const Geam<T>& step) {
  return run_by_entries<T>(*device.gpu(), step, step.as.row_stride != 1 || step.bs.row_stride != 1);
}

template <class T>
bool run_dgmm(Device device, const Dgmm<T>& step) {
  return run_by_entries<T>(*device.gpu(), step, false);
}

}  // namespace rukh::linalg::gpu
