// The portable tier's LU of small matrices.
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/lu_small.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(factor_small);

}  // namespace rukh::linalg::gpu
