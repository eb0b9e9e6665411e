// Level 2 on the GPU. Each element of the result is summed by a fixed set of lanes, which the shape alone decides.
#include "linalg/for_each.hpp"
#include "linalg/gemv/gemv.hpp"

namespace rukh::linalg {
namespace {

constexpr int kThreads = 256;

/// A block computes some elements of M x with several lanes each. threadIdx.x runs down the columns of A, so it counts
/// the elements in the plain form and the lanes in the transposed. With gridDim.y above 1, that many blocks share each
/// element and leave their sums in `partial`.
template <class T>
__global__ void __launch_bounds__(kThreads)
    gemv_kernel(Scalar<T> alpha, Operator<T> m, Vectors<const T> xs, Scalar<T> beta, Vectors<T> ys, T* partial) {
  __shared__ T sums[kThreads];
  const bool transposed = m.form == m.transposed;
  const unsigned lane = transposed ? threadIdx.x : threadIdx.y, lanes = transposed ? blockDim.x : blockDim.y;
  const unsigned slot = transposed ? threadIdx.y : threadIdx.x, slots = transposed ? blockDim.y : blockDim.x;
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, next_lane = transposed ? 1 : blockDim.x;
  const Index all_lanes = lanes * gridDim.y, own_lane = blockIdx.y * lanes + lane;  // both powers of two
  const T scale = alpha.get();

  for (Index b = blockIdx.z; b < ys.count; b += gridDim.z) {
    for (Index base = Index{blockIdx.x} * slots; base < ys.size; base += Index{gridDim.x} * slots) {
      const Index out = base + slot;
      T sum = 0;
      if (out < ys.size && scale != T(0)) {
        const Band<const T> a = m.a[b];
        const Index first = transposed ? a.first_row(out) : a.first_col(out),
                    end = transposed ? a.end_row(out) : a.end_col(out);
        Index k = first + ((own_lane - first) & (all_lanes - 1));
        const T* element = transposed ? &a(k, out) : &a(out, k);
        const T* x = &xs[b][k];
        Index hop = transposed ? all_lanes : a.column_offset(k + all_lanes) - a.column_offset(k);
        const Index growth = transposed ? 0 : a.growth * all_lanes * all_lanes, x_hop = xs.stride * all_lanes;
        const auto term = [&] {
          const T product = (m.conjugate ? conj(*element) : *element) * *x;
          element += hop, hop += growth, x += x_hop, k += all_lanes;
          return product;
        };
        constexpr int kInFlight = sizeof(T) <= 8 ? 8 : 4;
#pragma unroll 1
        while (k + (kInFlight - 1) * all_lanes < end) {
#pragma unroll
          for (int u = 0; u < kInFlight; ++u) sum += term();
        }
#pragma unroll 1
        while (k < end) sum += term();
      }
      for (unsigned half = lanes / 2; half > 0; half /= 2) {
        if (lane >= half && lane < 2 * half) sums[thread] = sum;
        __syncthreads();
        if (lane < half) sum += sums[thread + half * next_lane];
      }
      __syncthreads();
      if (lane != 0 || out >= ys.size) continue;
      if (gridDim.y == 1)
        ys[b][out] = blend(scale, sum, beta.get(), ys[b][out]);
      else
        partial[(b * gridDim.y + blockIdx.y) * ys.size + out] = sum;
    }
  }
}

/// A block solves one problem, with a thread for each unknown.
template <class T>
__global__ void __launch_bounds__(kTrsvBlock<T>)
    trsv_kernel(bool forward, Diagonal diagonal, Operator<T> m, Vectors<T> xs) {
  __shared__ T columns[kTrsvBlock<T>][kTrsvBlock<T> + 1];  // of M
  __shared__ T solved[kTrsvBlock<T>];
  const int n = xs.size, i = threadIdx.x;
  const bool transposed = m.form == m.transposed;
  for (Index b = blockIdx.x; b < xs.count; b += gridDim.x) {
    const Band<const T> a = m.a[b];
#pragma unroll 8
    for (int j = 0; j < n; ++j) {
      const T value = i == j && diagonal == Diagonal::unit ? T(1) : a.has(i, j) ? a(i, j) : T(0);
      (transposed ? columns[i][j] : columns[j][i]) = m.conjugate ? conj(value) : value;
    }
    T x = xs[b][i];
    __syncthreads();
#pragma unroll 1
    for (int step = 0; step < n; ++step) {
      const int j = forward ? step : n - 1 - step;
      if (i == j) solved[j] = x = diagonal == Diagonal::unit ? x : x / columns[j][j];
      __syncthreads();
      if (i != j && (transposed ? a.has(j, i) : a.has(i, j))) x -= columns[j][i] * solved[j];
    }
    xs[b][i] = x;
    __syncthreads();
  }
}

Index power_of_two(Index wanted, Index most) {
  return std::bit_ceil<std::uint64_t>(std::clamp<Index>(wanted, 1, most));
}

}  // namespace

template <class T>
void gemv(Gpu& gpu, ScalarIn<T> alpha, Operator<T> m, VectorsIn<T> x, ScalarIn<T> beta, Vectors<T> y) {
  if (m.form == m.mirrored) {
    gemv<T>(gpu, alpha, {m.a, m.plain}, x, beta, y);
    return gemv<T>(gpu, alpha, {m.a, m.transposed, m.conjugate}, x, T(1), y);
  }
  constexpr Index kBlocks = 2048;  // enough to fill any GPU
  static_assert(2 * kBlocks * kThreads * sizeof(T) <= Gpu::kScratchBytes);
  const bool transposed = m.form == m.transposed;
  const Index terms = transposed ? m.a.height() : m.a.width();
  const Index lanes = transposed ? power_of_two(terms / 4, terms < 4096 ? 32 : kThreads)
                                 : power_of_two(terms / 8, kThreads / power_of_two(y.size, 32));
  const Index slots = power_of_two(y.size, kThreads / lanes), blocks = ceil_div(y.size, slots);
  const Index parts = power_of_two(std::min(kBlocks / (blocks * y.count), terms / (lanes * 64)), 512);
  T* const partial = static_cast<T*>(gpu.scratch());
  launch(gpu, gemv_kernel<T>, capped_grid(blocks, parts, y.count), transposed ? dim3(lanes, slots) : dim3(slots, lanes),
         alpha, m, x, beta, y, partial);
  if (parts == 1) return;

  const auto finish = [](Index i, T scale, Matrix<T> sums, T factor, Vector<T> v) {
    T sum = 0;
    for (Index part = 0; part < sums.cols; ++part) sum += sums(i, part);
    v[i] = blend(scale, sum, factor, v[i]);
  };
  for_each(gpu, extent(y), finish, alpha, Matrices<T>::packed(partial, y.count, y.size, parts), beta, y);
}

template <class T>
void trsv_block(Gpu& gpu, Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x) {
  launch(gpu, trsv_kernel<T>, capped_grid(x.count), x.size, (fill == Fill::lower) == (m.form == m.plain), diagonal, m,
         x);
}

#define RUKH_INSTANTIATE(T)                                                                     \
  template void gemv<T>(Gpu&, Scalar<T>, Operator<T>, Vectors<const T>, Scalar<T>, Vectors<T>); \
  template void trsv_block<T>(Gpu&, Fill, Diagonal, Operator<T>, Vectors<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
