// Builds the kernels for batches of small problems for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "libs/dense/cpu/simd/abreast.hpp"
#include "libs/dense/cpu/simd/sizes.hpp"

namespace rukh::linalg::cpu {

template <class T, Level>
AbreastKernels<T> abreast_kernels_for() {
  return {HWY_NAMESPACE::multiply_abreast<T>, HWY_NAMESPACE::solve_abreast<T>, HWY_NAMESPACE::update_abreast<T>};
}

#define RUKH_INSTANTIATE(T) template AbreastKernels<T> abreast_kernels_for<T, HWY_NAMESPACE::kLevel>();
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
