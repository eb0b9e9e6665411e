// BLAS's element-wise steps on matrices, on the GPU.
#include "libs/dense/blas/classify.hpp"
#include "libs/dense/blas/matrix.hpp"
#include "libs/dense/blas/trmm.hpp"
#include "libs/dense/blas/tropical.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

using namespace letters;
RUKH_MATRIX_STEPS(RUKH_GPU_KERNEL)

}  // namespace rukh::linalg::gpu
