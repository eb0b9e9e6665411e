// y := alpha x + y on the CPU. The widest vectors pay even from memory, since they keep more lines in flight.
#include "linalg/cpu/blas.hpp"
#include "linalg/cpu/level.hpp"
#include "linalg/cpu/parallel.hpp"

namespace rukh::linalg::cpu {

template <class T>
void dense_axpy(T alpha, Vectors<const T> x, Vectors<T> y) {
  constexpr Index kPage = 4096 / sizeof(T);
  constexpr double kBytesPerCycle = 8;
  if (alpha == T(0)) return;
  run_batch(y.count, y.size * sizeof(T) / kBytesPerCycle, [&](Index b, Team team) {
    run_ranges(team.threads, y.size, kPage, [&](Index first, Index size, int) {
      at_chosen_level([alpha, size, from = &x[b][first], to = &y[b][first]] {
        for (Index i = 0; i < size; ++i) to[i] = alpha * from[i] + to[i];
      });
    });
  });
}

#define RUKH_INSTANTIATE(T) template void dense_axpy(T, Vectors<const T>, Vectors<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
