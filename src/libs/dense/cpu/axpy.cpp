// y := alpha x + y on the CPU. The widest vectors pay even from memory, since they keep more lines in flight.
#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/level.hpp"

namespace rukh::linalg::cpu {

template <class T>
bool run_axpy(Device /*device*/, const Axpy<T, T>& step) {
  constexpr Index kGrain = tuning::cpu::kVectorGrainBytes / sizeof(T);
  const T alpha = step.alpha.get();
  const Vectors<const T> x = step.xs;
  const Vectors<T> y = step.ys;
  if (x.stride != 1 || y.stride != 1 || alpha == T(0)) return false;
  run_batch(y.count, y.size * sizeof(T) / tuning::cpu::kBytesPerCycle, [&](Index b, Workers workers) {
    run_ranges(workers.threads, y.size, kGrain, [&](Index first, Index size, int) {
      at_chosen_level([alpha, size, from = &x[b][first], to = &y[b][first]](auto /*level*/) {
        for (Index i = 0; i < size; ++i) to[i] = alpha * from[i] + to[i];
      });
    });
  });
  return true;
}

#define RUKH_INSTANTIATE(T) template bool run_axpy(Device, const Axpy<T, T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
