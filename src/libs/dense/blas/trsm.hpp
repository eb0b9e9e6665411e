// Solves with a triangular matrix. Each device runs the halving here on its own kernels.
#pragma once

#include "libs/base/device.hpp"
#include "libs/dense/blas/halves.hpp"

namespace rukh::linalg {

/// B := alpha A^-1 B, where A is the triangle `fill`, with strides as for Gemm. Solves from the right, and with a
/// transposed A, are views of this one.
template <class T>
struct Trsm {
  Fill fill;
  Diagonal diagonal;
  Scalar<T> alpha;
  Matrices<const T> a;
  Matrices<T> b;

  bool empty() const { return b.empty(); }
};

template <class T>
void trsm(const Device& device, Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b) {
  device.run(Trsm<T>{fill, diagonal, alpha, a, b});
}

/// Recursive halving, which leaves all but a thin band of the work to gemm.
///
///     [A11    ] [X1]         [B1]        X1 = alpha A11^-1 B1
///     [A21 A22] [X2] = alpha [B2]        X2 = A22^-1 (alpha B2 - A21 X1)
///
/// The views are one problem or a batch. `blocks` has the `kGrain` at which to cut, says whether it `takes` the
/// triangle of a B whole, and has `solve` and `gemm` for such views.
template <class Blocks, class T, class A, class B>
void trsm_by_halves(const Blocks& blocks, Fill fill, Diagonal diagonal, Scalar<T> alpha, A a, B b) {
  if (blocks.takes(b)) return blocks.solve(fill, diagonal, alpha, a, b);
  const Halves h(fill, a.rows, Blocks::kGrain);
  trsm_by_halves(blocks, fill, diagonal, alpha, h.a11(a), h.rows1(b));
  blocks.gemm(alpha.gating(T(-1)), h.a21(a), h.rows1(b), alpha, h.rows2(b));
  trsm_by_halves(blocks, fill, diagonal, alpha.gating(T(1)), h.a22(a), h.rows2(b));
}

}  // namespace rukh::linalg
