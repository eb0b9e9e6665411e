// The reduction to tridiagonal form, the tridiagonal solvers, and the drivers for Hermitian eigenproblems.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void zhetrd_(), zungtr_(), zlatrd_(), zhegst_(), zpotrf_(), dstebz_();

namespace rukh::test {
namespace {

constexpr rocblas_evect kVectors = rocblas_evect_original, kValues = rocblas_evect_none;

std::vector<double> reals(const Dense& row) {
  std::vector<double> x;
  for (const Z value : row.values) x.push_back(value.real());
  return x;
}

/// Expects that W holds the eigenvalues of A from `first` on, and Z, if it has rows, their orthonormal vectors.
void expect_eigenpairs(const Dense& a, const Dense& w, Index first, const Dense& z, const Hardness& hard) {
  const double share = static_cast<double>(a.rows) / std::max<Index>(w.cols, 1);
  expect_small("the eigenvalues", w - eigenvalues(a).block(0, first, 1, w.cols), a.norm() * share, hard.epsilon);
  if (z.rows == 0) return;
  expect_small("A Z - Z W", a * z - z * w.on_diagonal(w.cols, w.cols), a.norm(), hard.epsilon);
  expect_orthonormal("Z", z, hard.type);
}

TEST(Sytrd, Residual) {
  trials("sdcz", 12, kBatches, [](Trial& t) {
    const Index n = size_of(t, 100);
    const rocblas_fill uplo = t.fill();
    const Hardness hard(t);
    Array &a = hard.fill(t.matrix(n, n), 'H').keep(uplo), &tau = strided(t, n - 1);
    Array &d = strided(t, n, real_type(t.type)), &e = strided(t, n - 1, d.type);
    run(t, routine(t, t.number < 3 ? "sytd2" : "sytrd"), {uplo, n, a, d, e, tau});
    t.expect({}, 0, [&](Index b) {
      const Dense before = input(a, b).hermitian(uplo) / hard.scale;
      const Dense middle = output(d, b).on_diagonal(n, n, output(e, b)) / hard.scale;
      Dense q = output(a, b, n, uplo), scalars = output(tau, b);
      lapack(zungtr_, {letter(uplo), n, q, q.ld(), scalars}, kWithWork);
      expect_small("A - Q T Q^H", before - q * middle * q.adjoint(), before.norm(), hard.epsilon);
      expect_orthonormal("Q", q, t.type);
    });
  });
}

TEST(Sytrd, MatchesLapackAsDoesLatrd) {
  trials("sdcz", 12, kPlainOnly, [](Trial& t) {
    const Index n = 1 + t.size(real_type(t.type) == 's' ? 12 : 40), k = t.number % 2 ? t.draw(1, n) : 0;
    const rocblas_fill uplo = t.fill();
    Array &a = Hardness(t, Hardness::random).fill(t.matrix(n, n), 'H').keep(uplo), &tau = t.packed(n - 1),
          &w = t.matrix(n, k);
    Array &d = t.packed(n, real_type(t.type)), &e = t.packed(n - 1, d.type);
    k > 0 ? run(t, routine(t, "latrd"), {uplo, n, k, a, e, tau, w})
          : t.call(routine(t, "sytrd"), {uplo, n, a, d, e, tau});
    t.expect({&a, &d, &e, &tau, &w}, 1000.0 * n, [&](Index b) {
      std::vector<double> diagonal = reals(input(d, b)), beside = reals(input(e, b));
      if (k > 0)
        lapack(zlatrd_, {letter(uplo), n, k, a.data(b), a.step, beside, tau.data(b), w.data(b), w.step});
      else
        lapack(zhetrd_, {letter(uplo), n, a.data(b), a.step, diagonal, beside, tau.data(b)}, kWithWork);
      std::copy_n(diagonal.begin(), n, d.data(b)), std::copy_n(beside.begin(), n - 1, e.data(b));
      // LAPACK works in the triangle of W that is not part of the result.
      for (Index j = 0; j < k; ++j) {
        for (Index i = 0; i <= j; ++i) {
          const Index place = uplo == kLower ? w.offset(b, i, j) : w.offset(b, n - 1 - i, k - 1 - j);
          w.values[place] = w.got[place];
        }
      }
    });
  });
}

/// A tridiagonal matrix: the reduction of a hard one, or one that is known to trouble some solver.
struct Tridiagonal {
  Hardness hard;
  Array &d, &e;
  Dense whole;

  Tridiagonal(Trial& t, Index n)
      : hard(t), d(t.packed(n, real_type(t.type))), e(t.packed(std::max<Index>(n - 1, 0), d.type)) {
    Dense a = input(hard.fill(t.matrix(n, n), 'H'), 0), tau(1, n);
    std::vector<double> x(n + 1), y(x);
    lapack(zhetrd_, {'L', n, a, a.ld(), x, y, tau}, kWithWork);
    for (Index i = 0; t.number >= Hardness::kKinds && i < n; ++i) {
      const double grade = std::pow(hard.epsilon, 3.0 * i / n);
      const std::array<std::array<double, 2>, 5> kinds{{
          {std::abs(i % 21 - 10.0) / 16, i % 21 == 20 ? std::sqrt(hard.epsilon) : 1.0 / 16},  // Wilkinson's, glued
          {0.5, 0.25},
          {grade, grade / 2},
          {0, std::sqrt((i + 1.0) * (n - 1 - i)) / n},  // Clement's
          {i % 3 / 4.0, i % 7 == 3 ? 0 : 0.5},
      }};
      x[i] = kinds[t.number % 5][0] * hard.scale, y[i] = kinds[t.number % 5][1] * hard.scale;
    }
    d.transform([&](Index, Index j, Z) { return x[j]; }), e.transform([&](Index, Index j, Z) { return y[j]; });
    whole = input(d, 0).on_diagonal(n, n, input(e, 0)) / hard.scale;
  }
};

TEST(Stedc, Residual) {
  trials("sdcz", 20, kPlainOnly, [](Trial& t) {
    const Index n = t.number >= 10 && t.number < 15 ? 90 + t.number : size_of(t, 150);
    const Tridiagonal m(t, n);
    const rocblas_evect evect = t.number % 4 == 0 ? kVectors : t.number > 16 ? kValues : rocblas_evect_tridiagonal;
    // The original matrix is the tridiagonal one with its rows and columns in reverse.
    const Dense exchange = Dense::of(n, n, [&](Index i, Index j) { return i + j == n - 1 ? 1 : 0; });
    Array &c = t.matrix(evect == kValues ? 0 : n, n), &info = t.info();
    if (evect == kVectors) store(c, 0, exchange);
    run(t, routine(t, std::array{"stedc", "steqr", "stedcj"}[t.number % 3]), {evect, n, m.d, m.e, c, info});
    t.expect({}, 0, [&](Index b) {
      expect_eigenpairs(evect == kVectors ? exchange * m.whole * exchange : m.whole, output(m.d, b) / m.hard.scale, 0,
                        output(c, b), m.hard);
      m.e.fill(0), info.fill(0);
    });
  });
}

TEST(Sterf, Values) {
  trials("sd", 20, kPlainOnly, [](Trial& t) {
    const Tridiagonal m(t, size_of(t, 150));
    Array& info = t.info();
    run(t, routine(t, "sterf"), {m.d.cols, m.d, m.e, info});
    t.expect({}, 0, [&](Index b) {
      expect_eigenpairs(m.whole, output(m.d, b) / m.hard.scale, 0, {}, m.hard);
      m.e.fill(0), info.fill(0);
    });
  });
}

rocblas_erange erange(const Part& part) { return static_cast<rocblas_erange>(rocblas_erange_all + part.kind); }

TEST(Stedcx, Residual) {
  trials("sdcz", 8, kPlainOnly, [](Trial& t) {
    const Index n = size_of(t, 70);
    const Tridiagonal m(t, n);
    const Part part(t, eigenvalues(m.whole), m.hard.scale, false, true);
    Array &count = each(t), &w = t.packed(n, m.d.type), &c = t.matrix(n, n), &info = t.info();
    store(c, 0, Dense::identity(n));
    run(t, routine(t, "stedcx"),
        {t.pick({kVectors, rocblas_evect_tridiagonal}), erange(part), n, Argument::real(t.type, part.low),
         Argument::real(t.type, part.high), part.il, part.iu, m.d, m.e, count, w, c, info});
    t.expect({}, 0, [&](Index b) {
      expect_eigenpairs(m.whole, output(w, b, part.count) / m.hard.scale, part.first, output(c, b, part.count), m.hard);
      count.fill(static_cast<double>(part.count)), info.fill(0);
    });
  });
}

TEST(Stedcx, RoundsTheValuesOfANearlyDiagonalMatrixWell) {
  trials("sc", 4, kPlainOnly, [](Trial& t) {
    const Index n = 15 + 20 * t.number;
    Array &d = t.packed(n, 's').transform([](Index, Index j, Z) { return 1.25 + static_cast<double>(j * 7 % 9) / 16; }),
          &e = t.packed(n - 1, 's').transform([](Index, Index, Z value) { return value / 64.0; });
    Array &count = each(t), &w = t.packed(n, 's'), &c = t.matrix(n, n), &info = t.info();
    const Argument none = Argument::real(t.type, 0);
    t.call(routine(t, "stedcx"),
           {rocblas_evect_tridiagonal, rocblas_erange_all, n, none, none, 0, 0, d, e, count, w, c, info});
    t.expect({}, 0, [&](Index b) {
      const Dense error = output(w, b) - eigenvalues(input(d, b).on_diagonal(n, n, input(e, b)));
      for (const Z x : error.values) EXPECT_LE(std::abs(x), 0.6 * std::numeric_limits<float>::epsilon());
      output(c, b), count.fill(static_cast<double>(n)), info.fill(0);
    });
  });
}

TEST(Stebz, FindsValuesForWhichSteinFindsVectors) {
  trials("sdcz", 20, kPlainOnly, [](Trial& t) {
    const Index n = t.number >= 10 ? 45 + t.number : size_of(t, 70);
    const Tridiagonal m(t, n);
    const Part part(t, eigenvalues(m.whole), m.hard.scale, false, true);
    const bool by_blocks = t.number % 4 != 1;
    Array &count = each(t), &splits = each(t), &w = t.packed(n, m.d.type), &info = t.info();
    Array &blocks = t.packed(n, 'i'), &ends = t.packed(n, 'i');
    run(t, std::string("rocsolver_") + m.d.type + "stebz",
        {erange(part), by_blocks ? rocblas_eorder_blocks : rocblas_eorder_entire, n, Argument::real(t.type, part.low),
         Argument::real(t.type, part.high), part.il, part.iu, Argument::real(t.type, 0), m.d, m.e, count, splits, w,
         blocks, ends, info});
    ASSERT_EQ(number(count, 0), part.count);
    EXPECT_EQ(number(info, 0), 0);
    const Dense values = output(w, 0, part.count) / m.hard.scale;
    output(blocks, 0, part.count), output(ends, 0, static_cast<Index>(number(splits, 0)));
    t.expect({}, 0, [&](Index) {
      Dense sorted = values;
      if (by_blocks)
        std::ranges::sort(sorted.values.begin(), sorted.values.end() - 1, {}, [](Z x) { return x.real(); });
      expect_eigenpairs(m.whole, sorted, part.first, {}, m.hard);
    });
    if (!by_blocks) return;

    Array &z = t.matrix(n, n), &failures = t.packed(n, 'i');
    run(t, routine(t, "stein"),
        {n, m.d, n == 1 ? t.packed(1, m.d.type) : m.e, count, w, blocks, ends, z, failures, info});
    t.expect({}, 0, [&](Index b) {
      const Dense vectors = output(z, b, part.count);
      expect_small("T Z - Z W", m.whole * vectors - vectors * values.on_diagonal(part.count, part.count),
                   m.whole.norm(), m.hard.epsilon);
      expect_orthonormal("Z", vectors, t.type);
      // Eigenvalues that were rounded to subnormal numbers may be too rough to count as converged.
      if (m.hard.kind == Hardness::subnormal)
        output(failures, b), output(info, b);
      else
        store(failures, b, Dense(1, part.count));
    });
  });
}

/// Expects stein's vectors, for the values that stebz finds to this tolerance, to be converged and orthonormal.
void check_stein(Trial& t, Array& d, Array& e, double tolerance) {
  const Index n = d.cols;
  const Argument zero = Argument::real(t.type, 0);
  Array &count = each(t), &w = t.packed(n), &blocks = t.packed(n, 'i'), &ends = t.packed(n, 'i'), &info = t.info();
  t.call(routine(t, "stebz"), {rocblas_erange_all, rocblas_eorder_blocks, n, zero, zero, 0, 0,
                               Argument::real(t.type, tolerance), d, e, count, each(t), w, blocks, ends, info});
  ASSERT_EQ(number(count, 0), n);
  const Dense whole = input(d, 0).on_diagonal(n, n, input(e, 0)), values = output(w, 0).on_diagonal(n, n);
  output(blocks, 0), output(ends, 0);
  Array& z = t.matrix(n, n);
  t.call(routine(t, "stein"), {n, d, e, count, w, blocks, ends, z, t.packed(n, 'i'), info});
  EXPECT_EQ(number(info, 0), 0);
  const Dense vectors = output(z, 0);
  expect_small("T Z - Z W", whole * vectors - vectors * values, whole.norm(), epsilon(t.type) + tolerance / 30);
  expect_orthonormal("Z", vectors, t.type);
}

TEST(Stein, SurvivesTheGrowthInGluedMatrices) {
  trials("sd", 3, kPlainOnly, [](Trial& t) {
    const Index n = t.number == 0 ? 27 : 45;
    const double glue = std::array{1e-3, 10 * epsilon(t.type), 1000 * epsilon(t.type)}[t.number];
    check_stein(t, t.packed(n).fill(1), t.packed(n - 1).transform([&](Index, Index j, Z) { return j % 2 ? 1 : glue; }),
                0);
  });
}

TEST(Stein, KeepsTheVectorsOfGradedMatricesOrthogonal) {
  trials("sd", 6, kPlainOnly, [](Trial& t) {
    const Index n = t.number == 0 && t.type == 's' ? 130 : 24;
    const double decades = t.type == 's' ? 36 : 300, tolerance = t.number < 4 ? 0 : std::sqrt(epsilon(t.type));
    const auto valley = [&](Index j) { return std::pow(10, decades * (std::abs(2.0 * j / n - 1) - 1)); };
    const auto scattered = [&](Index, Index, Z x) { return std::pow(10, -decades * std::abs(x)); };
    Array &d = t.packed(n), &e = t.packed(n - 1);
    if (t.number % 4 == 0) {
      d.transform([&](Index, Index j, Z) { return valley(j); });
      e.transform([&](Index, Index j, Z) { return 0.3 * valley(j); });
    } else {
      d.transform(scattered), e.transform(scattered).at(0, 0) = 1;
    }
    check_stein(t, d, e, tolerance);
  });
}

TEST(Stein, ConvergesFromRoughValues) {
  trials("sd", 3, kPlainOnly, [](Trial& t) {
    const double tolerance = std::pow(epsilon(t.type), 0.4 + 0.15 * t.number);
    check_stein(t, t.packed(20).fill(2), t.packed(19).fill(-1), tolerance);
  });
}

TEST(Stein, ReportsAValueThatIsNoNumber) {
  trials("sd", 1, kPlainOnly, [](Trial& t) {
    Array &w = t.packed(2).fill(1), &failures = t.packed(2, 'i'), &info = t.info();
    w.at(0, 1) = kNan;
    t.call(routine(t, "stein"), {2, t.packed(2).fill(2), t.packed(1).fill(1), each(t).fill(2), w,
                                 t.packed(2, 'i').fill(1), t.packed(2, 'i').fill(2), t.matrix(2, 2), failures, info});
    EXPECT_EQ(number(info, 0), 1);
    EXPECT_EQ(number(failures, 0), 2);
  });
}

TEST(Stebz, SplitsAndNumbersBlocksAsLapack) {
  trials("d", 8, kPlainOnly, [](Trial& t) {
    const Index n = 40, order = t.number / 3 % 2;
    Array &d = t.packed(n),
          &e = t.packed(n - 1).transform([](Index, Index j, Z value) { return j % 9 < 2 ? value * 1e-20 : value; });
    Array &count = each(t), &splits = each(t), &w = t.packed(n).fill(0), &info = t.info();
    Array &blocks = t.packed(n, 'i').fill(0), &ends = t.packed(n, 'i').fill(0);
    const double low = -0.5, high = 0.75, tolerance = t.number < 6 ? 0 : 0.1;
    t.call(routine(t, "stebz"), {rocblas_erange_all + t.number % 3, rocblas_eorder_blocks + order, n,
                                 Argument::real('d', low), Argument::real('d', high), 7, 31,
                                 Argument::real('d', tolerance), d, e, count, splits, w, blocks, ends, info});
    t.expect({&w}, 8, [&](Index b) {
      std::vector<double> x = reals(input(d, b)), y = reals(input(e, b)), values(n), work(4 * n);
      std::vector<int> numbers(n), last_rows(n), integers(3 * n);
      int found = 0, pieces = 0;
      info.at(b, 0) = lapack(dstebz_, {"AVI"[t.number % 3], "BE"[order], n, &low, &high, 7, 31, &tolerance, x, y,
                                       &found, &pieces, values, numbers, last_rows, work, integers});
      count.at(b, 0) = found, splits.at(b, 0) = pieces;
      std::copy_n(values.begin(), found, w.data(b)), std::copy_n(numbers.begin(), found, blocks.data(b));
      std::copy_n(last_rows.begin(), pieces, ends.data(b));
    });
  });
}

/// A Cholesky factor, or the well-conditioned matrix that it stands for.
Array& definite(Trial& t, Index n, rocblas_fill uplo, bool factored) {
  Array& b = Hardness(t, Hardness::zero).fill(t.matrix(n, n), 'P');
  for (Index k = 0; factored && k < t.count; ++k) lapack(zpotrf_, {letter(uplo), n, b.data(k), b.step});
  return b.keep(uplo);
}

TEST(Sygst, MatchesLapack) {
  trials("sdcz", 18, kBatches, [](Trial& t) {
    const Index n = size_of(t, 80), form = t.number / 3 % 3;
    const rocblas_fill uplo = t.fill();
    Array &a = Hardness(t, Hardness::random).fill(t.matrix(n, n), 'H').keep(uplo), &l = definite(t, n, uplo, true);
    run(t, routine(t, t.number < 9 ? "sygst" : "sygs2"), {rocblas_eform_ax + form, uplo, n, a, l});
    t.expect({&a}, 30 + n,
             [&](Index b) { lapack(zhegst_, {form + 1, letter(uplo), n, a.data(b), a.step, l.data(b), l.step}); });
  });
}

/// Calls the driver whose name ends in `method`, for the standard problem or a generalised one, and checks its results.
void check_driver(Trial& t, const std::string& method, bool generalised, Index n, const Hardness& hard) {
  const bool in_place = method == "dx_inplace", ranged = method.ends_with('x') || in_place, jacobi = method == "j";
  const rocblas_fill uplo = t.fill();
  const rocblas_evect evect = t.number % 5 == 4 ? kValues : kVectors;
  const Index form = t.draw(0, 2), order = evect == kVectors ? n : 0;
  Array &a = hard.fill(t.matrix(n, n), 'H').keep(uplo), &other = definite(t, generalised ? n : 0, uplo, false);
  const bool indefinite = generalised && t.count > 1 && n > 0;
  if (indefinite) other.at(1, n / 2, n / 2) = -1;

  // Each generalised problem has the eigenvalues of a standard one.
  const auto standard = [&](Index b) {
    Dense c = input(a, b).hermitian(uplo) / hard.scale, l = input(other, b).hermitian(uplo);
    if (generalised) lapack(zpotrf_, {'L', n, l, l.ld()}), lapack(zhegst_, {form + 1, 'L', n, c, c.ld(), l, l.ld()});
    return std::pair(c.hermitian(kLower), l.triangle(kLower));
  };
  Part part(t, ranged ? eigenvalues(standard(0).first) : Dense(1, n), hard.scale, false, t.count == 1);
  if (!ranged) part.first = 0, part.count = n;
  Array &w = strided(t, n, real_type(t.type)), &e = strided(t, method.empty() || method == "d" ? n : 0, w.type);
  Array &z = ranged && !in_place ? t.matrix(order, part.kind == 2 ? part.count : n) : a,
        &failures = strided(t, method == "x" ? order : 0, 'i');
  Array &count = each(t), &info = t.info(), &residual = each(t, w.type);
  count.on_host = in_place;

  // With a tolerance above epsilon, Jacobi's routines rotate every matrix.
  const Argument tolerance = Argument::real(t.type, jacobi && t.draw(0, 1) == 1 ? 1.01 * epsilon(t.type) : 0);
  std::vector<Argument> list;
  const auto add = [&](bool wanted, const std::vector<Argument>& more) {
    if (wanted) list.insert(list.end(), more.begin(), more.end());
  };
  add(generalised, {rocblas_eform_ax + form}), add(jacobi && !generalised, {rocblas_esort_ascending});
  add(true, {evect}), add(ranged, {erange(part)}), add(true, {uplo, n, a}), add(generalised, {other});
  add(ranged, {Argument::real(t.type, part.low), Argument::real(t.type, part.high), part.il, part.iu});
  add(method == "x" || in_place, {tolerance}), add(jacobi, {tolerance, residual, 60}), add(ranged || jacobi, {count});
  add(true, {w}), add(method.empty() || method == "d", {e}), add(&z != &a, {z}), add(method == "x", {failures});
  add(true, {info});
  run(t, routine(t, (generalised ? "sygv" : "syev") + method), list);

  t.expect({}, 0, [&](Index b) {
    const auto [c, l] = standard(b);
    output(other, b, -1, uplo), output(e, b);
    if (generalised) output(a, b, n, uplo);
    if (indefinite && b == 1) {
      EXPECT_EQ(number(info, b), n + n / 2 + 1);
      for (Array* array : {&w, &z, &failures, &count, &residual}) output(*array, b);
      return;
    }
    EXPECT_EQ(number(info, b), 0);
    if (ranged) EXPECT_EQ(number(count, b), part.count);
    if (jacobi) {
      EXPECT_LE(number(count, b), 30);
      EXPECT_LE(number(residual, b) / hard.scale, 2 * hard.epsilon * c.norm() * std::sqrt(n));
    }
    store(failures, b, Dense(1, std::min(failures.cols, part.count)));
    Dense vectors = order > 0 ? output(z, b, part.count) : Dense();
    // Back to the vectors y of the standard problem: L^H x, or L^-1 x for the third form.
    if (generalised && order > 0 && form < 2) vectors = l.adjoint() * vectors;
    for (Index i = 0; generalised && form == 2 && i < order; ++i) {
      for (Index j = 0; j < part.count; ++j) {
        for (Index k = 0; k < i; ++k) vectors(i, j) -= l(i, k) * vectors(k, j);
        vectors(i, j) /= l(i, i);
      }
    }
    expect_eigenpairs(c, output(w, b, part.count) / hard.scale, part.first, vectors, hard);
  });
}

TEST(Syevd, Residual) {
  trials("sdcz", 20, kBatches, [](Trial& t) {
    check_driver(t, std::array{"", "d", "dj"}[t.number / 3 % 3], false, size_of(t, 110), Hardness(t));
  });
}

TEST(Syevd, TakesWideIndices) {
  trials("sdcz", 6, kBatches, [](Trial& t) {
    t.wide = true;
    check_driver(t, t.number < 3 ? "" : "d", false, size_of(t, 40), Hardness(t));
  });
}

TEST(Syevd, ManySmallProblems) {
  trials("sz", 2, kBatches, [](Trial& t) {
    t.set_count(t.number == 0 ? 300 : 18);
    check_driver(t, "d", false, t.number == 0 ? 5 : 35, Hardness(t, Hardness::random));
  });
}

TEST(Syevd, ManyPanels) {
  trials("d", 1, kPlainOnly, [](Trial& t) { check_driver(t, "d", false, 200, Hardness(t, Hardness::random)); });
}

TEST(Large, Syevd) {
  trials("dc", 1, kPlainOnly,
         [](Trial& t) { check_driver(t, "d", false, t.type == 'd' ? 530 : 400, Hardness(t, Hardness::random)); });
  trials("s", 1, kPlainOnly, [](Trial& t) { check_driver(t, "j", false, 200, Hardness(t, Hardness::random)); });
}

TEST(Syevx, Residual) {
  trials("sdcz", 13, kBatches, [](Trial& t) {
    check_driver(t, t.number == 12 ? "dx_inplace" : t.number % 2 ? "x" : "dx", false, size_of(t, 70), Hardness(t));
  });
}

TEST(Syevj, Residual) {
  trials("sdcz", 10, kBatches, [](Trial& t) { check_driver(t, "j", false, size_of(t, 53), Hardness(t)); });
}

TEST(Syevj, ManySmallProblems) {
  trials("sdz", 10, kBatches, [](Trial& t) {
    t.set_count(t.pick({16, 21}));
    check_driver(t, "j", false, size_of(t, t.number == 3 ? 32 : 13), Hardness(t));
  });
}

TEST(Syevj, HonoursItsToleranceAndItsSweeps) {
  trials("sdcz", 4, kBatches, [](Trial& t) {
    const Index n = 20, most = t.number % 2 ? 2 : 50;
    const double tolerance = 1e-3;
    if (t.number > 1) t.set_count(17);
    Array &a = Hardness(t, Hardness::random).fill(t.matrix(n, n), 'H'), &w = strided(t, n, real_type(t.type));
    Array &residual = each(t, w.type), &sweeps = each(t), &info = each(t);
    t.call(routine(t, "syevj"), {rocblas_esort_none, kVectors, kLower, n, a, Argument::real(t.type, tolerance),
                                 residual, most, sweeps, w, info});
    t.expect({}, 0, [&](Index b) {
      const auto frobenius = [](const Dense& x) {
        return Dense::of(1, 1,
                         [&](Index, Index) {
                           double sum = 0;
                           for (const Z value : x.values) sum += std::norm(value);
                           return std::sqrt(sum);
                         })
            .norm();
      };
      const Dense before = input(a, b), values = output(w, b);
      const double off = number(residual, b), norm = frobenius(before);
      EXPECT_EQ(number(info, b), most == 2 ? 1 : 0);
      EXPECT_EQ(off > tolerance * norm, most == 2);
      EXPECT_TRUE(most == 2 ? number(sweeps, b) == 2 : number(sweeps, b) > 2 && number(sweeps, b) < 7);
      // Rotations keep the norm. Without convergence A is left as it was.
      EXPECT_NEAR(std::hypot(off, frobenius(values)), norm, 100 * epsilon(t.type) * norm);
      if (most == 2) return;
      const Dense v = output(a, b);
      EXPECT_NEAR(frobenius(v.adjoint() * before * v - values.on_diagonal(n, n)), off, 200 * epsilon(t.type) * norm);
    });
  });
}

TEST(Sygv, Residual) {
  trials("sdcz", 19, kBatches, [](Trial& t) {
    const Hardness hard(t, t.pick({Hardness::random, Hardness::graded, Hardness::rank_deficient, Hardness::tiny}));
    check_driver(t, std::array{"", "d", "dj", "x", "dx", "j", "dx_inplace"}[t.number / 3], true, size_of(t, 50), hard);
  });
}

}  // namespace
}  // namespace rukh::test
