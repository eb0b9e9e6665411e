// Builds the lane kernels for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "libs/dense/cpu/lanes/cholesky.hpp"
#include "libs/dense/cpu/lanes/inverse.hpp"
#include "libs/dense/cpu/lanes/jacobi.hpp"
#include "libs/dense/cpu/lanes/qr.hpp"
#include "libs/dense/cpu/simd/sizes.hpp"

namespace rukh::linalg::cpu {

template <class T, Level>
LaneKernels<T> lane_kernels_for() {
  using namespace HWY_NAMESPACE;
  LaneKernels<T> kernels{cholesky_in_lanes<T>, trtri_in_lanes<T>, getri_in_lanes<T>};
  if constexpr (!kIsComplex<T>) kernels.qr = qr_in_lanes<T>, kernels.jacobi = jacobi_in_lanes<T>;
  return kernels;
}

#define RUKH_INSTANTIATE(T) template LaneKernels<T> lane_kernels_for<T, HWY_NAMESPACE::kLevel>();
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
