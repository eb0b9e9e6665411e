// Reductions over vectors, in an order that depends on the sizes alone.
//
//     reduce(device, count, n, finish, term, operands...);
//
// calls finish(b, total) for each problem b, where total is the sum of term(i, operands...) for i below n. Operands
// are bound as for_each binds them. A term's type needs an associative +, and its value-initialised state as zero.
#pragma once

#include <vector>

#include "linalg/cpu/level.hpp"
#include "linalg/for_each.hpp"

namespace rukh::linalg {

/// N running sums. The compiler may spread each over vector lanes, which fixes its order once and for all.
template <class R, int N = 1>
struct Sums {
  R part[N];

  friend constexpr Sums operator+(Sums a, Sums b) {
#pragma clang fp reassociate(on)
    for (int k = 0; k < N; ++k) a.part[k] = a.part[k] + b.part[k];
    return a;
  }
};

template <class Term, class... Operands>
using Total = std::invoke_result_t<Term, Index, decltype(at_problem(std::declval<Operands>(), 0))...>;

template <class Finish, class Term, class... Operands>
void reduce(Cpu& cpu, Index count, Index n, Finish finish, Term term, Operands... operands) {
  using Sum = Total<Term, Operands...>;
  constexpr Index kRun = 2048;     // terms that are added one after the other, lanes apart
  constexpr Index kJob = 1 << 16;  // terms in a job
  const auto add = [term](Index first, Index end, auto... bound) __attribute__((noinline)) {
    return cpu::at_chosen_level([=] {
      Sum total{};
      for (Index start = first; start < end; start += kRun) {
        Sum run{};
        for (Index i = start, last = std::min(start + kRun, end); i < last; ++i) run = run + term(i, bound...);
        total = total + run;
      }
      return total;
    });
  };

  if (n == 0) {  // the operands may then be null
    for (Index b = 0; b < count; ++b) finish(b, Sum{});
    return;
  }
  if (n <= kJob) {
    const Index group = kJob / (n + 16) + 1;
    return cpu.parallel_for(ceil_div(count, group), [&](Index job) {
      for (Index b = job * group; b < std::min(count, (job + 1) * group); ++b)
        finish(b, add(0, n, at_problem(operands, b)...));
    });
  }
  const Index parts = ceil_div(n, kJob);
  std::vector<Sum> partial(count * parts);
  cpu.parallel_for(count * parts, [&](Index job) {
    const Index first = job % parts * kJob;
    partial[job] = add(first, std::min(first + kJob, n), at_problem(operands, job / parts)...);
  });
  for (Index b = 0; b < count; ++b) {
    Sum* const sums = &partial[b * parts];
    for (Index gap = 1; gap < parts; gap *= 2) {
      for (Index p = 0; p + gap < parts; p += 2 * gap) sums[p] = sums[p] + sums[p + gap];
    }
    finish(b, sums[0]);
  }
}

#ifdef __HIP__

namespace detail {

inline constexpr int kReduceThreads = 256;

/// The sum of `value` over the block, in thread 0. The block's size is a power of two.
template <class Sum>
__device__ Sum block_sum(Sum value) {
  __shared__ Sum values[kReduceThreads];
  const unsigned t = threadIdx.x;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t >= half && t < 2 * half) values[t] = value;
    __syncthreads();
    if (t < half) value = value + values[t + half];
  }
  __syncthreads();
  return value;
}

/// Each problem has gridDim.x blocks. A lone block finishes it; several leave their sums in `partial`.
template <class Sum, class Finish, class Term, class... Operands>
__global__ void __launch_bounds__(kReduceThreads)
    reduce_kernel(Index count, Index n, Sum* partial, Finish finish, Term term, Operands... operands) {
  for (Index b = blockIdx.y; b < count; b += gridDim.y) {
    Sum sum{};
    [&](const auto... bound) {
      const Index step = Index{gridDim.x} * blockDim.x;
      Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
#pragma unroll 1
      for (; i + 3 * step < n; i += 4 * step) {
        sum = sum + ((term(i, bound...) + term(i + step, bound...)) +
                     (term(i + 2 * step, bound...) + term(i + 3 * step, bound...)));
      }
#pragma unroll 1
      for (; i < n; i += step) sum = sum + term(i, bound...);
    }(at_problem(operands, b)...);
    sum = block_sum(sum);
    if (threadIdx.x != 0) continue;
    if (gridDim.x == 1)
      finish(b, sum);
    else
      partial[b * gridDim.x + blockIdx.x] = sum;
  }
}

template <class Sum, class Finish>
__global__ void __launch_bounds__(kReduceThreads) finish_kernel(unsigned parts, const Sum* partial, Finish finish) {
  Sum sum{};
#pragma unroll 1
  for (unsigned p = threadIdx.x; p < parts; p += blockDim.x) sum = sum + partial[blockIdx.x * parts + p];
  sum = block_sum(sum);
  if (threadIdx.x == 0) finish(blockIdx.x, sum);
}

}  // namespace detail

template <class Finish, class Term, class... Operands>
void reduce(Gpu& gpu, Index count, Index n, Finish finish, Term term, Operands... operands) {
  using Sum = Total<Term, Operands...>;
  constexpr Index kBlocks = 4096;  // enough to fill any GPU several times
  static_assert(kBlocks * sizeof(Sum) <= Gpu::kScratchBytes);
  const auto threads = [](Index terms) {
    return std::bit_ceil<unsigned>(std::clamp<Index>(terms, 1, detail::kReduceThreads));
  };
  const Index parts = std::max<Index>(1, std::min(n / (16 * detail::kReduceThreads), kBlocks / count));
  auto* const partial = static_cast<Sum*>(gpu.scratch());
  launch(gpu, detail::reduce_kernel<Sum, Finish, Term, Operands...>, capped_grid(parts, count), threads(n / 4), count,
         n, partial, finish, term, operands...);
  if (parts > 1) launch(gpu, detail::finish_kernel<Sum, Finish>, count, threads(parts), parts, partial, finish);
}

#endif

}  // namespace rukh::linalg
