// The rules of gemm and trsm, which the _ex routines share.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {

/// Whether an output was given as the very array of an input.
template <class T>
bool same(Batch<const T> a, Batch<T> b) {
  return a.data == b.data && a.pointers == b.pointers;
}

/// The alpha of a product with k terms. Without terms it counts as zero, and may be null.
template <class T>
Scalar<T> product_scalar(const Call& call, const T* alpha, Index k) {
  return k > 0 ? call.scalar(alpha) : T(0);
}

/// C := alpha A B + beta C in the part `fill` of C.
template <class T>
void multiply(Call& call, const T* alpha_at, Matrices<const T> a, Matrices<const T> b, const T* beta_at, Matrices<T> c,
              Fill fill) {
  if (c.empty()) return;
  const Scalar<T> alpha = product_scalar(call, alpha_at, a.cols), beta = call.scalar(beta_at);
  if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
  call.run({reads(a).times(alpha), reads(b).times(alpha), updates(c, fill).times(beta)},
           Gemm<T>{alpha, a, b, beta, c, fill});
}

template <class T>
void gemm(Call& call, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k, const T* alpha,
          Array<const T> a, Array<const T> b, const T* beta, Array<T> c) {
  multiply(call, alpha, a.matrices(op_a, m, k), b.matrices(op_b, k, n), beta, c.matrices(m, n), Fill::full);
}

/// Algorithms act from the left alone, since B op(A) is the transpose of op(A)^T B^T.
template <class T>
Matrices<T> from_left(rocblas_side side, Matrices<T> a) {
  return side == rocblas_side_left ? a : a.transposed();
}

/// The triangle that `uplo` of A becomes in from_left(side, op(A)).
constexpr Fill from_left(rocblas_side side, rocblas_operation op, rocblas_fill uplo) {
  return (side == rocblas_side_left) == (op == rocblas_operation_none) ? to_fill(uplo) : flipped(to_fill(uplo));
}

/// The elements that a triangular argument of order n stores.
template <class T>
Bands<T> triangle(Array<T> a, Index n, rocblas_fill uplo, rocblas_diagonal diag) {
  const Bands<T> whole{BandShape::dense(n, n, a.step, to_fill(uplo)), a.start, a.count};
  return diag == rocblas_diagonal_unit ? whole.strict(to_fill(uplo)) : whole;
}

template <class T>
void trsm(Call& call, rocblas_side side, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index m,
          Index n, const T* alpha_at, Array<const T> as, Array<T> bs) {
  const auto b = from_left(side, bs.matrices(m, n));
  const auto a = from_left(side, as.matrices(op, b.rows, b.rows));
  if (call.measure(0) || b.empty()) return;
  const Scalar<T> alpha = call.scalar(alpha_at);
  call.run({reads(triangle(as, b.rows, uplo, diag)).times(alpha), updates(b).times(alpha)},
           Trsm<T>{from_left(side, op, uplo), to_diagonal(diag), alpha, a, b});
}

}  // namespace rukh::linalg::rules
