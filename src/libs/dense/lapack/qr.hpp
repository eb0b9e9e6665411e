// The QR factorisation by panels within panels, and least squares.
#pragma once

#include "libs/dense/lapack/reflectors.hpp"
#include "libs/dense/lapack/steps/least_squares.hpp"
#include "libs/dense/lapack/steps/scale.hpp"

namespace rukh::linalg {

template <class T>
void geqrf(Device device, Matrices<T> a, Vectors<T> tau);

/// The blocks of so many rows of one matrix in the workspace, as a batch.
template <class T>
Matrices<T> blocks_of_rows(Matrices<T> a, Index rows) {
  return {{a.start.data, nullptr, rows, a.start.offset}, a.rows / rows, rows, a.cols, 1, a.col_stride};
}

/// geqrf for one very tall matrix, by a tree (Demmel and others, 2012). Blocks of rows are factored apart, and then the
/// stack of their triangles. The first columns of the tree's Q give the reflectors that LAPACK would have stored.
template <class T>
void geqrf_by_tree(Device device, Matrices<T> a, Vectors<T> tau) {
  const Index m = a.rows, n = a.cols, height = tuning::kQrTreeBlockBytes / sizeof(T), count = ceil_div(m, height);
  const Matrices<T> v = device.matrices<T>(count * height, n), q = device.matrices<T>(count * height, n);
  const Reflectors<T> root{device.matrices<T>(count * n, n), device.vectors<T>(n)};
  const Matrices<T> root_q = device.matrices<T>(count * n, n);
  const Matrices<T> scalars = device.matrices<T>(count * n, 1);
  const Reflectors<T> leaves{blocks_of_rows(v, height), column(blocks_of_rows(scalars, n), 0)};

  copy(device, a, v.row_range(0, m));
  set_zero(device, v.row_range(m, v.rows - m));
  device.run(QrPanel<T>{leaves.v, leaves.tau});
  copy(device, leaves.v.row_range(0, n), blocks_of_rows(root.v, n), {Fill::upper, Shape::triangular});
  geqrf(device, root.v, root.tau);

  set_identity(device, root_q);
  apply_together(device, root, Side::left, false, root_q);
  set_zero(device, q);
  copy(device, blocks_of_rows(root_q, n), blocks_of_rows(q, height).row_range(0, n));
  apply_together(device.in_pieces(count), leaves, Side::left, false, blocks_of_rows(q, height));

  const Matrices<T> u = q.row_range(0, n), below = a.row_range(n, m - n);
  device.run(RecoverReflectors<T>{u, root.v, a.row_range(0, n), tau});
  copy(device, q.row_range(n, m - n), below);
  trsm(device, Fill::lower, Diagonal::stored, T(1), u.transposed(), below.transposed());
}

/// A = Q R in place, for any view. The columns of a flat A that follow its first square are only reflected.
template <class T>
void geqrf(Device device, Matrices<T> a, Vectors<T> tau) {
  if (a.empty()) return;
  const Matrices<T> square = a.col_range(0, tau.size), rest = a.col_range(tau.size, a.cols - tau.size);
  const bool is_flat = a.cols >= 2 * a.rows && (a.rows == 1 || a.cols > tuning::kMostLaneOrder);
  if (is_flat && tuning::kReflectsViews(device) && is_reflected_directly(device, rest)) {
    geqrf(device, square, tau);
    return reflect_directly(device, Reflectors<T>{square, tau}, true, rest);
  }
  if (!is_plain(a)) {
    const bool is_panel = a.rows > tuning::kQrWhole && a.cols <= tuning::kQrLeaf(device);
    if (is_panel && tuning::kReflectsViews(device) && std::abs(a.row_stride) == 1 && !a.conjugate)
      return device.run(QrPanel<T>{a, tau});
    const Matrices<T> plain = copy_of(device, a);
    geqrf(device, plain, tau);
    return copy(device, plain, a);
  }

  const bool is_tree = a.count == 1 && a.rows >= tuning::kQrTreeRows(device);
  const Index leaf =
      is_tree ? tuning::kQrTreeLeaf
              : std::max(tuning::kQrLeaf(device), a.count <= tuning::kQrFew ? tuning::kQrLeafOfFew(device) : 0);
  if (is_tree && a.cols > 1 && a.cols <= leaf) return geqrf_by_tree(device, a, tau);
  const bool is_strip = a.rows <= tuning::kQrFlatRows && a.cols <= tuning::kQrStripColumns(device);
  if (a.cols <= leaf || std::max(a.rows, a.cols) <= tuning::kQrWhole || is_strip) return device.run(QrPanel<T>{a, tau});

  const Index width = a.cols > tuning::kQrBlockedColumns ? std::max(leaf, block_width(device, a.cols)) : leaf;
  for (Index j = 0; j < tau.size; j += width) {
    const Reflectors<T> panel = Reflectors<T>{a, tau}.part(j, width);
    const Index end = j + panel.tau.size;
    geqrf(device, panel.v, panel.tau);
    const Matrices<T> later = a.block(j, end, a.rows - j, a.cols - end);
    if (end == tau.size && !later.empty() && device.tries(ApplyReflectors<T>{panel.v, panel.tau, true, later, false}))
      return;
    apply_together(device, panel, Side::left, true, later);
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
  if (!adjoint && device.tries(LeastSquares<T>{f, x, infos})) return;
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
