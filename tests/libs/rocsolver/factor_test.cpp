// Cholesky, inverses, the indefinite factorisation and block-tridiagonal systems.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void zgetrf_(), zsytf2_(), zlasyf_(), zsytrs_(), zlaswp_();

namespace rukh::test {
namespace {

Dense lower_factor(const Dense& stored, rocblas_fill uplo) {
  return uplo == kLower ? stored.triangle(uplo) : stored.triangle(uplo).adjoint();
}

/// Adds `amount` to the diagonal.
Array& dominant(Array& a, double amount) {
  return a.transform(
      [&](Index i, Index j, Z value) { return i == j % std::max<Index>(a.rows, 1) ? value + amount : value; });
}

void check_potrf(Trial& t, const std::string& name, Index n, Array& info, Hardness hard) {
  const rocblas_fill uplo = t.fill();
  Array& a = hard.fill(t.matrix(n, n), 'P').keep(uplo);
  run(t, name, {uplo, n, a, info});
  t.expect({}, 0, [&](Index b) {
    const Dense before = input(a, b).hermitian(uplo) / hard.scale;
    const Dense l = lower_factor(output(a, b, n, uplo), uplo) / std::sqrt(hard.scale);
    expect_small("A - L L^H", before - l * l.adjoint(), before.norm(), hard.epsilon);
    EXPECT_EQ(number(info, b), 0);
  });
}

TEST(Potrf, Residual) {
  trials("sdcz", 18, kBatches | kWide, [](Trial& t) {
    check_potrf(t, routine(t, t.number < 6 ? "potf2" : "potrf"), size_of(t, 140), t.info(), Hardness(t));
  });
  trials("sdcz", 1, kPlainOnly,
         [](Trial& t) { check_potrf(t, routine(t, "potrf_info32"), 37, each(t), Hardness(t, Hardness::graded)); });
}

TEST(Potrf, ManySmallProblems) {
  trials("sdcz", 6, kBatches | kWide, [](Trial& t) {
    t.set_count(t.pick({16, 37, 300}));
    check_potrf(t, routine(t, "potrf"), std::array{2, 7, 16, 32, 21, 1}[t.number], t.info(), Hardness(t));
  });
}

// Through a random vector, since a product of this size would take the oracle too long.
TEST(Potrf, ManyPanels) {
  trials("dc", 2, kPlainOnly, [](Trial& t) {
    const Index n = 1061;
    const rocblas_fill uplo = t.number == 0 ? kLower : kUpper;
    Array &a = dominant(t.matrix(n, n), 60).keep(uplo), &info = t.info(), &x = t.matrix(n, 1);
    t.call(routine(t, "potrf"), {uplo, n, a, info});
    t.expect({}, 0, [&](Index b) {
      const Dense product = input(a, b).hermitian(uplo) * input(x, b), l = lower_factor(output(a, b, n, uplo), uplo);
      expect_small("A x - L L^H x", product - l * (l.adjoint() * input(x, b)), product.norm() / n, epsilon(t.type));
      EXPECT_EQ(number(info, b), 0);
    });
  });
}

TEST(Potrf, ReportsTheFirstIndefiniteMinorOfEachProblem) {
  trials("sdcz", 8, kBatches | kWide, [](Trial& t) {
    const Index n = t.number < 4 ? t.size(32) : t.size(200);
    if (t.number < 2) t.set_count(35);
    const rocblas_fill uplo = t.fill();
    Array &a = dominant(t.matrix(n, n), 2.0 * n + 1).keep(uplo), &info = t.info();
    std::vector<Index> failing(t.count, n);
    for (Index b = 0; b < t.count; b += 2) {
      failing[b] = t.draw(0, n - 1);
      a.at(b, n - 1, n - 1) = a.at(b, failing[b], failing[b]) = t.number == 5 ? kNan : -1;
    }
    run(t, routine(t, "potrf"), {uplo, n, a, info});
    t.expect({}, 0, [&](Index b) {
      const Index k = failing[b];
      const Dense before = input(a, b).hermitian(uplo).block(0, 0, k, k);
      const Dense l = lower_factor(output(a, b, n, uplo), uplo).block(0, 0, k, k);
      expect_small("the minor before it", before - l * l.adjoint(), before.norm(), epsilon(t.type));
      EXPECT_EQ(number(info, b), k < n ? k + 1 : 0);
    });
  });
}

/// A triangle with which solves lose few digits.
Array& tame_triangle(Trial& t, Index n, rocblas_fill uplo, rocblas_diagonal diag = rocblas_diagonal_non_unit) {
  return t.matrix(n, n)
      .transform([&](Index i, Index j, Z value) { return i == j ? value.real() + 2 : value / std::sqrt(n); })
      .keep(uplo, diag);
}

void expect_solution(const Dense& a, const Dense& x, const Dense& rhs, char type) {
  expect_small("B - A X", rhs - a * x, a.norm() * x.norm(), epsilon(type));
}

TEST(Potrs, Residual) {
  trials("sdcz", 8, kBatches | kWide, [](Trial& t) {
    const auto [n, nrhs] = std::array{size_of(t, 90), size_of(t, 20)};
    const rocblas_fill uplo = t.fill();
    Array &a = tame_triangle(t, n, uplo), &x = t.matrix(n, nrhs);
    run(t, routine(t, "potrs"), {uplo, n, nrhs, a, x});
    t.expect({}, 0, [&](Index b) {
      const Dense l = lower_factor(input(a, b), uplo), rhs = input(x, b);
      expect_solution(l * l.adjoint(), output(x, b), rhs, t.type);
    });
  });
}

TEST(Posv, SolvesTheDefiniteSystemsAndLeavesTheOthers) {
  trials("sdcz", 6, kBatches, [](Trial& t) {
    const auto [n, nrhs] = std::array{size_of(t, 90), size_of(t, 20)};
    const rocblas_fill uplo = t.fill();
    Array &a = Hardness(t, Hardness::graded).fill(t.matrix(n, n), 'P').keep(uplo), &x = t.matrix(n, nrhs),
          &info = t.info();
    if (t.count > 1) a.at(1, n / 2, n / 2) = -1;
    run(t, routine(t, "posv"), {uplo, n, nrhs, a, x, info});
    t.expect({}, 0, [&](Index b) {
      const Dense before = input(a, b).hermitian(uplo), rhs = input(x, b);
      output(a, b, n, uplo);
      EXPECT_EQ(number(info, b), b == 1 ? n / 2 + 1 : 0);
      if (b != 1) expect_solution(before, output(x, b), rhs, t.type);
    });
  });
}

TEST(Potri, InvertsAndLeavesTheSingular) {
  trials("sdcz", 6, kBatches, [](Trial& t) {
    const Index n = size_of(t, t.type == 'd' ? 270 : 70);
    const rocblas_fill uplo = t.fill();
    Array &a = tame_triangle(t, n, uplo), &info = t.info();
    if (t.count > 1) a.at(1, n / 2, n / 2) = 0;
    run(t, routine(t, "potri"), {uplo, n, a, info});
    t.expect({}, 0, [&](Index b) {
      const Dense l = lower_factor(input(a, b), uplo);
      EXPECT_EQ(number(info, b), b == 1 ? n / 2 + 1 : 0);
      if (b != 1) expect_solution(l * l.adjoint(), output(a, b, n, uplo).hermitian(uplo), Dense::identity(n), t.type);
    });
  });
}

TEST(Lauum, Product) {
  trials("sdcz", 8, kPlainOnly, [](Trial& t) {
    const Index n = size_of(t, 140);
    const rocblas_fill uplo = t.fill();
    Array& a = tame_triangle(t, n, uplo);
    run(t, routine(t, "lauum"), {uplo, n, a});
    t.expect({}, 0, [&](Index b) {
      const Dense l = lower_factor(input(a, b), uplo), product = l.adjoint() * l;
      expect_small("L^H L", product - output(a, b, n, uplo).hermitian(uplo), product.norm(), epsilon(t.type));
    });
  });
}

/// Makes the trial a batch that the CPU takes side by side, and returns an order for it.
Index order_of_many(Trial& t) {
  t.set_count(t.pick({16, 29}));
  return t.draw(1, 20);
}

TEST(Trtri, InvertsAndLeavesTheSingular) {
  trials("sdcz", 18, kBatches, [](Trial& t) {
    const Index n = t.number < 9 ? size_of(t, 150) : order_of_many(t);
    const rocblas_fill uplo = t.fill();
    const rocblas_diagonal diag = t.diagonal();
    const bool singular = t.count > 1 && n > 0 && diag == rocblas_diagonal_non_unit;
    Array &a = tame_triangle(t, n, uplo, diag), &info = t.info();
    if (singular) a.at(1, n - 1, n - 1) = a.at(1, n / 2, n / 2) = 0;
    run(t, routine(t, "trtri"), {uplo, diag, n, a, info});
    t.expect({}, 0, [&](Index b) {
      EXPECT_EQ(number(info, b), singular && b == 1 ? n / 2 + 1 : 0);
      if (singular && b == 1) return;
      const Dense before = input(a, b).triangle(uplo, diag), after = output(a, b, n, uplo);
      expect_solution(before, after.triangle(uplo, diag), Dense::identity(n), t.type);
      for (Index i = 0; diag == rocblas_diagonal_unit && i < n; ++i) EXPECT_TRUE(std::isnan(after(i, i).real()));
    });
  });
}

TEST(Getri, InvertsAndLeavesTheSingular) {
  trials("sdcz", 24, kBatches, [](Trial& t) {
    const bool pivoting = t.number % 2 == 0, in_place = t.number % 4 < 2;
    const Index n = t.number < 12 ? size_of(t, 140) : order_of_many(t);
    Array &a = pivoting ? t.matrix(n, n) : dominant(t.matrix(n, n), 2.0 * n + 1), &pivots = t.pivots(n),
          &info = t.info();
    Array& c = in_place ? a : t.matrix(n, n);
    std::vector<Dense> originals;
    for (Index b = 0; b < t.count; ++b) {
      Dense lu = originals.emplace_back(input(a, b));
      std::vector<int> swaps(n + 1);
      lapack(zgetrf_, {n, n, lu, lu.ld(), swaps});
      if (b == 1 && n > 0) lu(n / 2, n / 2) = 0;
      store(a, b, lu), std::copy_n(swaps.begin(), n, pivots.data(b));
    }
    std::vector<Argument> arguments{n, a};
    if (pivoting) arguments.emplace_back(pivots);
    if (!in_place) arguments.emplace_back(c);
    arguments.emplace_back(info);
    run(t, routine(t, std::string("getri") + (pivoting ? "" : "_npvt") + (in_place ? "" : "_outofplace")), arguments);
    t.expect({}, 0, [&](Index b) {
      EXPECT_EQ(number(info, b), b == 1 && n > 0 ? n / 2 + 1 : 0);
      if (b != 1) expect_solution(originals[b], output(c, b), Dense::identity(n), t.type);
    });
  });
}

/// P^T L U for the factors that getrf left.
Dense from_lu(const Dense& lu, const Dense& pivots) {
  Dense product = lu.triangle(kLower, rocblas_diagonal_unit) * lu.triangle(kUpper);
  for (Index i = pivots.cols - 1; i >= 0; --i) {
    for (Index j = 0; j < lu.cols; ++j)
      std::swap(product(i, j), product(static_cast<Index>(pivots(0, i).real()) - 1, j));
  }
  return product;
}

TEST(Lu, UndeclaredForms) {
  trials("sdcz", 3, kPlainOnly, [](Trial& t) {
    const Index n = 3 + t.size(50), nrhs = 3;
    Array &a = dominant(t.matrix(n, n), t.number == 1 ? 2.0 * n : 0), &info = each(t);
    Array &pivots = t.packed(t.number == 1 ? 0 : n, t.number == 0 ? 'l' : 'i'), &rhs = t.matrix(n, nrhs),
          &x = t.matrix(n, nrhs);
    if (t.number == 0) run(t, routine(t, "getrf_info32"), {n, n, a, pivots, info});
    if (t.number == 1) run(t, routine(t, "getrf_npvt_info32"), {n, n, a, info});
    if (t.number == 2) run(t, routine(t, "gesv_outofplace"), {n, nrhs, a, pivots, rhs, x, info});
    t.expect({}, 0, [&](Index b) {
      const Dense before = input(a, b);
      expect_small("A - P^T L U", before - from_lu(output(a, b), output(pivots, b)), before.norm(), epsilon(t.type));
      if (t.number == 2) expect_solution(before, output(x, b), input(rhs, b), t.type);
      EXPECT_EQ(number(info, b), 0);
    });
  });
}

TEST(Laswp, MatchesLapack) {
  trials("sdcz", 6, kPlainOnly, [](Trial& t) {
    const Index m = 1 + t.size(40), n = size_of(t, 300), k1 = t.draw(1, m), k2 = t.draw(k1, m),
                increment = t.increment();
    Array &a = t.matrix(m, n), &pivots = t.packed(k1 + (k2 - k1) * std::abs(increment), 'i');
    pivots.transform([&](Index, Index, Z) { return static_cast<double>(t.draw(1, m)); });
    t.call(routine(t, "laswp"), {n, a, k1, k2, pivots, increment});
    t.expect({}, 0, [&](Index b) {
      std::vector<int> rows;
      for (Index i = 0; i < pivots.cols; ++i) rows.push_back(static_cast<int>(pivots.at(b, i).real()));
      lapack(zlaswp_, {n, a.data(b), a.step, k1, k2, rows, increment});
    });
  });
}

// Small integers make equal candidates for pivots, and with a zero diagonal the first pivots are 2 x 2.
Array& indefinite(Trial& t, Index n, rocblas_fill uplo) {
  return t.matrix(n, n)
      .transform([&](Index i, Index j, Z value) {
        if (i == j && t.number % 2 == 0) return Z(0);
        return n <= 3 ? Z(std::round(2 * value.real()) + 3, 0) : value;
      })
      .keep(uplo);
}

TEST(Sytrf, MatchesLapack) {
  trials("sdcz", 18, kBatches, [](Trial& t) {
    const Index n = size_of(t, real_type(t.type) == 's' ? 24 : 150);
    const rocblas_fill uplo = t.fill();
    Array &a = indefinite(t, n, uplo), &pivots = t.pivots(n), &info = t.info();
    for (Index i = 0; t.count > 1 && i < n; ++i)
      (uplo == kLower) == (i > n / 3) ? a.at(1, i, n / 3) = 0 : a.at(1, n / 3, i) = 0;
    run(t, routine(t, t.number < 3 ? "sytf2" : "sytrf", false), {uplo, n, a, pivots, info});
    t.expect({&a}, 200.0 * n, [&](Index b) {
      std::vector<int> swaps(n + 1);
      info.at(b, 0) = lapack(zsytf2_, {letter(uplo), n, a.data(b), a.step, swaps});
      std::copy_n(swaps.begin(), n, pivots.data(b));
    });
  });
}

TEST(Sytrf, LapackSolvesWithItsFactors) {
  trials("sdcz", 7, kBatches, [](Trial& t) {
    const Index n = size_of(t, 140);
    const rocblas_fill uplo = t.fill();
    const Hardness hard(t,
                        std::array{Hardness::graded, Hardness::huge, Hardness::tiny, Hardness::random}[t.number % 4]);
    Array &a = hard.fill(t.matrix(n, n), 'H').keep(uplo), &pivots = t.pivots(n), &info = t.info(),
          &rhs = t.matrix(n, 2);
    run(t, routine(t, "sytrf", false), {uplo, n, a, pivots, info});
    t.expect({}, 0, [&](Index b) {
      const Dense half = input(a, b).triangle(uplo) / hard.scale, positions = output(pivots, b);
      const Dense before =
          Dense::of(n, n, [&](Index i, Index j) { return i == j ? half(i, j) : half(i, j) + half(j, i); });
      Dense factors = output(a, b, n, uplo), x = input(rhs, b) / (1 / std::sqrt(hard.scale));
      std::vector<int> swaps;
      for (const Z position : positions.values) swaps.push_back(static_cast<int>(position.real()));
      if (number(info, b) != 0) return;
      lapack(zsytrs_, {letter(uplo), n, 2, factors, n, swaps, x, n});
      expect_solution(before, x / (1 / std::sqrt(hard.scale)), input(rhs, b), t.type);
    });
  });
}

TEST(Sytrs, SolvesWithLapacksFactors) {
  trials("sdcz", 24, kBatches | kWide, [](Trial& t) {
    const Index n = t.number == 1 ? 1 : 4 + size_of(t, t.number % 3 == 0 ? 12 : 130);
    const Index nrhs = t.number < 12 ? t.draw(1, 8) : 8 + size_of(t, 40);
    const rocblas_fill uplo = t.fill();
    Array &a = indefinite(t, n, uplo), &pivots = t.pivots(n), &rhs = t.matrix(n, nrhs);
    Array before = a;
    for (Index b = 0; b < t.count; ++b) {
      std::vector<int> swaps(n);
      lapack(zsytf2_, {letter(uplo), n, a.data(b), a.step, swaps});
      std::ranges::copy(swaps, pivots.data(b));
    }
    a.transform([](Index, Index, Z value) { return value; });
    run(t, routine(t, "sytrs", false), {uplo, n, nrhs, a, pivots, rhs});
    t.expect({}, 0, [&](Index b) {
      const Dense half = input(before, b).triangle(uplo), given = input(rhs, b);
      const auto whole = [&](Index i, Index j) { return i == j ? half(i, j) : half(i, j) + half(j, i); };
      expect_solution(Dense::of(n, n, whole), output(rhs, b), given, t.type);
    });
  });
}

TEST(GetrsNpvt, SolvesWithTheProductOfItsTriangles) {
  trials("sdcz", 12, kBatches | kWide, [](Trial& t) {
    const auto [n, nrhs] = std::array{size_of(t, 30), size_of(t, 9)};
    const rocblas_operation op = t.operation();
    Array &a = dominant(t.matrix(n, n), 4), &rhs = t.matrix(n, nrhs);
    run(t, routine(t, "getrs_npvt"), {op, n, nrhs, a, rhs});
    t.expect({}, 0, [&](Index b) {
      const Dense lu = input(a, b).triangle(kLower, rocblas_diagonal_unit) * input(a, b).triangle(kUpper);
      const Dense given = input(rhs, b);
      expect_solution(op == kNone        ? lu
                      : op == kTranspose ? lu.transposed()
                                         : lu.adjoint(),
                      output(rhs, b), given, t.type);
    });
  });
}

TEST(Lasyf, MatchesLapack) {
  trials("sdcz", 12, kPlainOnly, [](Trial& t) {
    const Index n = 3 + t.size(real_type(t.type) == 's' ? 24 : 100), nb = t.number == 4 ? n : t.draw(2, n);
    const rocblas_fill uplo = t.fill();
    Array &a = indefinite(t, n, uplo), &pivots = t.pivots(n).fill(0), &info = t.info(), &done = each(t);
    run(t, routine(t, "lasyf"), {uplo, n, nb, done, a, pivots, info});
    t.expect({&a}, 200.0 * n, [&](Index b) {
      std::vector<int> swaps(n);
      Dense work(n, nb);
      int columns = 0;
      info.at(b, 0) = lapack(zlasyf_, {letter(uplo), n, nb, &columns, a.data(b), a.step, swaps, work, n});
      done.at(b, 0) = columns, std::ranges::copy(swaps, pivots.data(b));
    });
  });
}

/// The matrix with these rows of blocks below, on and above its diagonal.
Dense block_tridiagonal(const Dense& a, const Dense& b, const Dense& c) {
  const Index nb = b.rows, n = nb > 0 ? b.cols : 0;
  return Dense::of(n, n, [&](Index i, Index j) -> Z {
    const Index offset = j / nb - i / nb;
    return offset == -1 ? a(i % nb, j) : offset == 0 ? b(i % nb, j) : offset == 1 ? c(i % nb, j - nb) : 0;
  });
}

Dense stacked(const Dense& row, Index blocks) {
  const Index nb = row.rows, cols = blocks > 0 ? row.cols / blocks : 0;
  return Dense::of(nb * blocks, cols, [&](Index i, Index j) -> Z { return row(i % nb, i / nb * cols + j); });
}

TEST(Geblttrf, FactorsSolve) {
  trials("sdcz", 12, kBatches, [](Trial& t) {
    const auto [nb, blocks, nrhs] = std::array{size_of(t, 37), size_of(t, 4), size_of(t, 5)};
    const Index beside = nb * std::max<Index>(blocks - 1, 0);
    // The interleaved form is given every other row.
    const bool interleaved = t.number % 4 == 2;
    const Index gap = interleaved ? 2 : 1;
    if (interleaved) t.set_count(3), t.form = Form::batched;
    Array &a = t.matrix(gap * nb, beside), &d = t.matrix(gap * nb, nb * blocks), &c = t.matrix(gap * nb, beside);
    Array &x = t.matrix(gap * nb, nrhs * blocks), &info = t.info();
    d.transform([&](Index i, Index j, Z value) { return i == j % nb * gap ? value + 4.0 * nb + 1.0 : value; });
    const auto rows = [&](const Dense& all) {
      return Dense::of(nb, all.cols, [&](Index i, Index j) { return all(gap * i, j); });
    };
    const auto arguments = [&](std::vector<Argument> list, const std::vector<Array*>& arrays) {
      for (Array* array : arrays) {
        list.emplace_back(*array);
        if (!interleaved) continue;
        // As an array with one element for each problem, it passes its address alone.
        array->role = Array::Role::info;
        list.insert(list.end(), {gap, array->step});
        list.emplace_back(array->stride);
      }
      return list;
    };
    const std::string form = interleaved ? "_npvt_interleaved" : "_npvt";
    std::vector<Dense> wholes;
    for (Index b = 0; b < t.count; ++b)
      wholes.push_back(block_tridiagonal(rows(input(a, b)), rows(input(d, b)), rows(input(c, b))));

    std::vector<Argument> list = arguments({nb, blocks}, {&a, &d, &c});
    list.emplace_back(info);
    interleaved ? t.call(routine(t, "geblttrf" + form), list) : run(t, routine(t, "geblttrf" + form), list);
    for (Index b = 0; b < t.count; ++b) {
      EXPECT_EQ(number(info, b), 0);
      output(d, b), output(c, b);
    }
    list = arguments({nb, blocks, nrhs}, {&a, &d, &c, &x});
    interleaved ? t.call(routine(t, "geblttrs" + form), list) : run(t, routine(t, "geblttrs" + form), list);
    t.expect({}, 0, [&](Index b) {
      const Dense rhs = stacked(rows(input(x, b)), blocks);
      expect_solution(wholes[b], stacked(rows(output(x, b)), blocks), rhs, t.type);
    });
  });
}

TEST(Geblttrf, ReportsAZeroPivotByItsRowInTheWholeMatrix) {
  trials("sdcz", 3, kBatches, [](Trial& t) {
    const Index nb = 3, blocks = 4;
    Array &a = t.matrix(nb, nb * (blocks - 1)).fill(0), &d = dominant(t.matrix(nb, nb * blocks).fill(0), 1),
          &info = t.info();
    d.at(0, 1, 2 * nb + 1) = 0;
    run(t, routine(t, "geblttrf_npvt"), {nb, blocks, a, d, t.matrix(nb, nb * (blocks - 1)), info});
    for (Index b = 0; b < t.count; ++b) EXPECT_EQ(number(info, b), b == 0 ? 2 * nb + 2 : 0);
  });
}

}  // namespace
}  // namespace rukh::test
