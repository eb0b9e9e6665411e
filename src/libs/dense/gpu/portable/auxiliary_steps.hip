// The steps of norms, rotations and indefinite solves on the GPU, in the precision RUKH_PRECISION.
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/lapack/norm.hpp"
#include "libs/dense/lapack/steps/ldl_solve.hpp"
#include "libs/dense/lapack/steps/rotations.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

RUKH_AUXILIARY_STEPS(RUKH_GPU_KERNEL, RUKH_PRECISION)

}  // namespace rukh::linalg::gpu
