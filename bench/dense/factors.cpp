// LAPACK's factorisations, and the routines that use their factors. Those get the factors from Rukh, and their checks
// go back to the matrix that was factored.
#include "dense/shapes.hpp"

namespace rukh::bench {
namespace {

/// A well conditioned matrix, whose pivots are far from its diagonal.
Matrices invertible(const Case& c) {
  const Matrices a = c.random(c.full(c.n, c.n), 0.4 / std::sqrt(c.n));
  const int top = c.n / 2;
  a.block(top, 0, c.n - top, c.n - top).with_diagonal(1.25);
  a.block(0, c.n - top, top, top).with_diagonal(1.25);
  return a;
}

/// A = P L U. The routines that use the factors ask for a kind of matrix, by an option of their own.
Problem getrf(const Case& c) {
  const bool pivoted = c.is("getrf");
  const Matrices a = !pivoted || c.options == "solvable" ? c.solvable(c.full(c.m, c.n))
                     : c.options == "invertible"         ? invertible(c)
                                                         : c.random(c.m, c.n);
  const Matrices lu = a.updated(), pivots = c.output(Type::int32, std::min(c.m, c.n));
  const Map product = (lu.only(kBelowDiagonal) + identity(c.m, c.n)) * identity(c.n, c.m) * lu.only(kUpper);
  if (!pivoted) return {{c.m, c.n, lu, ours(c.status())}, {{product, a}}};
  return {{c.m, c.n, lu, pivots, ours(c.status())}, {{permutation(pivots, c.m) * product, a}}};
}

Problem getrs(const Case& c) {
  const bool pivoted = c.is("getrs");
  // The peers need pivots in any case, and there are no swaps in the factors of a matrix that is `solvable`.
  const Problem lu = solved(c, "getrf", pivoted ? "invertible" : "solvable");
  const Matrices b = c.random(c.n, c.k), x = b.updated();
  return {{c.operation(0), c.n, c.k, lu.operand(2), pivoted ? lu.operand(3) : theirs(lu.operand(3)), x},
          {{c.op(0, lu.original(2)) * x, b}}};
}

Problem gesv(const Case& c) {
  const Matrices a = invertible(c), b = c.random(c.n, c.k), x = b.updated();
  return {{c.n, c.k, a.updated(), c.output(Type::int32, c.n), x, ours(c.status())}, {{a * x, b}}};
}

Problem getri(const Case& c) {
  const Problem lu = solved(c, "getrf", "invertible");
  const Matrices inverse = lu.operand(2).updated();
  return {{c.n, inverse, lu.operand(3), ours(c.status())}, {{lu.original(2) * inverse, identity(c.n)}}};
}

/// The norm that the first option names, of each problem's matrix.
Map norm_of(const Case& c, const Matrices& a) {
  return column(1, [a, kind = c.options[0]](Index b) {
    std::vector<double> sums(kind == 'O' ? a.cols : kind == 'I' ? a.rows : 1);
    const Vector elements = a.read(b);
    for (Index i = 0; i < std::ssize(elements); ++i) {
      const double size = std::abs(elements[i]);
      double& sum = sums[kind == 'O' ? i / a.rows : kind == 'I' ? i % a.rows : 0];
      sum = kind == 'M' ? std::max(sum, size) : sum + (kind == 'F' ? size * size : size);
    }
    return Vector{kind == 'F' ? std::sqrt(sums[0]) : std::ranges::max(sums)};
  });
}

rocsolver_norm_type norm_type(const Case& c) {
  return rocsolver_norm_type(rocsolver_norm_type_one + std::string_view("OFIM").find(c.options[0]));
}

Problem lange(const Case& c) {
  const Matrices a = c.random(c.m, c.n), norm = c.output(real_type(c.type), 1);
  const Matrices work(real_type(c.type), Layout::array(c.m));
  return {{norm_type(c), c.m, c.n, a, theirs(work), {norm, Argument::result}}, {{norm, norm_of(c, a)}}};
}

/// For a matrix whose norm is said to be 1. The estimate need only be of the right size.
Problem gecon(const Case& c) {
  const Problem inversion = solved(c, "getri", "");
  const Matrices one = Matrices(real_type(c.type), Layout::array(1)).with_diagonal(1), rcond = c.output(one.type, 1);
  return {{norm_type(c), c.n, inversion.original(1).kept(), one, rcond},
          {{0.5 * norm_of(c, inversion.operand(1)) * rcond, one}},
          0.55};
}

Problem trtri(const Case& c) {
  const Matrices a = c.solvable(c.full(c.n, c.n)), inverse = a.updated();
  return {{c.fill(0), c.unit(1), c.n, inverse, ours(c.status())},
          {{c.triangular(0, 1, a) * c.triangular(0, 1, inverse), identity(c.n)}}};
}

/// L, or the adjoint of U.
Map lower_factor(const Case& c, const Matrices& a) {
  return c.options[0] == 'L' ? Map(a.only(kLower)) : adjoint(a.only(kUpper));
}

Map hermitian(const Case& c, const Matrices& a) { return mirrored(a, c.triangle(0), true); }

Problem potrf(const Case& c) {
  const Matrices a = c.solvable(c.full(c.n, c.n)), factor = a.updated();
  const Map l = lower_factor(c, factor);
  return {{c.fill(0), c.n, factor, ours(c.status())}, {{l * adjoint(l), hermitian(c, a)}}};
}

Problem potrs(const Case& c) {
  const Problem cholesky = solved(c, "potrf", c.options);
  const Matrices b = c.random(c.n, c.k), x = b.updated();
  return {{c.fill(0), c.n, c.k, cholesky.operand(2), x}, {{hermitian(c, cholesky.original(2)) * x, b}}};
}

Problem posv(const Case& c) {
  const Matrices a = c.solvable(c.full(c.n, c.n)), b = c.random(c.n, c.k), x = b.updated();
  return {{c.fill(0), c.n, c.k, a.updated(), x, ours(c.status())}, {{hermitian(c, a) * x, b}}};
}

Problem potri(const Case& c) {
  const Problem cholesky = solved(c, "potrf", c.options);
  const Matrices inverse = cholesky.operand(2).updated();
  return {{c.fill(0), c.n, inverse, ours(c.status())},
          {{hermitian(c, cholesky.original(2)) * hermitian(c, inverse), identity(c.n)}}};
}

Problem lauum(const Case& c) {
  const Matrices a = c.solvable(c.full(c.n, c.n)), product = a.updated();
  const Map l = lower_factor(c, a);
  return {{c.fill(0), c.n, product}, {{hermitian(c, product), adjoint(l) * l}}};
}

/// A matrix whose triangles each make a well conditioned symmetric one, which needs pivots of order 2.
Matrices indefinite(const Case& c) {
  const Matrices a = c.random(c.full(c.n, c.n), 0.4 / std::sqrt(c.n));
  const int half = c.n / 2;
  if (c.n % 2 == 1) a.block(half, half, 1, 1).with_diagonal(1.25);
  if (half > 0) a.block(c.n - half, 0, half, half).with_diagonal(1.25);
  if (half > 0) a.block(0, c.n - half, half, half).with_diagonal(1.25);
  return a;
}

/// sytrs asks for such a matrix, by a second option.
Problem sytrf(const Case& c) {
  const Matrices a = c.options.size() > 1 ? indefinite(c) : c.random(c.n, c.n);
  const Matrices factors = a.updated(), pivots = c.output(Type::int32, c.n);
  return {{c.fill(0), c.n, factors, pivots, ours(c.status())},
          {{block_product(factors, pivots, c.options[0] == 'U'), mirrored(a, c.triangle(0), false)}}};
}

Problem sytrs(const Case& c) {
  const Problem ldl = solved(c, "sytrf", c.options + "I");
  const Matrices b = c.random(c.n, c.k), x = b.updated();
  return {{c.fill(0), c.n, c.k, ldl.operand(2), ldl.operand(3), x},
          {{mirrored(ldl.original(2), c.triangle(0), false) * x, b}}};
}

/// Its cosines and sines are any numbers that cannot make the rows grow.
Problem lasr(const Case& c) {
  const auto numbers = [&](int seed) {
    return Matrices(real_type(c.type), Layout::array(c.side_order() - 1)).randomised(seed, 0.7);
  };
  const Matrices cosines = numbers(7), sines = numbers(8), a = c.random(c.m, c.n), x = a.updated();
  const auto planes = rocblas_pivot(rocblas_pivot_variable + std::string_view("VTB").find(c.options[1]));
  const rocblas_direct order = c.options[2] == 'F' ? rocblas_forward_direction : rocblas_backward_direction;
  const Map p = rotations(cosines, sines, c.options[1], c.options[2]);
  return {{c.side(), planes, order, c.m, c.n, cosines, sines, x}, {{x, c.options[0] == 'L' ? p * a : a * adjoint(p)}}};
}

/// One of QR, QL, LQ and RQ, by the two letters in the routine's name.
struct Orthogonal {
  explicit Orthogonal(const Case& c)
      : letters(c.family().substr(c.family()[0] == 'g' ? 2 : 3, 2)),
        stored{.in_rows = letters[1] == 'q', .backward = letters == "ql" || letters == "rq"} {}

  Map q(const Matrices& a, const Matrices& tau) const {
    return stored.in_rows ? adjoint(reflections(a, tau, stored)) : reflections(a, tau, stored);
  }
  /// Its reflectors for a matrix of this shape.
  Problem factored(Case c, int rows, int cols) const {
    c.m = rows;
    c.n = cols;
    return solved(c, "ge" + letters + "f", "");
  }

  std::string letters;
  Reflectors stored;
};

Problem geqrf(const Case& c) {
  const Orthogonal kind(c);
  const Matrices a = c.random(c.m, c.n), factors = a.updated(), tau = c.output(c.type, std::min(c.m, c.n));
  const Index edge = kind.stored.backward ? c.m - c.n : 0;
  const Map q = kind.q(factors, tau);
  const Map r = factors.only(kind.stored.in_rows == kind.stored.backward ? Part{.last = edge} : Part{.first = edge});
  return {{c.m, c.n, factors, tau}, {{kind.stored.in_rows ? r * q : q * r, a}}};
}

Problem orgqr(const Case& c) {
  const Orthogonal kind(c);
  const Problem qr = kind.factored(c, c.m, c.n);
  const Matrices v = qr.operand(2), tau = qr.operand(3), q = v.updated();
  const Map some = identity(c.m, c.n, kind.stored.backward ? c.m - c.n : 0);
  return {{c.m, c.n, tau.rows, q, tau}, {{q, kind.stored.in_rows ? some * kind.q(v, tau) : kind.q(v, tau) * some}}};
}

Problem ormqr(const Case& c) {
  const Orthogonal kind(c);
  const int order = c.side_order();
  const Problem qr = kind.stored.in_rows ? kind.factored(c, c.k, order) : kind.factored(c, order, c.k);
  const Matrices v = qr.operand(2), tau = qr.operand(3), b = c.random(c.m, c.n), x = b.updated();
  return {{c.side(), c.operation(1), c.m, c.n, c.k, v, tau, x}, {{x, c.from_side(c.op(1, kind.q(v, tau)), b)}}};
}

/// A solution satisfies the normal equations.
Problem gels(const Case& c) {
  const Matrices a = c.solvable(c.full(c.m, c.n)), b = c.random(std::max(c.m, c.n), c.k), x = b.updated();
  const Map matrix = c.op(0, a);
  return {{c.operation(0), c.m, c.n, c.k, a.updated(), x, ours(c.status())},
          {{adjoint(matrix) * matrix * x.block(0, 0, matrix.cols, c.k),
            adjoint(matrix) * b.block(0, 0, matrix.rows, c.k)}}};
}

}  // namespace

std::vector<Routine> factor_routines() {
  using namespace shapes;
  using enum Routine::Traits;
  static constexpr Shape kReflected{"mnk", three_matrices, product,
                                    [](const Case& c) { return c.k <= c.side_order(); }};
  static constexpr Shape kFit{"mnk", three_matrices, [](const Case& c) { return factoring(c) + 2 * product(c); }};
  static constexpr Shape kRotated{"mn", rectangle, nullptr, [](const Case& c) { return c.side_order() > 1; }};
  constexpr int kOne = solver | leading, kMany = kOne | batches;
  // clang-format off
  return {
      {"getrf",       "sdcz", "",      kFactors,   0.5,     kMany, getrf},
      {"getrf_npvt",  "sdcz", "",      kCube,      1 / 3.0, kMany, getrf},
      {"getrs",       "sdcz", "NTC",   kColumns,   1,       kMany, getrs},
      {"getrs_npvt",  "sdcz", "NTC",   kColumns,   1,       kMany, getrs},
      {"gesv",        "sdcz", "",      kSystem,    1,       kMany, gesv},
      {"getri",       "sdcz", "",      kCube,      2 / 3.0, kMany, getri},
      {"lange",       "sdcz", "OIFM",  kRectangle, 1,       kOne,  lange},
      {"gecon",       "sdcz", "OI",    kSquare,    10,      kOne,  gecon},
      {"trtri",       "sdcz", "LU NU", kCube,      1 / 6.0, kMany, trtri},
      {"potrf",       "sdcz", "LU",    kCube,      1 / 6.0, kMany, potrf},
      {"potrs",       "sdcz", "LU",    kColumns,   1,       kMany, potrs},
      {"posv",        "sdcz", "LU",    kSystem,    1,       kMany, posv},
      {"potri",       "sdcz", "LU",    kCube,      1 / 3.0, kMany, potri},
      {"lauum",       "sdcz", "LU",    kCube,      1 / 6.0, kOne,  lauum},
      {"sytrf",       "sdcz", "LU",    kCube,      1 / 6.0, kMany, sytrf},
      {"sytrs",       "sdcz", "LU",    kColumns,   1,       kMany, sytrs},
      {"lasr",        "sdcz", "LR VTB FB", kRotated, 4,     kOne,  lasr},
      {"geqrf",       "sdcz", "",      kFactors,   1,       kMany, geqrf},
      {"geqlf",       "sdcz", "",      kFactors,   1,       kMany, geqrf},
      {"gelqf",       "sdcz", "",      kFactors,   1,       kMany, geqrf},
      {"gerqf",       "sdcz", "",      kFactors,   1,       kMany, geqrf},
      {"orgqr/ungqr", "sdcz", "",      kTall,      1,       kOne,  orgqr},
      {"orgql/ungql", "sdcz", "",      kTall,      1,       kOne,  orgqr},
      {"orglq/unglq", "sdcz", "",      kWide,      1,       kOne,  orgqr},
      {"ormqr/unmqr", "sdcz", "LR NC", kReflected, 2,       kOne,  ormqr},
      {"ormql/unmql", "sdcz", "LR NC", kReflected, 2,       kOne,  ormqr},
      {"ormlq/unmlq", "sdcz", "LR NC", kReflected, 2,       kOne,  ormqr},
      {"gels",        "sdcz", "NC",    kFit,       1,       kMany, gels},
  };
  // clang-format on
}

}  // namespace rukh::bench
