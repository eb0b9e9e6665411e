// Inverses. Each is formed in the workspace, so that a singular matrix can be left as it was.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/scale.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// X := L^-1, where X holds the identity.
///
///     [L11    ]^-1   [X11    ]        X21 = -L22^-1 L21 X11
///     [L21 L22]    = [X21 X22]
template <class T>
void invert_lower(Device device, Diagonal diag, MatricesIn<T> l, Matrices<T> x) {
  const Index n = l.rows;
  if (n <= tuning::kTrtriBlock) return trsm(device, Fill::lower, diag, T(1), l, x);

  const Index n1 = split_point(n, tuning::kTrtriBlock);
  const Matrices<T> x11 = x.block(0, 0, n1, n1), x21 = x.block(n1, 0, n - n1, n1);
  invert_lower(device, diag, l.block(0, 0, n1, n1), x11);
  gemm(device, T(-1), l.block(n1, 0, n - n1, n1), x11, T(0), x21);
  trsm(device, Fill::lower, diag, T(1), trailing(l, n1), x21);
  invert_lower(device, diag, trailing(l, n1), trailing(x, n1));
}

/// X := L^-1, with zeros above its diagonal. `infos` gets the position of the first zero on L's diagonal, or 0.
template <class T>
void trtri(Device device, Diagonal diag, MatricesIn<T> l, Matrices<T> x, Infos infos) {
  device.run(FindZero<T>{diagonal(l).segment(0, diag == Diagonal::unit ? 0 : l.rows), infos});
  set_identity(device, x.row_stride == 1 ? x : x.transposed());
  invert_lower(device, diag, l, x);
}

/// The lower triangle of C := L^H L, for an L with zeros above its diagonal.
template <class T>
void lauum(Device device, MatricesIn<T> l, Matrices<T> c) {
  for (Index i = 0; i < l.rows; i += tuning::kLauumBlock) {
    const Index rows = std::min(tuning::kLauumBlock, l.rows - i), depth = l.rows - i;
    gemm(device, T(1), l.block(i, i, depth, rows).adjoint(), l.block(i, 0, depth, i + rows), T(0),
         c.block(i, 0, rows, i + rows));
  }
}

/// C := A^-1 = U^-1 L^-1 P, where `lu` holds the factors of P A. C may be `lu`.
template <class T>
void getri(Device device, MatricesIn<T> lu, Pivots pivots, Matrices<T> c, Infos infos) {
  const Matrices<T> x = device.matrices<T>(lu.rows, lu.rows);
  trtri(device, Diagonal::stored, lu.transposed(), x.transposed(), infos);
  trsm(device, Fill::upper, Diagonal::unit, T(1), lu.transposed(), x.transposed());
  if (pivots) device.run(SwapRows<T>{x.transposed(), pivots, x.rows, Order::backward});
  device.run(Copy<T>{x, c, {}, infos});
}

}  // namespace rukh::linalg
