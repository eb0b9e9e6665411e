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
template <class T> constexpr Always<Trsv<T>>          kForm<Trsv<T>>          = run_trsv;
template <class T> constexpr Always<RankUpdate<T>>    kForm<RankUpdate<T>>    = run_rank_update;
template <class T> constexpr Always<Gemm<T>>          kForm<Gemm<T>>          = run_gemm;
template <class T> constexpr Always<Trsm<T>>          kForm<Trsm<T>>          = run_trsm;
template <class T> constexpr Always<SwapRows<T>>      kForm<SwapRows<T>>      = run_swap_rows;
template <class T> constexpr Always<Getrf<T>>         kForm<Getrf<T>>         = run_getrf;
// The next panel is factored beside the update, with its rows in registers.
template <class T> constexpr Always<Potrf<T>>         kForm<Potrf<T>>         = run_potrf;
// For many small panels, or a few tall ones.
template <class T> constexpr Sometimes<QrPanel<T>>          kForm<QrPanel<T>>          = run_qr_panel;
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

using namespace letters;
#define RUKH_INSTANTIATE(...) template void run_on_gpu(const Device&, const __VA_ARGS__&);
RUKH_ALL_STEPS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
