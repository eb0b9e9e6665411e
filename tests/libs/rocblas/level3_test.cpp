// Level 3 beyond gemm and trsm, and the _ex products, against reference BLAS or a plain loop.
#include <algorithm>
#include <array>
#include <utility>

#include "libs/rocblas/reference.hpp"

namespace rukh::test {
namespace {

/// Trial 12 has a large matrix, and trial 13 is a large batch. The later ones are batches of tiny problems, which do
/// not fill their last group of lanes.
constexpr int kTrials = 24;

/// The order of the special matrix, and the other dimension.
std::array<Index, 2> shape(Trial& t, Index large) {
  if (t.number == 12) return {large, 9};
  if (t.number < 12) return {t.size(110), t.size(70)};
  t.set_count(t.number == 13 ? 150 : 19);
  return {t.size(12), t.size(12)};
}

Array& alpha_for(Trial& t, char type = 0) { return t.number != 12 ? t.any_scalar(type) : t.scalar({0.5, 1}, type); }

/// Fills with NaN what `factor` excludes if it is zero.
void poison(const Array& factor, std::initializer_list<Array*> arrays) {
  for (Array* array : arrays) {
    if (factor.values[0] == 0.0) array->fill(kNan);
  }
}

Z element(Array& a, rocblas_operation op, Index b, Index i, Index j) {
  return op == kNone ? a.at(b, i, j) : op == kTranspose ? a.at(b, j, i) : std::conj(a.at(b, j, i));
}

/// C := alpha op(A) op(B) + beta C for problem p.
void reference_gemm(Index p, rocblas_operation op_a, rocblas_operation op_b, Z alpha, Array& a, Array& b, Z beta,
                    Array& c) {
  cblas_zgemm(CblasColMajor, cblas(op_a), cblas(op_b), c.rows, c.cols, op_a == kNone ? a.cols : a.rows, &alpha,
              a.data(p), a.step, b.data(p), b.step, &beta, c.data(p), c.step);
}

/// The same in one triangle.
void reference_gemmt(Index p, rocblas_fill uplo, rocblas_operation op_a, rocblas_operation op_b, Z alpha, Array& a,
                     Array& b, Z beta, Array& c) {
  const std::vector<Z> before(c.data(p), c.data(p) + c.stride);
  reference_gemm(p, op_a, op_b, alpha, a, b, beta, c);
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      if (uplo == kLower ? i < j : i > j) c.at(p, i, j) = before[c.offset(0, i, j)];
    }
  }
}

TEST(Gemmt, MatchesBlas) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const auto [n, k] = shape(t, 333);
    const auto [op_a, op_b] = std::array{t.operation(), t.operation()};
    const rocblas_fill uplo = t.fill();
    Array &a = t.matrix(op_a, n, k), &b = t.matrix(op_b, k, n), &c = t.matrix(n, n), &alpha = alpha_for(t),
          &beta = t.any_scalar();
    poison(alpha, {&a, &b}), poison(beta, {&c});
    t.call("rocblas_?gemmt", {uplo, op_a, op_b, n, k, alpha, a, b, beta, c});
    t.expect({&c}, sum_roundings(k),
             [&](Index p) { reference_gemmt(p, uplo, op_a, op_b, alpha.values[0], a, b, beta.values[0], c); });
  });
}

/// `kind` is k, kx or 2k.
void check_rank_k(Trial& t, bool hermitian, const std::string& kind, std::array<Index, 2> sizes) {
  const auto [n, k] = sizes;
  const rocblas_operation mirrored = hermitian ? kAdjoint : kTranspose;
  const rocblas_operation op = is_complex(t.type) ? t.pick({kNone, mirrored}) : t.operation(),
                          other = op == kNone ? mirrored : kNone;
  const rocblas_fill uplo = t.fill();
  const char weight = hermitian ? real_type(t.type) : t.type;
  Array &a = t.matrix(op, n, k), &b = kind == "k" ? a : t.matrix(op, n, k), &c = t.matrix(n, n);
  Array &alpha = alpha_for(t, kind == "k" ? weight : t.type), &beta = t.any_scalar(weight);
  poison(alpha, {&a, &b}), poison(beta, {&c});
  const std::string name = (hermitian ? "rocblas_?her" : "rocblas_?syr") + kind;
  if (kind == "k")
    t.call(name, {uplo, op, n, k, alpha, a, beta, c});
  else
    t.call(name, {uplo, op, n, k, alpha, a, b, beta, c});
  t.expect({&c}, 2 * sum_roundings(k), [&](Index p) {
    const Z scale = alpha.values[0];
    reference_gemmt(p, uplo, op, other, scale, a, b, beta.values[0], c);
    if (kind == "2k") reference_gemmt(p, uplo, op, other, hermitian ? std::conj(scale) : scale, b, a, 1, c);
    for (Index i = 0; hermitian && (scale != 0.0 || beta.values[0] != 1.0) && i < n; ++i) {
      c.at(p, i, i).imag(0);
      ASSERT_EQ(c.got[c.offset(p, i, i)].imag(), 0);
    }
  });
}

TEST(Syrk, AndItsRelativesMatchBlas) {
  for (const char* kind : {"k", "kx", "2k"}) {
    sweep("sdcz", kTrials, [&](Trial& t) { check_rank_k(t, false, kind, shape(t, 200)); });
    sweep("cz", kTrials, [&](Trial& t) { check_rank_k(t, true, kind, shape(t, 200)); });
  }
}

TEST(Syrk, FarFromSquare) {
  sweep("sdcz", 12, [](Trial& t) {
    t.set_count(1);
    constexpr std::array<std::array<Index, 2>, 6> kShapes{
        {{1, 3000}, {5, 1500}, {13, 300}, {9, 5000}, {170, 1}, {150, 50}}};
    const bool hermitian = is_complex(t.type) && t.draw(0, 1) == 1;
    check_rank_k(t, hermitian, t.number < 6 ? "k" : "2k", kShapes[t.number % 6]);
  });
}

TEST(Symm, MatchesBlas) {
  for (const bool hermitian : {false, true}) {
    sweep(hermitian ? "cz" : "sdcz", kTrials + 4, [&](Trial& t) {
      constexpr std::array<std::array<Index, 2>, 4> kShapes{{{270, 2}, {270, 2}, {265, 60}, {30, 130}}};
      const auto [order, others] =
          t.number >= kTrials ? kShapes[t.number - kTrials] : shape(t, t.type == 'c' ? 1030 : 530);
      const rocblas_side side = t.side();
      const rocblas_fill uplo = t.fill();
      const Index m = side == rocblas_side_left ? order : others, n = order + others - m;
      Array &a = t.matrix(order, order).keep(uplo), &b = t.matrix(m, n), &c = t.matrix(m, n), &alpha = alpha_for(t),
            &beta = t.any_scalar();
      poison(alpha, {&a, &b}), poison(beta, {&c});
      t.call(hermitian ? "rocblas_?hemm" : "rocblas_?symm", {side, uplo, m, n, alpha, a, b, beta, c});
      t.expect({&c}, sum_roundings(order), [&](Index p) {
        (hermitian ? cblas_zhemm : cblas_zsymm)(CblasColMajor, cblas(side), cblas(uplo), m, n, alpha.data(0), a.data(p),
                                                a.step, b.data(p), b.step, beta.data(0), c.data(p), c.step);
      });
    });
  }
}

void check_trmm(Trial& t, Index order, Index others, bool may_overwrite = true) {
  const rocblas_side side = t.side();
  const rocblas_fill uplo = t.fill();
  const rocblas_operation op = t.operation();
  const rocblas_diagonal diag = t.diagonal();
  const Index m = side == rocblas_side_left ? order : others, n = order + others - m;
  Array &a = t.matrix(order, order).keep(uplo, diag), &b = t.matrix(m, n),
        &c = t.draw(0, 1) && may_overwrite ? b : t.matrix(m, n).fill(kNan), &alpha = alpha_for(t);
  poison(alpha, {&a, &b});
  t.call("rocblas_?trmm", {side, uplo, op, diag, m, n, alpha, a, b, c});
  t.expect({&c}, sum_roundings(order), [&](Index p) {
    for (Index j = 0; &b != &c && j < n; ++j) std::copy_n(&b.at(p, 0, j), m, &c.at(p, 0, j));
    cblas_ztrmm(CblasColMajor, cblas(side), cblas(uplo), cblas(op), cblas(diag), m, n, alpha.data(0), a.data(p), a.step,
                c.data(p), c.step);
  });
}

TEST(Trmm, MatchesBlasInAndOutOfPlace) {
  sweep("sdcz", kTrials + 6, [](Trial& t) {
    const auto [order, others] = t.number >= kTrials ? std::array<Index, 2>{530, 5} : shape(t, 550);
    check_trmm(t, order, others);
  });
}

TEST(Trmm, ManyColumns) {
  sweep("sdcz", 13, [](Trial& t) {
    t.set_count(1);
    check_trmm(t, t.number == 12 ? 261 : 1 + t.number % 4, t.number == 12 ? 165 : 2100);
  });
}

TEST(Trmm, OneLargeTriangleOutOfPlace) {
  sweep("sz", 3, [](Trial& t) {
    t.form = Form::plain;
    t.set_count(1);
    check_trmm(t, std::array{1024, 850, 1100}[t.number], 3, false);
  });
}

TEST(Trmm, AnInfinityReachesOnlyTheRowsThatItIsAPartOf) {
  sweep("sd", 8, [](Trial& t) {
    const Index n = t.number % 4 == 3 ? 530 : 40, place = t.draw(1, n - 2);
    const rocblas_side side = t.side();
    const rocblas_fill uplo = t.fill();
    const bool left = side == rocblas_side_left;
    Array &a = t.matrix(n, n).fill(1).keep(uplo), &b = left ? t.matrix(n, 3) : t.matrix(3, n);
    b.transform([&](Index i, Index j, Z) { return (left ? i : j) == place ? HUGE_VAL : 1; });
    Array& c = t.number % 2 ? b : t.matrix(b.rows, b.cols);
    t.call("rocblas_?trmm", {side, uplo, kNone, rocblas_diagonal_non_unit, b.rows, b.cols, t.scalar(2.0), a, b, c});
    c.transform([&](Index i, Index j, Z) {
      const Index own = left ? i : j;
      if (left == (uplo == kLower)) return own >= place ? HUGE_VAL : 2.0 * (own + 1);
      return own <= place ? HUGE_VAL : 2.0 * (n - own);
    });
    t.expect({}, 0, [](Index) {});
  });
}

TEST(Trmm, WiderThanTheStagingMemory) {
  sweep("z", 1, [](Trial& t) { check_trmm(t, 4, 270'000); });
}

TEST(Trtri, MatchesBlasInAndOutOfPlace) {
  sweep("sdcz", kTrials, [](Trial& t) {
    t.wide = false;
    const Index n = shape(t, 270)[0];
    const rocblas_fill uplo = t.fill();
    const rocblas_diagonal diag = t.diagonal();
    Array &a = well_conditioned(t.matrix(n, n)).keep(uplo, diag),
          &inverse = t.draw(0, 1) ? a : t.matrix(n, n).fill(kNan);
    Array original = a;
    t.call("rocblas_?trtri", {uplo, diag, n, a, inverse});
    inverse.transform([](Index i, Index j, Z) { return i == j; });
    const Z one = 1;
    t.expect({&inverse}, sum_roundings(n), [&](Index p) {
      cblas_ztrsm(CblasColMajor, CblasLeft, cblas(uplo), CblasNoTrans, cblas(diag), n, n, &one, original.data(p),
                  a.step, inverse.data(p), inverse.step);
    });
  });
}

/// Sets each element of problem p to `value(i, j)`.
void assign(Array& c, Index p, const std::function<Z(Index i, Index j)>& value) {
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) c.at(p, i, j) = value(i, j);
  }
}

Z scaled(const Array& factor, Z value) { return factor.values[0] == 0.0 ? 0 : factor.values[0] * value; }

TEST(Geam, MatchesALoop) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const auto [m, n] = shape(t, 9000);
    const auto [op_a, op_b] = std::array{t.operation(), t.operation()};
    Array &a = t.matrix(op_a, m, n), &b = t.matrix(op_b, m, n), &c = op_a == kNone ? a : t.matrix(m, n),
          &alpha = alpha_for(t), &beta = t.any_scalar();
    poison(alpha, {&a}), poison(beta, {&b});
    t.call("rocblas_?geam", {op_a, op_b, m, n, alpha, a, beta, b, c});
    t.expect({&c}, 4, [&](Index p) {
      assign(c, p, [&](Index i, Index j) {
        return scaled(alpha, element(a, op_a, p, i, j)) + scaled(beta, element(b, op_b, p, i, j));
      });
    });
  });
}

TEST(Dgmm, MatchesALoop) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const auto [m, n] = shape(t, 9000);
    const rocblas_side side = t.side();
    Array &a = t.matrix(m, n), &x = t.vector(side == rocblas_side_left ? m : n, t.pick({1, 0, -2})),
          &c = t.matrix(m, n);
    t.call("rocblas_?dgmm", {side, m, n, a, x, c});
    t.expect({&c}, 2, [&](Index p) {
      assign(c, p, [&](Index i, Index j) { return a.at(p, i, j) * x.at(p, side == rocblas_side_left ? i : j); });
    });
  });
}

/// `types` are those of the inputs, the outputs and the scalars. Without them, the routine is hgemm.
void check_gemm_ex(Trial& t, const char* types, Index m, Index n, Index k) {
  const std::string_view letters = types ? types : "hhh";
  const auto [op_a, op_b] = std::array{t.operation(), t.operation()};
  Array &a = t.matrix(op_a, m, k), &b = t.matrix(op_b, k, n), &c = t.matrix(m, n, letters[1]),
        &d = !types || t.draw(0, 1) ? c : t.matrix(m, n, letters[1]);
  Array &alpha = t.type == 'y' ? t.scalar(-3.0, 'i') : alpha_for(t, letters[2]), &beta = t.any_scalar(letters[2]);
  if (t.type != 'y') poison(alpha, {&a, &b}), poison(beta, {&c});
  if (t.type == 'y' && k > 1024) a.fill(-127), b.fill(127);  // sums that no float holds
  if (types)
    t.call("rocblas_gemm_ex", {op_a, op_b, m, n, k, alpha, a.typed(), b.typed(), beta, c.typed(), d.typed(),
                               kBatchCount, datatype(letters[2]), 0, 0, 0});
  else
    t.call("rocblas_hgemm", {op_a, op_b, m, n, k, alpha, a, b, beta, c});
  t.expect({&d}, epsilon(d.type) > 1e-4 ? 1 : sum_roundings(k), [&](Index p) {
    assign(d, p, [&](Index i, Index j) { return c.at(p, i, j); });
    reference_gemm(p, op_a, op_b, alpha.values[0], a, b, beta.values[0], d);
  });
}

TEST(GemmEx, MatchesBlasInEveryCombinationOfTypes) {
  for (const char* types : std::initializer_list<const char*>{nullptr, "hhh", "hhs", "hss", "bbs", "bss", "yii", "sss",
                                                              "ddd", "ccc", "zzz"}) {
    sweep({types ? types : "h", 1}, 12, [&](Trial& t) {
      const auto [m, n, k] = std::array{t.size(60), t.size(60), t.size(60) - 1};
      check_gemm_ex(t, types, m, n, k);
    });
  }
}

// In turn a factor, a product, and a sum of normal products is subnormal. All the sums are exact.
TEST(GemmEx, KeepsSubnormalNumbers) {
  for (const char* types : {"hhh", "hhs", "hss", "bbs", "bss"}) {
    sweep({types, 1}, 8, [&](Trial& t) {
      const Index m = t.number < 4 ? 5 : 128, n = t.number < 4 ? 3 : 64, k = t.number < 4 ? 9 : 1104;
      const double least = t.type == 'h' ? 0x1p-14 : 0x1p-126, root = std::sqrt(least);
      const std::array<std::array<double, 3>, 4> kinds{
          {{least / 8, 0, 1024}, {1024, 0, least / 8}, {root / 2, 0, root / 4}, {root * 1.125, -root, root}}};
      const auto [first, second, factor] = kinds[t.number % 4];
      Array& a = t.dense(m, k).transform([&](Index i, Index j, Z) {
        return i + 1 < m || j > 1 ? 0 : j ? second : first;
      });
      Array& b = t.dense(k, n).transform([&](Index i, Index, Z) { return i < 2 ? factor : 1; });
      Array& c = t.dense(m, n, types[1]).typed();
      t.call("rocblas_gemm_ex", {kNone, kNone, m, n, k, t.scalar(1.0, types[2]), a.typed(), b.typed(),
                                 t.scalar(0.0, types[2]), c, c, kBatchCount, datatype(types[2]), 0, 0, 0});
      c.transform([&](Index i, Index, Z) { return i + 1 < m ? 0 : (first + second) * factor; });
      t.expect({}, 0, [](Index) {});
    });
  }
}

TEST(GemmEx, HasOneSolutionAndCanBeAskedWhetherItWouldRun) {
  sweep("s", 6, [](Trial& t) {
    Array &a = t.matrix(4, 4).fill(1).typed(), &c = t.matrix(4, 4).typed();
    const auto attempt = [&](rocblas_gemm_algo algo, int solution, unsigned flags) {
      return t.attempt("rocblas_gemm_ex", {kNone, kNone, 4, 4, 4, t.scalar(1.0), a, a, t.scalar(0.0), c, c, kBatchCount,
                                           datatype('s'), algo, solution, flags});
    };
    constexpr unsigned kAsks = rocblas_gemm_flags_check_solution_index;
    EXPECT_STATUS(attempt(rocblas_gemm_algo_solution_index, 7, 0), invalid_value);
    EXPECT_STATUS(attempt(rocblas_gemm_algo_solution_index, 7, kAsks), invalid_value);
    EXPECT_STATUS(attempt(rocblas_gemm_algo_solution_index, 0, kAsks), success);
    t.expect({}, 0, [](Index) {});
    EXPECT_STATUS(attempt(rocblas_gemm_algo_standard, 7, rocblas_gemm_flags_use_cu_efficiency), success);
    t.expect({}, 0, [&](Index) { c.fill(4); });
  });
}

TEST(SyrkEx, AndHerkExRoundOnlyTheResult) {
  for (const char* types : {"hhs", "hss", "bbs", "bss", "ssd", "sdd", "ccz", "czz"}) {
    sweep({types, 1}, 12, [&](Trial& t) {
      t.form = Form::plain, t.count = 1, t.wide = false;
      const bool hermitian = is_complex(t.type);
      const Index n = t.number == 4 ? 270 : t.size(50), k = t.number == 5 ? 1100 : t.size(40) - 1;
      const rocblas_fill uplo = t.fill();
      const rocblas_operation mirror = hermitian ? kAdjoint : kTranspose, op = t.pick({kNone, mirror});
      Array &a = t.matrix(op, n, k), &c = t.matrix(n, n, types[1]).keep(uplo);
      Array &alpha = alpha_for(t, real_type(types[2])), &beta = t.any_scalar(alpha.type);
      poison(alpha, {&a}), poison(beta, {&c});
      t.call(hermitian ? "rocblas_herk_ex" : "rocblas_syrk_ex",
             {uplo, op, n, k, alpha, a.typed(), beta, c.typed(), datatype(types[2])});
      t.expect({&c}, c.type == types[2] ? sum_roundings(k) : 1, [&](Index b) {
        cblas_zherk(CblasColMajor, cblas(uplo), op == kNone ? CblasNoTrans : CblasConjTrans, n, k,
                    alpha.values[0].real(), a.data(b), std::max<Index>(a.step, 1), beta.values[0].real(), c.data(b),
                    c.step);
      });
    });
  }
}

TEST(GemmEx, SeveralTilesInEachDimension) {
  for (const char* types : {"hhs", "bss", "yii"}) {
    sweep({types, 1}, 3, [&](Trial& t) {
      check_gemm_ex(t, types, t.number == 0 ? 1030 : 7, t.number == 1 ? 1030 : 5, t.number == 2 ? 2101 : 9);
    });
  }
}

// Aligned operands, which a GPU's copy engine takes, with enough tiles for its largest, and then the same one row
// short. The terms are small integers, so that the product is exact, and can be checked through a vector.
TEST(Large, NarrowGemm) {
  for (const auto& [types, trials] : {std::pair{"hss", 6}, {"bss", 1}, {"yii", 2}}) {
    sweep({types, 1}, trials, [&](Trial& t) {
      t.set_count(t.number == 2 ? 2 : 1);
      const Index m = 1264 - (t.number == 5), n = t.number == 4 ? 3600 : 1680, k = 592 - (t.number == 5);
      const rocblas_operation op_a = t.number % 2 ? kTranspose : kNone, op_b = t.number / 2 % 2 ? kTranspose : kNone;
      const auto small = [&](Index, Index, Z) { return t.draw(-4, 4); };
      const auto operand = [&](rocblas_operation op, Index rows, Index cols) -> Array& {
        return (op == kNone ? t.dense(rows, cols) : t.dense(cols, rows)).transform(small).typed();
      };
      Array &a = operand(op_a, m, k), &b = operand(op_b, k, n), &c = t.dense(m, n, types[1]).transform(small).typed();
      t.call("rocblas_gemm_ex", {op_a, op_b, m, n, k, t.scalar(2.0, types[2]), a, b, t.scalar(-1.0, types[2]), c, c,
                                 kBatchCount, datatype(types[2]), 0, 0, 0});
      t.expect({}, 0, [&](Index p) {
        std::vector<double> bx(k), residual(m);
        for (Index j = 0; j < n; ++j) {
          const double x = t.draw(1, 1000);
          for (Index l = 0; l < k; ++l) bx[l] += element(b, op_b, p, l, j).real() * x;
          for (Index i = 0; i < m; ++i) {
            const Z got = c.got[c.offset(p, i, j)];
            residual[i] += (got.real() + std::exchange(c.at(p, i, j), got).real()) * x;
          }
        }
        for (Index i = 0; i < m; ++i) {
          for (Index l = 0; l < k; ++l) residual[i] -= 2 * element(a, op_a, p, i, l).real() * bx[l];
          ASSERT_EQ(residual[i], 0) << "row " << i;
        }
      });
    });
  }
}

TEST(GeamEx, MatchesALoop) {
  sweep("hsd", 12, [](Trial& t) {
    t.form = Form::plain, t.wide = false, t.count = 1;
    const auto [m, n, k] = std::array{t.size(40), t.size(40), t.size(40)};
    const auto [op_a, op_b] = std::array{t.pick({kNone, kTranspose}), t.pick({kNone, kTranspose})};
    const bool min_plus = t.number < 6;
    Array &a = t.matrix(op_a, m, k), &b = t.matrix(op_b, k, n), &c = t.matrix(m, n), &d = t.matrix(m, n),
          &alpha = t.any_scalar(), &beta = t.any_scalar();
    t.call("rocblas_geam_ex", {op_a, op_b, m, n, k, alpha, a.typed(), b.typed(), beta, c.typed(), d.typed(),
                               datatype(t.type), min_plus ? 0 : 1});
    t.expect({&d}, 8, [&](Index) {
      assign(d, 0, [&](Index i, Index j) {
        double result = scaled(beta, c.at(0, i, j)).real();
        for (Index p = 0; p < k; ++p) {
          const double x = scaled(alpha, element(a, op_a, 0, i, p)).real(),
                       y = scaled(alpha, element(b, op_b, 0, p, j)).real();
          result = min_plus ? std::min(result, x + y) : result + std::min(x, y);
        }
        return result;
      });
    });
  });
}

TEST(TrsmEx, MatchesBlas) {
  sweep("sdcz", 3, [](Trial& t) {
    Array &a = well_conditioned(t.matrix(40, 40)), &b = t.matrix(40, 7), &alpha = t.scalar({2, 1});
    t.call("rocblas_trsm_ex", {rocblas_side_left, kUpper, kNone, rocblas_diagonal_non_unit, 40, 7, alpha, a, b,
                               kBatchCount, Argument::null(a), datatype(t.type)});
    t.expect({&b}, sum_roundings(40), [&](Index p) {
      cblas_ztrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 40, 7, alpha.data(0), a.data(p),
                  a.step, b.data(p), b.step);
    });
  });
}

TEST(Level3, ChecksComeInOrder) {
  sweep("z", 12, [](Trial& t) {
    const auto null = Argument::null;
    Array &a = t.matrix(4, 4), &c = t.matrix(4, 4), &one = t.scalar(1.0), &zero = t.scalar(0.0),
          &real_one = t.scalar(1.0, 'd');
    EXPECT_STATUS(t.attempt("rocblas_?syrk", {kLower, kAdjoint, -1, 4, one, a, one, c}), invalid_value);
    EXPECT_STATUS(t.attempt("rocblas_?herk", {kLower, kTranspose, 4, 4, real_one, a, real_one, c}), invalid_value);
    EXPECT_STATUS(t.attempt("rocblas_?herk", {kLower, kNone, 4, 0, null(real_one), null(a), real_one, null(c)}),
                  success);
    EXPECT_STATUS(t.attempt("rocblas_?symm", {rocblas_side_left, kLower, 4, 4, zero, null(a), null(a), one, null(c)}),
                  success);
    EXPECT_STATUS(t.attempt("rocblas_?symm", {rocblas_side_right, kLower, 4, 17, one, a, a, one, c}), invalid_size);
    EXPECT_STATUS(t.attempt("rocblas_?geam", {kTranspose, kNone, 4, 4, one, c, one, a, c}), invalid_size);
    EXPECT_STATUS(t.attempt("rocblas_?geam", {kNone, kNone, 4, 4, zero, a, one, null(a), c}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocblas_gemm_ex", {kNone, kNone, 4, 4, 4, one, a.typed(), a, one, c.typed(), c,
                                                kBatchCount, datatype('s'), 0, 0, 0}),
                  not_implemented);
    t.expect({}, 0, [](Index) {});
  });
}

}  // namespace
}  // namespace rukh::test
