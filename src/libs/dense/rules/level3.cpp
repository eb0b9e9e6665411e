// The rules of rocBLAS's level 3: operations on matrices.
#include "libs/dense/rules/level3.hpp"

#include "libs/dense/blas/matrix.hpp"
#include "libs/dense/blas/symm.hpp"
#include "libs/dense/blas/syrk.hpp"
#include "libs/dense/blas/trmm.hpp"
#include "libs/dense/blas/trtri.hpp"

namespace rukh::linalg::rules {
namespace {

/// The rules of all that the step Syrk does.
template <bool kHermitian, class T, class Alpha, class Beta>
void rank_k_update(Call& call, bool both, rocblas_fill uplo, rocblas_operation op, Index n, Index k,
                   const Alpha* alpha_at, Array<const T> as, Array<const T> bs, const Beta* beta_at, Array<T> cs) {
  require_values(!kIsComplex<T> ||
                 op != (kHermitian ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose));
  const auto a = as.matrices(op, n, k), b = bs.matrices(op, n, k);
  const auto c = cs.matrices(n, n);
  if (c.empty()) return;
  const Scalar<T> alpha = k > 0 ? call.scalar_as<T>(alpha_at) : T(0), beta = call.scalar_as<T>(beta_at);
  if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
  const Fill fill = to_fill(uplo);
  call.run({reads(a).times(alpha), reads(b).times(alpha), updates(c, fill).times(beta)},
           Syrk<T>{fill, kHermitian, both, alpha, a, b, beta, c});
}

}  // namespace

template <class T>
void gemmt(Call& call, rocblas_fill uplo, rocblas_operation op_a, rocblas_operation op_b, Index n, Index k,
           const T* alpha, Array<const T> a, Array<const T> b, const T* beta, Array<T> c) {
  multiply(call, alpha, a.matrices(op_a, n, k), b.matrices(op_b, k, n), beta, c.matrices(n, n), to_fill(uplo));
}

template <class T, bool kHermitian = false>
void syrk(Call& call, rocblas_fill uplo, rocblas_operation op, Index n, Index k, const Weight<T, kHermitian>* alpha,
          Array<const T> a, const Weight<T, kHermitian>* beta, Array<T> c) {
  rank_k_update<kHermitian>(call, false, uplo, op, n, k, alpha, a, a, beta, c);
}

template <class T, bool kHermitian = false>
void syrkx(Call& call, rocblas_fill uplo, rocblas_operation op, Index n, Index k, const T* alpha, Array<const T> a,
           Array<const T> b, const Weight<T, kHermitian>* beta, Array<T> c) {
  rank_k_update<kHermitian>(call, false, uplo, op, n, k, alpha, a, b, beta, c);
}

template <class T, bool kHermitian = false>
void syr2k(Call& call, rocblas_fill uplo, rocblas_operation op, Index n, Index k, const T* alpha, Array<const T> a,
           Array<const T> b, const Weight<T, kHermitian>* beta, Array<T> c) {
  rank_k_update<kHermitian>(call, true, uplo, op, n, k, alpha, a, b, beta, c);
}

template <class T, bool kHermitian = false>
void symm(Call& call, rocblas_side side, rocblas_fill uplo, Index m, Index n, const T* alpha_at, Array<const T> as,
          Array<const T> bs, const T* beta_at, Array<T> cs) {
  const auto b = from_left(side, bs.matrices(m, n)), a = from_left(side, as.matrices(b.rows, b.rows));
  const auto c = from_left(side, cs.matrices(m, n));
  if (c.empty()) return;
  const Scalar<T> alpha = call.scalar(alpha_at), beta = call.scalar(beta_at);
  if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
  const Fill fill = from_left(side, rocblas_operation_none, uplo);
  call.run({reads(a, fill).times(alpha), reads(b).times(alpha), updates(c).times(beta)},
           Symm<T>{fill, kHermitian, alpha, a, b, beta, c});
}

template <class T>
void trmm(Call& call, rocblas_side side, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index m,
          Index n, const T* alpha_at, Array<const T> as, Array<const T> bs, Array<T> cs) {
  const auto b = from_left(side, bs.matrices(m, n)), a = from_left(side, as.matrices(op, b.rows, b.rows));
  const auto c = from_left(side, cs.matrices(m, n));
  if (c.empty()) return;
  const Scalar<T> alpha = call.scalar(alpha_at);
  require_pointers(cs && (as || !alpha.known() || alpha.known_to_be(0)));
  require_values(!same(bs.start, cs.start) || bs.step == cs.step);
  call.run({reads(triangle(as, b.rows, uplo, diag)).times(alpha), reads(b).times(alpha), writes(c)},
           Trmm<T>{from_left(side, op, uplo), to_diagonal(diag), alpha, a, b, c});
}

template <class T>
void trtri(Call& call, rocblas_fill uplo, rocblas_diagonal diag, Index n, Array<const T> as, Array<T> inverses) {
  const auto a = as.matrices(n, n);
  const auto inverse = inverses.matrices(n, n);
  if (a.empty()) return;
  call.run({reads(triangle(as, n, uplo, diag)), writes(inverse)}, [=](Device device) {
    copy(device, a, inverse, Shape::of_triangle(to_fill(uplo), to_diagonal(diag)));
    invert_triangle(device, to_fill(uplo), Diagonal::stored, inverse, inverse, true);
  });
}

template <class T>
void geam(Call& call, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, const T* alpha_at,
          Array<const T> as, const T* beta_at, Array<const T> bs, Array<T> cs) {
  const auto a = as.matrices(op_a, m, n), b = bs.matrices(op_b, m, n);
  const auto c = cs.matrices(m, n);
  const auto apart_or_alike = [&](Array<const T> x, rocblas_operation op) {
    return !same(x.start, cs.start) || (x.step == cs.step && op == rocblas_operation_none);
  };
  require_sizes(apart_or_alike(as, op_a) && apart_or_alike(bs, op_b));
  if (c.empty()) return;
  const Scalar<T> alpha = call.scalar(alpha_at), beta = call.scalar(beta_at);
  call.run({reads(a).times(alpha), reads(b).times(beta), writes(c)}, Geam<T>{alpha, a, beta, b, c});
}

template <class T>
void dgmm(Call& call, rocblas_side side, Index m, Index n, Array<const T> as, Array<const T> xs, Array<T> cs) {
  const bool left = side == rocblas_side_left;
  const auto a = as.matrices(m, n);
  const auto c = cs.matrices(m, n);
  const auto x = xs.vectors(left ? m : n);
  if (c.empty()) return;
  call.run({reads(a), reads(x), writes(c)}, Dgmm<T>{left, a, x, c});
}

}  // namespace rukh::linalg::rules

#include "rocblas/level3.inc"
