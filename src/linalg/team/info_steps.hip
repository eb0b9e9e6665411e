// The steps on the GPU that only set `info`.
#include "linalg/lapack/steps/move.hpp"
#include "linalg/lapack/steps/range.hpp"
#include "linalg/team/gpu.hpp"
#include "linalg/team/steps.hpp"

namespace rukh::linalg {

RUKH_ON_GPU(ClearInfos)
RUKH_ON_GPU(ReportIndefinite<float>)
RUKH_ON_GPU(ReportIndefinite<double>)

}  // namespace rukh::linalg
