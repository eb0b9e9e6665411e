// Hopper's copy of vectors: the portable kernels, in its own dialect.
#include "libs/dense/gpu/portable/copy.hpp"
#include "libs/dense/gpu/hopper/dialect.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(copy);

}  // namespace rukh::linalg::gpu
