// Row swaps with pivots that the user supplies, on matrices of either order.
#include "libs/dense/cpu/swap.hpp"

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {
namespace {

template <class T>
void swap_in(Matrix<T> a, const SwapRows<T>& swaps, Index b) {
  const bool forward = swaps.order == Order::forward;
  const auto pair_of = [pivots = swaps.pivots.from(b), start = forward ? swaps.first : swaps.end - 1,
                        direction = forward ? 1 : -1, rows = a.rows](Index step) {
    const Index i = start + direction * step, row = pivots.get(0, i);
    return std::pair(i, row >= 0 && row < rows ? row : i);
  };
  const Index steps = swaps.end - swaps.first;
  constexpr Index kListed = 64, kManyColumns = 16;
  if (a.row_stride == 1 && steps <= kListed && a.cols >= kManyColumns) {
    // Many columns repay a list of the steps that move anything.
    std::pair<Index, Index> pairs[kListed];
    Index count = 0;
    for (Index step = 0; step < steps; ++step)
      pairs[count] = pair_of(step), count += pairs[count].first != pairs[count].second;
    if (count > 0) swap_pairs(a, 0, count, [&](Index step) { return pairs[step]; });
    return;
  }
  if (a.row_stride == 1) return swap_pairs(a, 0, steps, pair_of);
  for (Index step = 0; step < steps; ++step) {
    const auto [i, row] = pair_of(step);
    if (i != row) std::swap_ranges(&a(i, 0), &a(i, a.cols), &a(row, 0));
  }
}

}  // namespace

template <class T>
void run_swap_rows(Device /*device*/, const SwapRows<T>& swaps) {
  const Matrices<T>& a = swaps.a;
  run_batch(a.count, 2.0 * (swaps.end - swaps.first) * a.cols, [&](Index b, Workers workers) {
    run_ranges(workers.threads, a.cols, a.row_stride == 1 ? 8 : tuning::cpu::kSwappedRunBytes / sizeof(T),
               [&](Index first, Index cols, int) { swap_in(a[b].block(0, first, a.rows, cols), swaps, b); });
  });
}

#define RUKH_INSTANTIATE(T) template void run_swap_rows(Device, const SwapRows<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
