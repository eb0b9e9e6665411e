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
          element += hop, hop += growth, x += x_hop;
          return product;
        };
        constexpr int kInFlight = sizeof(T) <= 8 ? 8 : 4;
#pragma unroll 1
        for (; k + (kInFlight - 1) * all_lanes < end; k += kInFlight * all_lanes) {
#pragma unroll
          for (int u = 0; u < kInFlight; ++u) sum += term();
        }
#pragma unroll 1
        for (; k < end; k += all_lanes) sum += term();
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

/// The unknowns that a block of trsv_kernel solves for. Their triangle takes at most 33 KiB of shared memory.
template <class T>
constexpr int kOrder = sizeof(T) <= 8 ? 64 : 32;
constexpr int kLanes = 4;

/// A value that another block has stored.
template <class T>
__device__ T published(const T& value) {
  const volatile auto* parts = reinterpret_cast<const volatile Real<T>*>(&value);
  if constexpr (kIsComplex<T>)
    return {parts[0], parts[1]};
  else
    return parts[0];
}

/// One launch solves the whole system. A block takes a ticket for the next kOrder unknowns of a problem, subtracts the
/// share of the earlier ones as `counters[1 + problem]` announces them, solves its own triangle, and announces that.
/// It waits only for lower tickets, which running blocks hold. Without counters, every problem is one triangle.
///
/// Unknowns are numbered in the order of their solution, so that M is lower triangular here. All that does not depend
/// on x is done before the wait, so the triangle's rows are divided by their diagonal elements in advance.
template <class T>
__global__ void __launch_bounds__(kOrder<T>* kLanes)
    trsv_kernel(bool forward, Diagonal diagonal, Operator<T> m, Vectors<T> xs, unsigned* counters) {
  constexpr int kSize = kOrder<T>, kShare = kSize / kLanes;
  __shared__ T triangle[kSize][kSize];  // by columns
  __shared__ T solved[kSize], sums[kLanes][kSize];
  __shared__ unsigned ticket, announced;
  const int row = threadIdx.x, lane = threadIdx.y;
  const bool leader = row == 0 && lane == 0, transposed = m.form == m.transposed;
  if (leader) ticket = counters ? atomicAdd(counters, 1U) : blockIdx.x, announced = 0;
  __syncthreads();

  const Index n = xs.size, b = ticket % static_cast<unsigned>(xs.count),
              step = ticket / static_cast<unsigned>(xs.count);
  const Index first = step * kSize, i = first + row, reach = std::max(m.a.below, m.a.above);
  const auto place = [&](Index k) { return forward ? k : n - 1 - k; };
  const Band<const T> a = m.a[b];
  const Vector<T> x = xs[b];
  const auto exists = [&](Index j) { return i < n && j < i && i - j <= reach; };
  const auto element = [&](Index j) {
    const T value = transposed ? a(place(j), place(i)) : a(place(i), place(j));
    return m.conjugate ? conj(value) : value;
  };
  const bool divides = diagonal == Diagonal::stored && i < n;
  const T pivot = divides ? element(i) : T(1);
  T value = lane == 0 && i < n ? x[place(i)] : T(0);
#pragma unroll 4
  for (int k = lane * kShare; k < (lane + 1) * kShare; ++k)
    triangle[k][row] = exists(first + k) ? element(first + k) : T(0);
#pragma unroll 1
  for (int k = lane * kShare; divides && k < (lane + 1) * kShare; ++k) triangle[k][row] /= pivot;

#pragma unroll 1
  for (Index earlier = std::max<Index>(0, first - std::max<Index>(reach, 1)) / kSize; earlier < step; ++earlier) {
    const Index j = earlier * kSize + lane * kShare;
    T elements[kShare];
#pragma unroll
    for (int k = 0; k < kShare; ++k) elements[k] = exists(j + k) ? element(j + k) : T(0);
    if (leader && announced <= earlier) {
      unsigned seen = 0;
      while (seen <= earlier) seen = *static_cast<volatile unsigned*>(&counters[1 + b]);
      announced = seen;
      __threadfence();
    }
    __syncthreads();
    if (lane == 0) solved[row] = published(x[place(earlier * kSize + row)]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      if (exists(j + k)) value -= elements[k] * solved[lane * kShare + k];
    }
  }
  sums[lane][row] = value;
  __syncthreads();
  value = (sums[0][row] + sums[1][row]) + (sums[2][row] + sums[3][row]);
  if (divides) value /= pivot;

  const int size = std::min<Index>(kSize, n - first), band = std::min<Index>(kSize, reach);
#pragma unroll 4
  for (int k = 0; k + 1 < size; ++k) {
    const T factor = triangle[k][row];
    if (lane == 0 && row == k) solved[k] = value;
    __syncthreads();
    if (row > k && row - k <= band) value -= factor * solved[k];
  }
  if (lane == 0 && i < n) x[place(i)] = value;
  if (!counters) return;
  if (lane == 0) __threadfence();
  __syncthreads();
  if (leader) atomicExch(&counters[1 + b], static_cast<unsigned>(step + 1));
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
void trsv(Gpu& gpu, Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x) {
  constexpr Index kMostBlocks = 1 << 20;
  static_assert((1 + kMostBlocks) * sizeof(unsigned) <= Gpu::kScratchBytes);
  const Index steps = ceil_div(x.size, kOrder<T>), group = std::max<Index>(1, kMostBlocks / steps);
  auto* const counters = steps > 1 ? static_cast<unsigned*>(gpu.scratch()) : nullptr;
  for (Index first = 0; first < x.count; first += group) {
    const Index count = std::min(group, x.count - first);
    if (counters) check(hipMemsetAsync(counters, 0, (1 + count) * sizeof(unsigned), gpu.stream()));
    // A launch holds no more than kMostBlocks, and the tickets run on from one to the next.
    for (Index left = steps * count; left > 0; left -= kMostBlocks) {
      launch(gpu, trsv_kernel<T>, std::min(left, kMostBlocks), dim3(kOrder<T>, kLanes),
             (fill == Fill::lower) == (m.form == m.plain), diagonal, {m.a.problems(first, count), m.form, m.conjugate},
             x.problems(first, count), counters);
    }
  }
}

#define RUKH_INSTANTIATE(T)                                                                     \
  template void gemv<T>(Gpu&, Scalar<T>, Operator<T>, Vectors<const T>, Scalar<T>, Vectors<T>); \
  template void trsv<T>(Gpu&, Fill, Diagonal, Operator<T>, Vectors<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
