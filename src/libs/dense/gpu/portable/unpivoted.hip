// The portable tier's panels of Cholesky, and of LU without pivots.
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/unpivoted.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(factor_unpivoted);

}  // namespace rukh::linalg::gpu
