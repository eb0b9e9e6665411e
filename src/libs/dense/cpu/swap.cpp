// Row swaps with pivots that the user supplies, on matrices of either order.
#include <utility>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {

template <class T>
void run_swap_rows(Device /*device*/, const SwapRows<T>& swaps) {
  const auto [a, pivots, steps, order] = swaps;
  run_batch(a.count, 4.0 * steps * a.cols, [&](Index b, Workers workers) {
    const Matrix<T> matrix = a[b];
    const Index stretch = matrix.col_stride == 1 ? 256 : 8;  // columns that go through all the swaps together
    run_ranges(workers.threads, a.cols, stretch, [&](Index first, Index cols, int) {
      for (Index left = first; left < first + cols; left += stretch) {
        const Index right = std::min(left + stretch, first + cols);
        for (Index step = 0; step < steps; ++step) {
          const Index i = order == Order::forward ? step : steps - 1 - step, row = pivots.get(b, i);
          if (row < 0 || row >= a.rows) continue;
          for (Index j = left; j < right; ++j) std::swap(matrix(i, j), matrix(row, j));
        }
      }
    });
  });
}

#define RUKH_INSTANTIATE(T) template void run_swap_rows(Device, const SwapRows<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
