// The problems for rocBLAS. Where a case has no option for them, triangles are the lower ones and stand on the left.
#include <cmath>

#include "dense/problem.hpp"

namespace rukh::bench {
namespace {

constexpr rocblas_operation kNone = rocblas_operation_none;
constexpr rocblas_fill kFill = rocblas_fill_lower;
constexpr rocblas_side kLeft = rocblas_side_left;
constexpr rocblas_diagonal kNonUnit = rocblas_diagonal_non_unit;

/// The scalar 1, for routines on this type. A real routine reads only the real part.
Pointer one(Type type) {
  alignas(8) static constexpr std::complex<float> kFloat = 1;
  alignas(16) static constexpr std::complex<double> kDouble = 1;
  static constexpr std::int32_t kInteger = 1;
  if (type == Type::int8) return {&kInteger};
  return type == Type::d || type == Type::z ? Pointer{&kDouble} : Pointer{&kFloat};
}

alignas(16) constexpr std::complex<double> kAllZeros = 0;
constexpr Pointer kZero{&kAllZeros};  ///< in every type

/// The relative error that rounding may leave in sums of this many terms.
double rounding(Type type, double terms) { return 64 * std::sqrt(terms) * epsilon(type); }

/// Gives a problem its call and its arguments, where rocBLAS takes just what BLAS does.
#define RUKH_AS_IN_BLAS(routine, ...) .call = with_handle(routine, __VA_ARGS__), .arguments = {__VA_ARGS__}

/// Both of its triangles are well conditioned.
Matrices solvable(const Case& c, int order) {
  Matrices a = c.random(1, order, order);
  a.set_diagonal(2 * std::sqrt(order));
  return a;
}

Problem copy(const Case& c) {
  const Matrices x = c.random(1, c.n), y = c.matrices(c.n);
  return {.work = c.traffic(2.0 * c.n),
          RUKH_AS_IN_BLAS(RUKH_FORM_FOR(c.type, rocblas_, copy), c.n, x, 1, y, 1),
          .outputs = {y},
          .expected = [=](int) { return Vector{x.dot(x)}; },
          .found = [=](int) { return Vector{y.dot(x)}; },
          .tolerance = 0};
}

Problem axpy(const Case& c) {
  const Matrices x = c.random(1, c.n), y = c.matrices(c.n);
  return {.work = c.traffic(3.0 * c.n),
          RUKH_AS_IN_BLAS(rocblas_daxpy, c.n, one(c.type), x, 1, y, 1),
          .outputs = {y},
          .initial = x,
          .expected = [=](int) { return Vector{2.0 * x.dot(x)}; },
          .found = [=](int) { return Vector{y.dot(x)}; },
          .tolerance = 0};
}

/// dot and nrm2. Their result stays on the device, and is the last argument.
Problem reduction(const Case& c) {
  const bool is_dot = c.routine == "dot";
  const Matrices x = c.random(1, c.n), y = is_dot ? c.random(2, c.n) : x, result = c.matrices(1);
  const auto call = [=, n = c.n](rocblas_handle handle) {
    require(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device));
    return is_dot ? rocblas_ddot(handle, n, x, 1, y, 1, result) : rocblas_dnrm2(handle, n, x, 1, result);
  };
  return {.work = c.traffic((is_dot ? 2.0 : 1.0) * c.n),
          .call = call,
          .arguments = is_dot ? Arguments{c.n, x, 1, y, 1, result} : Arguments{c.n, x, 1, result},
          .outputs = {result},
          .expected = [=](int) { return Vector{is_dot ? x.dot(y) : std::sqrt(x.dot(x))}; },
          .found = [=](int) { return result.read(0, 0, 1); },
          .tolerance = rounding(c.type, c.n)};
}

Problem gemv(const Case& c) {
  const int n = c.n;
  const rocblas_operation op = c.operation(0);
  const Matrices a = c.random(1, n, n), x = c.random(2, n), y = c.matrices(n);
  return {.work = c.traffic(a.stride),
          RUKH_AS_IN_BLAS(rocblas_dgemv, op, n, n, one(c.type), a, n, x, 1, kZero, y, 1),
          .outputs = {y},
          .expected = [=](int) { return a.times(0, x.read(0, 0, n), op); },
          .found = [=](int) { return y.read(0, 0, n); },
          .tolerance = rounding(c.type, n)};
}

Problem symv(const Case& c) {
  const int n = c.n;
  const Matrices a = c.random(1, n, n), x = c.random(2, n), y = c.matrices(n);
  return {.work = c.traffic(a.stride / 2.0),
          RUKH_AS_IN_BLAS(rocblas_dsymv, kFill, n, one(c.type), a, n, x, 1, kZero, y, 1),
          .outputs = {y},
          .expected = [=](int) { return a.symmetric_times(0, x.read(0, 0, n), kFill); },
          .found = [=](int) { return y.read(0, 0, n); },
          .tolerance = rounding(c.type, n)};
}

Problem ger(const Case& c) {
  const int n = c.n;
  const Matrices before = c.random(1, n, n), x = c.random(2, n), y = c.random(3, n), a = c.matrices(n, n);
  const Vector v = signs(n);
  return {.work = c.traffic(2.0 * a.stride),
          RUKH_AS_IN_BLAS(rocblas_dger, n, n, one(c.type), x, 1, y, 1, a, n),
          .outputs = {a},
          .initial = before,
          .expected = [=](int) { return before.times(0, v) + x.times(0, y.times(0, v, rocblas_operation_transpose)); },
          .found = [=](int) { return a.times(0, v); },
          .tolerance = rounding(c.type, n)};
}

Problem trsv(const Case& c) {
  const int n = c.n;
  const rocblas_operation op = c.operation(0);
  const Matrices a = solvable(c, n), b = c.random(2, n), x = c.matrices(n);
  return {.work = c.traffic(a.stride / 2.0),
          RUKH_AS_IN_BLAS(rocblas_dtrsv, kFill, op, kNonUnit, n, a, n, x, 1),
          .outputs = {x},
          .initial = b,
          .expected = [=](int) { return b.read(0, 0, n); },
          .found = [=](int) { return a.times(0, x.read(0, 0, n), op, kLower); },
          .tolerance = rounding(c.type, n)};
}

/// Products of 16-bit numbers are summed in float, and those of 8-bit integers in 32 bits.
auto narrow_gemm(const Case& c, const Matrices& a, const Matrices& b, const Matrices& product) {
  const bool integers = c.type == Type::int8;
  const rocblas_datatype in = integers               ? rocblas_datatype_i8_r
                              : c.type == Type::fp16 ? rocblas_datatype_f16_r
                                                     : rocblas_datatype_bf16_r;
  const rocblas_datatype out = integers ? rocblas_datatype_i32_r : in, sum = integers ? out : rocblas_datatype_f32_r;
  return with_handle(rocblas_gemm_ex, c.operation(0), c.operation(1), c.m, c.n, c.k, one(c.type), a, in, a.rows, b, in,
                     b.rows, kZero, product, out, c.m, product, out, c.m, sum, rocblas_gemm_algo_standard, 0, 0U);
}

Problem gemm(const Case& c) {
  const int m = c.m, n = c.n, k = c.k;
  const rocblas_operation op_a = c.operation(0), op_b = c.operation(1);
  const Matrices a = op_a == kNone ? c.random(1, m, k) : c.random(1, k, m);
  const Matrices b = op_b == kNone ? c.random(2, k, n) : c.random(2, n, k);
  const Matrices product(c.type == Type::int8 ? Type::int32 : c.type, m, n, c.count);
  const Vector v = signs(n);
  Problem problem{
      .work = c.products(1.0 * m * n * k),
      .call = with_handle(RUKH_FORM_FOR(c.type, rocblas_, gemm_strided_batched), op_a, op_b, m, n, k, one(c.type), a,
                          a.rows, a.stride, b, b.rows, b.stride, kZero, product, m, product.stride, c.count),
      .arguments = {op_a, op_b, m, n, k, one(c.type), a, a.rows, b, b.rows, kZero, product, m},
      .outputs = {product},
      .expected = [=](int i) { return a.times(i, b.times(i, v, op_b), op_a); },
      .found = [=](int i) { return product.times(i, v); },
      .tolerance = rounding(c.type, k)};
  if (c.type > Type::z) {
    problem.call = narrow_gemm(c, a, b, product);
    problem.tolerance = 4 * epsilon(c.type);
  }
  return problem;
}

Problem trsm(const Case& c) {
  const int m = c.m, n = c.n;
  const rocblas_side side = c.side(0);
  const rocblas_fill fill = c.fill(1);
  const rocblas_operation op = c.operation(2);
  const Matrices a = solvable(c, side == kLeft ? m : n), b = c.random(2, m, n), x = c.matrices(m, n);
  const Vector v = signs(n);
  const auto found = [=](int i) {
    return side == kLeft ? a.times(i, x.times(i, v), op, triangle(fill))
                         : x.times(i, a.times(i, v, op, triangle(fill)));
  };
  return {.work = c.products(0.5 * m * n * a.rows),
          .call = with_handle(RUKH_FORM_FOR(c.type, rocblas_, trsm_strided_batched), side, fill, op, kNonUnit, m, n,
                              one(c.type), a, a.rows, a.stride, x, m, x.stride, c.count),
          .arguments = {side, fill, op, kNonUnit, m, n, one(c.type), a, a.rows, x, m},
          .outputs = {x},
          .initial = b,
          .expected = [=](int i) { return b.times(i, v); },
          .found = found,
          .tolerance = rounding(c.type, a.rows)};
}

/// Each device's peers set the form: BLAS works in place, and cuBLAS is fastest out of place.
Problem trmm(const Case& c) {
  const int n = c.n;
  const Matrices a = c.random(1, n, n), b = c.random(2, n, n), product = c.matrices(n, n);
  const Matrices& input = c.gpu ? b : product;
  const Vector v = signs(n);
  Problem problem{
      .work = c.products(0.5 * n * n * n),
      RUKH_AS_IN_BLAS(rocblas_dtrmm, kLeft, kFill, kNone, kNonUnit, n, n, one(c.type), a, n, input, n, product, n),
      .outputs = {product},
      .expected = [=](int) { return a.times(0, b.times(0, v), kNone, kLower); },
      .found = [=](int) { return product.times(0, v); },
      .tolerance = rounding(c.type, n)};
  if (!c.gpu) {
    problem.initial = b;
    problem.arguments.erase(problem.arguments.end() - 2, problem.arguments.end());
  }
  return problem;
}

Problem syrk(const Case& c) {
  const int n = c.n;
  const Matrices a = c.random(1, n, n), product = c.matrices(n, n);
  const Vector v = signs(n);
  return {.work = c.products(0.5 * n * n * n),
          RUKH_AS_IN_BLAS(rocblas_dsyrk, kFill, kNone, n, n, one(c.type), a, n, kZero, product, n),
          .outputs = {product},
          .expected = [=](int) { return a.times(0, a.times(0, v, rocblas_operation_transpose)); },
          .found = [=](int) { return product.symmetric_times(0, v, kFill); },
          .tolerance = rounding(c.type, n)};
}

Problem symm(const Case& c) {
  const int n = c.n;
  const Matrices a = c.random(1, n, n), b = c.random(2, n, n), product = c.matrices(n, n);
  const Vector v = signs(n);
  return {.work = c.products(1.0 * n * n * n),
          RUKH_AS_IN_BLAS(rocblas_dsymm, kLeft, kFill, n, n, one(c.type), a, n, b, n, kZero, product, n),
          .outputs = {product},
          .expected = [=](int) { return a.symmetric_times(0, b.times(0, v), kFill); },
          .found = [=](int) { return product.times(0, v); },
          .tolerance = rounding(c.type, n)};
}

}  // namespace

std::vector<Routine> blas_routines() {
  using enum Type;
  using enum Routine::Batches;
  return {
      {"copy", s, z, {}, 1, single, copy},
      {"axpy", d, d, {}, 1, single, axpy},
      {"dot", d, d, {}, 1, single, reduction},
      {"nrm2", d, d, {}, 1, single, reduction},
      {"gemv", d, d, {"NT"}, 1, single, gemv},
      {"symv", d, d, {}, 1, single, symv},
      {"ger", d, d, {}, 1, single, ger},
      {"trsv", d, d, {"NT"}, 1, single, trsv},
      {"gemm", s, z, {"NTC", "NTC"}, 3, batched, gemm},
      {"gemm", fp16, int8, {"NT", "NT"}, 3, single, gemm},
      {"trsm", s, z, {"LR", "LU", "NTC"}, 2, batched, trsm},
      {"trmm", d, d, {}, 1, single, trmm},
      {"syrk", d, d, {}, 1, single, syrk},
      {"symm", d, d, {}, 1, single, symm},
  };
}

}  // namespace rukh::bench
