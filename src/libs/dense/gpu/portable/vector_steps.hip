// Level 1's element-wise steps on the GPU.
#include "libs/dense/blas/rotation.hpp"
#include "libs/dense/blas/vector.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

using namespace letters;
RUKH_VECTOR_STEPS(RUKH_GPU_KERNEL)

}  // namespace rukh::linalg::gpu
