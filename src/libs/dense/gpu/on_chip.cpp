// Which of LAPACK's steps go to the kernels that keep a whole matrix in shared memory or registers.
#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/tier.hpp"

namespace rukh::linalg::gpu {

using namespace tuning::gpu;

template <class T>
bool run_tridiagonal_rest(Device device, const TridiagonalRest<T>& step) {
  Gpu& gpu = *device.gpu();
  return with_kernels<T>(gpu, [&](auto tier) { return tier.tridiagonalise(gpu, step, device.only_measures()); });
}

template <class T>
bool run_bidiagonal_rest(Device device, const BidiagonalRest<T>& step) {
  Gpu& gpu = *device.gpu();
  const Reflections<T> job{step.as, step.tauqs, step.taups, step.ds, step.es};
  return with_kernels<T>(gpu, [&](auto tier) { return tier.reflect(gpu, job, device.only_measures()); });
}

template <class T>
bool run_apply_reflectors(Device device, const ApplyReflectors<T>& step) {
  Gpu& gpu = *device.gpu();
  return with_kernels<T>(gpu, [&](auto tier) { return tier.reflect_columns(gpu, step, device.only_measures()); });
}

template <class T>
bool run_least_squares(Device device, const LeastSquares<T>& step) {
  Gpu& gpu = *device.gpu();
  if ((step.as.rows | 1) * (step.as.cols + step.xs.cols) > kSmallQrBytes / Index{sizeof(T)}) return false;
  if (!device.only_measures()) with_kernels<T>(gpu, [&](auto tier) { tier.small_qr(gpu, step); });
  return true;
}

// A block is quicker than a warp, and a pipeline of blocks is quicker than both, while there are enough to go round.
template <class T>
bool run_qr_panel(Device device, const QrPanel<T>& step) {
  Gpu& gpu = *device.gpu();
  const Matrices<T> a = step.as;
  const Index bytes = a.rows * a.cols * sizeof(T);
  if ((bytes <= kTinyQrBytes || a.count >= kSmallQrCount) && run_least_squares<T>(device, {a, {}, {}, step.taus}))
    return true;
  if (bytes > kLoneQrBytes && a.count <= kTallQrFew && factor_tall_qr(gpu, step)) return true;
  if (bytes > kLoneReflectionsBytes && a.rows > kTallQrRows && factor_tall_qr(gpu, step)) return true;
  return a.cols <= kChipQrColumns &&
         with_kernels<T>(gpu, [&](auto tier) { return tier.reflect(gpu, {a, step.taus}, false); });
}

template <class R>
bool run_bisect(Device device, const Bisect<R>& step) {
  Gpu& gpu = *device.gpu();
  if (step.only_small || step.range.size() <= 0) return false;
  with_kernels<R>(gpu, [&](auto tier) { tier.multisect(gpu, step); });
  return true;
}

template <class R>
void run_leaves(Device device, const SolveLeaves<R>& step) {
  Gpu& gpu = *device.gpu();
  with_kernels<R>(gpu, [&](auto tier) { tier.solve_leaves(gpu, step); });
}

#define RUKH_INSTANTIATE(T)                                              \
  template bool run_tridiagonal_rest(Device, const TridiagonalRest<T>&); \
  template bool run_bidiagonal_rest(Device, const BidiagonalRest<T>&);   \
  template bool run_apply_reflectors(Device, const ApplyReflectors<T>&); \
  template bool run_least_squares(Device, const LeastSquares<T>&);       \
  template bool run_qr_panel(Device, const QrPanel<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)
template bool run_bisect(Device, const Bisect<float>&);
template bool run_bisect(Device, const Bisect<double>&);
template void run_leaves(Device, const SolveLeaves<float>&);
template void run_leaves(Device, const SolveLeaves<double>&);

}  // namespace rukh::linalg::gpu
