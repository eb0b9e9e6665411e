// The methods that stand in for others where they are faster: Laguerre's iteration, the root-free QR iteration and dqds
// for values alone, inverse iteration for a few vectors, and divide and conquer for Jacobi's routines.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void dstebz_(), dlasq1_();

namespace rukh::test {
namespace {

constexpr int kSpectra = 10;

/// Element i of the diagonal and of the one beside it, for spectra that trouble a search for roots.
std::array<double, 2> hard_row(int kind, Index i, Index n, double random, double other, double eps) {
  const double grade = std::pow(eps, 2.0 * i / n);
  const std::array<std::array<double, 2>, kSpectra> kinds{{
      {random, other},
      {std::abs(i % 21 - 10.0), i % 21 == 20 ? std::sqrt(eps) : 1},  // Wilkinson's, glued
      {std::abs(i - n / 2.0), 1},                                    // pairs that agree ever more closely
      {2, -1},
      {0, std::sqrt((i + 1.0) * (n - 1 - i))},            // Clement's, whose pivots vanish
      {1.0 + i % (n / 3), i % (n / 3) == 0 ? 0.0 : 0.5},  // triple values
      {1.0 + i % 4, i % 4 == 3 ? 0.0 : 1.0},              // four values, many times over
      {grade, grade * other / 3},
      {std::pow(eps, 2 * std::abs(random)), std::pow(eps, 2 * std::abs(other))},
      {1, 4 * eps * other},  // all within a few roundings
  }};
  return kinds[kind];
}

struct Diagonals {
  Array &d, &e;
  std::vector<double> diagonal, beside;

  Diagonals(Trial& t, Index n) : d(t.packed(n)), e(t.packed(n - 1)), diagonal(n), beside(n) {
    const Dense random = input(t.matrix(n, 2), 0);
    const auto row = [&](Index i) {
      return hard_row(t.number % kSpectra, i, n, random(i, 0).real(), random(i, 1).real(), epsilon(t.type));
    };
    d.transform([&](Index, Index j, Z) { return row(j)[0]; }),
        e.transform([&](Index, Index j, Z) { return row(j)[1]; });
    for (Index i = 0; i < n; ++i) diagonal[i] = d.at(0, i).real(), beside[i] = i + 1 < n ? e.at(0, i).real() : 0;
  }
};

/// Each spectrum comes once in a large matrix, and then in small ones, which other methods take.
constexpr int kSizes = 8;
bool is_large(const Trial& t) { return t.number < kSpectra; }

TEST(Sterf, MatchesBisection) {
  trials("sd", kSizes * kSpectra, kPlainOnly, [](Trial& t) {
    const Index n = is_large(t) ? 101 + 7 * t.number : t.draw(3, 48);
    Diagonals m(t, n);
    Array& info = t.info();
    run(t, routine(t, "sterf"), {n, m.d, m.e, info});
    t.expect({}, 0, [&](Index b) {
      std::vector<double> wanted(n), work(4 * n);
      std::vector<int> integers(5 * n);
      const double none = 0, tolerance = 1e-300;
      int found = 0, blocks = 0;
      lapack(dstebz_, {'A', 'E', n, &none, &none, 0, 0, &tolerance, m.diagonal, m.beside, &found, &blocks, wanted,
                       &integers[3 * n], &integers[4 * n], work, integers});
      const Dense values = output(m.d, b);
      const double norm = std::max(-wanted[0], wanted[n - 1]);
      for (Index j = 0; j < n; ++j) {
        ASSERT_NEAR(values(0, j).real(), wanted[j], (is_large(t) ? 4 : 4 + n) * epsilon(t.type) * norm) << j;
        ASSERT_TRUE(j == 0 || values(0, j - 1).real() <= values(0, j).real()) << j;
      }
      m.e.fill(0), info.fill(0);
    });
  });
}

TEST(Sterf, KeepsTheValuesOfADiagonalMatrix) {
  trials("sd", 1, kPlainOnly, [](Trial& t) {
    const Index n = 101;
    Array &d = t.packed(n).transform([&](Index, Index j, Z) { return j * 37 % n - 50.0; }),
          &e = t.packed(n - 1).fill(0);
    t.call(routine(t, "sterf"), {n, d, e, t.info().fill(0)});
    t.expect({}, 0, [&](Index) { d.transform([](Index, Index j, Z) { return j - 50.0; }); });
  });
}

TEST(Bdsqr, FindsEveryValueToItsLastDigits) {
  trials("sd", kSizes * kSpectra, kPlainOnly, [](Trial& t) {
    const Index n = is_large(t) ? 90 + 5 * t.number : t.draw(3, 48);
    Diagonals m(t, n);
    Array &info = t.info(), &none = t.matrix(1, 0);
    t.call(routine(t, "bdsqr"), {kUpper, n, 0, 0, 0, m.d, m.e, none, none, none, info});
    t.expect({}, 0, [&](Index b) {
      std::vector<double> work(4 * n);
      lapack(dlasq1_, {n, m.diagonal, m.beside, work});
      const Dense values = output(m.d, b);
      const double underflow = (t.type == 's' ? 1e-34 : 1e-150) * m.diagonal[0];
      for (Index j = 0; j < n; ++j)
        ASSERT_NEAR(values(0, j).real(), m.diagonal[j], 32 * epsilon(t.type) * m.diagonal[j] + underflow) << j;
      m.e.fill(0), info.fill(0);
    });
  });
}

TEST(Large, DividingSkipsWhatHasDeflated) {
  trials("sd", kSpectra, kPlainOnly, [](Trial& t) {
    if (t.number % 2 == (t.type == 's' ? 1 : 0)) return;
    const Index n = 141;
    const Diagonals m(t, n);
    const Dense d = input(m.d, 0), symmetric = d.on_diagonal(n, n, input(m.e, 0)),
                upper = d.on_diagonal(n, n, input(m.e, 0), kUpper);
    Array &u = t.matrix(n, n), &v = t.matrix(n, n), &info = t.info();
    store(u, 0, Dense::identity(n)), store(v, 0, Dense::identity(n));
    t.call(routine(t, "bdsqr"), {kUpper, n, n, n, 0, m.d, m.e, v, u, t.matrix(1, 0), info});
    if (!Trial::digest_only()) {
      const Dense product = output(u, 0) * output(m.d, 0).on_diagonal(n, n) * output(v, 0);
      expect_small("B - U S V^T", upper - product, upper.norm(), epsilon(t.type));
    }
    store(m.d, 0, d);
    t.call(routine(t, "stedc"), {rocblas_evect_tridiagonal, n, m.d, m.e, u, info});
    if (Trial::digest_only()) return;
    const Dense z = output(u, 0);
    expect_small("T Z - Z W", symmetric * z - z * output(m.d, 0).on_diagonal(n, n), symmetric.norm(), epsilon(t.type));
    expect_orthonormal("Z", z, t.type);
  });
}

/// Calls syevx for an eighth of the values or fewer, and checks them and their vectors.
void check_few(Trial& t, Array& a, const Hardness& hard) {
  const Index n = a.rows, k = t.draw(1, n / 8), first = t.pick({Index{0}, n - k, t.draw(0, n - k)});
  const rocblas_fill uplo = t.fill();
  const bool vectors = t.draw(0, 3) > 0;
  const Argument zero = Argument::real(t.type, 0);
  Array &count = each(t), &w = strided(t, n, real_type(t.type)), &z = t.matrix(n, k), &info = each(t);
  Array& failures = strided(t, n, 'i');
  t.call(routine(t, "syevx"), {vectors ? rocblas_evect_original : rocblas_evect_none, rocblas_erange_index, uplo, n, a,
                               zero, zero, first + 1, first + k, zero, count, w, z, failures, info});
  t.expect({}, 0, [&](Index b) {
    const Dense whole = input(a, b).hermitian(uplo) / hard.scale, values = output(w, b, k) / hard.scale;
    count.at(b, 0) = k, info.at(b, 0) = 0;
    expect_small("the values", values - eigenvalues(whole).block(0, first, 1, k), whole.norm() * n / k, hard.epsilon);
    if (!vectors) return;
    const Dense y = output(z, b);
    store(failures, b, Dense(1, k));
    expect_small("A Z - Z W", whole * y - y * values.on_diagonal(k, k), whole.norm(), hard.epsilon);
    expect_orthonormal("Z", y, t.type);
  });
}

TEST(Syevx, FindsAFewVectorsOfHardMatrices) {
  trials("sz", Hardness::kKinds, kBatches, [](Trial& t) {
    t.set_count(std::min<Index>(t.count, 2));
    const Index n = t.draw(50, 70);
    const Hardness hard(t);
    check_few(t, hard.fill(t.matrix(n, n), 'H'), hard);
  });
}

TEST(Syevx, FindsAFewVectorsInClusters) {
  trials("sd", kSpectra, kPlainOnly, [](Trial& t) {
    const Index n = 84;
    const Diagonals m(t, n);
    Array& a = t.matrix(n, n);
    store(a, 0, input(m.d, 0).on_diagonal(n, n, input(m.e, 0)));
    check_few(t, a, Hardness(t, Hardness::random));
  });
}

void grade(Array& a, Index b) {
  const Dense x = input(a, b);
  store(a, b, Dense::of(x.rows, x.cols, [&](Index i, Index j) { return x(i, j) / std::exp2((i + j) / 16.0); }));
}

TEST(Syevj, RotatesOnlyTheGradedMatrixOfABatch) {
  trials("sz", 1, kBatches, [](Trial& t) {
    const Index n = 96;
    t.set_count(2);
    Array &a = t.matrix(n, n), &w = strided(t, n, real_type(t.type)), &sweeps = each(t), &info = each(t);
    Array& residual = each(t, w.type);
    grade(a, 1);
    run(t, routine(t, "syevj"),
        {rocblas_esort_ascending, rocblas_evect_original, kLower, n, a, Argument::real(t.type, 0), residual, 50, sweeps,
         w, info});
    t.expect({}, 0, [&](Index b) {
      const Dense whole = input(a, b).hermitian(kLower), z = output(a, b);
      expect_small("A Z - Z W", whole * z - z * output(w, b).on_diagonal(n, n), whole.norm(), epsilon(t.type));
      expect_orthonormal("Z", z, t.type);
      EXPECT_EQ(std::min(number(sweeps, b), 2.0), b + 1);
      EXPECT_LE(number(residual, b), n * epsilon(t.type) * whole.norm());
      info.at(b, 0) = 0;
    });
  });
}

TEST(Gesvdj, RotatesOnlyTheGradedMatrixOfABatch) {
  trials("dc", 1, kBatches, [](Trial& t) {
    const Index m = 120, n = 96;
    t.set_count(2);
    Array &a = t.matrix(m, n), &s = strided(t, n, real_type(t.type)), &sweeps = each(t), &info = each(t);
    Array &u = strided(t.matrix(m, n)), &v = strided(t.matrix(n, n)), &residual = each(t, s.type);
    grade(a, 1);
    t.call(routine(t, "gesvdj"), {rocblas_svect_singular, rocblas_svect_singular, m, n, a, Argument::real(t.type, 0),
                                  residual, 50, sweeps, s, u, v, info});
    t.expect({}, 0, [&](Index b) {
      const Dense whole = input(a, b), left = output(u, b), right = output(v, b);
      expect_small("A - U S V^H", whole - left * output(s, b).on_diagonal(n, n) * right, whole.norm(), epsilon(t.type));
      expect_orthonormal("U", left, t.type), expect_orthonormal("V", right, t.type);
      EXPECT_EQ(std::min(number(sweeps, b), 2.0), b + 1);
      output(residual, b), info.at(b, 0) = 0;
    });
  });
}

}  // namespace
}  // namespace rukh::test
