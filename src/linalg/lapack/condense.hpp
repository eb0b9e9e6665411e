// The reductions to tridiagonal and bidiagonal form. Half of their work is in the panels, and gemm has the other half.
#pragma once

#include "linalg/lapack/device.hpp"
#include "linalg/lapack/steps/condense.hpp"

namespace rukh::linalg {

inline constexpr Index kCondenseWidth = 32;

/// Q^H A Q = T, for the lower triangle of a plain A. T replaces it, with Q's vectors below.
template <class T>
void sytrd(Device device, Matrices<T> a, Vectors<Real<T>> d, Vectors<Real<T>> e, Vectors<T> tau) {
  const Index n = a.rows, width = std::min(n, kCondenseWidth);
  const Vectors<T> spare = device.vectors<T>(TridiagonalPanel<T>::spare_size(n, width));
  // As columns of [V W V], the update V W^H + W V^H is one product.
  const Matrices<T> vwv = device.matrices<T>(n, n > width ? 3 * width : width);
  const Matrices<T> w = vwv.col_range(n > width ? width : 0, width);
  for (Index j = 0; j < n; j += width) {
    const Index cols = std::min(width, n - j), end = j + cols;
    device.run(TridiagonalPanel<T>{trailing(a, j), w.block(j, 0, n - j, cols), e.segment(j, cols), tau.segment(j, cols),
                                   spare});
    if (end == n) break;
    const Matrices<T> rest = vwv.row_range(end, n - end);
    for (const Index place : {Index{0}, 2 * width})
      device.copy(a.block(end, j, n - end, width), rest.col_range(place, width));
    device.gemm(T(-1), rest.col_range(0, 2 * width), rest.col_range(width, 2 * width).adjoint(), T(1), trailing(a, end),
                Fill::lower);
  }
  if (n == 0) return;
  device.copy(diagonal(real_parts(a)), d);
  device.copy(e, diagonal(real_parts(a.row_range(1, n - 1))));
}

/// Q^H A P = B, for a plain, tall A. B replaces it, with Q's vectors below and the adjoints of P's above.
template <class T>
void gebrd(Device device, Matrices<T> a, Vectors<Real<T>> d, Vectors<Real<T>> e, Vectors<T> tauq, Vectors<T> taup) {
  const Index m = a.rows, n = a.cols, width = std::min(n, kCondenseWidth);
  const Vectors<T> spare = device.vectors<T>(2 * width);
  // As columns of [X V] and [U Y], the update V Y^H + X U^H is one product.
  const Matrices<T> xv = device.matrices<T>(m, n > width ? 2 * width : width), uy = device.matrices<T>(n, 2 * width);
  for (Index j = 0; j < n; j += width) {
    const Index cols = std::min(width, n - j), end = j + cols;
    device.run(BidiagonalPanel<T>{trailing(a, j), xv.block(j, 0, m - j, cols), uy.block(j, width, n - j, cols),
                                  uy.block(j, 0, n - j, cols), d.segment(j, cols), e.segment(j, cols),
                                  tauq.segment(j, cols), taup.segment(j, cols), spare});
    if (end == n) break;
    device.copy(a.block(end, j, m - end, width), xv.block(end, width, m - end, width));
    device.gemm(T(-1), xv.row_range(end, m - end), uy.row_range(end, n - end).adjoint(), T(1), trailing(a, end));
  }
  if (n == 0) return;
  device.copy(d, diagonal(real_parts(a)));
  device.copy(e, diagonal(real_parts(a.col_range(1, n - 1))));
}

}  // namespace rukh::linalg
