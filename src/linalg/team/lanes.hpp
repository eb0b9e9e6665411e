// Batches of tiny real matrices on the CPU, with one matrix in each lane of the vectors. The scalar algorithm then
// needs no shuffle, and its chains of divisions and square roots are paid once for all the lanes.
//
// A kernel handles the ordinary case alone. It leaves a matrix that is indefinite, or near the ends of the range, as it
// was, and the step itself takes that one.
#pragma once

#include "linalg/cpu/kernels.hpp"
#include "linalg/lapack/steps/cholesky.hpp"
#include "linalg/lapack/steps/householder.hpp"
#include "linalg/lapack/steps/jacobi.hpp"

namespace rukh::linalg {

/// Runs the step and returns true, if it has enough problems and they are small enough.
template <std::floating_point R>
bool run_in_lanes(const CholeskyBlock<R>& step);
template <std::floating_point R>
bool run_in_lanes(const QrPanel<R>& step);
template <std::floating_point R>
bool run_in_lanes(const JacobiEigen<R>& step);

namespace cpu {

inline constexpr Index kMostLaneOrder = 48;

/// The problems that a kernel works on. They need not fill its lanes.
struct LaneGroup {
  Index first, count;
  Lookahead ahead;  ///< the next group's matrices
};

/// Returns a bit for each problem that it has left undone.
template <class Step>
using LaneKernel = unsigned (*)(const Step& step, LaneGroup& group);

template <class R>
struct LaneKernels {
  LaneKernel<CholeskyBlock<R>> cholesky;
  LaneKernel<QrPanel<R>> qr;
  LaneKernel<JacobiEigen<R>> jacobi;
};

/// lanes/table.cpp is built once for each size of vector.
template <class R, int kBytes>
LaneKernels<R> lane_kernels_for();

}  // namespace cpu
}  // namespace rukh::linalg
