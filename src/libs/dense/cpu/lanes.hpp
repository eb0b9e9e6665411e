// Batches of tiny matrices on the CPU, with one matrix in each lane of the vectors. The scalar algorithm then
// needs no shuffle, and its chains of divisions and square roots are paid once for all the lanes.
//
// A kernel handles the ordinary case alone. It leaves a matrix that is indefinite, or near the ends of the range, as it
// was, and the step itself takes that one. An inverse has no such case.
#pragma once

#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/lapack/inverse.hpp"
#include "libs/dense/lapack/steps/cholesky.hpp"
#include "libs/dense/lapack/steps/householder.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"

namespace rukh::linalg::cpu {

using tuning::kMostLaneOrder;

/// The problems that a kernel works on. They need not fill its lanes.
struct LaneGroup {
  Index first, count;
  Lookahead ahead;  ///< the next group's matrices
};

/// Returns a bit for each problem that it has left undone.
template <class Step>
using LaneKernel = unsigned (*)(const Step& step, LaneGroup& group);

template <class T>
struct LaneKernels {
  LaneKernel<CholeskyBlock<T>> cholesky;
  LaneKernel<Trtri<T>> trtri;
  LaneKernel<Getri<T>> getri;
  LaneKernel<QrPanel<T>> qr = nullptr;  ///< these two are for real numbers
  LaneKernel<JacobiEigen<T>> jacobi = nullptr;
};

/// lanes/table.cpp is built once for each instruction set.
template <class T, Level kLevel>
LaneKernels<T> lane_kernels_for();

}  // namespace rukh::linalg::cpu
