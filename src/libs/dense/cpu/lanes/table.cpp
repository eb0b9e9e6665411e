// Builds the lane kernels for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "libs/dense/cpu/lanes/cholesky.hpp"
#include "libs/dense/cpu/lanes/jacobi.hpp"
#include "libs/dense/cpu/lanes/qr.hpp"
#include "libs/dense/cpu/simd/sizes.hpp"

namespace rukh::linalg::cpu {

template <class R, Level>
LaneKernels<R> lane_kernels_for() {
  using namespace HWY_NAMESPACE;
  return {cholesky_in_lanes<R>, cholesky_in_lanes<Complex<R>>, qr_in_lanes<R>, jacobi_in_lanes<R>};
}

template LaneKernels<float> lane_kernels_for<float, HWY_NAMESPACE::kLevel>();
template LaneKernels<double> lane_kernels_for<double, HWY_NAMESPACE::kLevel>();

}  // namespace rukh::linalg::cpu
