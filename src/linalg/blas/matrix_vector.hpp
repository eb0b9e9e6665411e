// Level 2, for dense, band and packed storage alike.
#pragma once

#include "linalg/for_each.hpp"
#include "linalg/gemv/gemv.hpp"

namespace rukh::linalg {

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

}  // namespace rukh::linalg
