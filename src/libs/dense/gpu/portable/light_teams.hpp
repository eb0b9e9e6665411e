// The GPU's teams for Elementwise steps and for Reductions, as base/step.hpp specifies them.
#pragma once

#include <hip/hip_runtime.h>

#include "libs/dense/gpu/portable/teams.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::gpu {

/// Thread `rank` of `size`, which is a power of two.
struct ElementwiseTeam {
  unsigned rank, size;

  __device__ bool leader() const { return rank == 0; }

  template <class F>
  __device__ void each(Index n, F f) const {
#pragma unroll 1
    for (Index i = rank; i < n; i += size) f(i);
  }
  template <class F>
  __device__ void each(Index m, Index n, F f) const {
    const int shift = m <= 1 ? 0 : std::min(64 - __builtin_clzll(m - 1), __builtin_ctz(size));
#pragma unroll 1
    for (Index j = rank >> shift; j < n; j += size >> shift) {
#pragma unroll 1
      for (Index i = rank & ((1U << shift) - 1); i < m; i += 1U << shift) f(i, j);
    }
  }
};

class SumTeam {
 public:
  __device__ SumTeam(const ReductionLayout& layout, Index t) : layout_(layout), t_(t) {}

  template <class Term, class Finish>
  __device__ void reduce(Index n, Term term, Finish finish) const {
    using Sum = decltype(term(0));
    static_assert(tuning::gpu::kSumBlocks * sizeof(Sum) <= Gpu::kScratchBytes);
    Sum* const sums = static_cast<Sum*>(layout_.sums);
    Sum sum{};
    if (layout_.parts > 0) {
#pragma unroll 1
      for (unsigned p = threadIdx.x; p < layout_.parts; p += blockDim.x) sum = sum + sums[t_ * layout_.parts + p];
    } else {
      sum = strided_total(Index{blockIdx.x} * blockDim.x + threadIdx.x, n, Index{gridDim.x} * blockDim.x, term);
    }
    sum = block_sum(sum);
    if (threadIdx.x != 0) return;
    if (gridDim.x == 1)
      finish(sum);
    else
      sums[t_ * gridDim.x + blockIdx.x] = sum;
  }

  /// The sum of term(i) for i = first, first + step, ... below end, four at a time.
  template <class Term>
  static __device__ auto strided_total(Index first, Index end, Index step, Term term) {
    decltype(term(0)) sum{};
    Index i = first;
#pragma unroll 1
    for (; i + 3 * step < end; i += 4 * step)
      sum = sum + ((term(i) + term(i + step)) + (term(i + 2 * step) + term(i + 3 * step)));
#pragma unroll 1
    for (; i < end; i += step) sum = sum + term(i);
    return sum;
  }

 private:
  /// The sum of `value` over the block, in thread 0. The block's size is a power of two.
  template <class Sum>
  static __device__ Sum block_sum(Sum value) {
    __shared__ Sum values[kMostLightThreads];
    const unsigned t = threadIdx.x;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
      if (t >= half && t < 2 * half) values[t] = value;
      __syncthreads();
      if (t < half) value = value + values[t + half];
    }
    __syncthreads();
    return value;
  }

  ReductionLayout layout_;
  Index t_;
};

}  // namespace rukh::linalg::gpu
