// A step's general form as a kernel: each thread finds its team, and runs the step.
#pragma once

#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/portable/team.hpp"
#include "libs/dense/lapack/steps/graded.hpp"
#include "libs/dense/lapack/steps/merge.hpp"
#include "libs/dense/lapack/steps/scale.hpp"

namespace rukh::linalg::gpu {

template <class Step>
__global__ void __launch_bounds__(kMostLightThreads)
    elementwise_kernel(const Step step, const ElementwiseLayout layout) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, size = 1U << layout.size_log2;
  const Index t = layout.first + (thread >> layout.size_log2);
  if (t < layout.end) step(ElementwiseTeam{thread & (size - 1), size, layout.turns}, t);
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

/// Whether a step reads along rows what it writes along columns, or the reverse, with enough of both for tiles.
template <class Step>
bool turns(const Step& /*step*/) {
  return false;
}
template <class T>
bool turns(const Copy<T>& step) {
  const bool mirrors = step.shape.kind == Shape::symmetric || step.shape.kind == Shape::hermitian;
  return (mirrors || (std::abs(step.from.row_stride) == 1) != (std::abs(step.to.row_stride) == 1)) &&
         std::min(step.to.rows, step.to.cols) >= 16;
}

/// Some steps repay several blocks sooner than their breadth says.
template <class Step>
bool wants_grid(const Step& /*step*/) {
  return false;
}
template <class R>
bool wants_grid(const Merge<R>& step) {
  return step.level.length(0) >= tuning::gpu::kGridMergeFrom;
}
template <class T>
bool wants_grid(const Normalise<T>& step) {
  return step.effort().breadth > tuning::gpu::kGridScanBreadth;
}
template <class T>
bool wants_grid(const FindFlat<T>& step) {
  return step.effort().breadth > tuning::gpu::kGridScanBreadth / 2;
}
template <class T>
bool wants_grid(const JacobiSvd<T>& step) {
  return step.only_graded && step.effort().breadth > tuning::gpu::kGridScanBreadth / 2;
}

template <class Step>
Teamwork effort_on_gpu(const Step& step) {
  Teamwork effort = step.effort();
  if (wants_grid(step)) effort.breadth = std::max(effort.breadth, tuning::gpu::kGridBreadth + 1);
  return effort;
}

template <class Step>
void run_kernel(Gpu& gpu, const Step& step) {
  if constexpr (std::same_as<decltype(step.effort()), Elementwise>)
    launch_teams(gpu, reinterpret_cast<const void*>(&elementwise_kernel<Step>), &step, step.effort(), turns(step));
  else if constexpr (std::same_as<decltype(step.effort()), Reduction>)
    launch_teams(gpu, reinterpret_cast<const void*>(&reduction_kernel<Step>), &step, step.effort());
  else
    launch_teams(gpu, reinterpret_cast<const void*>(&teamwork_kernel<Step>), &step, effort_on_gpu(step));
}

}  // namespace rukh::linalg::gpu

#define RUKH_GPU_KERNEL(...) template void run_kernel(Gpu&, const __VA_ARGS__&);
