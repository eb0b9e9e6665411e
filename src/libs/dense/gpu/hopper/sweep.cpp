// Hopper's row swaps and small triangular solves: the portable kernels, in its own dialect.
#include "libs/dense/gpu/portable/sweep.hpp"
#include "libs/dense/gpu/hopper/dialect.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(sweep);

}  // namespace rukh::linalg::gpu
