// Adds up the slices into which a gemm's long sum was cut, in an order that the shapes alone decide.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/arithmetic.hpp"

namespace rukh::linalg::gpu {
namespace {

/// D := alpha (S_0 + S_1 + ...) + beta C, rounded once. Where the slices are many, several lanes share an entry.
/// The operands' type `In` gives each source a kernel of its own.
template <class Sum, class Out, class S, class In = Sum>
struct AddSlices {
  struct Arguments {
    Scalar<S> alpha, beta;
    const Sum* slices;  ///< packed batches
    int count;
    Matrices<const Out> c;
    Matrices<Out> d;
    Fill fill;
    int lanes = 1;
  };
  static constexpr int kThreads = 128, kResident = 4, kBurst = 8;

  static RUKH_DEVICE Sum blend(Sum alpha, Sum sum, Sum beta, Sum old) {
    if constexpr (std::is_integral_v<Sum>)
      return alpha * sum + beta * old;
    else
      return multiply_add(alpha, sum, scaled(beta, old));
  }

  static RUKH_DEVICE void run(const Arguments& p, Index problem) {
    const int size = p.d.rows * p.d.cols, lane = thread_index() & (p.lanes - 1);
    const int index = (block_index() * kThreads + thread_index()) >> __builtin_ctz(p.lanes);
    const int i = index % int(p.d.rows), j = index / int(p.d.rows);
    const Sum alpha = Sum(p.alpha.get()), beta = Sum(p.beta.get());
    if (alpha == Sum(0) && beta == Sum(1) && p.c[problem].data == p.d[problem].data) return;
    const bool present = index < size && contains(p.fill, i, j);
    const Sum* const first = p.slices + problem * size + index;
    Sum sum = 0;
    in_bursts<kBurst>(
        lane, present ? p.count : 0, p.lanes, [&](int s) { return first[s * p.d.count * size]; },
        [&](int, Sum term) { sum += term; });
    sum = group_sum(sum, p.lanes);
    if (present && lane == 0)
      p.d[problem](i, j) = Out(blend(alpha, sum, beta, beta == Sum(0) ? Sum(0) : Sum(p.c[problem](i, j))));
  }

  static void queue(Gpu& gpu, Arguments p) {
    p.lanes = std::bit_floor<unsigned>(std::clamp(p.count / kBurst, 1, 32));
    launch_batch<AddSlices>(gpu, {ceil_div(p.d.rows * p.d.cols * p.lanes, kThreads), kThreads}, p.d.count, p);
  }
};

}  // namespace
}  // namespace rukh::linalg::gpu
