// Applies any number of short reflectors in one launch. A warp keeps a column of C in its registers.
#pragma once

#include "libs/dense/gpu/portable/householder.hpp"

namespace rukh::linalg::gpu {
namespace {

/// For views of any strides, with up to 32 kHeight rows.
template <class T, int kHeight>
struct ColumnReflections {
  using Arguments = ApplyReflectors<T>;
  static constexpr int kThreads = 128, kResident = 2;
  static constexpr int kBurst = std::min<int>(256 / (kHeight * sizeof(T)), 8);  ///< reflectors that are read together

  struct Reflector {
    T v[kHeight], tau;
  };

  static RUKH_DEVICE void run(const ApplyReflectors<T>& step, Index /*problem*/) {
    const int cols = step.cs.cols, index = block_index() * (kThreads / 32) + warp_index(), lane = lane_index();
    const int problem = index / cols, col = index % cols, rows = step.cs.rows;
    if (problem >= step.cs.count) return;
    const Matrix<T> v = matrix_of(step.vs, problem), c = matrix_of(step.cs, problem);
    const T* const taus = in_global_memory(step.taus[problem].data);
    T y[kHeight];
#pragma unroll
    for (int r = 0; r < kHeight; ++r) y[r] = 32 * r + lane < rows ? c(32 * r + lane, col) : T(0);

    // Where V is conjugated, it is left as it is stored, and all else is conjugated.
    const auto conjugate_if = [&](bool wanted) {
#pragma unroll
      for (T& element : y) element = wanted ? conj(element) : element;
    };
    conjugate_if(c.conjugate != v.conjugate);
    const int count = step.is_identity ? at_most(col + 1, step.taus.size) : step.taus.size;
    const auto load = [&](int done) __attribute__((always_inline)) {
      const int j = step.adjoint ? done : count - 1 - done;
      const T* element = &v(lane, j);
      Reflector h;
#pragma unroll
      for (int r = 0, i = lane; r < kHeight; ++r, i += 32, element += 32 * v.row_stride)
        h.v[r] = i > j && i < rows ? *element : T(i == j ? 1 : 0);
      h.tau = taus[j * step.taus.stride];
      return h;
    };
    in_bursts<kBurst>(0, count, 1, load, [&](int, const Reflector& h) __attribute__((always_inline)) {
      T sums[2] = {};
#pragma unroll
      for (int r = 0; r < kHeight; ++r) sums[r % 2] = multiply_add(conj(h.v[r]), y[r], sums[r % 2]);
      const T amount = -(step.adjoint != v.conjugate ? conj(h.tau) : h.tau) * group_sum(sums[0] + sums[1], 32);
      if (h.tau == T(0)) return;
#pragma unroll
      for (int r = 0; r < kHeight; ++r) y[r] = multiply_add(amount, h.v[r], y[r]);
    });
    conjugate_if(c.conjugate != v.conjugate);
#pragma unroll
    for (int r = 0; r < kHeight; ++r)
      if (32 * r + lane < rows) c(32 * r + lane, col) = y[r];
  }

  static bool queue(Gpu& gpu, const ApplyReflectors<T>& step, bool only_asks) {
    const Index columns = step.cs.cols * step.cs.count;
    if (step.cs.rows > 32 * kHeight || columns * 32 * kHeight > tuning::gpu::kReflectedRowsInWarps) return false;
    if (!only_asks) launch_batch<ColumnReflections>(gpu, {ceil_div(columns, kThreads / 32), kThreads}, 1, step);
    return true;
  }
};

}  // namespace

template <Tier tier, class T>
bool TierKernels<tier, T>::reflect_columns(Gpu& gpu, const ApplyReflectors<T>& step, bool only_asks) {
  return ColumnReflections<T, 2>::queue(gpu, step, only_asks) || ColumnReflections<T, 8>::queue(gpu, step, only_asks);
}

}  // namespace rukh::linalg::gpu
