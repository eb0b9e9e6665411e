// Updates of a symmetric or Hermitian matrix by products.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/matrix.hpp"

namespace rukh::linalg {

/// C := alpha A B' + beta C in the triangle `fill`, where ' is the transpose, or the adjoint if C is Hermitian. With
/// `both`, the mirror image of the product is added too.
template <class T>
struct Syrk {
  Fill fill;
  bool hermitian, both;
  Scalar<T> alpha;
  Matrices<const T> a, b;
  Scalar<T> beta;
  Matrices<T> c;

  bool empty() const { return c.empty(); }
  Matrices<const T> mirrored(Matrices<const T> x) const { return hermitian ? x.adjoint() : x.transposed(); }

  void operator()(Device device) const {
    // The imaginary parts that come in may be anything, even NaN; those that go out would be rounding errors.
    const auto make_diagonal_real = [&] {
      if constexpr (kIsComplex<T>) {
        if (hermitian) device.run(MakeDiagonalReal<T>{alpha, beta, c});
      }
    };
    if (!beta.known_to_be(T(0))) make_diagonal_real();
    gemm(device, alpha, a, mirrored(b), beta, c, fill);
    if (both) gemm(device, hermitian ? alpha.conjugated() : alpha, b, mirrored(a), T(1), c, fill);
    make_diagonal_real();
  }
};

}  // namespace rukh::linalg
