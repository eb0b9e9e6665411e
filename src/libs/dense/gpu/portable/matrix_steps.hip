// BLAS's element-wise steps on matrices, on the GPU.
#include "libs/dense/blas/classify.hpp"
#include "libs/dense/blas/matrix.hpp"
#include "libs/dense/blas/trmm.hpp"
#include "libs/dense/blas/tropical.hpp"
#include "libs/dense/gpu/portable/entries.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

#define RUKH_INSTANTIATE(T)                       \
  template bool run_geam(Device, const Geam<T>&); \
  template bool run_dgmm(Device, const Dgmm<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

using namespace letters;
RUKH_MATRIX_STEPS(RUKH_GPU_KERNEL)

}  // namespace rukh::linalg::gpu
