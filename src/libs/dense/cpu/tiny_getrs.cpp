// getrs for the tiniest orders. Each order has its own code, without loops, which keeps a column in registers from its
// swaps to its last triangle.
#include <array>

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

template <int kOrder>
[[gnu::always_inline]] inline void for_each(const auto& visit) {
#pragma unroll
  for (int i = 0; i < kOrder; ++i) visit(i);
}

template <int kOrder, class T>
void solve(const Getrs<T>& step, Index problem) {
  const Matrix<const T> stored = step.lu[problem];
  const bool transposed = step.transposed;
  T lu[kOrder][kOrder];
  Divisor<T> pivots[kOrder];
  int rows[kOrder];  // for each row of P A, that of A
  for_each<kOrder>([&](int j) RUKH_INLINED {
    for_each<kOrder>([&](int i) RUKH_INLINED { lu[i][j] = stored.load(i, j); });
    pivots[j] = Divisor<T>(lu[j][j]), rows[j] = j;
  });
  for (int i = 0; step.pivots && i < kOrder; ++i) {
    const Index other = step.pivots.get(problem, i);
    std::swap(rows[i], rows[other >= 0 && other < kOrder ? other : i]);
  }

  const Matrix<T> b = step.b[problem];
  for (Index j = 0; j < b.cols; ++j) {
    T x[kOrder];
    const auto substitute = [&](bool is_lower) RUKH_INLINED {
      const auto at = [=](int k) { return is_lower ? k : kOrder - 1 - k; };
      for_each<kOrder>([&](int i) RUKH_INLINED {
        for_each<kOrder>([&](int k) RUKH_INLINED {
          if (k < i) x[at(i)] -= lu[at(i)][at(k)] * x[at(k)];
        });
        if (is_lower == transposed) x[at(i)] = pivots[at(i)].divide(x[at(i)]);
      });
    };
    T* const column = &b(0, j);
    for_each<kOrder>([&](int i) RUKH_INLINED { x[i] = column[transposed ? i : rows[i]]; });
    substitute(true), substitute(false);
    for_each<kOrder>([&](int i) RUKH_INLINED { column[transposed ? rows[i] : i] = x[i]; });
  }
}

}  // namespace

template <class T>
bool run_tiny_getrs(Device device, const Getrs<T>& step) {
  using namespace tuning::cpu;
  static constexpr auto kByOrder = []<int... kLess>(std::integer_sequence<int, kLess...>) {
    return std::array{solve<kLess + 1, T>...};
  }(std::make_integer_sequence<int, kIsComplex<T> ? kPlainComplexOrder : kPlainRealOrder>());
  const Matrices<T>& b = step.b;
  if (b.rows > std::ssize(kByOrder) || b.cols > (b.rows <= kOrderForAnyColumns ? tuning::kNever : kPlainColumns))
    return false;
  if (device.only_measures()) return true;
  const double cycles = (b.cols + 2.0) * (b.rows * b.rows + 8) * (kIsComplex<T> ? 2 : 0.5);
  run_batch(b.count, cycles, [&](Index problem, Workers workers) {
    if (workers.threads == 1) return kByOrder[b.rows - 1](step, problem);
    run_ranges(workers.threads, b.cols, kPlainColumns, [&](Index first, Index cols, int) {
      kByOrder[b.rows - 1]({step.lu, step.pivots, b.col_range(first, cols), step.transposed}, problem);
    });
  });
  return true;
}

#define RUKH_INSTANTIATE(T) template bool run_tiny_getrs(Device, const Getrs<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
