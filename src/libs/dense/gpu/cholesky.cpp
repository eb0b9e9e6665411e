// The order in which the Cholesky factorisation queues its kernels on a GPU.
#include "libs/dense/gpu/forms.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Potrf's halving, for a tall panel. The kernel takes the rows below a leaf along, so there is no trsm.
template <class T>
void factor_panel(Device device, Matrices<T> a, Infos infos, bool is_first, Vectors<int> tickets) {
  constexpr Index kLeaf = CholeskyPanel<T>::kMostOrder;
  if (a.cols <= kLeaf) return factor_cholesky_panel<T>(*device.gpu(), {{a, infos, is_first}, tickets});

  const Index n1 = split_point(a.cols, kLeaf);
  const Matrices<T> below = a.block(n1, 0, a.rows - n1, n1);
  factor_panel(device, a.col_range(0, n1), infos, is_first, tickets);
  gemm(device, T(-1), below, below.row_range(0, a.cols - n1).adjoint(), T(1), trailing(a, n1), Fill::lower);
  factor_panel(device, trailing(a, n1), infos.trailing(n1), false, tickets);
}

}  // namespace

// The next panel is updated and factored beside the update of all that lies beyond it.
template <class T>
void run_potrf(Device device, const Potrf<T>& step) {
  constexpr Index kWidth = tuning::gpu::kCholeskyPanel;
  const auto [a, infos, is_first] = step;
  const Index n = a.rows;
  const Vectors<int> tickets = device.vectors<int>(1);
  if (device.only_measures()) return;
  if (n > CholeskyPanel<T>::kMostOrder) clear(device, as_infos(tickets));
  if (n < tuning::gpu::kCholeskyAheadFrom) return factor_panel(device, a, infos, is_first, tickets);

  Gpu& gpu = *device.gpu();
  factor_panel(device, a.col_range(0, kWidth), infos, is_first, tickets);
  for (Index j = kWidth; j < n; j += kWidth) {
    const Index cols = std::min(kWidth, n - j);
    const Matrices<T> done = a.block(j, j - kWidth, n - j, kWidth), rest = done.row_range(cols, n - j - cols);
    const Matrices<T> next = a.block(j, j, n - j, cols);
    gpu.meet();
    gpu.aside([&] {
      gemm(device, T(-1), done, done.row_range(0, cols).adjoint(), T(1), next, Fill::lower);
      factor_panel(device, next, infos.trailing(j), false, tickets);
    });
    gemm(device, T(-1), rest, rest.adjoint(), T(1), trailing(a, j + cols), Fill::lower);
  }
  gpu.meet();
}

#define RUKH_INSTANTIATE(T) template void run_potrf(Device, const Potrf<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
