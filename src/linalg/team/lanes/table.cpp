// Builds the lane kernels for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "linalg/team/lanes/cholesky.hpp"
#include "linalg/team/lanes/jacobi.hpp"
#include "linalg/team/lanes/qr.hpp"

namespace rukh::linalg::cpu {

template <class R, int kBytes>
LaneKernels<R> lane_kernels_for() {
  using namespace HWY_NAMESPACE;
  return {cholesky_in_lanes<R>, qr_in_lanes<R>, jacobi_in_lanes<R>};
}

template LaneKernels<float> lane_kernels_for<float, HWY_MAX_BYTES>();
template LaneKernels<double> lane_kernels_for<double, HWY_MAX_BYTES>();

}  // namespace rukh::linalg::cpu
