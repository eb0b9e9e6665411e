// The GPU's kernel for a QrPanel of a few tall matrices.
#pragma once

#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

/// A block keeps a few columns in its registers. It applies the earlier reflectors as they appear, and then makes its
/// own. So blocks form a pipeline with no barrier, and only one column in kCols waits for memory.
template <class T>
struct TallQr : QrPanel<T> {
  using QrPanel<T>::as, QrPanel<T>::taus;
  static constexpr int kThreads = kMostTeamThreads, kRows = sizeof(T) <= 8 ? 8 : 4, kCols = 4;
  static constexpr Index kMostRows = kRows * kThreads;

  Teamwork effort() const {
    return {.teams = as.count,
            .breadth = 2 * tuning::gpu::kGridBreadth,
            .local_bytes = (kMostRows + kCols) * Index{sizeof(T)},
            .is_local_to_blocks = true};
  }

  __device__ void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b];
    const Vector<T> tau = taus[b];
    const int m = a.rows, n = a.cols;
    T* const x = team.local<T>();
    int made = 0;
#pragma unroll 1
    for (int first = team.block_number() * kCols; first < n; first += team.blocks() * kCols) {
      T columns[kCols][kRows], v[kRows];
#pragma unroll
      for (int c = 0; c < kCols; ++c)
        my_rows([&](int k, int i) { columns[c][k] = i < m && first + c < n ? (&a(0, first + c))[i] : T(0); });
#pragma unroll 1
      for (int j = 0; j < std::min(first + kCols, n); ++j) {
        T* const stored = &a(0, j);
        T own_tau;
        if (j < first) {
          if (j >= made) made = team.await(j + 1);
          my_rows([&](int k, int i) { v[k] = i > j && i < m ? stored[i] : T(i == j ? 1 : 0); });
          own_tau = tau[j];
        } else {
          // The columns move one place to the left, so that every index of a register is a constant.
          my_rows([&](int k, int i) {
            x[i] = columns[0][k];
#pragma unroll
            for (int c = 1; c < kCols; ++c) columns[c - 1][k] = columns[c][k];
          });
          __syncthreads();
          const Reflection<T> h = make_reflector(team.block(), m - j, x + j);
          my_rows([&](int k, int i) {
            if (i < m) stored[i] = i == j ? h.beta : x[i];
            v[k] = i > j && i < m ? x[i] : T(i == j ? 1 : 0);
          });
          if (threadIdx.x == 0) tau[j] = h.tau;
          team.publish(j + 1);
          own_tau = j + 1 < first + kCols ? h.tau : T(0);
        }
        if (own_tau != T(0)) reflect(v, conj(own_tau), columns, x);
      }
    }
  }

 private:
  /// Calls visit(k, i) for this thread's k-th row i.
  template <class Visit>
  static __device__ __forceinline__ void my_rows(Visit visit) {
#pragma unroll
    for (int k = 0; k < kRows; ++k) visit(k, static_cast<int>(threadIdx.x) + k * kThreads);
  }

  /// A warp finishes each product, which takes far fewer shuffles than sums by all.
  static __device__ __forceinline__ void reflect(const T (&v)[kRows], T tau, T (&columns)[kCols][kRows], T* shared) {
    T* const amounts = shared + kMostRows;
#pragma unroll
    for (int c = 0; c < kCols; ++c) {
      T sum = 0;
      my_rows([&](int k, int) { sum += conj(v[k]) * columns[c][k]; });
      shared[c * kThreads + threadIdx.x] = sum;
    }
    __syncthreads();
    if (const int c = threadIdx.x / Team::kWarp, lane = threadIdx.x % Team::kWarp; c < kCols) {
      T sums[2] = {};
#pragma unroll
      for (int k = 0; k < kThreads / Team::kWarp; ++k) sums[k % 2] += shared[c * kThreads + k * Team::kWarp + lane];
      const T amount = tau * Team::warp_sum(sums[0] + sums[1]);
      if (lane == 0) amounts[c] = amount;
    }
    __syncthreads();
#pragma unroll
    for (int c = 0; c < kCols; ++c) my_rows([&](int k, int) { columns[c][k] -= amounts[c] * v[k]; });
  }
};

template <class T>
bool factor_tall_qr(Gpu& gpu, const QrPanel<T>& step) {
  const TallQr<T> tall{step};
  const Matrices<T> a = step.as;
  if (a.rows < a.cols || a.rows > tall.kMostRows || team_threads(tall.effort()) != tall.kThreads) return false;
  run_kernel(gpu, tall);
  return true;
}

}  // namespace rukh::linalg::gpu
