// Level 1's reductions on the GPU.
#include "libs/dense/blas/reductions.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

using namespace letters;
RUKH_SUM_STEPS(RUKH_GPU_KERNEL)

}  // namespace rukh::linalg::gpu
