// The Hermitian eigenproblem, standard and generalised.
#pragma once

#include "linalg/lapack/cholesky.hpp"
#include "linalg/lapack/condense.hpp"
#include "linalg/lapack/condensed.hpp"
#include "linalg/lapack/reflectors.hpp"
#include "linalg/lapack/steps/jacobi.hpp"

namespace rukh::linalg {

/// values := all eigenvalues, ascending, and Z := the eigenvectors from `first` on, for as many columns as it has.
/// A is the triangle `fill`, and may be Z.
template <class T>
void syevd(Device device, Fill fill, Matrices<T> a, Vectors<Real<T>> values, Index first, Matrices<T> z, Infos infos) {
  using R = Real<T>;
  const Index n = a.rows;
  if (n == 0) return device.clear(infos);
  const Matrices<T> h = device.copy_of(a, {fill, Shape::hermitian});
  const Vectors<R> units = device.vectors<R>(1), d = device.vectors<R>(n), e = device.vectors<R>(n - 1);
  const Vectors<T> tau = device.vectors<T>(n - 1);
  device.run(Normalise<T>{h, units, d, false});
  sytrd(device, h, d, e, tau);

  if (z.cols == 0) {
    condensed_values(device, false, d, e, values, infos);
  } else if (!kIsComplex<T> && z.cols == n) {
    condensed_vectors<R>(device, false, d, e, values, {}, real_parts(z), infos);
  } else {
    Device inner = device;
    const Matrices<R> all = inner.matrices<R>(n, n);
    condensed_vectors<R>(inner, false, d, e, values, {}, all, infos);
    inner.widen(all.col_range(first, z.cols), z);
  }
  apply(device, Reflectors<T>{h, tau}.shifted(), Side::left, false, z);
  device.run(RestoreValues<R>{values, units, infos});
}

template <class T>
void syevj(Device device, Fill fill, Matrices<T> a, bool wants_vectors, bool sorts, Vectors<Real<T>> values,
           Sweeps<Real<T>> sweeps) {
  const Index size = JacobiEigen<T>::work_size(a.rows, wants_vectors);
  const Vectors<T> work = device.vectors<T>(size * Index{sizeof(T)} <= kLocalBytes ? 0 : size);
  device.run(JacobiEigen<T>{a, fill, values, wants_vectors, sorts, sweeps, work});
}

/// The B of a generalised problem, which B = L L^H turns into the standard problem C y = lambda y:
///
///     A x = lambda B x        C = L^-1 A L^-H        x = L^-H y
///     A B x = lambda x        C = L^H A L            x = L^-H y
///     B A x = lambda x        C = L^H A L            x = L y
template <class T>
struct Pencil {
  enum Form : std::uint8_t { standard, ax, abx, bax };
  Form form = standard;
  Fill fill = Fill::lower;
  Matrices<T> b = {};

  Pencil problems(Index first, Index n) const { return {form, fill, b.problems(first, n)}; }
  Matrices<T> l() const { return fill == Fill::lower ? b : b.adjoint(); }

  /// A := C, where B has been factored.
  void reduce(Device device, Matrices<T> a) const {
    const Matrices<T> c = device.copy_of(a, {fill, Shape::hermitian});
    if (form == ax) {
      device.trsm(Fill::lower, Diagonal::stored, T(1), l(), c);
      divide_by_adjoint(device, l(), c);
    } else {
      const Matrices<T> whole = device.copy_of(l(), {Fill::lower, Shape::triangular});
      const Matrices<T> half = device.matrices<T>(a.rows, a.rows);
      device.gemm(T(1), c, whole, T(0), half);
      device.gemm(T(1), whole.adjoint(), half, T(0), c, fill);
    }
    device.run(Copy<T>{c, a, {fill, Shape::hermitian_part}});
  }

  /// Y := X
  void restore(Device device, Matrices<T> y) const {
    if (form == ax || form == abx) device.trsm(Fill::upper, Diagonal::stored, T(1), l().adjoint(), y);
    if (form != bax || y.empty()) return;
    const Matrices<T> whole = device.copy_of(l(), {Fill::lower, Shape::triangular});
    device.gemm(T(1), whole, device.copy_of(y), T(0), y);
  }

  /// Factors B and reduces A around `solve`, which solves the standard problem and restores its vectors.
  template <class Solve>
  void around(Device device, Matrices<T> a, Vectors<int> infos, Vectors<int> counts, Solve solve) const {
    if (form == standard) return solve(device);
    const Vectors<int> indefinite = device.vectors<int>(1);
    potrf(device, fill == Fill::lower ? b : b.transposed(), as_infos(indefinite));
    reduce(device, a);
    solve(device);
    device.run(ReportIndefinite<Real<T>>{indefinite, diagonal(real_parts(b)), infos, counts});
  }
};

}  // namespace rukh::linalg
