// Hopper's kernels that keep a QR, an eigenproblem or an SVD out of device memory.
#include "libs/dense/gpu/hopper/dialect.hpp"
#include "libs/dense/gpu/portable/chip_reflections.hpp"
#include "libs/dense/gpu/portable/chip_tridiagonal.hpp"
#include "libs/dense/gpu/portable/leaves.hpp"
#include "libs/dense/gpu/portable/multisection.hpp"
#include "libs/dense/gpu/portable/reflect_columns.hpp"
#include "libs/dense/gpu/portable/small_qr.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(multisect);
RUKH_PROVIDE(reflect);
RUKH_PROVIDE(reflect_columns);
RUKH_PROVIDE(small_qr);
RUKH_PROVIDE(solve_leaves);
RUKH_PROVIDE(tridiagonalise);

}  // namespace rukh::linalg::gpu
