// LAPACK's eigenvalues and singular values, and the reductions that lead to them. The option V asks for vectors, and N
// for none. Values that come without all their vectors must be those of a whole decomposition, which is checked too.
#include "dense/shapes.hpp"

namespace rukh::bench {
namespace {

constexpr int kMostSweeps = 100;
const Argument kZero(Argument::real_zero);

bool has_vectors(const Case& c) { return c.options[0] == 'V'; }
rocblas_evect evect(const Case& c) { return has_vectors(c) ? rocblas_evect_original : rocblas_evect_none; }

Matrices reals(const Case& c, int size) { return c.output(real_type(c.type), size); }
/// Memory that a routine writes, and nothing checks.
Matrices spare(const Case& c, Type type, int size) { return {type, Layout::array(size), c.count}; }
Matrices random_reals(const Case& c, int size) { return spare(c, real_type(c.type), size).randomised(size); }
Matrices random_hermitian(const Case& c) {
  return is_complex(c.type) ? c.random(c.n, c.n).with_diagonal(0.5) : c.random(c.n, c.n);
}

Equation orthonormal(const Map& q) { return {adjoint(q) * q, identity(q.cols)}; }

/// `d` on the diagonal, and `e` just below it.
Map bidiagonal(const Matrices& d, const Matrices& e) {
  return diagonal(d) + identity(d.rows, e.rows, 1) * diagonal(e) * identity(e.rows, d.rows);
}
Map tridiagonal(const Matrices& d, const Matrices& e) {
  return bidiagonal(d, e) + adjoint(bidiagonal(d, e)) + -1.0 * diagonal(d);
}

/// The Q of sytrd, where option i names the triangle.
Map tridiagonal_basis(const Case& c, int i, const Matrices& a, const Matrices& tau) {
  return reflections(a, tau, {.backward = c.options[i] == 'U', .shift = 1});
}

Problem sytrd(const Case& c) {
  const Matrices a = random_hermitian(c), v = a.updated(), d = reals(c, c.n), e = reals(c, c.n - 1);
  const Matrices tau = c.output(c.type, c.n - 1);
  const Map q = tridiagonal_basis(c, 0, v, tau);
  return {{c.fill(0), c.n, v, d, e, tau}, {{q * tridiagonal(d, e) * adjoint(q), mirrored(a, c.triangle(0), true)}}};
}

Problem orgtr(const Case& c) {
  const Problem reduction = solved(c, "sytrd", c.options);
  const Matrices v = reduction.operand(2), tau = reduction.operand(5), q = v.updated();
  return {{c.fill(0), c.n, q, tau}, {{q, tridiagonal_basis(c, 0, v, tau)}}};
}

Problem ormtr(const Case& c) {
  Case square = c;
  square.m = square.n = c.side_order();
  const Problem reduction = solved(square, "sytrd", c.options.substr(1, 1));
  const Matrices v = reduction.operand(2), tau = reduction.operand(5), b = c.random(c.m, c.n), x = b.updated();
  return {{c.side(), c.fill(1), c.operation(2), c.m, c.n, v, tau, x},
          {{x, c.from_side(c.op(2, tridiagonal_basis(c, 1, v, tau)), b)}}};
}

/// L C Lᴴ = A.
Problem sygst(const Case& c) {
  const Matrices a = random_hermitian(c), reduced = a.updated(), b = c.solvable(a);
  const Map l = c.options[0] == 'L' ? Map(b.only(kLower)) : adjoint(b.only(kUpper));
  return {{rocblas_eform_ax, c.fill(0), c.n, reduced, b},
          {{l * mirrored(reduced, c.triangle(0), true) * adjoint(l), mirrored(a, c.triangle(0), true)}}};
}

/// steqr and stedc.
Problem steqr(const Case& c) {
  const Matrices d = random_reals(c, c.n), e = random_reals(c, c.n - 1), w = d.updated();
  const Matrices z = c.output(c.type, c.full(c.n, c.n));
  return {{rocblas_evect_tridiagonal, c.n, w, e.updated(), z, ours(c.status())},
          {{z * diagonal(w) * adjoint(z), tridiagonal(d, e)}, orthonormal(z)}};
}

/// Adds the check that `values` are those from `first` on among the values of a whole decomposition.
Problem with_values_of(const Problem& whole, int position, int first, const Matrices& values, Problem problem) {
  problem.checks.push_back({values, whole.operand(position).block(first, 0, values.rows, 1)});
  std::ranges::copy(whole.checks, std::back_inserter(problem.checks));
  return problem;
}

Problem sterf(const Case& c) {
  const Problem whole = solved(c, "stedc", "");
  const Matrices w = whole.original(2).updated();
  return with_values_of(whole, 2, 0, w, {{c.n, w, whole.original(3).updated(), ours(c.status())}, {}});
}

/// A Z = B Z W and Zᴴ B Z = I, where B is the identity unless the problem is a generalised one.
class Eigenproblem {
 public:
  Eigenproblem(const Case& c, bool needs_whole) : case_(c), generalised_(c.family()[2] == 'g') {
    if (needs_whole) whole_ = solved(c, generalised_ ? "sygvd" : "syevd", std::string("V") + c.options[1]);
    matrices_.push_back(whole_ ? whole_->original(generalised_ ? 4 : 3) : random_hermitian(c));
    if (generalised_) matrices_.push_back(whole_ ? whole_->original(5) : c.solvable(c.full(c.n, c.n)));
    for (const Matrices& matrix : matrices_) operands.emplace_back(matrix.updated());
    if (generalised_) form.emplace_back(rocblas_eform_ax);
  }

  Problem checked(const Arguments& arguments, const Matrices& z, const Matrices& w, int first = 0) const {
    const auto matrix = [&](int i) { return mirrored(matrices_[i], case_.triangle(1), true); };
    const Map b_z = generalised_ ? matrix(1) * z : Map(z);
    Problem problem{form + arguments, {}};
    if (has_vectors(case_)) problem.checks = {{b_z * diagonal(w), matrix(0) * z}, {adjoint(z) * b_z, identity(z.cols)}};
    return whole_ ? with_values_of(*whole_, generalised_ ? 6 : 4, first, w, problem) : problem;
  }

  Arguments form, operands;

 private:
  Case case_;
  bool generalised_;
  std::optional<Problem> whole_;
  std::vector<Matrices> matrices_;
};

/// The drivers for all eigenvalues. Their names end in their method.
Problem syev(const Case& c) {
  const Eigenproblem p(c, !has_vectors(c));
  const Matrices w = reals(c, c.n);
  const Type real = real_type(c.type);
  const std::string method = c.family().substr(4);
  Arguments first{evect(c), c.fill(1), c.n}, last{w};
  if (method == "j") {
    if (c.is("syevj")) first = Arguments{ours(rocblas_esort_ascending)} + first;
    last = {ours(kZero), ours({spare(c, real, 1), Argument::each}), ours(kMostSweeps), ours(c.status()), w};
  } else if (method != "dj") {
    last.push_back(ours(spare(c, real, c.n)));
  }
  return p.checked(first + p.operands + last + Arguments{ours(c.status())}, *p.operands[0].matrices, w);
}

/// The drivers for a range, which is the k eigenvalues in the middle.
Problem syevx(const Case& c) {
  const Eigenproblem p(c, true);
  const int first = (c.n - c.k) / 2;
  const Matrices w = random_reals(c, c.n).updated(), z = Matrices(c.type, c.full(c.n, c.k), c.count);
  Arguments last{kZero, kZero, first + 1, first + c.k};
  const bool as_in_lapack = c.family()[4] == 'x';
  if (as_in_lapack) last.push_back(kZero);
  last = last + Arguments{c.status(), w, has_vectors(c) ? z.written() : z};
  if (as_in_lapack) last.push_back(ours(spare(c, Type::int32, c.n)));
  return p.checked(
      Arguments{evect(c), rocblas_erange_index, c.fill(1), c.n} + p.operands + last + Arguments{ours(c.status())}, z,
      w.block(0, 0, c.k, 1), first);
}

/// A = Q B Pᴴ.
Problem gebrd(const Case& c) {
  const int steps = std::min(c.m, c.n), wide = c.m < c.n ? 1 : 0;
  const Matrices a = c.random(c.m, c.n), v = a.updated(), d = reals(c, steps), e = reals(c, steps - 1);
  const Matrices tau_q = c.output(c.type, steps), tau_p = c.output(c.type, steps);
  const Map q = reflections(v, tau_q, {.shift = wide}), p = reflections(v, tau_p, {.in_rows = true, .shift = 1 - wide});
  const Map b = wide != 0 ? bidiagonal(d, e) : adjoint(bidiagonal(d, e));
  return {{c.m, c.n, v, d, e, tau_q, tau_p}, {{q * identity(c.m, steps) * b * identity(steps, c.n) * adjoint(p), a}}};
}

/// A V = U S and Aᴴ U = V S, for the leading vectors. gesvdx finds the k singular values in the middle.
Problem gesvd(const Case& c) {
  const int steps = std::min(c.m, c.n), wanted = c.is("gesvdx") ? c.k : steps, first = (steps - wanted) / 2;
  std::optional<Problem> whole;
  if (!has_vectors(c) || wanted < steps) whole = solved(c, "gesvd", "V");
  const Matrices a = whole ? whole->original(4) : c.random(c.m, c.n), all = random_reals(c, steps).updated();
  const auto vectors = [&](int rows, int cols) {
    const Matrices x(c.type, c.full(rows, cols), c.count);
    return has_vectors(c) ? x.written() : x;
  };
  const Matrices s = all.block(0, 0, wanted, 1), u = vectors(c.m, wanted), vh = vectors(wanted, c.n);
  const rocblas_svect svect = has_vectors(c) ? rocblas_svect_singular : rocblas_svect_none;
  const Type real = real_type(c.type);
  Problem problem;
  if (c.is("gesvd")) {
    problem.arguments = {
        svect, svect, c.m, c.n, a.updated(), all, u, vh, ours(spare(c, real, steps)), ours(rocblas_outofplace)};
  } else if (c.is("gesdd")) {
    problem.arguments = {svect, svect, c.m, c.n, a.updated(), all, u, vh};
  } else if (c.is("gesvdj")) {
    problem.arguments = {svect,
                         svect,
                         c.m,
                         c.n,
                         a.updated(),
                         ours(kZero),
                         ours({spare(c, real, 1), Argument::each}),
                         ours(kMostSweeps),
                         ours(c.status()),
                         all,
                         u,
                         vh};
  } else {
    problem.arguments = {svect,
                         svect,
                         rocblas_srange_index,
                         c.m,
                         c.n,
                         a.updated(),
                         kZero,
                         kZero,
                         first + 1,
                         first + wanted,
                         c.status(),
                         all,
                         u,
                         vh,
                         ours(spare(c, Type::int32, steps))};
  }
  problem.arguments.push_back(ours(c.status()));
  if (has_vectors(c)) {
    problem.checks = {{u * diagonal(s), a * adjoint(vh)},
                      {diagonal(s) * vh, adjoint(u) * a},
                      orthonormal(u),
                      orthonormal(adjoint(vh))};
  }
  return whole ? with_values_of(*whole, 5, first, s, problem) : problem;
}

}  // namespace

std::vector<Routine> spectral_routines() {
  using namespace shapes;
  using enum Routine::Traits;
  static constexpr Shape kRange{"nk", square_and_columns, cube, has_room_for_k};
  static constexpr Shape kValues{"n", vector, rectangle, is_not_a_number};
  static constexpr Shape kReduced{"mn", rectangle, factoring, is_not_a_number};
  static constexpr Shape kSingularRange{"mnk", three_matrices, factoring, has_room_for_k};
  static constexpr Shape kBasis{"mn", kSided.elements,
                                [](const Case& c) { return kSided.elements(c) * c.side_order(); }, is_not_a_number};
  constexpr int kOne = solver | leading | iterates, kMany = kOne | batches;
  // clang-format off
  return {
      {"sytrd/hetrd",   "sdcz", "LU",       kCubeOverOne,   2,   kMany,             sytrd},
      {"orgtr/ungtr",   "sdcz", "LU",       kCubeOverOne,   1,   kOne,              orgtr},
      {"ormtr/unmtr",   "sdcz", "LR LU NC", kBasis,         1,   kOne,              ormtr},
      {"sygst/hegst",   "sdcz", "LU",       kCube,          1,   kMany,             sygst},
      {"sterf",         "sd",   "",         kValues,        500, solver | iterates, sterf},
      {"steqr",         "sdcz", "",         kCubeOverOne,   10,  kOne,              steqr},
      {"stedc",         "sdcz", "",         kCubeOverOne,   2,   kOne,              steqr},
      {"syev/heev",     "sdcz", "VN LU",    kCube,          15,  kMany,             syev},
      {"syevd/heevd",   "sdcz", "VN LU",    kCube,          6,   kMany,             syev},
      {"syevdj/heevdj", "sdcz", "VN LU",    kCube,          6,   kMany,             syev},
      {"syevj/heevj",   "sdcz", "VN LU",    kCube,          30,  kMany,             syev},
      {"syevx/heevx",   "sdcz", "VN LU",    kRange,         6,   kMany,             syevx},
      {"syevdx/heevdx", "sdcz", "VN LU",    kRange,         6,   kMany,             syevx},
      {"sygv/hegv",     "sdcz", "VN LU",    kCube,          15,  kMany,             syev},
      {"sygvd/hegvd",   "sdcz", "VN LU",    kCube,          8,   kMany,             syev},
      {"sygvdj/hegvdj", "sdcz", "VN LU",    kCube,          8,   kMany,             syev},
      {"sygvj/hegvj",   "sdcz", "VN LU",    kCube,          30,  kMany,             syev},
      {"sygvx/hegvx",   "sdcz", "VN LU",    kRange,         8,   kMany,             syevx},
      {"sygvdx/hegvdx", "sdcz", "VN LU",    kRange,         8,   kMany,             syevx},
      {"gebrd",         "sdcz", "",         kReduced,       6,   kMany,             gebrd},
      {"gesvd",         "sdcz", "VN",       kFactors,       30,  kMany,             gesvd},
      {"gesdd",         "sdcz", "VN",       kFactors,       10,  kMany,             gesvd},
      {"gesvdj",        "sdcz", "VN",       kFactors,       60,  kMany,             gesvd},
      {"gesvdx",        "sdcz", "VN",       kSingularRange, 20,  kMany,             gesvd},
  };
  // clang-format on
}

}  // namespace rukh::bench
