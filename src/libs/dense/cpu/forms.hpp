// The CPU's special forms, which the table in forms.cpp enters for their steps.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/matrix_vector.hpp"
#include "libs/dense/blas/narrow.hpp"
#include "libs/dense/blas/reductions.hpp"
#include "libs/dense/blas/rotation.hpp"
#include "libs/dense/blas/symm.hpp"
#include "libs/dense/blas/syrk.hpp"
#include "libs/dense/blas/trmm.hpp"
#include "libs/dense/blas/vector.hpp"
#include "libs/dense/cpu/team.hpp"
#include "libs/dense/lapack/inverse.hpp"
#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/mix.hpp"
#include "libs/dense/lapack/reflectors.hpp"
#include "libs/dense/lapack/steps/cholesky.hpp"
#include "libs/dense/lapack/steps/condense_small.hpp"
#include "libs/dense/lapack/steps/divide.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"
#include "libs/dense/lapack/steps/ldl.hpp"

namespace rukh::linalg::cpu {

// clang-format off

template <class T> void run_copy(Device device, const CopyVectors<T>& step);
template <class T> bool run_level1(Device device, const SwapVectors<T>& step);
template <class T> bool run_level1(Device device, const Axpy<T, T>& step);
template <class S, class T> bool run_level1(Device device, const Scal<S, T>& step);
template <class S, class T> bool run_level1(Device device, const Rot<S, T>& step);
template <class T> bool run_level1(Device device, const Dot<T, T>& step);
template <class T> bool run_level1(Device device, const Asum<T>& step);
template <class T> bool run_level1(Device device, const Nrm2<T>& step);
template <class T> bool run_level1(Device device, const FindExtreme<T>& step);
template <class T> void run_symv(Device device, const Symv<T>& step);
template <class T> void run_trmv(Device device, const Trmv<T>& step);
template <class T> void run_gemv(Device device, const Gemv<T>& step);
template <class T> void run_trsv(Device device, const Trsv<T>& step);
template <class T> void run_rank_update(Device device, const RankUpdate<T>& step);
template <class T> void run_gemm(Device device, const Gemm<T>& step);
template <class T> void run_symm(Device device, const Symm<T>& step);
template <class T> bool run_syrk(Device device, const Syrk<T>& step);
template <class T> void run_trsm(Device device, const Trsm<T>& step);
template <class T> void run_trmm(Device device, const Trmm<T>& step);
template <class T> void run_swap_rows(Device device, const SwapRows<T>& step);
template <class T> bool run_in_place(Device device, const SolveUnlessFailed<T>& step);
template <class T> void run_getrf(Device device, const Getrf<T>& step);
template <class In, class S> bool run_widen(Device device, const Widen<In, S>& step);
template <class In, class Out, class S> bool run_narrow_gemm(Device device, const NarrowGemm<In, Out, S>& step);
template <class T> bool run_copy(Device device, const Copy<T>& step);
template <class T> bool run_set_diagonal(Device device, const SetDiagonal<T>& step);
template <class T> bool run_cholesky_block(Device device, const CholeskyBlock<T>& step);
template <class T> bool run_inverse(Device device, const Trtri<T>& step);
template <class T> bool run_inverse(Device device, const Lauum<T>& step);
template <class T> bool run_inverse(Device device, const Potri<T>& step);
template <class T> bool run_inverse(Device device, const Getri<T>& step);
template <class T> bool run_ldl_rest(Device device, const LdlPanel<T>& step);
template <class T> bool run_tridiagonal_rest(Device device, const TridiagonalRest<T>& step);
template <class T> void run_qr_panel(Device device, const QrPanel<T>& step);
template <class T> bool run_form_q(Device device, const FormQ<T>& step);
template <class T> void run_apply_reflectors(Device device, const ApplyReflectors<T>& step);
template <class R> bool run_root_free(Device device, const SolveForValues<R>& step);
template <class R> bool run_apply_mix(Device device, const ApplyMix<R>& step);
template <class T> bool run_in_lanes(Device device, const CholeskyBlock<T>& step);
template <class T> bool run_in_lanes(Device device, const Trtri<T>& step);
template <class T> bool run_in_lanes(Device device, const Getri<T>& step);
template <class R> bool run_in_lanes(Device device, const QrPanel<R>& step);
template <class T> bool run_jacobi(Device device, const JacobiEigen<T>& step);
template <class T> bool run_tiny_getrs(Device device, const Getrs<T>& step);
template <class Step> bool run_if_tiny(Device device, const Step& step);

// clang-format on

/// Runs a step's general kernel. step_kernel.hpp defines it.
template <class Step>
void run_kernel(const Step& step);

}  // namespace rukh::linalg::cpu
