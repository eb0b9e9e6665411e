// The steps of the factorisations on the GPU, in the precision RUKH_PRECISION.
#include "libs/dense/gpu/portable/cholesky.hpp"
#include "libs/dense/gpu/portable/qr.hpp"
#include "libs/dense/lapack/steps/ldl.hpp"
#include "libs/dense/lapack/steps/scale.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {

RUKH_FACTOR_STEPS(RUKH_GPU_KERNEL, RUKH_PRECISION)
template bool factor_tall_qr(Gpu&, const QrPanel<RUKH_PRECISION>&);
template void factor_small_cholesky(Gpu&, const CholeskyBlock<RUKH_PRECISION>&);

}  // namespace rukh::linalg::gpu
