// The problems of BLAS's level 3, and rocBLAS's extensions of it.
#include <utility>

#include "dense/shapes.hpp"

namespace rukh::bench {
namespace {

Problem gemm(const Case& c) {
  const Matrices a = c.random_for(0, c.m, c.k), b = c.random_for(1, c.k, c.n);
  const Matrices old = c.random(c.m, c.n), d = c.output_over(old);
  return {{c.operation(0), c.operation(1), c.m, c.n, c.k, c.alpha().address, a, b, c.beta().address, d},
          {{d, c.alpha().value * c.op(0, a) * c.op(1, b) + c.beta().value * old}}};
}

/// A matrix as the extensions take it, with its type before its leading dimension.
Arguments typed(Matrices a, int type) {
  const int leading = std::exchange(a.step, 0);
  return {a, type, leading};
}

/// gemm_ex. Products of 16-bit numbers are summed in float, and those of 8-bit integers in 32 bits.
Problem narrow_gemm(const Case& c) {
  const bool integers = c.type == Type::int8;
  const int in = integers               ? rocblas_datatype_i8_r
                 : c.type == Type::fp16 ? rocblas_datatype_f16_r
                                        : rocblas_datatype_bf16_r;
  const int out = integers ? rocblas_datatype_i32_r : in, sum = integers ? out : rocblas_datatype_f32_r;
  const Matrices a = c.random_for(0, c.m, c.k), b = c.random_for(1, c.k, c.n);
  const Matrices d = c.output(integers ? Type::int32 : c.type, c.full(c.m, c.n));
  return {Arguments{c.operation(0), c.operation(1), c.m, c.n, c.k, c.alpha().address} + typed(a, in) + typed(b, in) +
              Arguments{c.beta().address} + typed(d.kept(), out) + typed(d, out) + Arguments{sum, 0, 0, 0},
          {{d, c.op(0, a) * c.op(1, b)}},
          std::max(4 * epsilon(c.type), 1e-15)};
}

Problem symm(const Case& c) {
  const Matrices a = c.random(c.side_order(), c.side_order()), b = c.random(c.m, c.n);
  const Matrices old = c.random(c.m, c.n), d = c.output_over(old);
  return {{c.side(), c.fill(1), c.m, c.n, c.alpha().address, a, b, c.beta().address, d},
          {{d, c.alpha().value * c.from_side(mirrored(a, c.triangle(1), c.hermitian()), b) + c.beta().value * old}}};
}

/// syrk, syr2k, syrkx and gemmt. The last two get a symmetric product, so that one triangle says all.
Problem syrk(const Case& c) {
  const bool two = c.family()[3] == '2', has_b = !c.is("syrk") && !c.is("herk");
  const Matrices a = c.random_for(1, c.n, c.k);
  Matrices b = two ? c.random_for(1, c.n, c.k) : a;
  if (has_b && !two) b = Matrices(c.type, a, c.count).randomised(c.operands_made);  // equal, but elsewhere
  const Matrices old = c.random(c.n, c.n), d = c.output_over(old);
  const Scalar alpha = c.alpha(c.hermitian() && !two), beta = c.beta(c.hermitian());
  const auto flip = c.hermitian() ? adjoint : transpose;
  const Map update = alpha.value * c.op(1, a) * flip(c.op(1, b));
  Arguments options{c.fill(0), c.operation(1)};
  if (c.is("gemmt")) options.emplace_back(c.options[1] == 'N' ? rocblas_operation_transpose : rocblas_operation_none);
  return {options + Arguments{c.n, c.k, alpha.address} + (has_b ? Arguments{a, b} : Arguments{a}) +
              Arguments{beta.address, d},
          {{mirrored(d, c.triangle(0), c.hermitian()),
            (two ? update + flip(update) : update) + beta.value * mirrored(old, c.triangle(0), c.hermitian())}}};
}

/// syrk_ex and herk_ex, which sum an A of single precision in double. No peer does that, so they get A widened.
Problem mixed_syrk(const Case& c) {
  const bool complex = is_complex(c.type);
  const int narrow = complex ? rocblas_datatype_f32_c : rocblas_datatype_f32_r;
  const int wide = complex ? rocblas_datatype_f64_c : rocblas_datatype_f64_r;
  const Matrices widened = c.random_for(1, c.n, c.k);
  const Matrices a = Matrices(complex ? Type::c : Type::s, widened).randomised(c.operands_made);
  const Matrices old = c.random(c.n, c.n), d = c.output_over(old);
  const Scalar alpha = c.alpha(true), beta = c.beta(true);
  Arguments arguments{c.fill(0), c.operation(1), c.n, c.k, alpha.address, theirs(widened)};
  std::ranges::transform(typed(a, narrow), std::back_inserter(arguments), ours);
  arguments = arguments + Arguments{beta.address, theirs(d.kept())};
  std::ranges::transform(typed(d, wide) + Arguments{wide}, std::back_inserter(arguments), ours);
  const Map update = alpha.value * c.op(1, a) * adjoint(c.op(1, a));
  return {arguments,
          {{mirrored(d, c.triangle(0), complex), update + beta.value * mirrored(old, c.triangle(0), complex)}},
          8 * epsilon(Type::s)};
}

/// For trmm, each device's peers set the form: BLAS works in place, and cuBLAS is fastest out of place.
Problem triangular(const Case& c) {
  const Matrices a = c.solvable(c.full(c.side_order(), c.side_order())), b = c.random(c.m, c.n);
  const Matrices x = c.gpu && c.is("trmm") ? c.output(c.type, b) : b.updated();
  const Map t = c.op(2, c.triangular(1, 3, a));
  const Arguments first{c.side(), c.fill(1), c.operation(2), c.unit(3), c.m, c.n, c.alpha().address, a};
  if (c.is("trsm")) return {first + Arguments{x}, {{c.from_side(t, x), c.alpha().value * b}}};
  return {first + Arguments{c.gpu ? Argument(b) : ours(x.kept()), x}, {{x, c.alpha().value * c.from_side(t, b)}}};
}

Problem geam(const Case& c) {
  const Matrices a = c.random_for(0, c.m, c.n), b = c.random_for(1, c.m, c.n), d = c.output(c.type, c.full(c.m, c.n));
  return {{c.operation(0), c.operation(1), c.m, c.n, c.alpha().address, a, c.beta().address, b, d},
          {{d, c.alpha().value * c.op(0, a) + c.beta().value * c.op(1, b)}}};
}

Problem dgmm(const Case& c) {
  const Matrices a = c.random(c.m, c.n), x = c.vector(0, c.side_order()), d = c.output(c.type, a);
  return {{c.side(), c.m, c.n, a, x, d}, {{d, c.from_side(diagonal(x), a)}}};
}

}  // namespace

std::vector<Routine> level3_routines() {
  using namespace shapes;
  using enum Routine::Traits;
  constexpr int kAll = batches | leading | scalars;
  // clang-format off
  return {
      {"gemm",  "sdcz", "NTC NTC",      kProduct,   1,   kAll,                           gemm},
      {"gemm",  "hbi",  "NT NT",        kProduct,   1,   leading,                        narrow_gemm},
      {"gemmt", "sdcz", "LU NT",        kColumns,   0.5, kAll,                           syrk},
      {"symm",  "sdcz", "LR LU",        kSided,     1,   kAll,                           symm},
      {"hemm",  "cz",   "LR LU",        kSided,     1,   kAll,                           symm},
      {"syrk",  "sdcz", "LU NT",        kColumns,   0.5, kAll,                           syrk},
      {"herk",  "cz",   "LU NC",        kColumns,   0.5, kAll,                           syrk},
      {"syrkx", "sdcz", "LU NT",        kColumns,   0.5, kAll,                           syrk},
      {"herkx", "cz",   "LU NC",        kColumns,   0.5, kAll,                           syrk},
      {"syr2k", "sdcz", "LU NT",        kColumns,   1,   kAll,                           syrk},
      {"her2k", "cz",   "LU NC",        kColumns,   1,   kAll,                           syrk},
      {"syrk_ex", "d",  "LU NT",        kColumns,   0.5, leading | scalars,              mixed_syrk},
      {"herk_ex", "z",  "LU NC",        kColumns,   0.5, leading | scalars,              mixed_syrk},
      {"trmm",  "sdcz", "LR LU NTC NU", kSided,     0.5, kAll,                           triangular},
      {"trsm",  "sdcz", "LR LU NTC NU", kSided,     0.5, kAll,                           triangular},
      {"geam",  "sdcz", "NTC NTC",      kRectangle, 3,   kAll,                           geam},
      {"dgmm",  "sdcz", "LR",           kRectangle, 2,   batches | leading | one_vector, dgmm},
  };
  // clang-format on
}

}  // namespace rukh::bench
