// Widening single precision to double on the CPU, in runs that the compiler can vectorise.
#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {

// One thread does all, so that gemm finds the result in the cache of the core that asked for it.
template <class In, class S>
bool run_widen(Device /*device*/, const Widen<In, S>& step) {
  const bool by_rows = step.to.row_stride != 1;
  const Matrices<const In> from = by_rows ? step.from.transposed() : step.from;
  const Matrices<S> to = by_rows ? step.to.transposed() : step.to;
  const Index bytes = to.count * to.rows * to.cols * sizeof(S);
  if (step.gate.get() == S(0) || from.row_stride != 1 || bytes > tuning::cpu::kWidenedAloneBytes) return false;
  const bool is_one_run = from.col_stride == from.rows && to.col_stride == to.rows;
  const Index runs = is_one_run ? 1 : to.cols, length = is_one_run ? to.rows * to.cols : to.rows;
  at_chosen_level([=](auto /*level*/) {
    for (Index b = 0; b < to.count; ++b) {
      for (Index j = 0; j < runs; ++j) {
        const In* const in = &from[b](0, j);
        S* const out = &to[b](0, j);
        for (Index i = 0; i < length; ++i) out[i] = converted<S>(from.conjugate ? conj(in[i]) : in[i]);
      }
    }
  });
  return true;
}

template bool run_widen(Device, const Widen<float, double>&);
template bool run_widen(Device, const Widen<Complex<float>, Complex<double>>&);

}  // namespace rukh::linalg::cpu
