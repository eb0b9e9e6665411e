// Fills and copies vectors and matrices.
#pragma once

#include <utility>

#include "libs/base/device.hpp"

namespace rukh::linalg {

/// A := value I
template <class T>
struct SetDiagonal {
  Matrices<T> as;
  T value;

  Elementwise effort() const { return elementwise(as); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<T> a = as[b];
    team.each(a.rows, a.cols, [a, x = value](Index i, Index j) { a(i, j) = i == j ? x : T(0); });
  }
};

struct ClearInfos {
  Infos infos;
  Index count;

  Elementwise effort() const { return {1, count}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index /*t*/) const {
    team.each(count, [&](Index b) { infos.clear(b); });
  }
};

/// What a copy makes of a matrix of which only the part `fill` is stored.
struct Shape {
  enum Kind : std::uint8_t {
    part,             ///< that part alone
    hermitian_part,   ///< the same, with a real diagonal
    symmetric,        ///< the whole matrix
    hermitian,        ///< likewise
    triangular,       ///< with zeros in the other triangle
    unit_triangular,  ///< and ones on the diagonal
  };
  Fill fill = Fill::full;
  Kind kind = part;

  static constexpr Shape of_triangle(Fill fill, Diagonal diagonal) {
    return {fill, diagonal == Diagonal::unit ? unit_triangular : triangular};
  }
};

/// to := from. Either may be a conjugated view, and both may be the same.
template <class T>
struct Copy {
  Matrices<const T> from;
  Matrices<T> to;
  Shape shape = {};
  Infos unless_failed = {};        ///< optional: problems that broke down are skipped
  Vectors<const int> window = {};  ///< optional: the first column of `from` to copy, and how many
  Scalar<T> gate = T(1);           ///< if it is zero, `from` is not read and all of `to` is zeroed

  Elementwise effort() const { return elementwise(to); }

  RUKH_ANYWHERE bool skips(Index b) const { return unless_failed.array.data && unless_failed.failed(b); }
  /// What is loaded, and where it is stored.
  RUKH_ANYWHERE std::pair<Matrix<const T>, Matrix<T>> operands(Index b) const {
    Matrix<const T> x = from[b];
    Matrix<T> y = to[b];
    x.conjugate = x.conjugate != y.conjugate;
    if (window.size > 0) x.data += window[b][0] * x.col_stride, y.cols = window[b][1];
    return {x, y};
  }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    if (skips(b)) return;
    if (gate.get() == T(0)) return SetDiagonal<T>{to, T(0)}(team, b);
    auto [x, y] = operands(b);

    // Rows that lie wholly in the part are a plain copy.
    const Index top = shape.fill == Fill::full ? 0 : shape.fill == Fill::lower ? std::min(y.rows, y.cols) : y.rows;
    const Shape form = shape;
    team.each(top, top > 0 ? y.cols : 0, [=](Index i, Index j) {
      if (i == j && form.kind == Shape::unit_triangular)
        y(i, j) = T(1);
      else if (i == j && (form.kind == Shape::hermitian || form.kind == Shape::hermitian_part))
        y(i, j) = real(x(i, j));
      else if (contains(form.fill, i, j))
        y(i, j) = x.load(i, j);
      else if (form.kind >= Shape::triangular)
        y(i, j) = T(0);
      else if (form.kind >= Shape::symmetric)
        y(i, j) = form.kind == Shape::hermitian ? conj(x.load(j, i)) : x.load(j, i);
    });
    x.data += top * x.row_stride, y = y.block(top, 0, y.rows - top, y.cols);
    if (y.rows == 0) return;
    if (y.col_stride == 1 && y.row_stride != 1) x = x.transposed(), y = y.transposed();
    team.each(y.rows, y.cols, [=](Index i, Index j) { y(i, j) = x.load(i, j); });
  }
};

/// y := x. Strides may be negative or zero. Each device has its own.
template <class T>
struct CopyVectors {
  Vectors<const T> x;
  Vectors<T> y;

  bool empty() const { return y.empty(); }
};

template <class T>
void copy(const Device& device, VectorsIn<T> from, Vectors<T> to) {
  device.run(CopyVectors<T>{from, to});
}

template <class T>
void copy(const Device& device, MatricesIn<T> from, Matrices<T> to, Shape shape = {}, ScalarIn<T> gate = T(1)) {
  device.run(Copy<T>{.from = from, .to = to, .shape = shape, .gate = gate});
}

template <class T>
void set_zero(const Device& device, Matrices<T> a) {
  device.run(SetDiagonal<T>{a, T(0)});
}

template <class T>
void set_zero(const Device& device, Vectors<T> x) {
  set_zero(device, as_column(x));
}

template <class T>
void set_identity(const Device& device, Matrices<T> a) {
  device.run(SetDiagonal<T>{a, T(1)});
}

inline void clear(const Device& device, Infos infos) { device.run(ClearInfos{infos, device.count()}); }

/// to := from, for a real `from`.
template <class T>
void copy_real(const Device& device, MatricesIn<Real<T>> from, Matrices<T> to) {
  if (kIsComplex<T>) set_zero(device, to);
  copy(device, from, real_parts(to));
}

/// A copy of A in the workspace, or of the matrix that a part of it stands for.
template <class T>
Matrices<std::remove_const_t<T>> copy_of(Device& device, Matrices<T> a, Shape shape = {}) {
  const auto result = device.matrices<std::remove_const_t<T>>(a.rows, a.cols);
  copy(device, a, result, shape);
  return result;
}

/// A itself if it is plain, and otherwise a copy of its part `fill`, for `put_back` to return when the work is done.
template <class T>
Matrices<T> made_plain(Device& device, Matrices<T> a, Fill fill = Fill::full) {
  return is_plain(a) ? a : copy_of(device, a, {fill});
}

template <class T>
void put_back(const Device& device, Matrices<T> plain, Matrices<T> a, Fill fill = Fill::full) {
  if (!is_plain(a)) copy(device, plain, a, {fill});
}

}  // namespace rukh::linalg
