// LU factorisation with partial pivoting, by recursion on the columns (Toledo, 1997).
#pragma once

#include "linalg/primitives.hpp"

namespace rukh::linalg {

/// The least workspace that getrf reports, as programs written for rocSOLVER expect: one panel of up to 512 rows for
/// each matrix, and at most 64 MiB.
template <class T>
constexpr std::size_t getrf_workspace_floor(Index rows, Index cols, Index count) {
  const double elements = static_cast<double>(std::min({rows, cols, Index{512}})) * cols * count;
  return static_cast<std::size_t>(std::min(elements * sizeof(T), 64.0 * 1024 * 1024));
}

/// P A = L U, in place. `infos` has been cleared.
///
///     P [A11 A12]   [L11    ] [U11 U12]        factor the left columns;  U12 = L11^-1 A12;
///       [A21 A22] = [L21 L22] [    U22]        factor A22 - L21 U12, and apply its swaps to L21
template <class Device, class T>
void getrf_recursive(Device& device, Matrices<T> a, Pivots pivots, Infos infos) {
  constexpr Index kWidth = Device::kPanelWidth;
  const Index m = a.rows, n = a.cols, steps = std::min(m, n);
  if (n <= kWidth) return device.getrf_panel(a, pivots, infos);

  const Index n1 = steps <= kWidth ? steps : split_point(steps, kWidth), n2 = n - n1;
  const Matrices<T> a11 = a.block(0, 0, n1, n1), a12 = a.block(0, n1, n1, n2);
  const Matrices<T> a21 = a.block(n1, 0, m - n1, n1), a22 = a.block(n1, n1, m - n1, n2);

  getrf_recursive(device, a.col_range(0, n1), pivots, infos);
  if (pivots) device.swap_rows(a.col_range(n1, n2), pivots, n1, Order::forward);
  device.trsm(Fill::lower, Diagonal::unit, T(1), a11, a12);
  if (a22.empty()) return;
  device.gemm(T(-1), a21, a12, T(1), a22);
  getrf_recursive(device, a22, pivots.trailing(n1), infos.trailing(n1));
  if (pivots) device.swap_rows(a21, pivots.trailing(n1), steps - n1, Order::forward);
}

}  // namespace rukh::linalg
