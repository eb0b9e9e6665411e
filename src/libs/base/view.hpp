// Strided views of vectors and matrices, alone and in batches. They are plain values that kernels take as arguments.
#pragma once

#include "libs/base/scalar.hpp"

namespace rukh::linalg {

/// A part of a matrix. Both triangles include the diagonal.
enum class Fill : std::uint8_t { full, lower, upper };
enum class Diagonal : std::uint8_t { stored, unit };

/// The part that `fill` becomes in the transpose.
constexpr Fill flipped(Fill fill) {
  return fill == Fill::full ? fill : fill == Fill::lower ? Fill::upper : Fill::lower;
}
constexpr bool contains(Fill fill, Index i, Index j) {
  return fill == Fill::full || (fill == Fill::lower ? i >= j : i <= j);
}

/// `data` is element 0, so a negative stride runs towards lower addresses.
template <class T>
struct Vector {
  T* data;
  Index size, stride;

  constexpr T& operator[](Index i) const { return data[i * stride]; }
};

/// `conjugate` applies to `load` alone, and is set only on views that are read.
template <class T>
struct Matrix {
  T* data;
  Index rows, cols;
  Index row_stride, col_stride;  ///< from one row, and one column, to the next
  bool conjugate = false;

  constexpr T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
  constexpr std::remove_const_t<T> load(Index i, Index j) const {
    return conjugate ? conj((*this)(i, j)) : (*this)(i, j);
  }
  constexpr Matrix block(Index i, Index j, Index m, Index n) const {
    return {data + i * row_stride + j * col_stride, m, n, row_stride, col_stride, conjugate};
  }
  constexpr Matrix transposed() const { return {data, cols, rows, col_stride, row_stride, conjugate}; }
  constexpr operator Matrix<const T>() const { return {data, rows, cols, row_stride, col_stride, conjugate}; }
};

/// Where each problem of a batch starts. A plain call is a strided batch of one.
template <class T>
struct Batch {
  T* data = nullptr;             ///< of problem 0, when `pointers` is null
  T* const* pointers = nullptr;  ///< in device memory, so readable only in stream order
  Index stride = 0;
  Index offset = 0;  ///< added to every start

  constexpr explicit operator bool() const { return data != nullptr || pointers != nullptr; }
  constexpr T* operator[](Index b) const { return (pointers ? pointers[b] : data + b * stride) + offset; }
  constexpr Batch shifted(Index elements) const { return {data, pointers, stride, offset + elements}; }
  /// The batch that begins with problem `first`.
  constexpr Batch from(Index first) const {
    return pointers ? Batch{data, pointers + first, stride, offset} : shifted(first * stride);
  }
  constexpr operator Batch<const T>() const { return {data, pointers, stride, offset}; }
};

template <class T>
struct Vectors {
  Batch<T> start;
  Index count, size, stride;

  constexpr bool empty() const { return count <= 0 || size <= 0; }
  constexpr Vector<T> operator[](Index b) const { return {start[b], size, stride}; }
  constexpr Vectors segment(Index i, Index n) const { return {start.shifted(i * stride), count, n, stride}; }
  constexpr Vectors problems(Index first, Index n) const { return {start.from(first), n, size, stride}; }
  constexpr operator Vectors<const T>() const { return {start, count, size, stride}; }
};

template <class T>
struct Matrices {
  Batch<T> start;
  Index count, rows, cols;
  Index row_stride, col_stride;
  bool conjugate = false;

  /// A batch of one.
  static constexpr Matrices of(Matrix<T> a) {
    return {{a.data}, 1, a.rows, a.cols, a.row_stride, a.col_stride, a.conjugate};
  }
  /// Column-major matrices, one right after the other.
  static constexpr Matrices packed(T* data, Index count, Index rows, Index cols) {
    return {{data, nullptr, rows * cols}, count, rows, cols, 1, rows};
  }

  constexpr bool empty() const { return count <= 0 || rows <= 0 || cols <= 0; }
  constexpr Matrix<T> operator[](Index b) const { return {start[b], rows, cols, row_stride, col_stride, conjugate}; }
  constexpr Matrices block(Index i, Index j, Index m, Index n) const {
    return {start.shifted(i * row_stride + j * col_stride), count, m, n, row_stride, col_stride, conjugate};
  }
  constexpr Matrices row_range(Index i, Index m) const { return block(i, 0, m, cols); }
  constexpr Matrices col_range(Index j, Index n) const { return block(0, j, rows, n); }
  constexpr Matrices problems(Index first, Index n) const {
    return {start.from(first), n, rows, cols, row_stride, col_stride, conjugate};
  }
  constexpr Matrices transposed() const { return {start, count, cols, rows, col_stride, row_stride, conjugate}; }
  constexpr Matrices conjugated() const {
    return {start, count, rows, cols, row_stride, col_stride, kIsComplex<std::remove_const_t<T>> && !conjugate};
  }
  constexpr Matrices adjoint() const { return transposed().conjugated(); }
  constexpr operator Matrices<const T>() const { return {start, count, rows, cols, row_stride, col_stride, conjugate}; }
};

// Parameter types that take no part in deducing T, so that a literal or a writable view converts to them.
template <class T>
using ScalarIn = std::type_identity_t<Scalar<T>>;
template <class T>
using VectorsIn = std::type_identity_t<Vectors<const T>>;
template <class T>
using MatricesIn = std::type_identity_t<Matrices<const T>>;

// The views with which one algorithm serves a routine's mirror images. Only copies take negative strides.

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

/// Whether every step can work on A where it is.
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

/// Matrices of the shape of `a` at `data`, without gaps, and row-major if `a` is.
template <class T, class U>
Matrices<T> packed_like(Matrices<U> a, T* data) {
  return a.row_stride == 1 ? Matrices<T>::packed(data, a.count, a.rows, a.cols)
                           : Matrices<T>::packed(data, a.count, a.cols, a.rows).transposed();
}

}  // namespace rukh::linalg
