// The product of a matrix and its own mirror image, summed in a wider type than the matrix has.
#pragma once

#include "libs/dense/blas/narrow.hpp"
#include "libs/dense/blas/syrk.hpp"

namespace rukh::linalg {

/// C := alpha A A^T + beta C in one triangle, or with A^H if it is complex. It is summed in S and rounded once.
template <class In, class Out, class S>
void mixed_syrk(Device device, Fill fill, Scalar<S> alpha, Matrices<const In> a, Scalar<S> beta, Matrices<Out> c) {
  const Index n = a.rows, k = a.cols;
  if constexpr (sizeof(In) == 2) {
    const Matrices<S> sums = device.matrices<S>(n, n);
    // Whole panels of columns, which reach over the diagonal.
    const Index width = std::max<Index>(round_up(n / 8, 128), 128);
    for (Index j = 0; j < n && !device.only_measures(); j += width) {
      const Index cols = std::min(width, n - j), top = fill == Fill::lower ? j : 0;
      const Matrices<S> panel = sums.block(top, j, fill == Fill::lower ? n - j : j + cols, cols);
      device.run(NarrowGemm<In, S, S>{alpha.gating(1), a.row_range(top, panel.rows), a.row_range(j, cols).transposed(),
                                      S(0), panel, panel});
    }
    device.run(StoreSums<Out, S>{alpha, sums, beta, c, c, fill});
  } else {
    // `sums` := factor A A^H + kept `sums`.
    const auto add_to = [&](Matrices<S> sums, Scalar<S> factor, Scalar<S> kept) {
      const Index tile = std::max(tuning::kNarrowTile, tuning::kWidenedBytes(device) / Index{sizeof(S)} / n);
      const Matrices<S> room = device.matrices<S>(n, std::min(k, tile));
      for (Index p = 0; (p == 0 || p < k) && !device.only_measures(); p += tile) {
        const Matrices<const In> part = a.col_range(p, std::min(tile, k - p));
        const Matrices<S> wide = packed_like(part, room.start.data);
        device.run(Widen<In, S>{part, wide, alpha});
        device.run(Syrk<S>{fill, kIsComplex<S>, false, factor, wide, wide, p == 0 ? kept : S(1), sums});
      }
    };
    if constexpr (std::is_same_v<Out, S>) {
      add_to(c, alpha, beta);
    } else {
      const Matrices<S> sums = device.matrices<S>(n, n);
      add_to(sums, S(1), S(0));
      device.run(StoreSums<Out, S>{alpha, sums, beta, c, c, fill});
    }
  }
}

}  // namespace rukh::linalg
