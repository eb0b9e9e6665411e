// The singular value decomposition A = U S V^H. That of a wide matrix is the adjoint of a tall one's.
#pragma once

#include "libs/dense/lapack/condense.hpp"
#include "libs/dense/lapack/condensed.hpp"
#include "libs/dense/lapack/qr.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"

namespace rukh::linalg {

/// values := all singular values of a plain, tall A, which is destroyed. U and V get the vectors from `first` on, for
/// as many columns as they have. U may have more than A. Only `wanted` values from `first` on need be right.
template <class T>
void svd_of_tall(Device device, Matrices<T> a, Vectors<Real<T>> values, Index first, Matrices<T> u, Matrices<T> v,
                 Vectors<const int> flat, Infos infos, Index wanted) {
  using R = Real<T>;
  const Index m = a.rows, n = a.cols;
  const Reflectors<T> q{a, device.vectors<T>(n)};
  const Matrices<T> top = u.block(0, 0, n, std::min(u.cols, n));
  if (m > n) set_identity(device, u);
  if (m >= tuning::kSvdQrRatio * n && m > tuning::kSvdQrRows && n > 1) {
    geqrf(device, a, q.tau);
    const Matrices<T> r = copy_of(device, a.row_range(0, n), {Fill::upper, Shape::triangular});
    svd_of_tall(device, r, values, first, top, v, flat, infos, wanted);
    return apply(device, q, Side::left, false, u);
  }

  const Vectors<R> d = device.vectors<R>(n), e = device.vectors<R>(n - 1);
  const Reflectors<T> p{a.row_range(0, n).adjoint(), device.vectors<T>(n)};
  gebrd(device, a, d, e, q.tau, p.tau);
  const CondensedProblem<R> problem{Method::iterate, true, d, e, flat};
  if (u.cols == 0 && v.cols == 0) return condensed_values(device, problem, values, infos, first, wanted);
  {
    Device inner = device;
    const Matrices<R> left = inner.matrices<R>(n + 1, n + 1), right = inner.matrices<R>(n + 1, n + 1);
    condensed_vectors(inner, problem, values, left, right, infos);
    copy_real(inner, left.block(0, first, n, top.cols), top);
    copy_real(inner, right.block(0, first, n, v.cols), v);
  }
  apply(device, q, Side::left, false, u);
  apply(device, p.shifted(), Side::left, false, v);
}

/// Calls `solve(tall, u, v)` on a copy of A or of its adjoint, with plain matrices for the vectors. U or V may be A.
template <class T, class Solve>
void as_tall(Device& device, Matrices<T> a, Matrices<T> u, Matrices<T> v, Solve solve) {
  if (a.rows < a.cols) a = a.adjoint(), std::swap(u, v);
  const auto room = [&](Matrices<T> x) { return is_plain(x) ? x : device.matrices<T>(x.rows, x.cols); };
  const Matrices<T> tall = copy_of(device, a), plain_u = room(u), plain_v = room(v);
  solve(tall, plain_u, plain_v);
  put_back(device, plain_u, u);
  put_back(device, plain_v, v);
}

/// The same as svd_of_tall for any A and any views, and A is left as it was.
template <class T>
void gesvd(Device device, Matrices<T> a, Vectors<Real<T>> values, Index first, Matrices<T> u, Matrices<T> v,
           Infos infos, Index wanted = tuning::kNever) {
  using R = Real<T>;
  if (a.empty()) return clear(device, infos);
  as_tall(device, a, u, v, [&](Matrices<T> tall, Matrices<T> left, Matrices<T> right) {
    const Vectors<R> units = device.vectors<R>(1);
    device.run(Normalise<T>{tall, units, Device(device).vectors<R>(tall.cols), false, kSafeToSum<R>});
    const Vectors<int> flat = find_flat(device, tall, left.cols > 0 || right.cols > 0);
    svd_of_tall(device, tall, values, first, left, right, flat, infos, wanted);
    device.run(RestoreValues<R>{values, units, infos});
  });
}

/// By one-sided Jacobi rotations, which leave A V with orthogonal columns. U is the Q of their QR factorisation, so it
/// is orthogonal even where they vanish. An ordinary matrix may be left to gesvd.
template <class T>
void gesvdj(Device device, Matrices<T> a, Vectors<Real<T>> values, Matrices<T> u, Matrices<T> v,
            Sweeps<Real<T>> sweeps) {
  using R = Real<T>;
  as_tall(device, a, u, v, [&](Matrices<T> tall, Matrices<T> left, Matrices<T> right) {
    const Index n = tall.cols;
    const Matrices<T> rotations = device.matrices<T>(right.cols > 0 ? n : 0, n);
    const Reflectors<T> q{device.matrices<T>(tall.rows, left.cols > 0 ? n : 0), device.vectors<T>(n)};
    const bool only_graded = yields(device, sweeps, tall.rows >= tuning::kJacobiYieldsRows(device) ? tall.rows : n);
    if (only_graded) gesvd(device, tall, values, 0, q.v, right, as_infos(sweeps.infos));
    set_identity(device, rotations);
    device.run(JacobiSvd<T>{tall, rotations, q.v, right, values, sweeps, device.matrices<R>(n, 4), only_graded});
    if (left.cols == 0) return;
    geqrf(device, q.v, q.tau);
    set_identity(device, left);
    device.run(CopySigns<T>{diagonal(q.v), diagonal(left)});
    apply(device, q, Side::left, false, left);
  });
}

}  // namespace rukh::linalg
