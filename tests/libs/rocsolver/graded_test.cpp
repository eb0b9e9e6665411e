// Each routine keeps the accuracy of the method that it names: on graded matrices, even the smallest values have nearly
// all their digits, and their vectors are right to their relative gaps.
#include <array>
#include <numeric>

#include "libs/rocsolver/dense.hpp"

extern "C" void zheev_(), zgesvd_(), zgesvj_(), zpotrf_();

namespace rukh::test {
namespace {

constexpr rocblas_evect kVectors = rocblas_evect_original;

/// The scales of a matrix's rows.
struct Grading {
  enum Kind { falling, rising, shuffled };
  Kind kind;
  std::vector<Index> rank;  ///< 0 for the largest
  double least;

  /// Trials go through a mild and a steep grading, and orders on each side of a leaf's and of a GPU's bisection.
  Grading(Trial& t, Kind own, Index most = 90)
      : kind(own),
        rank(std::min(most, std::array<Index, 4>{70, 9, 40, 90}[t.number / 2 % 4])),
        least(std::pow(epsilon(t.type), t.number / 2 % 3 == 1 ? 0.5 : 1.1)) {
    std::iota(rank.begin(), rank.end(), 0);
    if (kind == rising) std::ranges::reverse(rank);
    for (Index i = 1; kind == shuffled && i < size(); ++i) std::swap(rank[i], rank[t.draw(0, i)]);
  }
  Index size() const { return std::ssize(rank); }
  double operator[](Index i) const { return std::pow(least, static_cast<double>(rank[i]) / size()); }
};

Grading::Kind either_way(const Trial& t) { return t.number % 2 ? Grading::rising : Grading::falling; }

/// An element of a matrix that its diagonal dominates, from a random one.
Z dominated(Index i, Index j, Z random, Index n) {
  return i == j ? std::copysign(1 + std::abs(random.real()), random.real()) : random * (0.3 / std::sqrt(n));
}

/// Values, as a row, with their vectors.
struct Spectrum {
  Dense values, right, left = {};
  double roundings = 30;  ///< for each row

  void expect_values(const Dense& found, char type) const {
    const double tolerance = roundings * values.cols * epsilon(type);
    for (Index j = 0; j < values.cols; ++j) ASSERT_NEAR(found(0, j).real() / values(0, j).real(), 1, tolerance) << j;
  }
  void expect_vectors(const Dense& found, char type, bool on_left = false) const {
    const Dense cosines = (on_left ? left : right).adjoint() * found;
    for (Index j = 0; j < values.cols; ++j) {
      for (Index k = 0; k < values.cols; ++k) {
        const double gap = std::abs(values(0, j) - values(0, k)) / (std::abs(values(0, j)) + std::abs(values(0, k)));
        ASSERT_LE(std::abs(cosines(k, j)) * gap, roundings * values.cols * epsilon(type))
            << j << " has a part of " << k;
      }
    }
    expect_orthonormal("the vectors", found, type);
  }
};

Dense row(const std::vector<double>& x) {
  return Dense::of(1, std::ssize(x), [&](Index, Index j) { return x[j]; });
}

/// By LAPACK's QR iteration, from the larger end.
Spectrum by_iteration(Dense a, rocblas_fill uplo) {
  Dense work(64 * a.rows, 1);
  std::vector<double> values(a.rows), reals(3 * a.rows);
  EXPECT_EQ(lapack(zheev_, {'V', letter(uplo), a.rows, a, a.ld(), values, work, work.rows, reals}), 0);
  return {row(values), a};
}

/// By LAPACK's one-sided Jacobi rotations of a definite matrix's factor, which are accurate in any order of the rows.
Spectrum by_rotations(Dense a) {
  const Index n = a.rows;
  EXPECT_EQ(lapack(zpotrf_, {'U', n, a, n}), 0);
  Dense r = a.triangle(kUpper), v(n, n), work(2 * n, 1);
  std::vector<double> roots(n), reals(n + 6);
  EXPECT_EQ(lapack(zgesvj_, {'G', 'U', 'V', n, n, r, n, roots, n, v, n, work, 2 * n, reals, n + 6}), 0);
  return {Dense::of(1, n, [&](Index, Index j) { return std::pow(reals[0] * roots[n - 1 - j], 2); }),
          Dense::of(n, n, [&](Index i, Index j) { return v(i, n - 1 - j); })};
}

Spectrum singular_system(Dense a) {
  const Index k = std::min(a.rows, a.cols);
  Dense u(a.rows, k), v(k, a.cols), work(64 * (a.rows + a.cols) + k * k, 1);
  std::vector<double> values(k), reals(5 * k);
  EXPECT_EQ(
      lapack(zgesvd_, {'S', 'S', a.rows, a.cols, a, a.ld(), values, u, u.ld(), v, v.ld(), work, work.rows, reals}), 0);
  return {row(values), v.adjoint(), u};
}

TEST(Graded, TridiagonalMatrices) {
  trials("sdcz", 8, kPlainOnly, [](Trial& t) {
    const Grading g(t, either_way(t));
    const Index n = g.size();
    const char real = real_type(t.type);
    Array& d = t.packed(n, real).transform([&](Index, Index j, Z x) { return dominated(j, j, x, 1) * g[j] * g[j]; });
    Array& e = t.packed(n - 1, real).transform([&](Index, Index j, Z x) { return 0.4 * x * g[j] * g[j + 1]; });
    Array &z = t.matrix(n, n), &info = t.info();
    const Spectrum wanted = by_iteration(input(d, 0).on_diagonal(n, n, input(e, 0)), t.number % 2 ? kUpper : kLower);
    for (const rocblas_evect evect : {rocblas_evect_none, rocblas_evect_tridiagonal}) {
      t.call(routine(t, "steqr"), {evect, n, d, e, z, info});
      if (Trial::digest_only()) continue;
      const Dense before = input(d, 0);
      wanted.expect_values(output(d, 0), t.type), store(d, 0, before);
      ASSERT_EQ(info.got[0], Z(0));
    }
    if (!Trial::digest_only()) wanted.expect_vectors(output(z, 0), t.type);
  });
}

TEST(Graded, DividingKeepsABlockThatIsSplitOff) {
  trials("sd", 2, kPlainOnly, [](Trial& t) {
    const Index half = 50, n = 2 * half;
    const double small = epsilon(t.type) / 64;
    const auto scale = [&](Index j) { return (j < half) == (t.number == 0) ? 1 : small; };
    Array& d = t.packed(n).transform([&](Index, Index j, Z) { return 3 * scale(j); });
    Array& e = t.packed(n - 1).transform([&](Index, Index j, Z) { return j == half - 1 ? 0 : scale(j); });
    t.call(routine(t, "stedc"), {rocblas_evect_tridiagonal, n, d, e, t.matrix(n, n), t.info()});
    const auto value = [&](Index, Index j) {
      return (3 - 2 * std::cos(M_PI * (j % half + 1) / (half + 1))) * (j < half ? small : 1);
    };
    Spectrum{Dense::of(1, n, value), {}}.expect_values(output(d, 0), t.type);
  });
}

/// Calls the driver "syev" or "sygv" + `method` on D H D, for a Hermitian H with `band` diagonals on each side.
void check_eigen_driver(Trial& t, const std::string& method, const Grading& g, rocblas_fill uplo, bool vectors,
                        Index band = 1000) {
  const Index n = g.size();
  const bool generalised = t.number % 3 == 2, definite = g.kind == Grading::shuffled;
  Array& a = t.matrix(n, n).transform([&](Index i, Index j, Z x) {
    return std::abs(i - j) > band
               ? 0
               : dominated(i, j, definite && i == j ? std::abs(x) : x, std::min(n, band)) * g[i] * g[j];
  });
  Array &w = strided(t, n, real_type(t.type)), &info = each(t), &z = method.ends_with("x") ? t.matrix(n, n) : a;
  const Argument zero = Argument::real(t.type, 0);
  const rocblas_evect evect = vectors ? kVectors : rocblas_evect_none;

  std::vector<Argument> list;
  if (generalised) list.emplace_back(rocblas_eform_ax);
  if (!generalised && method == "j") list.emplace_back(rocblas_esort_ascending);
  list.emplace_back(evect);
  if (method.ends_with("x")) list.emplace_back(rocblas_erange_all);
  list.insert(list.end(), {uplo, n, a});
  if (generalised) list.emplace_back(t.matrix(n, n).transform([](Index i, Index j, Z) { return i == j ? 1 : 0; }));
  if (method.empty()) list.insert(list.end(), {w, strided(t, n, w.type)});
  if (method == "dj") list.emplace_back(w);
  if (method == "j") list.insert(list.end(), {zero, each(t, w.type), 50, each(t), w});
  if (method == "x") list.insert(list.end(), {zero, zero, 0, 0, zero, each(t), w, z, strided(t, n, 'i')});
  if (method == "dx") list.insert(list.end(), {zero, zero, 0, 0, each(t), w, z});
  list.emplace_back(info);
  t.call(routine(t, (generalised ? "sygv" : "syev") + method), list);

  for (Index b = 0; b < t.count && !Trial::digest_only(); ++b) {
    const Dense whole = input(a, b).hermitian(uplo);
    Spectrum wanted = definite ? by_rotations(whole) : by_iteration(whole, uplo);
    if (!definite) wanted.roundings *= 100;  // which the reduction loses, in LAPACK too
    ASSERT_EQ(number(info, b), 0);
    wanted.expect_values(output(w, b), t.type);
    if (vectors) wanted.expect_vectors(output(z, b), t.type);
  }
}

// The reduction must begin at the larger end.
TEST(Graded, EigenvalueDrivers) {
  for (const char* method : {"", "x", "dx"}) {
    SCOPED_TRACE(method);
    trials("sdcz", 8, kBatches, [&](Trial& t) {
      t.set_count(std::min<Index>(t.count, 2));
      const bool vectors = std::string(method) != "dx" && t.number < 6;
      check_eigen_driver(t, method, Grading(t, either_way(t)), t.number % 2 ? kUpper : kLower, vectors);
    });
  }
}

TEST(Graded, BisectionTakesTridiagonalMatricesInAnyOrder) {
  trials("sd", 8, kPlainOnly, [](Trial& t) {
    check_eigen_driver(t, t.number % 2 ? "x" : "dx", Grading(t, Grading::shuffled), t.fill(), false, 1);
  });
}

TEST(Graded, JacobiTakesAnyOrder) {
  trials("sdcz", 8, kBatches, [](Trial& t) {
    if (t.number == 2) t.set_count(20);  // in lanes
    const Grading g(t, Grading::shuffled, t.number == 4 ? 40 : 24);
    check_eigen_driver(t, t.number % 2 ? "dj" : "j", g, t.fill(), t.number % 2 == 0 || g.size() < 16);
  });
}

TEST(Graded, BidiagonalMatrices) {
  trials("sdcz", 8, kPlainOnly, [](Trial& t) {
    const Grading g(t, t.number < 6 ? either_way(t) : Grading::shuffled);
    const Index n = g.size();
    const char real = real_type(t.type);
    const rocblas_fill uplo = t.fill();
    Array& d = t.packed(n, real).transform([&](Index, Index j, Z x) { return dominated(j, j, x, 1) * g[j] * g[j]; });
    Array& e = t.packed(n - 1, real).transform([&](Index, Index j, Z x) { return x * g[j] * g[j + 1]; });
    Spectrum wanted = singular_system(input(d, 0).on_diagonal(n, n, input(e, 0), kUpper));
    if (uplo == kLower) std::swap(wanted.left, wanted.right);
    const auto check = [&](Array& values, const Dense& u, const Dense& v) {
      if (Trial::digest_only()) return;
      wanted.expect_values(output(values, 0), t.type);
      wanted.expect_vectors(u, t.type, true), wanted.expect_vectors(v, t.type);
    };
    if (!is_complex(t.type)) {
      const Argument zero = Argument::real(t.type, 0);
      Array &s = t.packed(n), &z = t.matrix(2 * n, n);
      t.call(routine(t, "bdsvdx"), {uplo, rocblas_svect_singular, rocblas_srange_all, n, d, e, zero, zero, 0, 0,
                                    each(t), s, z, t.packed(n, 'i'), t.info()});
      check(s, output(z, 0).block(0, 0, n, n), output(z, 0).block(n, 0, n, n));
    }
    Array &u = t.matrix(n, n), &v = t.matrix(n, n);
    store(u, 0, Dense::identity(n)), store(v, 0, Dense::identity(n));
    t.call(routine(t, "bdsqr"), {uplo, n, n, n, 0, d, e, v, u, t.matrix(1, 0), t.info()});
    check(d, output(u, 0), output(v, 0).adjoint());
  });
}

/// Returns the results of "gesvd" + `method` for the only problem.
Spectrum decompose(Trial& t, const std::string& method, Array& a, rocblas_svect job) {
  const Index m = a.rows, n = a.cols, k = std::min(m, n);
  Array &s = t.packed(k, real_type(t.type)), &u = t.matrix(m, k), &v = t.matrix(k, n), &info = each(t);
  const Argument zero = Argument::real(t.type, 0);
  const std::string name = routine(t, "gesvd" + method);
  if (method.empty()) t.call(name, {job, job, m, n, a, s, u, v, t.packed(k, s.type), rocblas_outofplace, info});
  if (method == "j") t.call(name, {job, job, m, n, a, zero, each(t, s.type), 50, each(t), s, u, v, info});
  if (method == "x")
    t.call(name, {job, job, rocblas_srange_all, m, n, a, zero, zero, 0, 0, each(t), s, u, v, t.packed(k, 'i'), info});
  EXPECT_EQ(number(info, 0), 0);
  return {output(s, 0), output(v, 0).adjoint(), output(u, 0)};
}

TEST(Graded, SingularValueDrivers) {
  for (const std::string method : {"", "x", "j"}) {
    SCOPED_TRACE(method);
    trials("sdcz", 8, kPlainOnly, [&](Trial& t) {
      const Grading g(t, Grading::falling, method == "j" ? 40 : 90);
      const Index n = g.size(), m = std::array{n, n + 5, 2 * n}[t.number % 3];
      const Dense tall = input(t.matrix(m, n).transform([&](Index i, Index j, Z x) {
        return dominated(i, j, x, n) * g[j] * (method == "j" ? 1 : g[std::min(i, n - 1)]);
      }),
                               0);
      Array& a = t.number % 2 ? t.matrix(n, m) : t.matrix(m, n);
      store(a, 0, t.number % 2 && m > n ? tall.adjoint() : tall);
      const Spectrum found = decompose(t, method, a, rocblas_svect_singular);
      if (Trial::digest_only()) return;
      const Spectrum wanted = singular_system(input(a, 0));
      wanted.expect_values(found.values, t.type);
      wanted.expect_vectors(found.left, t.type, true), wanted.expect_vectors(found.right, t.type);
    });
  }
}

// The first is a companion matrix, and the second, Hilbert's, is flat.
TEST(Graded, SingularValuesAreTheSameWithVectorsAsWithout) {
  trials("sdcz", 4, kPlainOnly, [](Trial& t) {
    const Index n = t.number < 2 ? 33 : 64;
    const double growth = real_type(t.type) == 's' ? 2 : 20;
    Array& a = t.matrix(n, n).transform([&](Index i, Index j, Z) {
      return t.number % 2 ? 1.0 / (1 + i + j) : i == 0 ? -std::pow(growth, j) : i == j + 1 ? 1 : 0;
    });
    const Spectrum alone = decompose(t, "", a, rocblas_svect_none), both = decompose(t, "", a, rocblas_svect_singular);
    for (Index j = 0; j < n; ++j)
      ASSERT_LE(std::abs(both.values(0, j) - alone.values(0, j)), 30 * n * epsilon(t.type) * alone.values(0, j).real())
          << j;
  });
}

TEST(Graded, DriversKeepValuesWhoseRatioIsOutOfRange) {
  trials("sdcz", 4, kPlainOnly, [](Trial& t) {
    const Index n = t.number % 2 ? 60 : 5;
    const double most = real_type(t.type) == 's' ? 90 : 900;
    const Dense wanted = Dense::of(1, n, [&](Index, Index j) { return std::exp2(most * (2.0 * j / (n - 1) - 1)); });
    Array &a = t.matrix(n, n), &w = t.packed(n, real_type(t.type));
    store(a, 0, wanted.on_diagonal(n, n));
    const Dense s = decompose(t, "", a, t.number < 2 ? rocblas_svect_none : rocblas_svect_singular).values;
    t.call(routine(t, "syev"),
           {t.number < 2 ? rocblas_evect_none : kVectors, kLower, n, a, w, t.packed(n, w.type), each(t)});
    Spectrum{wanted, {}}.expect_values(output(w, 0), t.type);
    Spectrum{wanted, {}}.expect_values(Dense::of(1, n, [&](Index, Index j) { return s(0, n - 1 - j); }), t.type);
  });
}

}  // namespace
}  // namespace rukh::test
