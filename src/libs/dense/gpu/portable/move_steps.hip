// The steps that fill and copy matrices, on the GPU.
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

using namespace letters;
RUKH_MOVE_STEPS(RUKH_GPU_KERNEL)

}  // namespace rukh::linalg::gpu
