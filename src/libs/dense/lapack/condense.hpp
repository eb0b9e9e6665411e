// The reductions to tridiagonal and bidiagonal form. Half of their work is in the panels, and gemm has the other half.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/steps/condense_small.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// Runs the step for the rest of a matrix, if that needs no more panels.
template <class Rest>
bool reduces_whole(const Device& device, const Rest& rest) {
  if (device.tries(rest)) return true;
  if (rest.as.cols <= tuning::kCondenseRest) device.run(rest);
  return rest.as.cols <= tuning::kCondenseRest;
}

/// Q^H A Q = T, for the lower triangle of a plain A. T replaces it, with Q's vectors below.
template <class T>
void sytrd(Device device, Matrices<T> a, Vectors<Real<T>> d, Vectors<Real<T>> e, Vectors<T> tau) {
  const Index n = a.rows, width = n > tuning::kCondenseRest ? tuning::kCondensePanel(device) : 0;
  const Vectors<T> spare = device.vectors<T>(TridiagonalPanel<T>::spare_size(n, width));
  // As columns of [V W V], the update V W^H + W V^H is one product.
  const Matrices<T> vwv = device.matrices<T>(n, 3 * width);
  for (Index j = 0;; j += width) {
    const TridiagonalRest<T> whole{trailing(a, j), e.segment(j, n - j - 1), tau.segment(j, n - j - 1), spare};
    if (reduces_whole(device, whole)) break;
    const Index end = j + width;
    device.run(TridiagonalPanel<T>{trailing(a, j), vwv.block(j, width, n - j, width), e.segment(j, width),
                                   tau.segment(j, width), spare});
    const Matrices<T> rest = vwv.row_range(end, n - end);
    for (const Index place : {Index{0}, 2 * width})
      copy(device, a.block(end, j, n - end, width), rest.col_range(place, width));
    gemm(device, T(-1), rest.col_range(0, 2 * width), rest.col_range(width, 2 * width).adjoint(), T(1),
         trailing(a, end), Fill::lower);
  }
  if (n == 0) return;
  copy(device, diagonal(real_parts(a)), d);
  copy(device, e, diagonal(real_parts(a.row_range(1, n - 1))));
}

/// Q^H A P = B, for a plain, tall A. B replaces it, with Q's vectors below and the adjoints of P's above.
template <class T>
void gebrd(Device device, Matrices<T> a, Vectors<Real<T>> d, Vectors<Real<T>> e, Vectors<T> tauq, Vectors<T> taup) {
  const Index m = a.rows, n = a.cols, width = n > tuning::kCondenseRest ? tuning::kCondensePanel(device) : 0;
  const Vectors<T> spare = device.vectors<T>(n > 0 ? m + n : 0);
  // As columns of [X V] and [U Y], the update V Y^H + X U^H is one product.
  const Matrices<T> xv = device.matrices<T>(m, 2 * width), uy = device.matrices<T>(n, 2 * width);
  for (Index j = 0;; j += width) {
    const BidiagonalRest<T> whole{trailing(a, j),         d.segment(j, n - j),    e.segment(j, n - j - 1),
                                  tauq.segment(j, n - j), taup.segment(j, n - j), spare};
    if (reduces_whole(device, whole)) break;
    const Index end = j + width;
    device.run(BidiagonalPanel<T>{trailing(a, j), xv.block(j, 0, m - j, width), uy.block(j, width, n - j, width),
                                  uy.block(j, 0, n - j, width), d.segment(j, width), e.segment(j, width),
                                  tauq.segment(j, width), taup.segment(j, width), spare});
    copy(device, a.block(end, j, m - end, width), xv.block(end, width, m - end, width));
    gemm(device, T(-1), xv.row_range(end, m - end), uy.row_range(end, n - end).adjoint(), T(1), trailing(a, end));
  }
  if (n == 0) return;
  copy(device, d, diagonal(real_parts(a)));
  copy(device, e, diagonal(real_parts(a.col_range(1, n - 1))));
}

}  // namespace rukh::linalg
