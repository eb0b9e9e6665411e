// Every step, in every combination of types that a routine runs it in. Both devices instantiate these lists, so a step
// that is missing here is an undefined symbol.
//
// Each family of kernels is one source for a GPU, and those that take a precision are compiled once for each.
#pragma once

// clang-format off
#define RUKH_IN_REALS(X, Step) X(Step<S>) X(Step<D>)
#define RUKH_IN_ALL(X, Step) RUKH_IN_REALS(X, Step) X(Step<C>) X(Step<Z>)
/// For a step with a scalar's type and an element's, or two others that are mostly the same.
#define RUKH_IN_PAIRS(X, Step) X(Step<H, H>) X(Step<B, B>) X(Step<S, S>) X(Step<D, D>) X(Step<C, C>) X(Step<Z, Z>)

/// These have no general kernel: they are algorithms, or every device has its own form.
#define RUKH_WHOLE_STEPS(X)                                                                                       \
  RUKH_IN_ALL(X, Symv) RUKH_IN_ALL(X, Trmv) RUKH_IN_ALL(X, Syrk)                                                  \
  RUKH_IN_ALL(X, CopyVectors) RUKH_IN_ALL(X, Gemv) RUKH_IN_ALL(X, Trsv) RUKH_IN_ALL(X, RankUpdate)                \
  RUKH_IN_ALL(X, Gemm) RUKH_IN_ALL(X, Trsm) RUKH_IN_ALL(X, Symm) RUKH_IN_ALL(X, Trmm) RUKH_NARROW_GEMMS(X)        \
  RUKH_IN_ALL(X, SwapRows) RUKH_IN_ALL(X, Getrf) RUKH_IN_ALL(X, Potrf) RUKH_IN_REALS(X, ApplyMix)                 \
  RUKH_IN_ALL(X, FormQ) RUKH_IN_ALL(X, Trtri) RUKH_IN_ALL(X, Lauum) RUKH_IN_ALL(X, Potri) RUKH_IN_ALL(X, Getri)   \
  RUKH_IN_ALL(X, Getrs) RUKH_IN_ALL(X, SolveUnlessFailed)

/// Algorithms ask for these with `tries`.
#define RUKH_TRIED_STEPS(X)                                                                                       \
  RUKH_IN_ALL(X, InvertTriangle) RUKH_IN_ALL(X, LeastSquares) RUKH_IN_ALL(X, TridiagonalRest)                     \
  RUKH_IN_ALL(X, BidiagonalRest) RUKH_IN_ALL(X, ApplyReflectors)

#define RUKH_NARROW_GEMMS(X)                                                                                      \
  X(NarrowGemm<H, H, H>) X(NarrowGemm<H, H, S>) X(NarrowGemm<H, S, S>) X(NarrowGemm<B, B, S>)                     \
  X(NarrowGemm<B, S, S>) X(NarrowGemm<I8, I32, I32>)

#define RUKH_VECTOR_STEPS(X)                                                                                      \
  RUKH_IN_PAIRS(X, Axpy) X(Axpy<S, H>) X(Axpy<S, B>)                                                              \
  RUKH_IN_PAIRS(X, Scal) X(Scal<S, H>) X(Scal<S, B>) X(Scal<S, C>) X(Scal<D, Z>)                                  \
  RUKH_IN_PAIRS(X, Rot) X(Rot<S, C>) X(Rot<D, Z>)                                                                 \
  RUKH_IN_ALL(X, SwapVectors) RUKH_IN_ALL(X, Rotg) RUKH_IN_REALS(X, Rotm) RUKH_IN_REALS(X, Rotmg)

#define RUKH_SUM_STEPS(X)                                                                                         \
  RUKH_IN_PAIRS(X, Dot) X(Dot<S, D>) RUKH_IN_ALL(X, Nrm2) X(Nrm2<H>) X(Nrm2<B>)                                   \
  RUKH_IN_ALL(X, Asum) RUKH_IN_ALL(X, FindExtreme)

#define RUKH_MOVE_STEPS(X) RUKH_IN_ALL(X, Copy) RUKH_IN_ALL(X, SetDiagonal) X(ClearInfos)

#define RUKH_MATRIX_STEPS(X)                                                                                      \
  RUKH_IN_ALL(X, Geam) RUKH_IN_ALL(X, Dgmm) RUKH_IN_ALL(X, ApplyDiagonal) RUKH_IN_ALL(X, RedoNans)                \
  X(MakeDiagonalReal<C>) X(MakeDiagonalReal<Z>) X(Classify)                                                     \
  X(Widen<H, H>) X(Widen<H, S>) X(Widen<B, S>) X(Widen<I8, I32>)                                                  \
  X(StoreSums<H, H>) X(StoreSums<H, S>) X(StoreSums<B, S>) X(StoreSums<S, S>) X(StoreSums<I32, I32>)              \
  X(Widen<S, D>) X(Widen<C, Z>) X(StoreSums<S, D>) X(StoreSums<D, D>) X(StoreSums<C, Z>) X(StoreSums<Z, Z>)       \
  RUKH_IN_REALS(X, TropicalProduct) X(TropicalProduct<H>)

#define RUKH_FACTOR_STEPS(X, T)                                                                                   \
  X(Normalise<T>) X(Rescale<T>) X(FindZero<T>) X(CholeskyBlock<T>) X(QrPanel<T>) X(WeighByTau<T>)                 \
  X(ApplyReflectors<T>) X(RecoverReflectors<T>) X(LdlPanel<T>)

#define RUKH_SPECTRAL_STEPS(X, T)                                                                                 \
  X(TridiagonalPanel<T>) X(BidiagonalPanel<T>) X(JacobiEigen<T>) X(JacobiSvd<T>) X(CopySigns<T>)                  \
  X(TridiagonalRest<T>) X(BidiagonalRest<T>) X(FindFlat<T>)

#define RUKH_CONDENSED_STEPS(X, R)                                                                                \
  X(TakeDiagonals<R>) X(SolveForValues<R>) X(Merge<R>) X(Bisect<R>) X(BisectRange<R>) X(InverseIteration<R>)      \
  X(RefineValues<R>) X(RestoreValues<R>) X(Choose<R>) X(IterateIfGraded<R>) X(ReportIndefinite<R>)

#define RUKH_AUXILIARY_STEPS(X, T)                                                                                \
  X(MatrixNorm<T>) X(ClimbNorm<T>) X(RotateRows<T>) X(LdlSubstitute<T>) X(UnravelLdl<T>) X(DivideByBlocks<T>)

#define RUKH_LAPACK_STEPS(X)                                                                                      \
  RUKH_FACTOR_STEPS(X, S) RUKH_FACTOR_STEPS(X, D) RUKH_FACTOR_STEPS(X, C) RUKH_FACTOR_STEPS(X, Z)                 \
  RUKH_SPECTRAL_STEPS(X, S) RUKH_SPECTRAL_STEPS(X, D) RUKH_SPECTRAL_STEPS(X, C) RUKH_SPECTRAL_STEPS(X, Z)         \
  RUKH_AUXILIARY_STEPS(X, S) RUKH_AUXILIARY_STEPS(X, D) RUKH_AUXILIARY_STEPS(X, C) RUKH_AUXILIARY_STEPS(X, Z)     \
  RUKH_CONDENSED_STEPS(X, S) RUKH_CONDENSED_STEPS(X, D) RUKH_IN_REALS(X, SolveLeaves)

#define RUKH_BLAS_STEPS(X) RUKH_VECTOR_STEPS(X) RUKH_SUM_STEPS(X) RUKH_MOVE_STEPS(X) RUKH_MATRIX_STEPS(X)

#define RUKH_ALL_STEPS(X) RUKH_WHOLE_STEPS(X) RUKH_BLAS_STEPS(X) RUKH_LAPACK_STEPS(X)
// clang-format on
