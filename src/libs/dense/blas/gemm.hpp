// The product of matrices, which does most of the work of the other algorithms. Each device has its own.
#pragma once

#include "libs/base/device.hpp"

namespace rukh::linalg {

/// C := alpha A B + beta C in the part `fill` of C, which is square unless that is all of it. The rest of C is
/// neither read nor written. A may have no columns. One stride of each matrix is 1, and the other is not negative.
template <class T>
struct Gemm {
  Scalar<T> alpha;
  Matrices<const T> a, b;
  Scalar<T> beta;
  Matrices<T> c;
  Fill fill = Fill::full;

  bool empty() const { return c.empty(); }
};

template <class T>
void gemm(const Device& device, ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta, Matrices<T> c,
          Fill fill = Fill::full) {
  device.run(Gemm<T>{alpha, a, b, beta, c, fill});
}

}  // namespace rukh::linalg
