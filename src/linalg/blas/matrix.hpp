// Element-wise operations on matrices.
#pragma once

#include "linalg/for_each.hpp"

namespace rukh::linalg {

/// to := from in the part `fill`, converting the type. If `gate` is zero, `from` is not read and `to` is zeroed.
template <class Device, class From, class To, class Gate = float>
void convert(Device& device, Matrices<const From> from, Matrices<To> to, Scalar<Gate> gate = Gate(1),
             Fill fill = Fill::full) {
  if (to.row_stride != 1) from = from.transposed(), to = to.transposed(), fill = flipped(fill);
  const auto step = [](Index i, Index j, Gate open, Matrix<const From> x, Matrix<To> y) {
    y(i, j) = open == Gate(0) ? To(0) : To(x.load(i, j));
  };
  for_each(device, extent(to, fill), step, gate, from, to);
}

template <class Device, class T>
void copy(Device& device, MatricesIn<T> from, Matrices<T> to, ScalarIn<T> gate = T(1), Fill fill = Fill::full) {
  convert(device, from, to, gate, fill);
}

/// What a stored triangle stands for.
enum class Structure : std::uint8_t { symmetric, hermitian, triangular, unit_triangular };

/// to := the whole matrix that the triangle `fill` of `from` stands for, or zero if `gate` is. They may be the same.
template <class Device, class T>
void expand(Device& device, Structure structure, Fill fill, MatricesIn<T> from, Matrices<T> to,
            ScalarIn<T> gate = T(1)) {
  const auto step = [=](Index i, Index j, T open, Matrix<const T> a, Matrix<T> whole) {
    whole(i, j) = [&]() -> T {
      if (open == T(0)) return 0;
      if (i == j && structure == Structure::unit_triangular) return 1;
      if (i == j && structure == Structure::hermitian) return real(a(i, j));
      if (contains(fill, i, j)) return a.load(i, j);
      return structure == Structure::symmetric   ? a.load(j, i)
             : structure == Structure::hermitian ? conj(a.load(j, i))
                                                 : T(0);
    }();
  };
  for_each(device, extent(to), step, gate, from, to);
}

/// C := alpha A + beta B. C may be A or B.
template <class Device, class T>
void geam(Device& device, Scalar<T> alpha, MatricesIn<T> as, Scalar<T> beta, MatricesIn<T> bs, Matrices<T> cs) {
  const auto step = [](Index i, Index j, T p, Matrix<const T> a, T q, Matrix<const T> b, Matrix<T> c) {
    c(i, j) = (p == T(0) ? T(0) : p * a.load(i, j)) + (q == T(0) ? T(0) : q * b.load(i, j));
  };
  for_each(device, extent(cs), step, alpha, as, beta, bs, cs);
}

/// C := diag(x) A, or A diag(x).
template <class Device, class T>
void dgmm(Device& device, bool left, MatricesIn<T> as, VectorsIn<T> xs, Matrices<T> cs) {
  const auto step = [left](Index i, Index j, Matrix<const T> a, Vector<const T> x, Matrix<T> c) {
    c(i, j) = a(i, j) * (left ? x[i] : x[j]);
  };
  for_each(device, extent(cs), step, as, xs, cs);
}

}  // namespace rukh::linalg
