// The kernels of LAPACK's steps on the CPU.
#include "libs/dense/cpu/step_kernel.hpp"

namespace rukh::linalg::cpu {

using namespace letters;
RUKH_LAPACK_STEPS(RUKH_CPU_KERNEL)

}  // namespace rukh::linalg::cpu
