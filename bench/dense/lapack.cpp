// The problems for rocSOLVER. Each factors a matrix A in place, and its check is that the factors, times a vector, give
// what A does.
#include <rocsolver/rocsolver.h>

#include <algorithm>

#include "dense/problem.hpp"

namespace rukh::bench {
namespace {

constexpr rocblas_operation kNone = rocblas_operation_none, kTranspose = rocblas_operation_transpose;

/// LAPACK's threshold for a relative residual.
double threshold(const Case& c) { return 30.0 * std::max(c.m, c.n) * epsilon(c.type); }

Matrices integers(const Case& c, int size = 1) { return {Type::int32, size, 1, c.count}; }

/// It needs no pivots, and each of its triangles makes a positive definite matrix.
Matrices dominant(const Case& c) {
  Matrices a = c.random(1, c.n, c.n);
  a.set_diagonal(c.n);
  return a;
}

Vector joined(Vector x, const Vector& y) {
  x.insert(x.end(), y.begin(), y.end());
  return x;
}

Vector scaled(Vector x, const Vector& factors) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= factors[i];
  return x;
}

/// A = P L U. Without pivoting, the arguments still have room for pivots, since some peers know no other way.
Problem getrf(const Case& c) {
  const bool pivoted = c.routine == "getrf";
  const int m = c.m, n = c.n, steps = std::min(m, n);
  const Matrices a = pivoted ? c.random(1, m, n) : dominant(c), lu = c.matrices(m, n), pivots = integers(c, steps);
  const Vector v = signs(n);
  const auto found = [=](int b) {
    Vector u_v = lu.times(b, v, kNone, kUpper);
    u_v.resize(n);
    Vector y = lu.times(b, u_v, kNone, kBelowDiagonal) + u_v;
    const Vector rows = pivots.read(b, 0, pivoted ? steps : 0);
    for (Index i = std::ssize(rows) - 1; i >= 0; --i) std::swap(y[i], y[std::clamp<int>(rows[i].real(), 1, m) - 1]);
    return y;
  };
  Problem problem{.work = c.products(0.5 * steps * steps * (std::max(m, n) - steps / 3.0)),
                  .call = with_handle(RUKH_FORM_FOR(c.type, rocsolver_, getrf_strided_batched), m, n, lu, m, lu.stride,
                                      pivots, steps, integers(c), c.count),
                  .arguments = {m, n, lu, m, pivots},
                  .outputs = {lu, pivots},
                  .initial = a,
                  .expected = [=](int b) { return a.times(b, v); },
                  .found = found,
                  .tolerance = threshold(c)};
  if (!pivoted) {
    problem.call = with_handle(rocsolver_dgetrf_npvt_strided_batched, n, n, lu, n, lu.stride, integers(c), c.count);
    problem.outputs = {lu};
  }
  return problem;
}

/// A = L Lᵀ, or Uᵀ U.
Problem potrf(const Case& c) {
  const int n = c.n;
  const rocblas_fill fill = c.fill(0);
  const Matrices a = dominant(c), factor = c.matrices(n, n);
  const Vector v = signs(n);
  const auto found = [=, lower = fill == rocblas_fill_lower](int b) {
    const Vector half = factor.times(b, v, lower ? kTranspose : kNone, triangle(fill));
    return factor.times(b, half, lower ? kNone : kTranspose, triangle(fill));
  };
  return {
      .work = c.products(1.0 * n * n * n / 6),
      .call = with_handle(rocsolver_dpotrf_strided_batched, fill, n, factor, n, factor.stride, integers(c), c.count),
      .arguments = {fill, n, factor, n},
      .outputs = {factor},
      .initial = a,
      .expected = [=](int b) { return a.symmetric_times(b, v, fill); },
      .found = found,
      .tolerance = threshold(c)};
}

/// A = Q R, where Q is a product of reflections I - tau w wᵀ, and each w starts with a 1 that is not stored.
Problem geqrf(const Case& c) {
  const int n = c.n;
  const Matrices a = c.random(1, n, n), qr = c.matrices(n, n), taus = c.matrices(n);
  const Vector v = signs(n);
  const auto found = [=](int b) {
    const Vector tau = taus.read(b, 0, n);
    Vector y = qr.times(b, v, kNone, kUpper);
    for (Index j = n - 1; j >= 0; --j) {
      Vector w = qr.read(b, j * n + j, n - j);
      w[0] = 1;
      Exact w_y = 0;
      for (Index i = j; i < n; ++i) w_y += w[i - j] * y[i];
      for (Index i = j; i < n; ++i) y[i] -= tau[j] * w_y * w[i - j];
    }
    return y;
  };
  return {.work = c.products(2.0 * n * n * n / 3),
          .call = with_handle(rocsolver_dgeqrf_strided_batched, n, n, qr, n, qr.stride, taus, n, c.count),
          .arguments = {n, n, qr, n, taus},
          .outputs = {qr, taus},
          .initial = a,
          .expected = [=](int b) { return a.times(b, v); },
          .found = found,
          .tolerance = threshold(c)};
}

/// syevd and syevj: A = Q D Qᵀ, and Q Qᵀ = I.
Problem syev(const Case& c) {
  constexpr rocblas_fill kFill = rocblas_fill_lower;
  constexpr rocblas_evect kVectors = rocblas_evect_original;
  const int n = c.n;
  const Matrices a = c.random(1, n, n), q = c.matrices(n, n), values = c.matrices(n), spare = c.matrices(n);
  const Vector v = signs(n);
  const auto found = [=](int b) {
    const Vector half = q.times(b, v, kTranspose);
    return joined(q.times(b, scaled(half, values.read(b, 0, n))), q.times(b, half));
  };
  Problem problem{.work = {},
                  .call = with_handle(rocsolver_dsyevd_strided_batched, kVectors, kFill, n, q, n, q.stride, values, n,
                                      spare, n, integers(c), c.count),
                  .arguments = {kVectors, kFill, n, q, n, values},
                  .outputs = {q, values},
                  .initial = a,
                  .expected = [=](int b) { return joined(a.symmetric_times(b, v, kFill), v); },
                  .found = found,
                  .tolerance = threshold(c)};
  if (c.routine == "syevj") {
    constexpr int kMostSweeps = 100;
    problem.call = with_handle(rocsolver_dsyevj_strided_batched, rocblas_esort_ascending, kVectors, kFill, n, q, n,
                               q.stride, 0.0, spare, kMostSweeps, integers(c), values, n, integers(c), c.count);
  }
  return problem;
}

/// A = U S Vᵀ, and Uᵀ U = V Vᵀ = I.
Problem gesvd(const Case& c) {
  constexpr rocblas_svect kAll = rocblas_svect_all;
  const int n = c.n;
  const Matrices a = c.random(1, n, n), destroyed = c.matrices(n, n), values = c.matrices(n);
  const Matrices u = c.matrices(n, n), vt = c.matrices(n, n);
  const Vector v = signs(n);
  const auto found = [=](int b) {
    const Vector half = vt.times(b, v);
    const Vector identities = joined(u.times(b, u.times(b, v), kTranspose), vt.times(b, half, kTranspose));
    return joined(u.times(b, scaled(half, values.read(b, 0, n))), identities);
  };
  return {
      .work = {},
      .call = with_handle(rocsolver_dgesvd_strided_batched, kAll, kAll, n, n, destroyed, n, a.stride, values, n, u, n,
                          u.stride, vt, n, vt.stride, c.matrices(n), n, rocblas_outofplace, integers(c), c.count),
      .arguments = {kAll, kAll, n, n, destroyed, n, values, u, n, vt, n},
      .outputs = {destroyed, values, u, vt},
      .initial = a,
      .expected = [=](int b) { return joined(a.times(b, v), joined(v, v)); },
      .found = found,
      .tolerance = threshold(c)};
}

}  // namespace

std::vector<Routine> lapack_routines() {
  using enum Type;
  using enum Routine::Batches;
  return {
      {"getrf", s, z, {}, 2, batched, getrf},     {"getrf_npvt", d, d, {}, 1, batched, getrf},
      {"potrf", d, d, {"LU"}, 1, batched, potrf}, {"geqrf", d, d, {}, 1, batched, geqrf},
      {"syevd", d, d, {}, 1, batched, syev},      {"syevj", d, d, {}, 1, batched, syev},
      {"gesvd", d, d, {}, 1, batched, gesvd},
  };
}

}  // namespace rukh::bench
