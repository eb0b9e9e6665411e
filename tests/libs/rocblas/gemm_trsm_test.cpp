// copy, gemm and trsm, on which everything else stands, at sizes that reach each of their tuned paths.
#include <array>

#include "libs/rocblas/reference.hpp"

namespace rukh::test {
namespace {

constexpr std::array kOperations = {kNone, kTranspose, kAdjoint};

void check_copy(Trial& t, Index n, Index incx, Index incy) {
  Array &x = t.vector(n, incx), &y = t.vector(n, incy);
  t.call("rocblas_?copy", {n, x, y});
  t.expect({&y}, 0, [&](Index b) { cblas_zcopy(n, x.data(b), incx, y.data(b), incy); });
}

TEST(Copy, AnyIncrements) {
  sweep("sdcz", 24, [](Trial& t) {
    const Index incx = t.pick({1, 1, 0, 2, -1, -3}), incy = t.increment();
    check_copy(t, t.size(3000), incx, incy);
  });
}

TEST(Copy, LongerThanTheCaches) {
  sweep("z", 1, [](Trial& t) { check_copy(t, 2'200'003, 1, 1); });
  sweep("s", 2, [](Trial& t) { check_copy(t, 600'001, 1, 1); });
}

void check_gemm(Trial& t, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k, Array& alpha,
                Array& beta) {
  Array &a = t.matrix(op_a, m, k), &b = t.matrix(op_b, k, n), &c = t.matrix(m, n);
  // What a zero scalar excludes must not be read.
  if (alpha.values[0] == 0.0) a.fill(kNan), b.fill(kNan);
  if (beta.values[0] == 0.0) c.fill(kNan);
  t.call("rocblas_?gemm", {op_a, op_b, m, n, k, alpha, a, b, beta, c});
  t.expect({&c}, sum_roundings(k), [&](Index p) {
    cblas_zgemm(CblasColMajor, cblas(op_a), cblas(op_b), m, n, k, alpha.data(0), a.data(p), a.step, b.data(p), b.step,
                beta.data(0), c.data(p), c.step);
  });
}

/// Trials 0 to 8 go through the transpositions.
void check_gemm(Trial& t, Index m, Index n, Index k) {
  Array& beta = t.any_scalar();
  check_gemm(t, kOperations[t.number % 3], kOperations[(t.number + t.number / 3) % 3], m, n, k, t.scalar({0.75, -0.5}),
             beta);
}

TEST(Gemm, SmallShapes) {
  sweep("sdcz", 72, [](Trial& t) {
    const auto [m, n, k] = std::array{t.size(70), t.size(70), t.size(70) - 1};
    check_gemm(t, m, n, k);
  });
}

TEST(Gemm, SeveralBlocksInEachDimension) {
  const auto check = [](Trial& t) {
    t.set_count(1);
    constexpr std::array<std::array<Index, 3>, 4> kShapes{
        {{531, 139, 141}, {133, 517, 130}, {131, 135, 789}, {256, 256, 128}}};
    const auto [m, n, k] = kShapes[(t.number + t.type) % 4];
    check_gemm(t, m, n, k);
  };
  sweep("sd", 9, check);
  sweep("cz", 5, check);
}

// Enough for a GPU's largest tile, in each layout. The product is checked through a random vector.
TEST(Large, Gemm) {
  sweep("sdcz", 4, [](Trial& t) {
    t.set_count(1);
    const Index m = is_complex(t.type) ? 764 : 1532, n = 1400, k = 701 + t.number % 2 * 3;
    const bool plain_a = t.number % 2 == 0, plain_b = t.number < 2;
    const rocblas_operation op_a = plain_a ? kNone : kAdjoint, op_b = plain_b ? kNone : kTranspose;
    Array &a = t.matrix(op_a, m, k), &b = t.matrix(op_b, k, n), &c = t.matrix(m, n), &x = t.vector(n, 1);
    t.call("rocblas_?gemm", {op_a, op_b, m, n, k, t.scalar(2.0), a, b, t.scalar(-1.0), c});
    t.expect({}, 0, [&](Index) {
      std::vector<Z> bx(k), residual(m);
      for (Index j = 0; j < n; ++j) {
        for (Index l = 0; l < k; ++l) bx[l] += (plain_b ? b.at(0, l, j) : b.at(0, j, l)) * x.at(0, j);
        for (Index i = 0; i < m; ++i) {
          const Z got = c.got[c.offset(0, i, j)];
          residual[i] += (got + c.at(0, i, j)) * x.at(0, j);
          c.at(0, i, j) = got;
        }
      }
      for (Index i = 0; i < m; ++i) {
        for (Index l = 0; l < k; ++l) residual[i] -= 2.0 * (plain_a ? a.at(0, i, l) : std::conj(a.at(0, l, i))) * bx[l];
        ASSERT_LE(std::abs(residual[i]), 8 * epsilon(t.type) * k * std::sqrt(n)) << "row " << i;
      }
    });
  });
}

// A GPU cuts long sums into slices, in memory that belongs to the handle.
TEST(Large, LongSumsOnTwoStreamsOfOneHandle) {
  constexpr int kDepth = 200'000, kOrder = 4, kCalls = 16;
  const std::vector<double> ones(kOrder * kDepth, 1);
  const auto operand = device_memory(ones.size() * sizeof(double));
  std::array<double, kCalls * kOrder * kOrder> sums{};
  const auto results = device_memory(sizeof(sums));
  const auto* a = static_cast<double*>(operand.get());
  ASSERT_EQ(hipMemcpy(operand.get(), ones.data(), ones.size() * sizeof(double), hipMemcpyDefault), hipSuccess);
  rocblas_handle handle = nullptr;
  ASSERT_EQ(rocblas_create_handle(&handle), rocblas_status_success);
  std::array<hipStream_t, 2> streams{};
  for (hipStream_t& stream : streams) ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);

  const double one = 1, zero = 0;
  for (int call = 0; call < kCalls; ++call) {
    ASSERT_EQ(rocblas_set_stream(handle, streams[call % 2]), rocblas_status_success);
    ASSERT_EQ(rocblas_dgemm(handle, kNone, kTranspose, kOrder, kOrder, kDepth - 1000 * call, &one, a, kOrder, a, kOrder,
                            &zero, static_cast<double*>(results.get()) + call * kOrder * kOrder, kOrder),
              rocblas_status_success);
  }
  ASSERT_EQ(hipMemcpy(sums.data(), results.get(), sizeof(sums), hipMemcpyDefault), hipSuccess);
  for (int i = 0; i < kCalls * kOrder * kOrder; ++i) ASSERT_EQ(sums[i], kDepth - i / (kOrder * kOrder) * 1000) << i;
  EXPECT_EQ(rocblas_destroy_handle(handle), rocblas_status_success);
  for (hipStream_t stream : streams) EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}

TEST(Gemm, SkinnyShapes) {
  sweep("sdcz", 10, [](Trial& t) {
    t.set_count(1);
    constexpr std::array<std::array<Index, 3>, 5> kShapes{
        {{130, 16, 4500}, {7, 5, 40'000}, {4201, 3, 40}, {9, 4301, 33}, {300, 290, 2}}};
    const auto [m, n, k] = kShapes[t.number % 5];
    check_gemm(t, m, n, k);
  });
}

TEST(Gemm, OneLongOperandInEveryTransposition) {
  for (const bool tall : {true, false}) {
    sweep("sd", 9, [&](Trial& t) {
      t.set_count(1);
      check_gemm(t, tall ? 1100 : 9, tall ? 9 : 1100, 300);
    });
  }
}

TEST(Gemm, FewRowsOrColumnsInEveryTransposition) {
  sweep("sdcz", 45, [](Trial& t) {
    t.set_count(1);
    const auto [few, others, k] = std::array{t.size(7), t.size(60), 30 + t.size(2500)};
    t.draw(0, 1) == 0 ? check_gemm(t, few, others, k) : check_gemm(t, others, few, k);
  });
}

TEST(Gemm, ManySmallProblems) {
  sweep("sdcz", 6, [](Trial& t) {
    const Index n = std::array{16, 2, 8, 5, 32, 17}[t.number];
    t.set_count(n == 2 && t.type == 's' ? 66'001 : 2000 / n + 1);
    check_gemm(t, n, n, n);
  });
}

TEST(Gemm, TinyProblemsInEveryTransposition) {
  sweep("sdcz", 18, [](Trial& t) {
    t.set_count(19);
    const auto [m, n, k] = std::array{t.size(6), t.size(6), t.size(9)};
    check_gemm(t, m, n, k);
  });
}

TEST(Gemm, OneEntryInEveryTransposition) {
  sweep("dc", 9, [](Trial& t) { check_gemm(t, 1, 1, t.draw(25, 5000)); });
}

TEST(Gemm, ZeroScalarsExcludeTheirOperands) {
  sweep("sdcz", 24, [](Trial& t) {
    const Index n = t.number < 12 ? 5 : 67;
    const auto [alpha, beta] = std::array<std::array<double, 2>, 4>{{{1, 0}, {0, 1}, {0, 0}, {0, 2}}}[t.number / 3 % 4];
    Array& scale = t.scalar(alpha);
    check_gemm(t, kNone, kNone, n, n, n, scale, t.scalar(beta));
  });
}

TEST(Gemm, NanAndInfinityReachOnlyTheirRowsAndColumns) {
  sweep("sd", 12, [](Trial& t) {
    const auto [m, n, k] = std::array{t.size(90), t.size(90), t.size(90)};
    Array &a = t.matrix(m, k), &b = t.matrix(k, n).fill(1), &c = t.matrix(m, n);
    a.transform([&](Index i, Index j, Z) { return j < k - 1 ? 1 : i == 0 ? kNan : i == m - 1 ? INFINITY : 1; });
    t.call("rocblas_?gemm", {kNone, kNone, m, n, k, t.scalar(1.0), a, b, t.scalar(0.0), c});
    c.transform([&](Index i, Index, Z) { return i == 0 ? kNan : i == m - 1 ? INFINITY : static_cast<double>(k); });
    t.expect({}, 0, [](Index) {});
  });
}

/// Trials 0 to 23 go through the sides, triangles, transpositions and diagonals.
void check_trsm(Trial& t, Index order, Index others, Array& alpha) {
  const int choice = (t.number * 7 + t.type) % 24;
  const rocblas_side side = choice % 2 ? rocblas_side_left : rocblas_side_right;
  const rocblas_fill uplo = choice / 2 % 2 ? kLower : kUpper;
  const rocblas_diagonal diag = choice / 4 % 2 ? rocblas_diagonal_unit : rocblas_diagonal_non_unit;
  const rocblas_operation op = kOperations[choice / 8];
  const Index m = side == rocblas_side_left ? order : others, n = order + others - m;
  Array &a = well_conditioned(t.matrix(order, order)).keep(uplo, diag), &b = t.matrix(m, n);
  if (alpha.values[0] == 0.0) a.fill(kNan), b.fill(kNan);
  t.call("rocblas_?trsm", {side, uplo, op, diag, m, n, alpha, a, b});
  t.expect({&b}, sum_roundings(order), [&](Index p) {
    cblas_ztrsm(CblasColMajor, cblas(side), cblas(uplo), cblas(op), cblas(diag), m, n, alpha.data(0), a.data(p), a.step,
                b.data(p), b.step);
  });
}

TEST(Trsm, SmallShapes) {
  sweep("sdcz", 48, [](Trial& t) {
    const auto [order, others] = std::array{t.size(90), t.size(60)};
    check_trsm(t, order, others, t.scalar({0.75, -0.5}));
  });
}

TEST(Trsm, SeveralBlocks) {
  const auto check = [](Trial& t) {
    t.set_count(1);
    const auto [order, others] = std::array<std::array<Index, 2>, 3>{{{275, 131}, {541, 3}, {70, 777}}}[t.number % 3];
    check_trsm(t, order, others, t.scalar({0.75, -0.5}));
  };
  sweep("d", 24, check);
  sweep("scz", 6, check);
}

TEST(Trsm, ManySmallProblems) {
  sweep("sdcz", 3, [](Trial& t) {
    t.set_count(t.number == 0 && t.type == 's' ? 66'001 : 301);
    check_trsm(t, 2 + 7 * t.number, 1 + 2 * t.number, t.scalar(1.0));
  });
}

TEST(Trsm, TinyTriangles) {
  sweep("sdcz", 24, [](Trial& t) {
    t.set_count(19);
    const auto [order, others] = std::array{t.size(10), t.size(8)};
    check_trsm(t, order, others, t.scalar({0.75, -0.5}));
  });
  sweep("dc", 24, [](Trial& t) {
    t.set_count(1);
    check_trsm(t, t.draw(1, 3), 1100, t.any_scalar());
  });
}

TEST(Trsm, ZeroAlphaReadsNothing) {
  sweep("sdcz", 12, [](Trial& t) { check_trsm(t, t.number < 6 ? 5 : 150, 7, t.scalar(0.0)); });
}

}  // namespace
}  // namespace rukh::test
