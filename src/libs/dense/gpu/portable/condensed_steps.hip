// The steps for tridiagonal and bidiagonal matrices on the GPU, in the real precision RUKH_PRECISION.
#include "libs/dense/gpu/portable/step_kernel.hpp"
#include "libs/dense/lapack/steps/bisection.hpp"
#include "libs/dense/lapack/steps/graded.hpp"
#include "libs/dense/lapack/steps/inverse_iteration.hpp"
#include "libs/dense/lapack/steps/merge.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

RUKH_CONDENSED_STEPS(RUKH_GPU_KERNEL, RUKH_PRECISION)

}  // namespace rukh::linalg::gpu
