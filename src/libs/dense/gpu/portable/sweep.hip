// The portable tier's row swaps and small triangular solves.
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/sweep.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(sweep);

}  // namespace rukh::linalg::gpu
