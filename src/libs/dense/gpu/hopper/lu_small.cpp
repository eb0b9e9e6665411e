// Hopper's LU of small matrices: the portable kernels, in its own dialect.
#include "libs/dense/gpu/portable/lu_small.hpp"
#include "libs/dense/gpu/hopper/dialect.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(factor_small);

}  // namespace rukh::linalg::gpu
