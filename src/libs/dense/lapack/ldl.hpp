// The factorisation of a symmetric matrix, real or complex, that need not be definite.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/steps/ldl.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// Factors the first `columns` columns, or one more, and updates the rest. Of an upper triangle these are the last.
/// `done` gets their number.
template <class T>
void sytrf(Device device, Fill fill, Matrices<T> stored, Index columns, Vectors<int> pivots, Vectors<int> done,
           Infos infos) {
  const bool mirrored = fill == Fill::upper;
  const Index n = stored.rows, rest = columns == n ? tuning::kLdlRest(device) : 0;
  const bool has_panels = n > rest || n == 0;
  const Index width = std::min(columns, tuning::kLdlPanel(device)), room = has_panels ? width + 1 : 0;
  const Matrices<T> view = mirrored ? reversed(stored) : stored;
  const Matrices<T> a = has_panels ? made_plain(device, view, Fill::lower) : view;
  const Matrices<T> l = device.matrices<T>(n, room), w = device.matrices<T>(n, room);
  Index begin = 0;
  do {
    const Index end = n - begin <= rest ? n : std::min(begin + width, columns);
    device.run(LdlPanel<T>{a, l, w, mirrored ? reversed(pivots) : pivots, done, infos, begin, end, mirrored});
    gemm(device, T(-1), l.row_range(end, n - end), w.row_range(end, n - end).transposed(), T(1), trailing(a, end),
         Fill::lower);
    begin = end;
  } while (begin < columns);
  if (has_panels) put_back(device, a, view, Fill::lower);
}

}  // namespace rukh::linalg
