// The rules that the eigenvalue and singular value routines share.
#pragma once

#include "libs/base/solve.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/steps/jacobi.hpp"
#include "libs/dense/lapack/steps/range.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {

/// The range of n values that the arguments describe. `kind` is a rocblas_erange, or a rocblas_srange.
template <class R>
Range<R> range_of(int kind, Index n, R low, R high, Index first, Index last) {
  require_sizes(n >= 0);
  if (kind == rocblas_erange_value || kind == rocblas_srange_value) {
    require_sizes(low < high && (kind == rocblas_erange_value || low >= 0));
    return {0, n, true, low, high};
  }
  if (kind == rocblas_erange_all || kind == rocblas_srange_all) return {0, n};
  require_sizes(first >= 1 && last >= 0 && last <= n && (n == 0 || first <= last));
  return {std::min(first - 1, last), last};
}

template <class R>
Sweeps<R> sweeps_of(R tolerance, Vectors<R> residuals, Index most, Vectors<int> counts, Vectors<int> infos) {
  require_sizes(most > 0);
  return {tolerance, static_cast<int>(most), residuals, counts, infos};
}

/// What an empty matrix reports.
template <class R>
void report_no_sweeps(Device device, Sweeps<R> sweeps) {
  set_zero(device, sweeps.residuals);
  clear(device, as_infos(sweeps.counts));
  clear(device, as_infos(sweeps.infos));
}

/// An array that the routine must be given unless `size` is 0, though it may store less.
template <class T>
Needed room(Array<T> array, Index size) {
  return array || size <= 0;
}

/// A copy of the diagonal that a routine replaces by its values.
template <class R>
Vectors<R> kept(Device& device, Vectors<R> d) {
  return column(copy_of(device, as_column(d)), 0);
}

/// The n - 1 elements beside a diagonal.
template <class T>
Vectors<T> off_diagonal(Array<T> e, Index n) {
  return e.vectors(std::max<Index>(n - 1, 0));
}

}  // namespace rukh::linalg::rules
