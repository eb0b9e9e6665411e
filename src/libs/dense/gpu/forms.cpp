// The GPU's table of special forms. A step that has no row here runs in its general form.
#include "libs/dense/gpu/forms.hpp"

#include "libs/dense/lapack/all_steps.hpp"

namespace rukh::linalg {
namespace {

using namespace gpu;

// clang-format off

template <class Step> constexpr std::nullptr_t kForm = nullptr;

template <class T> constexpr Always<CopyVectors<T>>   kForm<CopyVectors<T>>   = run_copy;
template <class T> constexpr Always<Gemv<T>>          kForm<Gemv<T>>          = run_gemv;
template <class T> constexpr Always<Symv<T>>          kForm<Symv<T>>          = run_symv;
template <class T> constexpr Always<Trsv<T>>          kForm<Trsv<T>>          = run_trsv;
template <class T> constexpr Always<RankUpdate<T>>    kForm<RankUpdate<T>>    = run_rank_update;
template <class T> constexpr Always<Gemm<T>>          kForm<Gemm<T>>          = run_gemm;
template <class T> constexpr Always<Trsm<T>>          kForm<Trsm<T>>          = run_trsm;
template <class T> constexpr Always<SwapRows<T>>      kForm<SwapRows<T>>      = run_swap_rows;
template <class T> constexpr Always<Getrf<T>>         kForm<Getrf<T>>         = run_getrf;
template <class T> constexpr Always<Potrf<T>>         kForm<Potrf<T>>         = run_potrf;
template <class R> constexpr Always<SolveLeaves<R>>   kForm<SolveLeaves<R>>   = run_leaves;
// With several loads in flight in each thread, for all but a few columns.
template <class T> constexpr Sometimes<Geam<T>>             kForm<Geam<T>>             = run_geam;
template <class T> constexpr Sometimes<Dgmm<T>>             kForm<Dgmm<T>>             = run_dgmm;
// For a few columns.
template <class T> constexpr Sometimes<Trmm<T>>             kForm<Trmm<T>>             = run_trmm;
// For one problem.
template <class T> constexpr Sometimes<InvertTriangle<T>>   kForm<InvertTriangle<T>>   = run_invert_triangle;
// For matrices that fit in shared memory or registers.
template <class T> constexpr Sometimes<QrPanel<T>>          kForm<QrPanel<T>>          = run_qr_panel;
template <class T> constexpr Sometimes<ApplyReflectors<T>>  kForm<ApplyReflectors<T>>  = run_apply_reflectors;
template <class T> constexpr Sometimes<LeastSquares<T>>     kForm<LeastSquares<T>>     = run_least_squares;
template <class T> constexpr Sometimes<TridiagonalRest<T>>  kForm<TridiagonalRest<T>>  = run_tridiagonal_rest;
template <class T> constexpr Sometimes<BidiagonalRest<T>>   kForm<BidiagonalRest<T>>   = run_bidiagonal_rest;
// Unless it only corrects small values.
template <class R> constexpr Sometimes<Bisect<R>>           kForm<Bisect<R>>           = run_bisect;
// With fewer barriers, up to an order of a few thousand.
template <class T> constexpr Sometimes<TridiagonalPanel<T>> kForm<TridiagonalPanel<T>> = run_tridiagonal_panel;
// For a real matrix that fits in a warp's registers.
template <class T> constexpr Sometimes<JacobiEigen<T>>      kForm<JacobiEigen<T>>      = run_jacobi;
// On Hopper's tensor cores.
template <class In, class Out, class S>
constexpr Sometimes<NarrowGemm<In, Out, S>> kForm<NarrowGemm<In, Out, S>> = run_narrow_gemm;

// clang-format on

}  // namespace

template <class Step>
void run_on_gpu(const Device& device, const Step& step) {
  run_in_form(device, step, kForm<Step>, [&](const auto& kernel) { run_kernel(*device.gpu(), kernel); });
}

template <class Step>
bool try_on_gpu(const Device& device, const Step& step) {
  return kForm<Step>(device, step);
}

using namespace letters;
#define RUKH_INSTANTIATE_TRIAL(...) template bool try_on_gpu(const Device&, const __VA_ARGS__&);
RUKH_TRIED_STEPS(RUKH_INSTANTIATE_TRIAL)
#define RUKH_INSTANTIATE(...) template void run_on_gpu(const Device&, const __VA_ARGS__&);
RUKH_ALL_STEPS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
