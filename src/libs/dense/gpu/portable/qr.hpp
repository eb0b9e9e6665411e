// The GPU's kernels for a QrPanel of many small matrices, and of a few tall ones.
#pragma once

#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

/// Each matrix is in shared memory, and a thread has a column.
template <class T>
struct SmallQr : QrPanel<T> {
  using QrPanel<T>::as, QrPanel<T>::taus;

  Teamwork effort() const { return {as.count, 4 * as.cols, (as.rows | 1) * as.cols * Index{sizeof(T)}}; }

  __device__ void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b], r{team.local<T>(), a.rows, a.cols, 1, a.rows | 1};
    team.each(a.rows, a.cols, [=](Index i, Index j) { r(i, j) = a(i, j); });
    for (int j = 0; j < taus.size; ++j) {
      const int m = a.rows - j;
      T* const v = &r(j, j);
      const Reflection<T> h = make_reflector(team, m, v);
      if (team.leader()) v[0] = h.beta, taus[b][j] = h.tau;
      team.each(h.tau == T(0) ? 0 : a.cols - j - 1, [=](Index k) {
        T* __restrict const y = &r(j, j + 1 + k);
        T amount = y[0];
#pragma unroll 4
        for (int i = 1; i < m; ++i) amount += conj(v[i]) * y[i];
        y[0] -= amount *= conj(h.tau);
#pragma unroll 4
        for (int i = 1; i < m; ++i) y[i] -= amount * v[i];
      });
    }
    team.each(a.rows, a.cols, [=](Index i, Index j) { a(i, j) = r(i, j); });
  }
};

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
bool run_qr_panel(Device device, const QrPanel<T>& step) {
  using namespace tuning::gpu;
  const SmallQr<T> small{step};
  const TallQr<T> tall{step};
  const Matrices<T> a = step.as;
  const bool is_small = a.count >= kSmallQrCount && a.rows <= kSmallQrRows && small.effort().local_bytes <= kLocalBytes;
  const bool is_tall = a.rows > (a.count <= kTallQrFew ? kTallQrRowsOfFew : kTallQrRows) && a.rows >= a.cols &&
                       a.rows <= tall.kMostRows && team_threads(tall.effort()) == tall.kThreads;
  if (is_small)
    run_kernel(*device.gpu(), small);
  else if (is_tall)
    run_kernel(*device.gpu(), tall);
  return is_small || is_tall;
}

}  // namespace rukh::linalg::gpu
