// The CPU's table of special forms. A step that has no row here runs in its general form.
#include "libs/dense/cpu/forms.hpp"

#include "libs/dense/lapack/all_steps.hpp"

namespace rukh::linalg {
namespace {

using namespace cpu;

// clang-format off

template <class Step> constexpr std::nullptr_t kForm = nullptr;

template <class T> constexpr Always<CopyVectors<T>> kForm<CopyVectors<T>> = run_copy;
template <class T> constexpr Always<Gemv<T>>        kForm<Gemv<T>>        = run_gemv;
template <class T> constexpr Always<Trsv<T>>        kForm<Trsv<T>>        = run_trsv;
template <class T> constexpr Always<RankUpdate<T>>  kForm<RankUpdate<T>>  = run_rank_update;
template <class T> constexpr Always<Gemm<T>>        kForm<Gemm<T>>        = run_gemm;
template <class T> constexpr Always<Trsm<T>>        kForm<Trsm<T>>        = run_trsm;
template <class T> constexpr Always<SwapRows<T>>    kForm<SwapRows<T>>    = run_swap_rows;
template <class T> constexpr Always<Getrf<T>>       kForm<Getrf<T>>       = run_getrf;
// These see to the structure as they pack.
template <class T> constexpr Always<Symm<T>>        kForm<Symm<T>>        = run_symm;
template <class T> constexpr Always<Trmm<T>>        kForm<Trmm<T>>        = run_trmm;
// These see to the diagonal in the same pass.
template <class T> constexpr Always<Symv<T>>        kForm<Symv<T>>        = run_symv;
template <class T> constexpr Always<Trmv<T>>        kForm<Trmv<T>>        = run_trmv;
template <class T> constexpr Sometimes<Syrk<T>>     kForm<Syrk<T>>        = run_syrk;
// For the four precisions.
template <class T> concept Precision = std::floating_point<Real<T>>;
template <class S, Precision T> constexpr Sometimes<Scal<S, T>> kForm<Scal<S, T>> = run_level1;
template <class S, Precision T> constexpr Sometimes<Rot<S, T>>  kForm<Rot<S, T>>  = run_level1;
template <Precision T> constexpr Sometimes<SwapVectors<T>> kForm<SwapVectors<T>> = run_level1;
template <Precision T> constexpr Sometimes<Axpy<T, T>>     kForm<Axpy<T, T>>     = run_level1;
template <Precision T> constexpr Sometimes<Dot<T, T>>      kForm<Dot<T, T>>      = run_level1;
template <Precision T> constexpr Sometimes<Asum<T>>        kForm<Asum<T>>        = run_level1;
template <Precision T> constexpr Sometimes<Nrm2<T>>        kForm<Nrm2<T>>        = run_level1;
template <Precision T> constexpr Sometimes<FindExtreme<T>> kForm<FindExtreme<T>> = run_level1;
template <Precision In, class S> constexpr Sometimes<Widen<In, S>> kForm<Widen<In, S>> = run_widen;
// With AVX-512's dot products.
template <class In, class Out, class S>
constexpr Sometimes<NarrowGemm<In, Out, S>> kForm<NarrowGemm<In, Out, S>> = run_narrow_gemm;
// Batches of tiny matrices are factored in lanes.
template <class T> constexpr Sometimes<Copy<T>>            kForm<Copy<T>>            = run_copy;
template <class T> constexpr Sometimes<SetDiagonal<T>>     kForm<SetDiagonal<T>>     = run_set_diagonal;
template <class T> constexpr Sometimes<CholeskyBlock<T>>   kForm<CholeskyBlock<T>>   = run_cholesky_block;
template <class T> constexpr Always<QrPanel<T>>            kForm<QrPanel<T>>         = run_qr_panel;
template <class T> constexpr Always<ApplyReflectors<T>>    kForm<ApplyReflectors<T>> = run_apply_reflectors;
// For a matrix that fits the cache, on a copy with padded columns.
template <class T> constexpr Sometimes<Trtri<T>>           kForm<Trtri<T>>           = run_inverse;
template <class T> constexpr Sometimes<Lauum<T>>           kForm<Lauum<T>>           = run_inverse;
template <class T> constexpr Sometimes<Potri<T>>           kForm<Potri<T>>           = run_inverse;
template <class T> constexpr Sometimes<Getri<T>>           kForm<Getri<T>>           = run_inverse;
template <class T> constexpr Sometimes<LdlPanel<T>>        kForm<LdlPanel<T>>        = run_ldl_rest;
template <class T> constexpr Sometimes<TridiagonalRest<T>> kForm<TridiagonalRest<T>> = run_tridiagonal_rest;
// In place, for a Q that is not wide.
template <class T> constexpr Sometimes<FormQ<T>>           kForm<FormQ<T>>           = run_form_q;
// The CPU can see that none has failed.
template <class T> constexpr Sometimes<SolveUnlessFailed<T>> kForm<SolveUnlessFailed<T>> = run_in_place;
// By iterations that take no square roots.
template <class R> constexpr Sometimes<SolveForValues<R>> kForm<SolveForValues<R>> = run_root_free;
// Where many values have deflated.
template <class R> constexpr Sometimes<ApplyMix<R>> kForm<ApplyMix<R>> = run_apply_mix;
// For tiny matrices.
template <class T> constexpr Sometimes<Getrs<T>>           kForm<Getrs<T>>           = run_tiny_getrs;
template <class T> constexpr Sometimes<LdlSubstitute<T>>   kForm<LdlSubstitute<T>>   = run_if_tiny;
template <class T> constexpr Sometimes<Normalise<T>>       kForm<Normalise<T>>       = run_if_tiny;
template <class R> constexpr Sometimes<TakeDiagonals<R>>   kForm<TakeDiagonals<R>>   = run_if_tiny;
template <class T> constexpr Sometimes<BidiagonalRest<T>>  kForm<BidiagonalRest<T>>  = run_if_tiny;
template <class T> constexpr Sometimes<JacobiSvd<T>>       kForm<JacobiSvd<T>>       = run_if_tiny;
template <class T> constexpr Sometimes<JacobiEigen<T>>     kForm<JacobiEigen<T>>     = run_jacobi;

// clang-format on

}  // namespace

template <class Step>
void run_on_cpu(const Device& device, const Step& step) {
  run_in_form(device, step, kForm<Step>, [](const auto& kernel) { run_kernel(kernel); });
}

using namespace letters;
#define RUKH_INSTANTIATE(...) template void run_on_cpu(const Device&, const __VA_ARGS__&);
RUKH_ALL_STEPS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
