// The GPU's kernel for a TridiagonalPanel of a few large matrices, whose time goes into the barriers between blocks.
//
// It has two for each column, where the step has five. Every block finishes the latest column of W and makes the next
// reflector for itself, in its shared memory. The products with the panel's earlier columns, of which the step makes
// one for y and one for the next column of A, are made together.
#pragma once

#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

template <class T>
struct LargeTridiagonalPanel : TridiagonalPanel<T> {
  using TridiagonalPanel<T>::as, TridiagonalPanel<T>::ws, TridiagonalPanel<T>::es, TridiagonalPanel<T>::taus,
      TridiagonalPanel<T>::spare;
  static constexpr int kRowsEach = sizeof(T) <= 8 ? 8 : 4;
  static constexpr Index kMostOrder = kRowsEach * kMostTeamThreads;
  static_assert(kMostOrder * sizeof(T) <= kLocalBytes);

  Teamwork effort() const {
    return {.teams = as.count,
            .breadth = std::max(as.rows * as.rows, 2 * tuning::gpu::kGridBreadth),
            .local_bytes = as.rows * Index{sizeof(T)},
            .is_local_to_blocks = true};
  }

  __device__ void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b], w = ws[b];
    const int n = a.rows;
    const Team block = team.block();
    T* const v = team.local<T>();
    T* const products = spare[b].data;
    T* const next = products + 2 * w.cols;  // the column, less the update by all earlier ones but the latest
    T *y = next + n, *earlier_y = y + n;

    block.each(n, [&](Index i) { v[i] = a(i, 0); });
    team.sync();
    T alpha = 0;
    for (int j = 0; j < w.cols; ++j) {
      const int m = n - j - 1;
      if (team.leader()) a(j, j) = real(v[j]);
      if (m == 0) return;
      const Reflection<T> h = make_reflector(block, m, v + j + 1);
      block.once([&] { v[j + 1] = T(1); });
      if (team.leader()) es[b][j] = h.beta, taus[b][j] = h.tau;
      for (int i = j + 1 + team.rank(); i < n; i += team.size()) a(i, j) = v[i];

      // W's latest column is still on its way to memory, so its p comes from the y and the v that it is made of.
      team.hemv(y + j + 1, h.tau, a.block(j + 1, j + 1, m, m), v + j + 1);
      team.dots_by_blocks(2 * j, m, v + j + 1, products, h.tau, [&](int k) {
        return (k % 2 ? &a(0, k / 2) : k / 2 == j - 1 ? earlier_y : &w(0, k / 2)) + j + 1;
      });
      team.sync();
      subtract_earlier(team, a, w, j, products, alpha, y, next);
      team.sync();
      alpha = finish(team, w, j, h.tau, y, next, v);
      std::swap(y, earlier_y);
    }
  }

 private:
  /// y -= V p + W q and next := A's column j + 1, less V W^H + W V^H. `products` has p and q in turns.
  static __device__ void subtract_earlier(Team team, Matrix<T> a, Matrix<T> w, int j, const T* products, T alpha, T* y,
                                          T* next) {
    constexpr int kRows = 4, kLanes = Team::kWarp / kRows;
    const int lane = threadIdx.x % Team::kWarp;
#pragma unroll 1
    for (int top = j + 1 + team.warp_number() * kRows; top < a.rows; top += team.size() / kLanes) {
      const int i = std::min<int>(top + lane % kRows, a.rows - 1);
      const bool owns_row = lane < kRows && top + lane < a.rows;
      const T old_y = owns_row ? y[i] : T(0), old_next = a(i, j + 1);
      T for_y = 0, for_next = 0;
#pragma unroll 1
      for (int first = lane / kRows; first < j; first += 4 * kLanes) {
#pragma unroll
        for (int step = 0; step < 4; ++step) {
          const int k = std::min(first + step * kLanes, j - 1);
          const T q = products[2 * k + 1], p = products[2 * k] + (k == j - 1 ? conj(alpha) * q : T(0));
          const T y_term = a(i, k) * p + w(i, k) * q,
                  next_term = a(i, k) * conj(w(j + 1, k)) + w(i, k) * conj(a(j + 1, k));
          if (first + step * kLanes < j) for_y += y_term, for_next += next_term;
        }
      }
      for_y = Team::warp_sum<kRows>(for_y), for_next = Team::warp_sum<kRows>(for_next);
      if (owns_row) y[i] = old_y - for_y, next[i] = old_next - for_next;
    }
  }

  /// Stores W's column j, which is y + alpha v, and replaces v by A's next column. Returns alpha.
  static __device__ T finish(Team team, Matrix<T> w, int j, T tau, const T* y, const T* next, T* v) {
    const int top = j + 1 + threadIdx.x, last = w.rows - 1;
    const T head = y[j + 1];
    T ys[kRowsEach], nexts[kRowsEach], sum = 0;
#pragma unroll
    for (int k = 0; k < kRowsEach; ++k) {
      const int i = top + k * kMostTeamThreads;
      ys[k] = i <= last ? y[i] : T(0), nexts[k] = i <= last ? next[i] : T(0);
    }
#pragma unroll
    for (int k = 0; k < kRowsEach; ++k) {
      if (const int i = top + k * kMostTeamThreads; i <= last) sum += conj(ys[k]) * v[i];
    }
    const T alpha = T(-0.5) * tau * team.block().sum_of(sum);
#pragma unroll
    for (int k = 0; k < kRowsEach; ++k) {
      const int i = top + k * kMostTeamThreads;
      if (i > last) break;
      const T element = ys[k] + alpha * v[i];
      if (team.is_block(k)) w(i, j) = element;
      v[i] = nexts[k] - v[i] * conj(head + alpha) - element;
    }
    __syncthreads();
    return alpha;
  }
};

template <class T>
bool run_tridiagonal_panel(Device device, const TridiagonalPanel<T>& step) {
  const LargeTridiagonalPanel<T> large{step};
  const Index n = step.as.rows;
  if (n <= tuning::gpu::kLargeTridiagonal || n > large.kMostOrder || team_threads(large.effort()) != kMostTeamThreads)
    return false;
  run_kernel(*device.gpu(), large);
  return true;
}

}  // namespace rukh::linalg::gpu
