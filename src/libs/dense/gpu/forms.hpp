// The GPU's special forms, which the table in forms.cpp enters for their steps.
#pragma once

#include "libs/base/gpu.hpp"
#include "libs/dense/blas/matrix_vector.hpp"
#include "libs/dense/blas/narrow.hpp"
#include "libs/dense/lapack/cholesky.hpp"
#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/condense.hpp"
#include "libs/dense/lapack/steps/householder.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"

namespace rukh::linalg::gpu {

// clang-format off

template <class T> void run_copy(Device device, const CopyVectors<T>& step);
template <class T> void run_gemv(Device device, const Gemv<T>& step);
template <class T> void run_trsv(Device device, const Trsv<T>& step);
template <class T> void run_rank_update(Device device, const RankUpdate<T>& step);
template <class T> void run_gemm(Device device, const Gemm<T>& step);
template <class T> void run_trsm(Device device, const Trsm<T>& step);
template <class T> void run_swap_rows(Device device, const SwapRows<T>& step);
template <class T> void run_getrf(Device device, const Getrf<T>& step);
template <class T> void run_potrf(Device device, const Potrf<T>& step);
template <class T> bool run_qr_panel(Device device, const QrPanel<T>& step);
template <class T> bool run_tridiagonal_panel(Device device, const TridiagonalPanel<T>& step);
template <class T> bool run_jacobi(Device device, const JacobiEigen<T>& step);
template <class In, class Out, class S> bool run_narrow_gemm(Device device, const NarrowGemm<In, Out, S>& step);

// clang-format on

/// Queues a step's general kernel. portable/step_kernel.hpp defines it.
template <class Step>
void run_kernel(Gpu& gpu, const Step& step);

/// A CholeskyBlock that may be tall: the rows below its square become those of L too.
template <class T>
struct CholeskyPanel : CholeskyBlock<T> {
  static constexpr Index kMostOrder = sizeof(T) <= 8 ? 64 : 32;

  Vectors<int> tickets = {};  ///< for a tall one: a counter that is zero before and after
};

template <class T>
void factor_cholesky_panel(Gpu& gpu, const CholeskyPanel<T>& panel);

}  // namespace rukh::linalg::gpu
