// Level 1 on the CPU: shares vectors among threads, for the kernels of simd/level1.hpp.
#include <cstring>
#include <limits>
#include <vector>

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

/// Roughly what it costs to go through one vector of each operand. Gaps are fetched too, up to a cache line.
template <class... T>
double cycles(const Vectors<T>&... x) {
  const double bytes = (... + (x.size * std::min(std::abs(1.0 * x.stride) * sizeof(T), 1.0 * kCacheLine)));
  const bool is_near = bytes * std::max({x.count...}) <= 0.5 * level2_bytes();
  return bytes / (is_near ? 0.75 * vector_bytes(chosen_level()) : kCachedBytesPerCycle) + kCyclesToStart;
}

/// Calls update(a segment of each operand) for segments that cover them.
template <class Update, class T, class... More>
void update_segments(const Update& update, const Vectors<T>& x, const More&... more) {
  run_batch(x.count, cycles(x, more...), [&](Index b, Workers workers) {
    run_ranges(workers.threads, x.size, kVectorGrainBytes / sizeof(T), [&](Index first, Index size, int) {
      update(segment(x[b], first, size), segment(more[b], first, size)...);
    });
  });
}

/// Calls finish(b, the sum of run_sum(first, a run of each operand)). A tree adds the runs.
template <class RunSum, class Finish, class T, class... More>
void sum_runs(const RunSum& run_sum, const Finish& finish, const Vectors<T>& x, const More&... more) {
  constexpr Index kRun = kSumRunBytes / sizeof(T);
  run_batch(x.count, cycles(x, more...), [&](Index b, Workers workers) {
    const auto sum_of = [&](Index run) {
      const Index first = run * kRun, size = std::min(kRun, x.size - first);
      return run_sum(first, segment(x[b], first, size), segment(more[b], first, size)...);
    };
    const Index runs = ceil_div(x.size, kRun);
    if (runs == 1) return finish(b, sum_of(0));
    std::vector<decltype(sum_of(0))> sums(runs);
    run_ranges(workers.threads, runs, 1, [&](Index first, Index length, int) {
      for (Index run = first; run < first + length; ++run) sums[run] = sum_of(run);
    });
    for (Index gap = 1; gap < runs; gap *= 2) {
      for (Index run = 0; run + gap < runs; run += 2 * gap) sums[run] = sums[run] + sums[run + gap];
    }
    finish(b, sums[0]);
  });
}

}  // namespace

template <class T>
void run_copy(Device /*device*/, const CopyVectors<T>& step) {
  auto [x, y] = step;
  if (y.stride == 0) x = x.segment(y.size - 1, 1), y.size = 1;  // the last store wins
  if (y.stride < 0) x = reversed(x), y = reversed(y);
  // What outgrows the caches is stored past them, which saves reading the lines that it overwrites.
  const double bytes = static_cast<double>(y.size) * sizeof(T);
  const bool streamed = bytes >= kVectorGrainBytes && bytes * y.count >= kStreamedCopyBytes;
  const auto copy = [streamed](Vector<T> to, Vector<const T> from) {
    if (from.stride != 1 || to.stride != 1)
      vector_kernels<T>().copy(from, to);
    else if (streamed)
      kernels<T>().stream(from.data, to.data, to.size);
    else
      std::memmove(to.data, from.data, to.size * sizeof(T));
  };
  update_segments(copy, y, x);
}

// The general forms see to scalars that exclude an operand, to updates that collide, and to sums of nothing.

template <class T>
bool run_level1(Device /*device*/, const SwapVectors<T>& step) {
  if (step.effort().collides) return false;
  update_segments(vector_kernels<T>().swap, step.xs, step.ys);
  return true;
}

template <class T>
bool run_level1(Device /*device*/, const Axpy<T, T>& step) {
  const T alpha = step.alpha.get();
  if (step.effort().collides || alpha == T(0)) return false;
  const auto combine = vector_kernels<T>().combine;
  update_segments([=](Vector<const T> x, Vector<T> y) { combine(alpha, x, T(1), y); }, step.xs, step.ys);
  return true;
}

template <class S, class T>
bool run_level1(Device /*device*/, const Scal<S, T>& step) {
  const S alpha = step.alpha.get();
  if (step.effort().collides || alpha == S(1)) return false;
  const VectorKernels<T>& kernels = vector_kernels<T>();
  update_segments([&](Vector<T> x) { kIsComplex<S> ? kernels.scale(alpha, x) : kernels.scale_by_real(real(alpha), x); },
                  step.xs);
  return true;
}

template <class S, class T>
bool run_level1(Device /*device*/, const Rot<S, T>& step) {
  if (step.effort().collides) return false;
  const VectorKernels<T>& kernels = vector_kernels<T>();
  const auto rotate = [&, c = step.cosine.get(), s = step.sine.get()](Vector<T> x, Vector<T> y) {
    kIsComplex<S> ? kernels.rotate(c, s, x, y) : kernels.rotate_by_real(c, real(s), x, y);
  };
  update_segments(rotate, step.xs, step.ys);
  return true;
}

template <class T>
bool run_level1(Device /*device*/, const Dot<T, T>& step) {
  if (step.xs.empty()) return false;
  const auto dot = vector_kernels<T>().dot;
  sum_runs([&](Index, Vector<const T> x, Vector<const T> y) { return dot(x, y, step.conjugate); },
           [&](Index b, T sum) { step.results[b] = sum; }, step.xs, step.ys);
  return true;
}

template <class T>
bool run_level1(Device /*device*/, const Asum<T>& step) {
  if (step.xs.empty()) return false;
  sum_runs([add = vector_kernels<T>().sum_of_sizes](Index, Vector<const T> x) { return add(x); },
           [&](Index b, Real<T> sum) { step.results[b] = sum; }, step.xs);
  return true;
}

/// Where Squares sorts single numbers by their size, this sorts whole runs. One that is out of range is summed again.
template <class T>
bool run_level1(Device /*device*/, const Nrm2<T>& step) {
  if (step.xs.empty()) return false;
  const auto squares = [add = vector_kernels<T>().sum_of_squares](Index, Vector<const T> x) -> Squares::Sum {
    constexpr double kLeastExact = 0x1p-900;
    const double sum = add(x, 1);
    if (sum < kLeastExact) return {add(x, Squares::kScale), 0, 0};
    if (sum > Squares::kLarge * Squares::kLarge) return {0, 0, add(x, 1 / Squares::kScale)};
    return {0, sum, 0};
  };
  sum_runs(squares, [&](Index b, Squares::Sum sum) { step.results[b] = Squares::root(sum); }, step.xs);
  return true;
}

/// Finds the first run that has the extreme, and only then its place in that run.
template <class T>
bool run_level1(Device /*device*/, const FindExtreme<T>& step) {
  if (step.xs.empty()) return false;
  using Best = Leader<Real<T>>;
  const VectorKernels<T>& kernels = vector_kernels<T>();
  const Real<T> sign = step.greatest ? 1 : -1;
  const auto finish = [&](Index b, Best run) {
    const Vector<const T> x = step.xs[b], rest = segment(x, run.position - 1, x.size - run.position + 1);
    step.results.set(b, __builtin_isnan(abs1(x[0])) ? 1 : run.position + kernels.find_key(rest, sign, run.key));
  };
  sum_runs([&](Index first, Vector<const T> x) { return Best{kernels.greatest_key(x, sign), first + 1}; }, finish,
           step.xs);
  return true;
}

#define RUKH_INSTANTIATE(T)                                \
  template void run_copy(Device, const CopyVectors<T>&);   \
  template bool run_level1(Device, const SwapVectors<T>&); \
  template bool run_level1(Device, const Axpy<T, T>&);     \
  template bool run_level1(Device, const Scal<T, T>&);     \
  template bool run_level1(Device, const Rot<T, T>&);      \
  template bool run_level1(Device, const Dot<T, T>&);      \
  template bool run_level1(Device, const Asum<T>&);        \
  template bool run_level1(Device, const Nrm2<T>&);        \
  template bool run_level1(Device, const FindExtreme<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)
template bool run_level1(Device, const Scal<float, Complex<float>>&);
template bool run_level1(Device, const Scal<double, Complex<double>>&);
template bool run_level1(Device, const Rot<float, Complex<float>>&);
template bool run_level1(Device, const Rot<double, Complex<double>>&);

}  // namespace rukh::linalg::cpu
