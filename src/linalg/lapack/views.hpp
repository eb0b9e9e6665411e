// The views with which one algorithm serves a routine's mirror images. Only the step Copy takes negative strides.
#pragma once

#include "linalg/pivots.hpp"
#include "linalg/view.hpp"

namespace rukh::linalg {

template <class T>
constexpr Matrices<T> as_column(Vectors<T> x) {
  return {x.start, x.count, x.size, 1, x.stride, x.size * x.stride};
}

template <class T>
constexpr Vectors<T> column(Matrices<T> a, Index j) {
  return {a.start.shifted(j * a.col_stride), a.count, a.rows, a.row_stride};
}

template <class T>
constexpr Vectors<T> diagonal(Matrices<T> a) {
  return {a.start, a.count, a.rows < a.cols ? a.rows : a.cols, a.row_stride + a.col_stride};
}

template <class T>
constexpr Vectors<T> reversed(Vectors<T> x) {
  return {x.start.shifted((x.size - 1) * x.stride), x.count, x.size, -x.stride};
}

template <class T>
constexpr Matrices<T> upside_down(Matrices<T> a) {
  return {
      a.start.shifted((a.rows - 1) * a.row_stride), a.count, a.rows, a.cols, -a.row_stride, a.col_stride, a.conjugate};
}

/// Both the rows and the columns in reverse, which turns an upper triangle into a lower one, and QL into QR.
template <class T>
constexpr Matrices<T> reversed(Matrices<T> a) {
  return upside_down(upside_down(a).transposed()).transposed();
}

/// The rows and columns from k on.
template <class M>
constexpr M trailing(M a, Index k) {
  return a.block(k, k, a.rows - k, a.cols - k);
}

/// Whether every primitive and step can work on A where it is.
template <class T>
constexpr bool is_plain(Matrices<T> a) {
  return a.row_stride == 1 && a.col_stride >= a.rows && !a.conjugate;
}

template <class T>
Matrices<Real<T>> real_parts(Matrices<T> a) {
  using R = Real<T>;
  constexpr Index kParts = kIsComplex<T> ? 2 : 1;
  const Batch<R> start{reinterpret_cast<R*>(a.start.data), reinterpret_cast<R* const*>(a.start.pointers),
                       a.start.stride * kParts, a.start.offset * kParts};
  return {start, a.count, a.rows, a.cols, a.row_stride * kParts, a.col_stride * kParts};
}

/// One integer for each problem, as an `info`.
inline Infos as_infos(Vectors<int> x) { return {{x.start.data}, x.start.offset}; }

}  // namespace rukh::linalg
