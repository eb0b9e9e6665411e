// LAPACK's kernels for the tiniest orders, where a vector would be mostly empty. This file is built without vectors.
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/lapack/steps/ldl_solve.hpp"
#include "libs/dense/lapack/steps/range.hpp"
#include "libs/dense/lapack/steps/scale.hpp"

namespace rukh::linalg::cpu {
namespace {

auto operand_of(const auto& step) { return step.as; }
template <class T>
auto operand_of(const LdlSubstitute<T>& step) {
  return step.bs;
}

}  // namespace

template <class Step>
bool run_if_tiny(Device /*device*/, const Step& step) {
  const auto a = operand_of(step);
  constexpr Index kMost = kIsComplex<std::remove_cvref_t<decltype(*a.start.data)>> ? tuning::cpu::kPlainComplexOrder
                                                                                   : tuning::cpu::kPlainRealOrder;
  constexpr Index kOnStack = 4 * tuning::kKiB;
  const Teamwork effort = step.effort();
  if (std::max(a.rows, a.cols) > kMost || effort.local_bytes > kOnStack) return false;
  run_batch(effort.teams, 4.0 * effort.breadth * effort.rounds, [&](Index t, Workers /*workers*/) {
    alignas(kCacheLine) std::byte local[kOnStack];
    step(PlainTeam(local), t);
  });
  return true;
}

#define RUKH_INSTANTIATE(T)                                     \
  template bool run_if_tiny(Device, const Normalise<T>&);       \
  template bool run_if_tiny(Device, const CholeskyBlock<T>&);   \
  template bool run_if_tiny(Device, const LdlSubstitute<T>&);   \
  template bool run_if_tiny(Device, const QrPanel<T>&);         \
  template bool run_if_tiny(Device, const TridiagonalRest<T>&); \
  template bool run_if_tiny(Device, const BidiagonalRest<T>&);  \
  template bool run_if_tiny(Device, const JacobiEigen<T>&);     \
  template bool run_if_tiny(Device, const JacobiSvd<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)
template bool run_if_tiny(Device, const TakeDiagonals<float>&);
template bool run_if_tiny(Device, const TakeDiagonals<double>&);

}  // namespace rukh::linalg::cpu
