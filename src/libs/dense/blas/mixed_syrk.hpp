// The product of a matrix and its own mirror image, summed in a wider type than the matrix has.
#pragma once

#include "libs/dense/blas/narrow.hpp"

namespace rukh::linalg {

/// C := alpha A A^T + beta C in one triangle, or with A^H if it is complex. It is summed in S and rounded once.
template <class In, class Out, class S>
void mixed_syrk(Device device, Fill fill, Scalar<S> alpha, Matrices<const In> a, Scalar<S> beta, Matrices<Out> c) {
  constexpr Index kTile = tuning::kNarrowTile;
  const Index n = a.rows, k = a.cols;
  const Matrices<S> sums = device.matrices<S>(n, n);
  if constexpr (sizeof(In) == 2) {
    // Whole panels of columns, which reach over the diagonal.
    const Index width = std::max<Index>(round_up(n / 8, 128), 128);
    for (Index j = 0; j < n && !device.only_measures(); j += width) {
      const Index cols = std::min(width, n - j), top = fill == Fill::lower ? j : 0;
      const Matrices<S> panel = sums.block(top, j, fill == Fill::lower ? n - j : j + cols, cols);
      device.run(NarrowGemm<In, S, S>{alpha.gating(1), a.row_range(top, panel.rows), a.row_range(j, cols).transposed(),
                                      S(0), panel, panel});
    }
  } else {
    const Matrices<S> room = device.matrices<S>(n, std::min(k, kTile));
    for (Index p = 0; p == 0 || p < k; p += kTile) {
      const Matrices<const In> part = a.col_range(p, std::min(kTile, k - p));
      const Matrices<S> wide = packed_like(part, room.start.data);
      device.run(Widen<In, S>{part, wide, alpha});
      gemm(device, S(1), wide, wide.adjoint(), S(p == 0 ? 0 : 1), sums, fill);
    }
  }
  device.run(StoreSums<Out, S>{alpha, sums, beta, c, c, fill});
}

}  // namespace rukh::linalg
