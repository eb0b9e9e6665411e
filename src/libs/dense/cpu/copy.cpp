// y := x on the CPU.
#include <cstring>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/kernels.hpp"

namespace rukh::linalg::cpu {

template <class T>
void run_copy(Device /*device*/, const CopyVectors<T>& step) {
  using namespace tuning::cpu;
  auto [x, y] = step;
  if (y.stride == 0) {  // the last store wins
    x = x.segment(y.size - 1, 1);
    y.size = 1;
  }
  if (x.stride == -1 && y.stride == -1) {
    x = {x.start.shifted(1 - y.size), x.count, y.size, 1};
    y = {y.start.shifted(1 - y.size), y.count, y.size, 1};
  }
  constexpr Index kGrain = kVectorGrainBytes / sizeof(T);
  // What outgrows the caches is stored past them, which saves reading the lines that it overwrites.
  const double bytes = static_cast<double>(y.size) * sizeof(T);
  const bool dense = x.stride == 1 && y.stride == 1,
             streamed = y.size >= kGrain && bytes * y.count >= kStreamedCopyBytes;

  run_batch(y.count, dense ? bytes / kBytesPerCycle : 2.0 * y.size, [&](Index b, Workers workers) {
    const Vector<const T> from = x[b];
    const Vector<T> to = y[b];
    run_ranges(workers.threads, y.size, kGrain, [&](Index first, Index size, int) {
      if (!dense)
        for (Index i = first; i < first + size; ++i) to[i] = from[i];
      else if (streamed)
        cpu::kernels<T>().stream(&from[first], &to[first], size);
      else
        std::memmove(&to[first], &from[first], size * sizeof(T));
    });
  });
}

#define RUKH_INSTANTIATE(T) template void run_copy(Device, const CopyVectors<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
