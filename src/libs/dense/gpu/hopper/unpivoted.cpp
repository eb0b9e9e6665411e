// Hopper's panels of Cholesky, and of LU without pivots.
#include "libs/dense/gpu/portable/unpivoted.hpp"
#include "libs/dense/gpu/hopper/dialect.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(factor_unpivoted);

}  // namespace rukh::linalg::gpu
