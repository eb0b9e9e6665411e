// A step's general form as a kernel: each thread finds its team, and runs the step.
#pragma once

#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/portable/team.hpp"

namespace rukh::linalg::gpu {

template <class Step>
__global__ void __launch_bounds__(kMostLightThreads)
    elementwise_kernel(const Step step, const ElementwiseLayout layout) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, size = 1U << layout.size_log2;
  const Index t = layout.first + (thread >> layout.size_log2);
  if (t < layout.end) step(ElementwiseTeam{thread & (size - 1), size}, t);
}

template <class Step>
__global__ void __launch_bounds__(kMostLightThreads) reduction_kernel(const Step step, const ReductionLayout layout) {
  for (Index t = blockIdx.y; t < layout.teams; t += gridDim.y) step(SumTeam(layout, t), t);
}

template <class Step>
__global__ void __launch_bounds__(kMostTeamThreads) teamwork_kernel(const Step step, const TeamworkLayout layout) {
  const unsigned t = blockIdx.x >> __builtin_ctz(layout.blocks);
  step(Team(layout.blocks, layout.counters + t * kCounterSpacing), layout.first + t);
}

template <class Step>
void run_kernel(Gpu& gpu, const Step& step) {
  const auto launch = [&](auto* kernel) {
    launch_teams(gpu, reinterpret_cast<const void*>(kernel), &step, step.effort());
  };
  if constexpr (std::same_as<decltype(step.effort()), Elementwise>)
    launch(&elementwise_kernel<Step>);
  else if constexpr (std::same_as<decltype(step.effort()), Reduction>)
    launch(&reduction_kernel<Step>);
  else
    launch(&teamwork_kernel<Step>);
}

}  // namespace rukh::linalg::gpu

#define RUKH_GPU_KERNEL(...) template void run_kernel(Gpu&, const __VA_ARGS__&);
