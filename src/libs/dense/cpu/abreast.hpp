// Batches of small problems of BLAS's levels 2 and 3, with one problem in each lane of the vectors.
//
// Alone, a small problem spends its time on masks at the ends of its columns, on sums across lanes and on waiting for
// divisions. Abreast, the textbook's loops need none of that, whatever the storage, and each is paid once for all
// lanes. Three operations cover every routine, since a vector is only a matrix with one column.
#pragma once

#include "libs/dense/cpu/level.hpp"
#include "libs/dense/cpu/level2.hpp"

namespace rukh::linalg::cpu {

/// C := alpha M B + beta C, or else C := alpha M^-1 B for a triangle. C may be B, and alpha is not zero.
template <class T>
struct Application {
  T alpha;
  Operator<T> m;                   ///< without any diagonal that is added
  OneOperator<T>::Added diagonal;  ///< a triangle has one
  Matrices<const T> b;
  T beta;
  Matrices<T> c;
  bool conjugate = false;  ///< all of M
};

/// C := alpha A B^T + beta C where C has elements. With `both`, the product's mirror image is added too.
template <class T>
struct Update {
  T alpha;
  Matrices<const T> a, b;
  T beta;
  Bands<T> c;
  bool both = false, hermitian = false;
};

/// The application of the part `fill` of A, which stands for a triangle unless `form` is `mirrored`.
template <class T>
Application<T> application_of(T alpha, Matrices<const T> a, Fill fill, typename Operator<T>::Form form,
                              typename OneOperator<T>::Added diagonal, Matrices<const T> b, T beta, Matrices<T> c) {
  const bool as_stored = a.row_stride == 1, hermitian = diagonal == OneOperator<T>::real;
  if (!as_stored) a = a.transposed(), fill = flipped(fill);
  if (!as_stored && form == Operator<T>::plain) form = Operator<T>::transposed;
  const Bands<const T> triangle{BandShape::dense(a.rows, a.cols, a.col_stride, fill), a.start, a.count};
  return {alpha, {triangle.strict(fill), form, hermitian}, diagonal, b, beta,
          c,     a.conjugate != (hermitian && !as_stored)};
}

/// The update of the part `fill` of C, in either order, by alpha A B.
template <class T>
Update<T> update_of(T alpha, Matrices<const T> a, Matrices<const T> b, T beta, Matrices<T> c, Fill fill) {
  if (c.row_stride != 1) return update_of(alpha, b.transposed(), a.transposed(), beta, c.transposed(), flipped(fill));
  return {alpha, a, b.transposed(), beta, {BandShape::dense(c.rows, c.cols, c.col_stride, fill), c.start, c.count}};
}

// Each returns false, having done nothing, if its problems are better taken one by one.

template <class T>
bool multiply_abreast(const Application<T>& batch);
template <class T>
bool solve_abreast(const Application<T>& batch);
template <class T>
bool update_abreast(const Update<T>& batch);

/// An instruction set's kernels. Each takes the problems from `first` to `end`.
template <class T>
struct AbreastKernels {
  void (*multiply)(const Application<T>& batch, Index first, Index end);
  void (*solve)(const Application<T>& batch, Index first, Index end);
  void (*update)(const Update<T>& batch, Index first, Index end);
};

template <class T, Level kLevel>
AbreastKernels<T> abreast_kernels_for();

}  // namespace rukh::linalg::cpu
