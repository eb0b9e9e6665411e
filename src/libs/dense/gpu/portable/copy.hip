// The portable tier's copy of vectors.
#include "libs/dense/gpu/portable/copy.hpp"
#include "libs/dense/gpu/portable/dialect.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(copy);

}  // namespace rukh::linalg::gpu
