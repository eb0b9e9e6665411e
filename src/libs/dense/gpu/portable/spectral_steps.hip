// The steps of the eigenvalue and singular value problems that work on dense matrices, on the GPU, in the precision
// RUKH_PRECISION.
#include "libs/dense/gpu/portable/jacobi.hpp"
#include "libs/dense/gpu/portable/tridiagonal.hpp"
#include "libs/dense/lapack/steps/condense_small.hpp"
#include "libs/dense/lapack/steps/graded.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

RUKH_SPECTRAL_STEPS(RUKH_GPU_KERNEL, RUKH_PRECISION)
template bool run_tridiagonal_panel(Device, const TridiagonalPanel<RUKH_PRECISION>&);
template bool run_jacobi(Device, const JacobiEigen<RUKH_PRECISION>&);

}  // namespace rukh::linalg::gpu
