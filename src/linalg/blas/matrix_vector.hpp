// Level 2, for dense, band and packed storage alike.
#pragma once

#include "linalg/for_each.hpp"
#include "linalg/gemv/gemv.hpp"

namespace rukh::linalg {

/// Whether the other triangle of a matrix is the transpose or the adjoint of the stored one.
template <class T>
constexpr T mirror(bool hermitian, T value) {
  return hermitian ? conj(value) : value;
}

/// y := alpha (D + S + S^T) x + beta y, where the triangle A is its diagonal D and its strict part S. A Hermitian
/// matrix has S^H, and only the real part of D.
template <class Device, class T>
void symv(Device& device, Fill fill, bool hermitian, Scalar<T> alpha, BandsIn<T> as, VectorsIn<T> xs, Scalar<T> beta,
          Vectors<T> ys) {
  const auto diagonal = [hermitian](Index i, T scale, Band<const T> a, Vector<const T> x, T factor, Vector<T> y) {
    const T product = scale == T(0) ? T(0) : hermitian ? real(a(i, i)) * x[i] : a(i, i) * x[i];
    y[i] = blend(scale, product, factor, y[i]);
  };
  for_each(device, extent(ys), diagonal, alpha, as, xs, beta, ys);
  gemv<T>(device, alpha, {as.strict(fill), Operator<T>::mirrored, hermitian}, xs, T(1), ys);
}

/// x := M x for a triangular M. `spare` has room for x.
template <class Device, class T>
void trmv(Device& device, Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x, T* spare) {
  const Vectors<T> before{{spare, nullptr, x.size}, x.count, x.size, 1};
  device.copy(x, before);
  if (diagonal == Diagonal::unit) m.a = m.a.strict(fill);
  gemv(device, T(1), m, before, T(diagonal == Diagonal::unit ? 1 : 0), x);
}

/// A += alpha x y^T in the part `fill` of A, or with y^H. With kBoth, the mirror image of that is added too. The
/// diagonal of a Hermitian triangle comes out real.
template <bool kBoth, class Device, class T>
void rank_update(Device& device, Fill fill, bool conjugate, Scalar<T> alpha, VectorsIn<T> xs, VectorsIn<T> ys,
                 Bands<T> as) {
  const auto step = [=](Index i, Index j, T scale, Vector<const T> x, Vector<const T> y, Band<T> a) {
    if (scale == T(0)) return;
    T change = x[i] * (scale * mirror(conjugate, y[j]));
    if constexpr (kBoth) change += y[i] * mirror(conjugate, scale * x[j]);
    const T sum = a(i, j) + change;
    a(i, j) = kIsComplex<T> && conjugate && fill != Fill::full && i == j ? T(real(sum)) : sum;
  };
  for_each(device, {as.count, as.rows, as.cols, fill}, step, alpha, xs, ys, as);
}

}  // namespace rukh::linalg
