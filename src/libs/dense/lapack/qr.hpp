// The QR factorisation by panels within panels, and least squares.
#pragma once

#include "libs/dense/lapack/reflectors.hpp"
#include "libs/dense/lapack/steps/scale.hpp"

namespace rukh::linalg {

/// A = Q R in place, for a plain A.
template <class T>
void geqrf(Device device, Matrices<T> a, Vectors<T> tau) {
  const Index leaf = std::max({tuning::kQrLeaf(device), a.rows <= tuning::kQrShortRows ? tuning::kQrShortLeaf : 0,
                               a.count <= tuning::kQrFew ? tuning::kQrLeafOfFew(device) : 0});
  if (a.cols <= leaf || std::max(a.rows, a.cols) <= tuning::kQrWhole || a.rows <= tuning::kQrFlatRows)
    return device.run(QrPanel<T>{a, tau});

  const Index width = a.cols > tuning::kQrBlockedColumns ? std::max(leaf, block_width(device, a.cols)) : leaf;
  for (Index j = 0; j < tau.size; j += width) {
    const Reflectors<T> panel = Reflectors<T>{a, tau}.part(j, width);
    const Index end = j + panel.tau.size;
    geqrf(device, panel.v, panel.tau);
    apply_together(device, panel, Side::left, true, a.block(j, end, a.rows - j, a.cols - end));
  }
}

/// The unit of A, which it is divided by: 1, unless A lies near either end of the range.
template <class T>
Vectors<Real<T>> bring_into_range(Device& device, Matrices<T> a) {
  const Vectors<Real<T>> units = device.vectors<Real<T>>(1);
  device.run(Normalise<T>{a, units, Device(device).vectors<Real<T>>(a.cols), true});
  return units;
}

/// Factors the tall F = Q R in place. Then X minimises |F X - B|, or with `adjoint` is the least X with F^H X = B. B is
/// the top of X on entry. Where R is singular, `infos` says so and X is left without the solve.
template <class T>
void gels(Device device, Matrices<T> f, bool adjoint, Matrices<T> x, Infos infos) {
  const Index m = f.rows, n = f.cols;
  const Vectors<Real<T>> f_units = bring_into_range(device, f);
  const Vectors<Real<T>> b_units = bring_into_range(device, x.row_range(0, adjoint ? n : m));
  const Reflectors<T> q{f, device.vectors<T>(n)};
  const Matrices<T> r = f.row_range(0, n);
  geqrf(device, f, q.tau);
  device.run(FindZero<T>{diagonal(r), infos});

  if (!adjoint) apply(device, q, Side::left, true, x);
  const Matrices<T> y = device.matrices<T>(adjoint ? m : n, x.cols), top = y.row_range(0, n);
  copy(device, x.row_range(0, n), top);
  trsm(device, adjoint ? Fill::lower : Fill::upper, Diagonal::stored, T(1), adjoint ? r.adjoint() : r, top);
  if (adjoint) {
    set_zero(device, y.row_range(n, m - n));
    apply(device, q, Side::left, false, y);
  }
  device.run(Rescale<T>{y, b_units, f_units});
  device.run(Rescale<T>{x.row_range(0, adjoint ? n : m), b_units});
  device.run(Copy<T>{y, x.row_range(0, y.rows), {}, infos});
}

}  // namespace rukh::linalg
