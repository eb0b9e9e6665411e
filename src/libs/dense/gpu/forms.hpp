// The GPU's special forms, which the table in forms.cpp enters for their steps.
#pragma once

#include "libs/base/gpu.hpp"
#include "libs/dense/blas/matrix.hpp"
#include "libs/dense/blas/matrix_vector.hpp"
#include "libs/dense/blas/narrow.hpp"
#include "libs/dense/blas/trtri.hpp"
#include "libs/dense/lapack/cholesky.hpp"
#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/bisection.hpp"
#include "libs/dense/lapack/steps/condense_small.hpp"
#include "libs/dense/lapack/steps/divide.hpp"
#include "libs/dense/lapack/steps/householder.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"
#include "libs/dense/lapack/steps/least_squares.hpp"

namespace rukh::linalg::gpu {

// clang-format off

template <class T> void run_copy(Device device, const CopyVectors<T>& step);
template <class T> bool run_geam(Device device, const Geam<T>& step);
template <class T> bool run_dgmm(Device device, const Dgmm<T>& step);
template <class T> void run_gemv(Device device, const Gemv<T>& step);
template <class T> void run_symv(Device device, const Symv<T>& step);
template <class T> void run_trsv(Device device, const Trsv<T>& step);
template <class T> void run_rank_update(Device device, const RankUpdate<T>& step);
template <class T> void run_gemm(Device device, const Gemm<T>& step);
template <class T> void run_trsm(Device device, const Trsm<T>& step);
template <class T> bool run_trmm(Device device, const Trmm<T>& step);
template <class T> bool run_invert_triangle(Device device, const InvertTriangle<T>& step);
template <class T> void run_swap_rows(Device device, const SwapRows<T>& step);
template <class T> void run_getrf(Device device, const Getrf<T>& step);
template <class T> void run_potrf(Device device, const Potrf<T>& step);
template <class T> bool run_qr_panel(Device device, const QrPanel<T>& step);
template <class T> bool run_tridiagonal_panel(Device device, const TridiagonalPanel<T>& step);
template <class T> bool run_tridiagonal_rest(Device device, const TridiagonalRest<T>& step);
template <class T> bool run_bidiagonal_rest(Device device, const BidiagonalRest<T>& step);
template <class T> bool run_apply_reflectors(Device device, const ApplyReflectors<T>& step);
template <class T> bool run_least_squares(Device device, const LeastSquares<T>& step);
template <class R> bool run_bisect(Device device, const Bisect<R>& step);
template <class R> void run_leaves(Device device, const SolveLeaves<R>& step);
template <class T> bool run_jacobi(Device device, const JacobiEigen<T>& step);
template <class In, class Out, class S> bool run_narrow_gemm(Device device, const NarrowGemm<In, Out, S>& step);

// The parts of some of those. One that returns false has done nothing.
/// x := alpha M^-1 x
template <class T> void solve_triangle(Gpu& gpu, const Trsv<T>& step, Scalar<T> alpha);
template <class T> bool solve_by_columns(Device device, const Trsm<T>& step);
template <class T> void factor_without_pivots(Gpu& gpu, const Getrf<T>& step);
/// Up to the order kUnpivotedWidth.
template <class T> void factor_small_cholesky(Gpu& gpu, const CholeskyBlock<T>& step);
template <class T> bool factor_tall_qr(Gpu& gpu, const QrPanel<T>& step);

// clang-format on

/// Queues a step's general kernel. portable/step_kernel.hpp defines it.
template <class Step>
void run_kernel(Gpu& gpu, const Step& step);

}  // namespace rukh::linalg::gpu
