// The steps of the factorisations on the GPU, in the precision RUKH_PRECISION.
#include "linalg/lapack/steps/ldl.hpp"
#include "linalg/lapack/steps/move.hpp"
#include "linalg/team/kernels/cholesky.hpp"
#include "linalg/team/kernels/qr.hpp"
#include "linalg/team/steps.hpp"

namespace rukh::linalg {

RUKH_FACTOR_STEPS(RUKH_ON_GPU, RUKH_PRECISION)

}  // namespace rukh::linalg
