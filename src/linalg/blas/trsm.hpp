// Triangular solves by recursive halving, which leaves all but a thin band of the work to gemm.
#pragma once

#include "linalg/primitives.hpp"

namespace rukh::linalg {

/// B := alpha A^-1 B for a triangular A. Solves from the right, and with a transposed A, are views of this one.
///
///     [A11    ] [X1]         [B1]        X1 = alpha A11^-1 B1
///     [A21 A22] [X2] = alpha [B2]        X2 = A22^-1 (alpha B2 - A21 X1)
///
/// An upper triangle is the same with the two halves in the other order.
template <class Device, class T>
void trsm_recursive(Device& device, Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b) {
  const Index n = a.rows;
  if (n <= Device::kTrsmBlock) return device.trsm_block(fill, diagonal, alpha, a, b);

  const Index cut = split_point(n, Device::kTrsmBlock);
  const bool lower = fill == Fill::lower;
  const Index i1 = lower ? 0 : cut, n1 = lower ? cut : n - cut;
  const Index i2 = lower ? cut : 0, n2 = n - n1;
  const Matrices<T> b1 = b.row_range(i1, n1), b2 = b.row_range(i2, n2);

  trsm_recursive(device, fill, diagonal, alpha, a.block(i1, i1, n1, n1), b1);
  device.gemm(alpha.gating(T(-1)), a.block(i2, i1, n2, n1), b1, alpha, b2);
  trsm_recursive(device, fill, diagonal, alpha.gating(T(1)), a.block(i2, i2, n2, n2), b2);
}

}  // namespace rukh::linalg
