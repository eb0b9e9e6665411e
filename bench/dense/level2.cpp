// The problems of BLAS's level 2. The second letter of a routine's name says how its matrix is stored.
#include "dense/shapes.hpp"

namespace rukh::bench {
namespace {

/// Of a square matrix, of which option i names a triangle.
Layout storage(const Case& c, int i) {
  if (c.family()[1] == 'p') return Layout::packed(c.n, c.triangle(i));
  if (c.family()[1] != 'b') return c.full(c.n, c.n);
  return Layout::band(c.n, c.n, c.options[i] == 'L' ? Part{0, c.k} : Part{-c.k, 0}, c.padding);
}

Arguments sizes(const Case& c) { return c.family()[1] == 'b' ? Arguments{c.n, c.k} : Arguments{c.n}; }

/// y := alpha M x + beta y, where `a` holds M, and `first` are the arguments before alpha.
Problem product(const Case& c, const Arguments& first, const Matrices& a, const Map& matrix) {
  const Matrices x = c.vector(0, matrix.cols), y0 = c.vector(1, matrix.rows), y = c.output_over(y0);
  return {first + Arguments{c.alpha().address, a, x, c.beta().address, y},
          {{y, c.alpha().value * matrix * x + c.beta().value * y0}}};
}

Problem gemv(const Case& c) {
  const Matrices a = c.random(c.m, c.n);
  return product(c, {c.operation(0), c.m, c.n}, a, c.op(0, a));
}

/// It has k diagonals below the main one, and half as many above.
Problem gbmv(const Case& c) {
  const Matrices a = c.random(Layout::band(c.m, c.n, {-c.k / 2, c.k}, c.padding));
  return product(c, {c.operation(0), c.m, c.n, c.k, c.k / 2}, a, c.op(0, a));
}

Problem symv(const Case& c) {
  const Matrices a = c.random(storage(c, 0));
  return product(c, Arguments{c.fill(0)} + sizes(c), a, mirrored(a, c.triangle(0), c.hermitian()));
}

/// Products and solves.
Problem triangular(const Case& c) {
  const Matrices a = c.solvable(storage(c, 1)), x0 = c.vector(0, c.n), x = x0.updated();
  const Map t = c.op(0, c.triangular(1, 2, a));
  return {Arguments{c.fill(1), c.operation(0), c.unit(2)} + sizes(c) + Arguments{a, x},
          {c.family()[2] == 's' ? Equation{t * x, x0} : Equation{x, t * x0}}};
}

Problem ger(const Case& c) {
  const Matrices x = c.vector(0, c.m), y = c.vector(1, c.n), a0 = c.random(c.m, c.n), a = a0.updated();
  return {{c.m, c.n, c.alpha().address, x, y, a},
          {{a, a0 + c.alpha().value * x * (c.is("gerc") ? adjoint(y) : transpose(y))}}};
}

/// Updates of rank 1 and 2.
Problem syr(const Case& c) {
  const bool two = c.family().back() == '2';
  const Matrices x = c.vector(0, c.n), y = two ? c.vector(1, c.n) : x, a0 = c.random(storage(c, 0)), a = a0.updated();
  const Scalar alpha = c.alpha(c.hermitian() && !two);
  const auto flip = c.hermitian() ? adjoint : transpose;
  const Map update = alpha.value * x * flip(y);
  return {Arguments{c.fill(0), c.n, alpha.address, x} + (two ? Arguments{y, a} : Arguments{a}),
          {{mirrored(a, c.triangle(0), c.hermitian()),
            mirrored(a0, c.triangle(0), c.hermitian()) + (two ? update + flip(update) : update)}}};
}

}  // namespace

std::vector<Routine> level2_routines() {
  using namespace shapes;
  using enum Routine::Traits;
  constexpr int kSolve = batches | one_vector, kOne = kSolve | scalars, kTwo = batches | two_vectors | scalars;
  // clang-format off
  return {
      {"gemv",     "sdcz", "NTC",       kRectangle,   1,   kTwo | leading,   gemv},
      {"gbmv",     "sdcz", "NTC",       kGeneralBand, 1,   kTwo | leading,   gbmv},
      {"symv",     "sdcz", "LU",        kSquare,      0.5, kTwo | leading,   symv},
      {"hemv",     "cz",   "LU",        kSquare,      0.5, kTwo | leading,   symv},
      {"sbmv",     "sd",   "LU",        kBand,        1,   kTwo | leading,   symv},
      {"hbmv",     "cz",   "LU",        kBand,        1,   kTwo | leading,   symv},
      {"spmv",     "sd",   "LU",        kSquare,      0.5, kTwo,             symv},
      {"hpmv",     "cz",   "LU",        kSquare,      0.5, kTwo,             symv},
      {"trmv",     "sdcz", "NTC LU NU", kSquare,      0.5, kSolve | leading, triangular},
      {"trsv",     "sdcz", "NTC LU NU", kSquare,      0.5, kSolve | leading, triangular},
      {"tbmv",     "sdcz", "NTC LU NU", kBand,        1,   kSolve | leading, triangular},
      {"tbsv",     "sdcz", "NTC LU NU", kBand,        1,   kSolve | leading, triangular},
      {"tpmv",     "sdcz", "NTC LU NU", kSquare,      0.5, kSolve,           triangular},
      {"tpsv",     "sdcz", "NTC LU NU", kSquare,      0.5, kSolve,           triangular},
      {"ger/geru", "sdcz", "",          kRectangle,   2,   kTwo | leading,   ger},
      {"gerc",     "cz",   "",          kRectangle,   2,   kTwo | leading,   ger},
      {"syr",      "sdcz", "LU",        kSquare,      1,   kOne | leading,   syr},
      {"her",      "cz",   "LU",        kSquare,      1,   kOne | leading,   syr},
      {"syr2",     "sdcz", "LU",        kSquare,      1,   kTwo | leading,   syr},
      {"her2",     "cz",   "LU",        kSquare,      1,   kTwo | leading,   syr},
      {"spr",      "sdcz", "LU",        kSquare,      1,   kOne,             syr},
      {"hpr",      "cz",   "LU",        kSquare,      1,   kOne,             syr},
      {"spr2",     "sd",   "LU",        kSquare,      1,   kTwo,             syr},
      {"hpr2",     "cz",   "LU",        kSquare,      1,   kTwo,             syr},
  };
  // clang-format on
}

}  // namespace rukh::bench
