// The Hermitian eigenproblem, standard and generalised.
#pragma once

#include "libs/dense/lapack/cholesky.hpp"
#include "libs/dense/lapack/condense.hpp"
#include "libs/dense/lapack/condensed.hpp"
#include "libs/dense/lapack/reflectors.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// values := all eigenvalues, ascending, and Z := the eigenvectors from `first` on, for as many columns as it has.
/// A is the triangle `fill`, and may be Z. As in LAPACK, an upper one is reduced from its last column, which keeps the
/// small eigenvalues of a matrix that grows towards that end. Only `wanted` values from `first` on need be right.
template <class T>
void syevd(Device device, Method method, Fill fill, Matrices<T> a, Vectors<Real<T>> values, Index first, Matrices<T> z,
           Infos infos, Index wanted = tuning::kNever) {
  using R = Real<T>;
  const Index n = a.rows;
  if (n == 0) return clear(device, infos);
  const Matrices<T> h = copy_of(device, fill == Fill::lower ? a : reversed(a), {Fill::lower, Shape::hermitian});
  const Vectors<R> units = device.vectors<R>(1), d = device.vectors<R>(n), e = device.vectors<R>(n - 1);
  const Vectors<T> tau = device.vectors<T>(n - 1);
  device.run(Normalise<T>{h, units, d, false, kSafeToSum<R>});
  const CondensedProblem<R> problem{method, false, d, e, find_flat(device, h, z.cols > 0)};
  sytrd(device, h, d, e, tau);

  if (z.cols == 0) {
    condensed_values(device, problem, values, infos, first, wanted);
  } else if (!kIsComplex<T> && z.cols == n) {
    condensed_vectors<R>(device, problem, values, {}, real_parts(z), infos);
  } else {
    Device inner = device;
    const Matrices<R> all = inner.matrices<R>(n, n);
    if (n >= tuning::kFewVectorsFrom && n / z.cols >= tuning::kRowsPerFewVector(device))
      few_vectors(inner, problem, values, all, first, z.cols, infos);
    else
      condensed_vectors<R>(inner, problem, values, {}, all, infos);
    copy_real(inner, all.col_range(first, z.cols), z);
  }
  apply(device, Reflectors<T>{h, tau}.shifted(), Side::left, false, z);
  if (fill == Fill::upper && z.cols > 0) {
    copy(device, upside_down(z), h.col_range(0, z.cols));
    copy(device, h.col_range(0, z.cols), z);
  }
  device.run(RestoreValues<R>{values, units, infos});
}

/// An ordinary matrix may be left to syevd, unless its values are to stay in the order of its diagonal.
template <class T>
void syevj(Device device, Fill fill, Matrices<T> a, bool wants_vectors, bool sorts, Vectors<Real<T>> values,
           Sweeps<Real<T>> sweeps, bool always_yields = false) {
  const Index n = a.rows, size = JacobiEigen<T>::work_size(n, wants_vectors);
  const bool in_lanes = !kIsComplex<T> && a.count >= tuning::kLeastInLanes && n <= tuning::kJacobiInLanesTo(device);
  const bool only_graded = always_yields || (sorts && !in_lanes && yields(device, sweeps, n));
  const Matrices<T> z = device.matrices<T>(n, only_graded && wants_vectors ? n : 0);
  if (only_graded) syevd(device, Method::divide, fill, a, values, 0, z, as_infos(sweeps.infos));
  const Vectors<T> work = device.vectors<T>(size * Index{sizeof(T)} <= kLocalBytes ? 0 : size);
  device.run(JacobiEigen<T>{a, fill, values, wants_vectors, sorts, sweeps, work, only_graded, z});
}

/// ROCm's drivers divide a matrix only for its vectors, and only if it is not small.
constexpr bool divides(Index n, bool wants_vectors) { return wants_vectors && n >= tuning::kJacobiDividesFrom; }

/// syevd with the vectors in A's place. Where ROCm does not divide, it has the accuracy of Jacobi's method.
template <class T>
void syevdj(Device device, Fill fill, Matrices<T> a, bool wants_vectors, Vectors<Real<T>> values, Vectors<int> infos) {
  using R = Real<T>;
  constexpr int kMostSweeps = 50;
  const Index n = a.rows;
  if (n == 0 || divides(n, wants_vectors))
    return syevd(device, Method::divide, fill, a, values, 0, a.col_range(0, wants_vectors ? n : 0), as_infos(infos));
  const Sweeps<R> sweeps{0, kMostSweeps, device.vectors<R>(1), device.vectors<int>(1), infos};
  syevj(device, fill, a, wants_vectors, true, values, sweeps, divides(n, true));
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
    const Matrices<T> c = copy_of(device, a, {fill, Shape::hermitian});
    if (form == ax) {
      trsm(device, Fill::lower, Diagonal::stored, T(1), l(), c);
      divide_by_adjoint(device, l(), c);
    } else {
      const Matrices<T> whole = copy_of(device, l(), {Fill::lower, Shape::triangular});
      const Matrices<T> half = device.matrices<T>(a.rows, a.rows);
      gemm(device, T(1), c, whole, T(0), half);
      gemm(device, T(1), whole.adjoint(), half, T(0), c, fill);
    }
    device.run(Copy<T>{c, a, {fill, Shape::hermitian_part}});
  }

  /// Y := X
  void restore(Device device, Matrices<T> y) const {
    if (form == ax || form == abx) trsm(device, Fill::upper, Diagonal::stored, T(1), l().adjoint(), y);
    if (form != bax || y.empty()) return;
    const Matrices<T> whole = copy_of(device, l(), {Fill::lower, Shape::triangular});
    gemm(device, T(1), whole, copy_of(device, y), T(0), y);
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
