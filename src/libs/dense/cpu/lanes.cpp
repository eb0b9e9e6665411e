// Deals a batch to the lane kernels, and what they leave undone to the step.
#include "libs/dense/cpu/lanes.hpp"

#include <bit>

#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {
namespace {

template <class T>
LaneKernels<T> lane_kernels() {
  return at_chosen_level([](auto level) { return lane_kernels_for<T, level.value>(); });
}

/// The memory of the problems from `first` on, supposing that they are evenly spaced.
template <class T>
Lookahead memory_of(Matrices<T> a, Index first, Index count) {
  if (first + count > a.count) return {};
  const Index span = (a.rows - 1) * a.row_stride + (a.cols - 1) * a.col_stride + 1;
  if (span > 2 * a.rows * a.cols) return {};
  return Lookahead(Matrix<T>{a.start[first], span, count, 1, a.start[first + 1] - a.start[first]});
}

/// `passes` is about how often the kernel goes through a real matrix for each of its columns.
template <class Step, class T>
bool deal(const Device& device, const Step& step, Matrices<T> a, LaneKernel<Step> kernel, double passes) {
  const Index lanes = vector_bytes(chosen_level()) / sizeof(Real<T>), groups = ceil_div(a.count, lanes);
  if (2 * a.count <= lanes || a.empty() || std::max(a.rows, a.cols) > kMostLaneOrder) return false;
  if (device.only_measures()) return true;
  const double cycles = groups * a.rows * a.cols * (8 + passes * a.cols) * (kIsComplex<T> ? 3 : 1);
  run_ranges(threads_for(cycles, library::worker_count()), groups, 4, [&](Index begin, Index length, int) {
    for (Index first = begin * lanes; first < (begin + length) * lanes; first += lanes) {
      LaneGroup group{first, std::min(lanes, a.count - first), {}};
      if constexpr (IsKernel<Step>) {
        group.ahead = memory_of(a, first + lanes, lanes);
        for (unsigned undone = kernel(step, group); undone != 0; undone &= undone - 1) {
          Scratch scratch;
          step(Team(1, scratch.take<std::byte>(step.effort().local_bytes)), first + std::countr_zero(undone));
        }
      } else {
        kernel(step, group);
      }
    }
  });
  return true;
}

}  // namespace

template <class T>
bool run_in_lanes(Device device, const CholeskyBlock<T>& step) {
  return deal(device, step, step.as, lane_kernels<T>().cholesky, 0.2);
}

template <class T>
bool run_in_lanes(Device device, const Trtri<T>& step) {
  return deal(device, step, step.a, lane_kernels<T>().trtri, 0.5);
}

template <class T>
bool run_in_lanes(Device device, const Getri<T>& step) {
  return deal(device, step, step.c, lane_kernels<T>().getri, 2);
}

template <class R>
bool run_in_lanes(Device device, const QrPanel<R>& step) {
  return deal(device, step, step.as, lane_kernels<R>().qr, 1);
}

template <class T>
bool run_jacobi(Device device, const JacobiEigen<T>& step) {
  if constexpr (!kIsComplex<T>) {
    if (!step.only_graded && deal(device, step, step.as, lane_kernels<T>().jacobi, 20)) return true;
  }
  return run_if_tiny(device, step);
}

#define RUKH_INSTANTIATE(T)                                    \
  template bool run_in_lanes(Device, const CholeskyBlock<T>&); \
  template bool run_in_lanes(Device, const Trtri<T>&);         \
  template bool run_in_lanes(Device, const Getri<T>&);         \
  template bool run_jacobi(Device, const JacobiEigen<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)
template bool run_in_lanes(Device, const QrPanel<float>&);
template bool run_in_lanes(Device, const QrPanel<double>&);

}  // namespace rukh::linalg::cpu
