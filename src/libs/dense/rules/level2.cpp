// The rules of rocBLAS's level 2. A routine only picks the view for its storage scheme; a few templates do the rest.
#include "libs/dense/blas/matrix_vector.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {
namespace {

template <class T>
Bands<T> dense(Array<T> a, Index m, Index n, Fill fill = Fill::full) {
  require_sizes(m >= 0 && n >= 0 && a.step >= std::max<Index>(m, 1) && std::min(m, n) <= kMostOrder);
  return {BandShape::dense(m, n, a.step, fill), a.start, a.count};
}

/// BLAS keeps element (i, j) of a band in row `above` + i - j of column j.
template <class T>
Bands<T> band(Array<T> a, Index m, Index n, Index below, Index above) {
  require_sizes(m >= 0 && n >= 0 && below >= 0 && above >= 0 && a.step > below && a.step - below > above);
  return {{m, n, below, above, a.step - 1}, a.start.shifted(above), a.count};
}

template <class T>
Bands<T> dense_triangle(Array<T> a, rocblas_fill uplo, Index n) {
  return dense(a, n, n, to_fill(uplo));
}

template <class T>
Bands<T> band_triangle(Array<T> a, rocblas_fill uplo, Index n, Index k) {
  return uplo == rocblas_fill_lower ? band(a, n, n, k, 0) : band(a, n, n, 0, k);
}

template <class T>
Bands<T> packed_triangle(Array<T> a, rocblas_fill uplo, Index n) {
  require_sizes(n <= kMostOrder);
  return {BandShape::packed(n, to_fill(uplo)), a.start, a.count};
}

template <class T>
Operator<T> operator_for(rocblas_operation op, Bands<const T> a) {
  return {a, op == rocblas_operation_none ? Operator<T>::plain : Operator<T>::transposed,
          op == rocblas_operation_conjugate_transpose};
}

/// The rules of y := alpha A x + beta y, for `algorithm(device, alpha, beta)`.
template <class T, class Algorithm>
void product(Call& call, const T* alpha_at, Bands<const T> a, Vectors<const T> x, const T* beta_at, Vectors<T> y,
             Algorithm algorithm) {
  if (a.empty()) return;
  const Scalar<T> alpha = call.scalar(alpha_at), beta = call.scalar(beta_at);
  if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
  call.run({reads(a).times(alpha), reads(x).times(alpha), updates(y).times(beta)},
           [=](Device device) { algorithm(device, alpha, beta); });
}

template <class T>
void general(Call& call, rocblas_operation op, const T* alpha, Bands<const T> a, Array<const T> xs, const T* beta,
             Array<T> ys) {
  const bool plain = op == rocblas_operation_none;
  const auto x = xs.checked_vectors(plain ? a.cols : a.rows);
  const auto y = ys.checked_vectors(plain ? a.rows : a.cols);
  product(call, alpha, a, x, beta, y, [=](Device device, Scalar<T> scale, Scalar<T> factor) {
    device.run(Gemv<T>{scale, operator_for(op, a), x, factor, y});
  });
}

template <class T>
void symmetric(Call& call, bool hermitian, rocblas_fill uplo, const T* alpha, Bands<const T> a, Array<const T> xs,
               const T* beta, Array<T> ys) {
  const auto x = xs.checked_vectors(a.rows);
  const auto y = ys.checked_vectors(a.rows);
  product(call, alpha, a, x, beta, y, [=](Device device, Scalar<T> scale, Scalar<T> factor) {
    device.run(Symv<T>{to_fill(uplo), hermitian, scale, a, x, factor, y});
  });
}

template <class T>
void triangular(Call& call, bool solve, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag,
                Bands<const T> a, Array<T> xs) {
  const auto x = xs.checked_vectors(a.rows);
  Workspace layout;
  layout.take<T>(solve ? 0 : x.count * x.size);
  if (call.measure(layout.used()) || x.empty()) return;
  require_pointers(a.start && x.start);
  T* const spare = call.workspace(layout.used()).template take<T>(x.count * x.size);
  const Fill fill = to_fill(uplo);
  call.run({reads(diag == rocblas_diagonal_unit ? a.strict(fill) : a), updates(x)}, [=](Device device) {
    if (solve)
      device.run(Trsv<T>{fill, to_diagonal(diag), operator_for(op, a), x});
    else
      device.run(Trmv<T>{fill, to_diagonal(diag), operator_for(op, a), x, spare});
  });
}

template <bool kBoth, class T, class A>
void update(Call& call, Fill fill, bool conjugate, const A* alpha_at, Array<const T> xs, Array<const T> ys,
            Bands<T> a) {
  const auto x = xs.checked_vectors(a.rows), y = ys.checked_vectors(a.cols);
  if (a.empty()) return;
  const Scalar<T> alpha = call.scalar_as<T>(alpha_at);
  if (alpha.known_to_be(0)) return;
  call.run({reads(x).times(alpha), reads(y).times(alpha), updates(a)},
           RankUpdate<T>{alpha, x, y, a, conjugate, kBoth, conjugate && fill != Fill::full});
}

}  // namespace

template <class T>
void gemv(Call& call, rocblas_operation op, Index m, Index n, const T* alpha, Array<const T> a, Array<const T> x,
          const T* beta, Array<T> y) {
  general(call, op, alpha, dense(a, m, n), x, beta, y);
}

template <class T>
void gbmv(Call& call, rocblas_operation op, Index m, Index n, Index kl, Index ku, const T* alpha, Array<const T> a,
          Array<const T> x, const T* beta, Array<T> y) {
  general(call, op, alpha, band(a, m, n, kl, ku), x, beta, y);
}

template <class T, bool kHermitian = false>
void symv(Call& call, rocblas_fill uplo, Index n, const T* alpha, Array<const T> a, Array<const T> x, const T* beta,
          Array<T> y) {
  symmetric(call, kHermitian, uplo, alpha, dense_triangle(a, uplo, n), x, beta, y);
}

template <class T, bool kHermitian = false>
void sbmv(Call& call, rocblas_fill uplo, Index n, Index k, const T* alpha, Array<const T> a, Array<const T> x,
          const T* beta, Array<T> y) {
  symmetric(call, kHermitian, uplo, alpha, band_triangle(a, uplo, n, k), x, beta, y);
}

template <class T, bool kHermitian = false>
void spmv(Call& call, rocblas_fill uplo, Index n, const T* alpha, Array<const T> a, Array<const T> x, const T* beta,
          Array<T> y) {
  symmetric(call, kHermitian, uplo, alpha, packed_triangle(a, uplo, n), x, beta, y);
}

template <class T, bool kSolve = false>
void trmv(Call& call, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index n, Array<const T> a,
          Array<T> x) {
  triangular(call, kSolve, uplo, op, diag, dense_triangle(a, uplo, n), x);
}

template <class T, bool kSolve = false>
void tbmv(Call& call, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index n, Index k,
          Array<const T> a, Array<T> x) {
  triangular(call, kSolve, uplo, op, diag, band_triangle(a, uplo, n, k), x);
}

template <class T, bool kSolve = false>
void tpmv(Call& call, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index n, Array<const T> a,
          Array<T> x) {
  triangular(call, kSolve, uplo, op, diag, packed_triangle(a, uplo, n), x);
}

template <class T, bool kConjugate = false>
void ger(Call& call, Index m, Index n, const T* alpha, Array<const T> x, Array<const T> y, Array<T> a) {
  update<false>(call, Fill::full, kConjugate, alpha, x, y, dense(a, m, n));
}

template <class T, bool kHermitian = false>
void syr(Call& call, rocblas_fill uplo, Index n, const Weight<T, kHermitian>* alpha, Array<const T> x, Array<T> a) {
  update<false>(call, to_fill(uplo), kHermitian, alpha, x, x, dense_triangle(a, uplo, n));
}

template <class T, bool kHermitian = false>
void spr(Call& call, rocblas_fill uplo, Index n, const Weight<T, kHermitian>* alpha, Array<const T> x, Array<T> a) {
  update<false>(call, to_fill(uplo), kHermitian, alpha, x, x, packed_triangle(a, uplo, n));
}

template <class T, bool kHermitian = false>
void syr2(Call& call, rocblas_fill uplo, Index n, const T* alpha, Array<const T> x, Array<const T> y, Array<T> a) {
  update<true>(call, to_fill(uplo), kHermitian, alpha, x, y, dense_triangle(a, uplo, n));
}

template <class T, bool kHermitian = false>
void spr2(Call& call, rocblas_fill uplo, Index n, const T* alpha, Array<const T> x, Array<const T> y, Array<T> a) {
  update<true>(call, to_fill(uplo), kHermitian, alpha, x, y, packed_triangle(a, uplo, n));
}

}  // namespace rukh::linalg::rules

#include "rocblas/level2.inc"
