// The GPU's teams for Elementwise steps and for Reductions, as base/step.hpp specifies them.
#pragma once

#include <hip/hip_runtime.h>

#include "libs/dense/gpu/portable/arithmetic.hpp"
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/teams.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::gpu {

/// Thread `rank` of `size`, which is a power of two.
struct ElementwiseTeam {
  unsigned rank, size;
  bool turns;  ///< an operand is transposed, so a warp takes a tile and not a run of one column

  __device__ bool leader() const { return rank == 0; }

  template <class F>
  __device__ void each(Index n, F f) const {
#pragma unroll 1
    for (Index i = rank; i < n; i += size) f(i);
  }
  template <class F>
  __device__ void each(Index m, Index n, F f) const {
    constexpr int kTileRowBits = 3, kTileColumnBits = 4;
    const int across = turns ? kTileColumnBits : 0;
    const int shift = m <= 1 ? 0 : std::min(64 - __builtin_clzll(m - 1), __builtin_ctz(size) - across);
    // The bits of a rank are, from the lowest: a tile's rows and columns, and then the tiles' rows and columns.
    const int down = std::min(shift, +kTileRowBits);
    const auto bits = [&](int first, int count) { return rank >> first & ((1U << count) - 1); };
    const unsigned row = bits(0, down) | bits(down + across, shift - down) << down;
#pragma unroll 1
    for (Index j = bits(down, across) | rank >> (shift + across) << across; j < n; j += size >> shift) {
#pragma unroll 1
      for (Index i = row; i < m; i += 1U << shift) f(i, j);
    }
  }
};

/// The `value` of a lane of the caller's warp.
template <class Sum>
__device__ Sum shuffled(Sum value, unsigned lane) {
  int words[sizeof(Sum) / 4];
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (int& word : words) word = __shfl(word, lane, 32);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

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
      in_bursts<4>(
          threadIdx.x, layout_.parts, blockDim.x, [own = sums + t_ * layout_.parts](int p) { return own[p]; },
          [&](int, Sum part) { sum = sum + part; });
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
  /// The sum of `value` over the block, in thread 0. The block has whole warps.
  template <class Sum>
  static __device__ Sum block_sum(Sum value) {
    __shared__ Sum values[kMostLightThreads / 32];
    const unsigned t = threadIdx.x;
#pragma unroll 1
    for (unsigned distance = 16; distance > 0; distance /= 2) value = value + shuffled(value, t ^ distance);
    if (t % 32 == 0) values[t / 32] = value;
    __syncthreads();
#pragma unroll 1
    for (unsigned warp = 1; t == 0 && warp < blockDim.x / 32; ++warp) value = value + values[warp];
    __syncthreads();
    return value;
  }

  ReductionLayout layout_;
  Index t_;
};

}  // namespace rukh::linalg::gpu
