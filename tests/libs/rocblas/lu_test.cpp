// rocSOLVER's LU family: factors, pivots and info against reference LAPACK, and solutions by their residuals.
#include <algorithm>
#include <array>

#include "libs/rocblas/reference.hpp"

namespace rukh::test {
namespace {

/// Reference LAPACK's factorisation of problem b, in place.
void reference_getrf(Array& a, Array& pivots, Array& info, Index b) {
  const int m = a.rows, n = a.cols, lda = a.step;
  std::vector<int> swaps(pivots.cols);
  int status = 0;
  zgetrf_(&m, &n, a.data(b), &lda, swaps.data(), &status);
  std::ranges::copy(swaps, pivots.data(b));
  info.at(b, 0) = status;
}

void check_against_lapack(Trial& t, const char* name, Array& a) {
  const Index steps = std::min(a.rows, a.cols);
  Array &pivots = t.pivots(steps), &info = t.info();
  t.call(name, {a.rows, a.cols, a, pivots, info});
  t.expect({&a}, 60.0 * steps, [&](Index b) { reference_getrf(a, pivots, info, b); });
}

/// For sizes at which rounding may break a near tie another way than in LAPACK: no multiplier exceeds the pivot, and
/// P A = L U, as seen through a random vector.
void check_by_residual(Trial& t, Index m, Index n) {
  const Index steps = std::min(m, n);
  Array &a = t.matrix(m, n), &pivots = t.pivots(steps), &info = t.info(), &x = t.vector(n, 1);
  t.call("rocsolver_?getrf", {m, n, a, pivots, info});
  t.expect({}, 0, [&](Index b) {
    std::vector<Z> residual(m), ux(steps);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) {
        residual[i] += a.at(b, i, j) * x.at(b, j);
        a.at(b, i, j) = a.got[a.offset(b, i, j)];
        if (i <= j) ux[i] += a.at(b, i, j) * x.at(b, j);
      }
    }
    for (Index j = 0; j < steps; ++j) {
      const auto row = static_cast<Index>((pivots.at(b, j) = pivots.got[pivots.offset(b, 0, j)]).real()) - 1;
      ASSERT_TRUE(row >= j && row < m) << "pivot " << j << " is " << row;
      std::swap(residual[j], residual[row]);
    }
    double multiplier = 0;
    for (Index j = 0; j < steps; ++j) {
      residual[j] -= ux[j];
      for (Index i = j + 1; i < m; ++i) {
        residual[i] -= a.at(b, i, j) * ux[j];
        multiplier = std::max(multiplier, std::norm(a.at(b, i, j)));
      }
    }
    EXPECT_LE(multiplier, (is_complex(t.type) ? 2 : 1) * (1 + 8 * epsilon(t.type)));
    for (const Z r : residual)
      ASSERT_LE(std::abs(r), 4 * epsilon(t.type) * (steps + 4) * std::sqrt(n)) << m << " by " << n;
    info.at(b, 0) = 0;
  });
}

TEST(Getrf, MatchesLapack) {
  sweep("sdcz", 48, [](Trial& t) {
    const Index most = real_type(t.type) == 's' ? 40 : 130;
    const Index m = t.size(most), n = t.number % 4 < 2 ? m : t.size(most);
    check_against_lapack(t, t.number < 6 ? "rocsolver_?getf2" : "rocsolver_?getrf", t.matrix(m, n));
  });
}

TEST(Getrf, MatchesLapackOverSeveralBlocks) {
  sweep("dz", 2, [](Trial& t) { check_against_lapack(t, "rocsolver_?getrf", t.matrix(301, 301 - 30 * t.number)); });
}

TEST(Getrf, LargeShapes) {
  sweep("sdcz", 6, [](Trial& t) {
    constexpr std::array<std::array<Index, 2>, 6> kShapes{
        {{777, 777}, {5003, 45}, {40, 2100}, {290, 530}, {256, 256}, {65, 65}}};
    if (t.number == 4) t.set_count(9);
    check_by_residual(t, kShapes[t.number][0], kShapes[t.number][1]);
  });
  sweep("d", 1, [](Trial& t) { check_by_residual(t, 1500, 1500); });
  sweep("s", 1, [](Trial& t) { check_by_residual(t, 70'001, 19); });
}

// A GPU spreads these over ever more multiprocessors, in ever narrower panels.
TEST(Large, TallPanels) {
  sweep("sdcz", 4, [](Trial& t) {
    const Index m = std::array{700, 9001, 20'011, 40'009}[t.number];
    t.set_count(m < 1000 ? 20 : 1);
    check_by_residual(t, m, 35);
  });
}

TEST(Large, EqualAndZeroPivotsFarApart) {
  sweep("sdcz", 2, [](Trial& t) {
    const Index m = 1500 + 7500 * t.number;
    t.set_count(1);
    // Column j is 1 in every 97th row from j on, but for column 5, which is zero.
    Array& a = t.matrix(m, 9).transform([](Index i, Index j, Z) { return j != 5 && (i + 40) % 97 == j; });
    check_against_lapack(t, "rocsolver_?getrf", a);
  });
}

TEST(Getrf, ManySmallProblems) {
  sweep("sdcz", 9, [](Trial& t) {
    const Index n = std::array{2, 1, 3, 8, 16, 21, 32, 48, 65}[t.number];
    t.set_count(n == 2 && t.type == 'd' ? 66'001 : 1500 / (n + 4) + 1);
    if (real_type(t.type) == 's')
      check_by_residual(t, n, n);
    else
      check_against_lapack(t, "rocsolver_?getrf", t.matrix(n, n));
  });
}

TEST(Getrf, ReportsTheFirstZeroPivotOfEachProblem) {
  sweep("sdcz", 18, [](Trial& t) {
    const Index n = t.pick({4, 16, 31, real_type(t.type) == 's' ? 40 : 150});
    if (t.number % 6 == 1) t.set_count(37);
    Array& a = t.matrix(n, n);
    for (Index b = 0; b < t.count; b += 2) {
      for (const Index column : {t.draw(0, n - 1), t.draw(0, n - 1)}) std::fill_n(&a.at(b, 0, column), n, 0);
    }
    check_against_lapack(t, "rocsolver_?getrf", a);
  });
}

TEST(Getrf, TakesTheFirstOfEqualPivots) {
  sweep("sdcz", 6, [](Trial& t) {
    const Index n = std::array{200, 7, 16, 33, 65, 3}[t.number];
    if (t.number % 3 != 0) t.set_count(21);
    // All ones has a zero second pivot; a column of ones beside the identity has ties at every step.
    Array& a = t.matrix(n + 300 * (t.number == 3), n).transform([&](Index i, Index j, Z) {
      return t.number == 1 || j == 0 || i == j ? 1 : 0;
    });
    check_against_lapack(t, "rocsolver_?getrf", a);
  });
}

TEST(Getrf, ScalesWithTheMatrix) {
  sweep("sdcz", 8, [](Trial& t) {
    const Index n = t.number < 4 ? 9 : 36;
    if (t.number % 4 > 1) t.set_count(19);
    const double scale = std::ldexp(1, (real_type(t.type) == 's' ? 100 : 960) * (t.number % 2 ? 1 : -1));
    Array &a = t.matrix(n, n).transform([&](Index, Index, Z value) { return value * scale; }), &pivots = t.pivots(n),
          &info = t.info();
    t.call("rocsolver_?getrf", {n, n, a, pivots, info});
    a.transform([&](Index, Index, Z value) { return value / scale; });
    for (Index b = 0; b < t.count; ++b) {
      for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i <= j; ++i) a.got[a.offset(b, i, j)] /= scale;
      }
    }
    t.expect({&a}, 60.0 * n, [&](Index b) { reference_getrf(a, pivots, info, b); });
  });
}

TEST(Getrf, DividesBySubnormalPivots) {
  sweep("sdcz", 6, [](Trial& t) {
    const Index n = t.number < 3 ? 4 : 100;
    if (t.number == 1) t.set_count(19);
    const double tiny = real_type(t.type) == 's' ? 0x1p-140 : 0x1p-1060;
    Array& a = t.matrix(n, n).transform([&](Index i, Index j, Z) { return j > 0 ? i == j : i == 0 ? 4 * tiny : tiny; });
    check_against_lapack(t, "rocsolver_?getrf", a);
  });
}

TEST(Getrf, NanGivesPivotsInRange) {
  sweep("sdcz", 8, [](Trial& t) {
    const Index n = t.pick({8, 30, 70, 300});
    if (n < 300) t.set_count(t.pick({1, 19}));
    Array &a = t.matrix(n, n), &pivots = t.pivots(n);
    a.transform([&](Index i, Index j, Z value) {
      return t.number % 2 ? kNan : i != j + 1 ? value : j % 2 ? kNan : INFINITY;
    });
    t.call("rocsolver_?getrf", {n, n, a, pivots, t.info()});
    for (Index b = 0; b < t.count; ++b) {
      for (Index j = 0; j < n; ++j) {
        const double pivot = pivots.got[pivots.offset(b, 0, j)].real();
        ASSERT_TRUE(pivot > j && pivot <= n) << "pivot " << j + 1 << " is " << pivot;
      }
    }
  });
}

void check_without_pivoting(Trial& t, Index m, Index n) {
  // LAPACK swaps no rows of a matrix whose diagonal dominates its columns.
  Array& a =
      t.matrix(m, n).transform([&](Index i, Index j, Z value) { return i == j ? value + 2.0 * m + 2.0 : value; });
  Array &info = t.info(), &unused = t.pivots(std::min(m, n));
  t.call(t.number < 6 ? "rocsolver_?getf2_npvt" : "rocsolver_?getrf_npvt", {m, n, a, info});
  t.expect({&a}, sum_roundings(m), [&](Index b) { reference_getrf(a, unused, info, b); });
}

TEST(Getrf, WithoutPivoting) {
  sweep("sdcz", 24, [](Trial& t) {
    const Index m = t.number == 12 ? 300 : t.size(100), n = t.number % 2 ? t.size(100) : m;
    if (t.number > 20) t.set_count(19);
    check_without_pivoting(t, m, n);
  });
}

// A GPU factors a block of these beside the update by the one before.
TEST(Large, WithoutPivoting) {
  sweep("z", 2, [](Trial& t) {
    t.set_count(1);
    t.number == 0 ? check_without_pivoting(t, 2600, 530) : check_without_pivoting(t, 300, 13'000);
  });
}

TEST(Getrf, WithoutPivotingReportsAZeroPivot) {
  sweep("sdcz", 6, [](Trial& t) {
    const Index n = t.number < 3 ? 6 : 90, zero = n - 3;
    Array &a = t.matrix(n, n).transform([&](Index i, Index j, Z) { return j == zero ? i > j : i == j; }),
          &info = t.info();
    t.call("rocsolver_?getrf_npvt", {n, n, a, info});
    t.expect({}, 0, [&](Index b) { info.at(b, 0) = static_cast<double>(zero + 1); });
  });
}

/// Expects op(A) X = B to LAPACK's backward error, where B has been replaced by X, and takes X as the right answer.
void accept_solution(rocblas_operation op, Array& a, Array& rhs, Index b) {
  const Z one = 1, minus_one = -1;
  const Z* x = &rhs.got[b * rhs.stride];
  cblas_zgemm(CblasColMajor, cblas(op), CblasNoTrans, a.rows, rhs.cols, a.rows, &minus_one, a.data(b), a.step, x,
              rhs.step, &one, rhs.data(b), rhs.step);
  for (Index j = 0; j < rhs.cols; ++j) {
    const Z* column = x + j * rhs.step;
    const double bound = 4 * epsilon(a.type) * a.rows * cblas_dzasum(a.rows, column, 1);
    EXPECT_LE(cblas_dzasum(a.rows, &rhs.at(b, 0, j), 1), bound) << "order " << a.rows << ", column " << j;
    std::copy_n(column, a.rows, &rhs.at(b, 0, j));
  }
}

TEST(Getrs, SolvesWithLapacksFactors) {
  sweep("sdcz", 21, [](Trial& t) {
    const bool is_tiny = t.number >= 18;  // on a GPU, a thread takes each of so many columns
    if (is_tiny) t.set_count(701);
    const auto [n, nrhs] = is_tiny ? std::array<Index, 2>{t.draw(2, 16), 3} : std::array{t.size(140), t.size(40)};
    const rocblas_operation op = std::array{kNone, kTranspose, kAdjoint}[is_tiny ? t.number % 3 : t.number / 6];
    Array &lu = t.matrix(n, n), &pivots = t.pivots(n), &rhs = t.matrix(n, nrhs), &info = t.info();
    Array a = lu;
    for (Index b = 0; b < t.count; ++b) reference_getrf(lu, pivots, info, b);
    lu.transform([](Index, Index, Z value) { return value; });
    t.call("rocsolver_?getrs", {op, n, nrhs, lu, pivots, rhs});
    t.expect({}, 0, [&](Index b) { accept_solution(op, a, rhs, b); });
  });
}

TEST(Gesv, SolvesTheRegularSystemsAndLeavesTheSingular) {
  sweep("sdcz", 18, [](Trial& t) {
    t.wide = false;
    const auto [n, nrhs] = std::array{t.size(real_type(t.type) == 's' ? 40 : 140), t.size(20)};
    Array &a = t.matrix(n, n), &pivots = t.pivots(n), &rhs = t.matrix(n, nrhs), &info = t.info();
    if (t.count > 1) std::fill_n(&a.at(1, 0, n / 2), n, 0);
    t.call("rocsolver_?gesv", {n, nrhs, a, pivots, rhs, info});
    t.expect({&a}, 60.0 * n, [&](Index b) {
      if (b != 1) accept_solution(kNone, a, rhs, b);
      reference_getrf(a, pivots, info, b);
    });
  });
}

}  // namespace
}  // namespace rukh::test
