// The product of a matrix in any storage and a vector.
#pragma once

#include <bit>

#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/portable/arithmetic.hpp"
#include "libs/dense/gpu/portable/dialect.hpp"

namespace rukh::linalg::gpu {
namespace {

constexpr int kLevel2Threads = 256;

/// One lane's share of the product of x and row `out` of A, or if `transposed` its column. `lanes` is a power of two.
/// All elements have the alignment kAlignment.
template <int kAlignment, class T>
RUKH_DEVICE T aligned_line_product(Band<const T> a, Vector<const T> x, bool transposed, bool conjugate, Index out,
                                   Index lane, Index lanes) {
  const Index first = transposed ? a.first_row(out) : a.first_col(out),
              end = transposed ? a.end_row(out) : a.end_col(out);
  const Index k = first + ((lane - first) & (lanes - 1));
  const Index terms = (end - k + lanes - 1) >> std::countr_zero<std::uint64_t>(lanes);
  const T *element = transposed ? &a(k, out) : &a(out, k), *factor = &x[k];
  Index hop = transposed ? lanes : a.column_offset(k + lanes) - a.column_offset(k);
  const Index growth = transposed ? 0 : a.growth * lanes * lanes, x_hop = x.stride * lanes;
  // Each round adds what the one before has fetched. Left to itself, ptxas waits for each load in turn.
  constexpr int kInFlight = sizeof(T) <= 8 ? 8 : 4;
  T sum = 0, entries[kInFlight] = {}, factors[kInFlight] = {};
  const auto fetch = [&](int u) __attribute__((always_inline)) {
    entries[u] = *static_cast<const T*>(__builtin_assume_aligned(element, kAlignment));
    factors[u] = *static_cast<const T*>(__builtin_assume_aligned(factor, kAlignment));
    element += hop, hop += growth, factor += x_hop;
  };
  const auto add = [&](int u) __attribute__((always_inline)) {
    sum = multiply_add(conjugate ? conj(entries[u]) : entries[u], factors[u], sum);
  };
  const int odd = terms > 0 ? terms % kInFlight : 0;
#pragma unroll
  for (int u = 0; u < kInFlight - 1; ++u)
    if (u < odd) fetch(u);
#pragma unroll 1
  for (Index rounds = terms / kInFlight; rounds > 0; --rounds) {
#pragma unroll
    for (int u = 0; u < kInFlight; ++u) add(u), fetch(u);
  }
#pragma unroll
  for (int u = 0; u < kInFlight; ++u) add(u);
  return sum;
}

/// A complex number moves in one instruction if it is aligned to its size, as it nearly always is.
template <class T, class... More>
RUKH_DEVICE T line_product(Band<const T> a, Vector<const T> x, More... more) {
  if constexpr (kIsComplex<T>) {
    if ((reinterpret_cast<std::uintptr_t>(a.data) | reinterpret_cast<std::uintptr_t>(x.data)) % sizeof(T) == 0)
      return aligned_line_product<sizeof(T)>(a, x, more...);
  }
  return aligned_line_product<alignof(T)>(a, x, more...);
}

/// The sum over threadIdx.y, or over threadIdx.x, for the thread in which that is 0. The block has whole warps, and its
/// sides are powers of two.
template <class T>
RUKH_DEVICE T sum_along(bool y, T sum) {
  __shared__ T sums[kLevel2Threads];
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned least = y ? blockDim.x : 1, end = y ? blockDim.x * blockDim.y : blockDim.x;
  for (unsigned distance = least; distance < std::min(end, 32U); distance *= 2)
    sum += shuffle<32>(sum, (thread ^ distance) % 32);
  const unsigned step = std::max(least, 32U);
  if (end <= step) return sum;
  sums[thread] = sum;
  __syncthreads();
  if ((y ? threadIdx.y : threadIdx.x) == 0) {
#pragma unroll 4
    for (unsigned distance = step; distance < end; distance += step) sum += sums[thread + distance];
  }
  __syncthreads();
  return sum;
}

/// A block computes some elements of M x with several lanes each. threadIdx.x runs down the columns of A, so it counts
/// the elements in the plain form and the lanes in the transposed. With gridDim.y above 1, that many blocks share each
/// element and leave their sums in `partial`.
template <class T>
__global__ void __launch_bounds__(kLevel2Threads)
    gemv_kernel(Scalar<T> alpha, Operator<T> m, Vectors<const T> xs, Scalar<T> beta, Vectors<T> ys, T* partial) {
  const bool transposed = m.form == m.transposed;
  const unsigned lane = transposed ? threadIdx.x : threadIdx.y, lanes = transposed ? blockDim.x : blockDim.y;
  const unsigned slot = transposed ? threadIdx.y : threadIdx.x, slots = transposed ? blockDim.y : blockDim.x;
  const T scale = alpha.get();
  for (Index b = blockIdx.z; b < ys.count; b += gridDim.z) {
    for (Index base = Index{blockIdx.x} * slots; base < ys.size; base += Index{gridDim.x} * slots) {
      const Index out = base + slot;
      T sum = 0;
      if (out < ys.size && scale != T(0))
        sum = line_product(m.a[b], xs[b], transposed, m.conjugate, out, blockIdx.y * lanes + lane, lanes * gridDim.y);
      sum = sum_along(!transposed, sum);
      if (lane != 0 || out >= ys.size) continue;
      if (gridDim.y == 1)
        ys[b][out] = blend(scale, sum, beta.get(), ys[b][out]);
      else
        partial[(b * gridDim.y + blockIdx.y) * ys.size + out] = sum;
    }
  }
}

/// y := alpha (the sum of the columns of `parts`) + beta y
template <class T>
__global__ void __launch_bounds__(kLevel2Threads)
    add_parts_kernel(Scalar<T> alpha, Matrices<T> parts, Scalar<T> beta, Vectors<T> ys) {
  const Index b = blockIdx.y, i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  T sum = 0;
  in_bursts<8>(
      threadIdx.y, i < ys.size ? parts.cols : 0, blockDim.y, [&, own = parts[b]](int part) { return own(i, part); },
      [&](int, T term) { sum += term; });
  sum = sum_along(true, sum);
  if (threadIdx.y == 0 && i < ys.size) ys[b][i] = blend(alpha.get(), sum, beta.get(), ys[b][i]);
}

}  // namespace

template <class T>
void run_gemv(Device device, const Gemv<T>& step) {
  using namespace tuning::gpu;
  const auto& [alpha, m, x, beta, y] = step;
  Gpu& gpu = *device.gpu();
  if (m.form == m.mirrored) {
    run_gemv<T>(device, {alpha, {m.a, m.plain}, x, beta, y});
    return run_gemv<T>(device, {alpha, {m.a, m.transposed, m.conjugate}, x, T(1), y});
  }
  static_assert(2 * kGemvBlocks * kLevel2Threads * sizeof(T) <= Gpu::kScratchBytes);
  const bool transposed = m.form == m.transposed;
  const Index terms = transposed ? m.a.height() : m.a.width();
  // Many short columns get fewer lanes each, down to what reads whole sectors, so that each lane has more in flight.
  const Index enough = terms >= kGemvLongColumn
                           ? kLevel2Threads
                           : std::clamp<Index>(kGemvThreads / (y.size * y.count), 64 / sizeof(T), kLevel2Threads);
  const Index lanes =
      transposed ? power_of_two(terms / 4, enough) : power_of_two(terms / 8, kLevel2Threads / power_of_two(y.size, 32));
  const Index slots = power_of_two(y.size, kLevel2Threads / lanes, ceil_div(32, lanes)),
              blocks = ceil_div(y.size, slots);
  const Index parts =
      power_of_two(std::min(kGemvBlocks / (blocks * y.count), terms / (lanes * kGemvTermsPerLane)), kGemvMostParts);
  T* const partial = static_cast<T*>(gpu.scratch());
  launch(gpu, gemv_kernel<T>, capped_grid(blocks, parts, y.count), transposed ? dim3(lanes, slots) : dim3(slots, lanes),
         alpha, m, x, beta, y, partial);
  if (parts == 1) return;
  const unsigned across = power_of_two(y.size, 16),
                 down = power_of_two(parts / 2, kLevel2Threads / across, 32 / across);
  launch(gpu, add_parts_kernel<T>, dim3(ceil_div(y.size, across), y.count), dim3(across, down), alpha,
         Matrices<T>::packed(partial, y.count, y.size, parts), beta, y);
}

}  // namespace rukh::linalg::gpu
