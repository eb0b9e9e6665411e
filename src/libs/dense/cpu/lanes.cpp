// Deals a batch to the lane kernels, and what they leave undone to the step.
#include "libs/dense/cpu/lanes.hpp"

#include <bit>

#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {
namespace {

template <class R>
LaneKernels<R> lane_kernels() {
  return at_chosen_level([](auto level) { return lane_kernels_for<R, level.value>(); });
}

/// The memory of the problems from `first` on, supposing that they are evenly spaced.
template <class R>
Lookahead memory_of(Matrices<R> a, Index first, Index count) {
  if (first + count > a.count) return {};
  const Index span = (a.rows - 1) * a.row_stride + (a.cols - 1) * a.col_stride + 1;
  if (span > 2 * a.rows * a.cols * std::min(a.row_stride, a.col_stride)) return {};
  return Lookahead(Matrix<R>{a.start[first], span, count, 1, a.start[first + 1] - a.start[first]});
}

/// `passes` is about how often the kernel goes through a matrix for each of its columns.
template <class Step, class R>
bool deal(const Step& step, Matrices<R> a, LaneKernel<Step> kernel, double passes) {
  const Index lanes = vector_bytes(chosen_level()) / sizeof(R), groups = ceil_div(a.count, lanes);
  if (2 * a.count <= lanes || a.empty() || !tuning::fits_lanes(a)) return false;
  const double cycles = groups * a.rows * a.cols * (8 + passes * a.cols);
  run_ranges(threads_for(cycles, library::worker_count()), groups, 4, [&](Index begin, Index length, int) {
    for (Index first = begin * lanes; first < (begin + length) * lanes; first += lanes) {
      LaneGroup group{first, std::min(lanes, a.count - first), memory_of(a, first + lanes, lanes)};
      for (unsigned undone = kernel(step, group); undone != 0; undone &= undone - 1) {
        Scratch scratch;
        step(Team(1, scratch.take<std::byte>(step.effort().local_bytes)), first + std::countr_zero(undone));
      }
    }
  });
  return true;
}

}  // namespace

template <class T>
bool run_in_lanes(Device /*device*/, const CholeskyBlock<T>& step) {
  if constexpr (kIsComplex<T>)
    return deal(step, real_parts(step.as), lane_kernels<Real<T>>().complex_cholesky, 0.8);
  else
    return deal(step, step.as, lane_kernels<T>().cholesky, 0.2);
}

template <class R>
bool run_in_lanes(Device /*device*/, const QrPanel<R>& step) {
  return deal(step, step.as, lane_kernels<R>().qr, 1);
}

template <class T>
bool run_jacobi(Device device, const JacobiEigen<T>& step) {
  if constexpr (!kIsComplex<T>) {
    if (!step.only_graded && deal(step, step.as, lane_kernels<T>().jacobi, 20)) return true;
  }
  return run_if_tiny(device, step);
}

#define RUKH_INSTANTIATE(R)                                             \
  template bool run_in_lanes(Device, const CholeskyBlock<R>&);          \
  template bool run_in_lanes(Device, const CholeskyBlock<Complex<R>>&); \
  template bool run_in_lanes(Device, const QrPanel<R>&);                \
  template bool run_jacobi(Device, const JacobiEigen<R>&);              \
  template bool run_jacobi(Device, const JacobiEigen<Complex<R>>&);
RUKH_INSTANTIATE(float)
RUKH_INSTANTIATE(double)

}  // namespace rukh::linalg::cpu
