// The GPU's kernel for a JacobiEigen of small real matrices: during a sweep, each lane of a warp has a row of H and one
// of V in its registers.
//
// A round rotates neighbouring columns, beginning with an even or an odd one in turn, and swaps them as it does. So all
// pairs have met after n rounds, as in an odd-even sort, and every index of a register is a constant.
#pragma once

#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {

template <class R>
class WarpJacobi {
 public:
  static constexpr int kOrder = Team::kWarp;

  /// Elements whose squares are at most `noise` are rounding errors.
  static __device__ __forceinline__ void sweep(int n, Matrix<R> h, Matrix<R> v, R noise) {
    const int i = threadIdx.x, ld = h.col_stride;
    WarpJacobi rows;
    rows.diagonal_ = i < n ? h(i, i) : 0;
#pragma unroll
    for (int j = 0; j < kOrder; ++j) {
      rows.h_[j] = i < n && j < n && i != j ? h.data[i + j * ld] : 0;
      rows.v_[j] = i < v.rows && j < n ? v.data[i + j * ld] : 0;
    }
#pragma unroll 1
    for (int round = 0; round < n; round += 2) rows.run_round<0>(n, noise), rows.run_round<1>(n, noise);
#pragma unroll
    for (int j = 0; j < kOrder; ++j) {
      if (i < n && j < n) h.data[i + j * ld] = rows.h_[j];
      if (i < v.rows && j < n) v.data[i + j * ld] = rows.v_[j];
    }
    if (i < n) h(i, i) = rows.diagonal_;
    __syncthreads();
  }

 private:
  static constexpr int kChunk = 8;

  struct alignas(2 * sizeof(R)) PlaneRotation {
    R s, c;

    __device__ void apply(R& x, R& y) const {
      const R first = x;
      x = s * first + c * y, y = c * first - s * y;
    }
  };

  template <int kFirst>
  __device__ __forceinline__ void run_round(int n, R noise) {
    __shared__ PlaneRotation planes[kOrder / 2];
    const int i = threadIdx.x, top = i - ((i ^ kFirst) & 1), other = i == top ? i + 1 : top;
    const bool is_paired = top >= 0 && top + 1 < n;
    const auto others = [=](R own) { return __shfl(own, other & (kOrder - 1), kOrder); };

    // The pair's own tile is taken out, and its zeros stay exact.
    R gamma = 0;
#pragma unroll
    for (int p = kFirst; p + 1 < kOrder; p += 2) {
      if (p == top) gamma = h_[p] + h_[p + 1], h_[p] = h_[p + 1] = 0;
    }
    gamma = (gamma + others(gamma)) / 2;
    const R across = others(diagonal_);
    JacobiRotation<R> rotation;
    if (square(gamma) > noise) rotation = {i == top ? diagonal_ : across, i == top ? across : diagonal_, gamma};
    if (is_paired) diagonal_ = i == top ? across + rotation.shift : across - rotation.shift;
    const PlaneRotation own =
        is_paired ? PlaneRotation{i == top ? rotation.s : -rotation.s, rotation.c} : PlaneRotation{1, 0};
    if (i == top) planes[i / 2] = own;
    __syncthreads();

#pragma unroll
    for (int first = 0; first < kOrder; first += kChunk) {
      if (first >= n) break;
#pragma unroll
      for (int p = first + kFirst; p < std::min(first + kChunk, kOrder - 1); p += 2) {
        const PlaneRotation plane = planes[p / 2];
        plane.apply(h_[p], h_[p + 1]), plane.apply(v_[p], v_[p + 1]);
      }
      mix_rows(first, own, other & (kOrder - 1));
    }
  }

  /// Rotates a chunk of two lanes' rows. Wide accesses to shared memory take far fewer instructions than shuffles.
  __device__ __forceinline__ void mix_rows(int first, PlaneRotation own, int other) {
    constexpr int kPacket = 16 / sizeof(R);
    using Packet = R __attribute__((ext_vector_type(kPacket)));
    __shared__ Packet buffers[2][kChunk / kPacket][kOrder];
    auto& shown = buffers[first / kChunk % 2];
    R* const row = h_ + first;
#pragma unroll
    for (int j = 0; j < kChunk; j += kPacket) {
      Packet packet;
#pragma unroll
      for (int k = 0; k < kPacket; ++k) packet[k] = row[j + k];
      shown[j / kPacket][threadIdx.x] = packet;
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < kChunk; j += kPacket) {
      const Packet packet = shown[j / kPacket][other];
#pragma unroll
      for (int k = 0; k < kPacket; ++k) row[j + k] = own.s * row[j + k] + own.c * packet[k];
    }
  }

  R h_[kOrder];  // with a zero for the diagonal
  R v_[kOrder];
  R diagonal_;
};

template <class R>
__global__ void __launch_bounds__(Team::kWarp) jacobi_kernel(const JacobiEigen<R> step, const TeamworkLayout layout) {
  const Team team(1, nullptr);
  const int n = step.as.rows;
  step.solve(team, layout.first + blockIdx.x, team.local<R>(), [=](Matrix<R> h, Matrix<R> v, R norm) {
    WarpJacobi<R>::sweep(n, h, v, square(norm * kEpsilon<R> / (2 * n)));
    return true;
  });
}

template <class T>
bool run_jacobi([[maybe_unused]] Device device, [[maybe_unused]] const JacobiEigen<T>& step) {
  if constexpr (!kIsComplex<T>) {
    if (step.as.rows <= WarpJacobi<T>::kOrder) {
      launch_teams(*device.gpu(), reinterpret_cast<const void*>(jacobi_kernel<T>), &step,
                   Teamwork{step.as.count, Team::kWarp, step.effort().local_bytes});
      return true;
    }
  }
  return false;
}

}  // namespace rukh::linalg::gpu
