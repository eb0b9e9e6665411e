// Level 2. Each matrix is made dense, and stored from that in the routine's scheme; reference BLAS takes the dense one.
#include <algorithm>
#include <array>

#include "libs/rocblas/reference.hpp"

namespace rukh::test {
namespace {

enum class Storage { dense, band, packed };

/// Trial 12 is large enough to be shared among threads and blocks, and trial 13 is a large batch. The later ones
/// are batches of tiny problems, which do not fill their last group of lanes.
constexpr int kTrials = 22;

Index order(Trial& t) {
  if (t.number >= 13) t.set_count(t.number == 13 ? 200 : 19);
  return t.number == 12 ? 601 : t.size(t.number >= 13 ? 12 : 150);
}

/// A matrix with `below` and `above` diagonals, both as a routine stores it and written out whole.
struct Stored {
  Stored(Trial& t, Storage storage, Index m, Index n, Index below_diagonals, Index above_diagonals)
      : scheme(storage),
        below(below_diagonals),
        above(above_diagonals),
        whole(t.matrix(m, n)),
        array(storage == Storage::packed ? t.packed(n * (n + 1) / 2)
                                         : t.matrix(storage == Storage::band ? below + above + 1 : m, n)) {
    whole.transform([&](Index i, Index j, Z value) { return i - j <= below && j - i <= above ? value : 0; });
  }
  /// A triangle of order n, with k diagonals beside the main one.
  Stored(Trial& t, Storage storage, rocblas_fill uplo, Index n, Index k)
      : Stored(t, storage, n, n, uplo == kLower ? k : 0, uplo == kLower ? 0 : k) {}

  /// Fills the array from the whole matrix, with NaN wherever the routine must not look.
  Array& store(bool with_diagonal = true) {
    array.fill(kNan);
    for (Index b = 0; b < whole.count; ++b) {
      for (Index j = 0, next = 0; j < whole.cols; ++j) {
        for (Index i = std::max<Index>(0, j - above); i < std::min(whole.rows, j + below + 1); ++i) {
          Z& place = scheme == Storage::packed ? array.at(b, next++)
                                               : array.at(b, scheme == Storage::band ? above + i - j : i, j);
          if (i != j || with_diagonal) place = whole.at(b, i, j);
        }
      }
    }
    return array;
  }

  Storage scheme;
  Index below, above;
  Array &whole, &array;
};

/// The leading arguments, then k if the storage is a band, then the rest.
std::vector<Argument> with_band(std::vector<Argument> first, Storage storage, Index k,
                                std::initializer_list<Argument> rest) {
  if (storage == Storage::band) first.emplace_back(k);
  first.insert(first.end(), rest);
  return first;
}

Index diagonals(Trial& t, Storage storage, Index n) { return storage == Storage::band ? t.size(n + 3) - 1 : n; }

/// The vectors and scalars of y := alpha A x + beta y, with NaN in what a zero scalar excludes.
struct Product {
  Product(Trial& t, Array& a, Index inputs, Index outputs)
      : x(t.vector(inputs, t.increment())),
        y(t.vector(outputs, t.increment())),
        alpha(t.number != 12 ? t.any_scalar() : t.scalar({0.5, 1})),
        beta(t.any_scalar()) {
    if (alpha.values[0] == 0.0) a.fill(kNan), x.fill(kNan);
    if (beta.values[0] == 0.0) y.fill(kNan);
  }

  void expect(Trial& t, rocblas_operation op, Array& a) const {
    t.expect({&y}, sum_roundings(x.cols), [&](Index b) {
      cblas_zgemv(CblasColMajor, cblas(op), a.rows, a.cols, alpha.data(0), a.data(b), a.step, x.data(b), x.step,
                  beta.data(0), y.data(b), y.step);
    });
  }

  Array &x, &y, &alpha, &beta;
};

void check_gemv(Trial& t, rocblas_operation op, Index m, Index n) {
  Array& a = t.matrix(m, n);
  const Product p(t, a, op == kNone ? n : m, op == kNone ? m : n);
  t.call("rocblas_?gemv", {op, m, n, p.alpha, a, p.x, p.beta, p.y});
  p.expect(t, op, a);
}

TEST(Gemv, MatchesBlas) {
  sweep("sdcz", 2 * kTrials, [](Trial& t) {
    const auto [m, n] = t.number < kTrials ? std::array{order(t), order(t)} : std::array{t.size(150), t.size(150)};
    check_gemv(t, t.operation(), m, n);
  });
}

TEST(Gemv, LongAndThin) {
  sweep("sz", 4, [](Trial& t) {
    t.set_count(t.number == 1 ? 2 : 1);
    check_gemv(t, t.number % 2 ? kNone : kTranspose, t.number < 2 ? 100'000 : 4, t.number < 2 ? 4 : 100'000);
  });
}

TEST(Gemv, OneOrTwoRows) {
  sweep("sdcz", 12, [](Trial& t) { check_gemv(t, t.operation(), 1 + t.number % 2, t.draw(130, 3000)); });
}

TEST(Large, BandsWithVectorsOfManyMegabytes) {
  sweep("z", 4, [](Trial& t) {
    t.set_count(1);
    constexpr Index kLong = 270'000;
    const bool hermitian = t.number < 2;
    const rocblas_fill uplo = t.number == 0 ? kLower : kUpper;
    const rocblas_operation op = t.number == 2 ? kNone : kAdjoint;
    const Index rows = t.number == 3 ? 9 : kLong;  // which leaves most of the result without terms
    Array &a = t.dense(3, kLong), &x = t.vector(rows, -1), &y = t.vector(kLong, 1);
    Array &alpha = t.scalar({2, 1}), &beta = t.scalar(-3.0);
    if (hermitian)
      t.call("rocblas_?hbmv", {uplo, kLong, 2, alpha, a, x, beta, y});
    else
      t.call("rocblas_?gbmv", {op, rows, kLong, 1, 1, alpha, a, x, beta, y});
    t.expect({&y}, sum_roundings(5), [&](Index) {
      if (hermitian)
        cblas_zhbmv(CblasColMajor, cblas(uplo), kLong, 2, alpha.data(0), a.data(0), 3, x.data(0), -1, beta.data(0),
                    y.data(0), 1);
      else
        cblas_zgbmv(CblasColMajor, cblas(op), rows, kLong, 1, 1, alpha.data(0), a.data(0), 3, x.data(0), -1,
                    beta.data(0), y.data(0), 1);
    });
  });
}

TEST(Gemv, EveryShortColumn) {
  sweep("sdcz", 2 * 66, [](Trial& t) {
    const Index n = t.size(20);
    check_gemv(t, t.number % 2 ? kNone : t.pick({kTranspose, kAdjoint}), t.number / 2 + 1, n);
  });
}

TEST(Gemv, OnSixteenBitNumbers) {
  for (const std::string letters : {"hsh", "hss", "tst", "tss"}) {
    sweep(letters[0] == 'h' ? "h" : "b", 12, [&](Trial& t) {
      t.set_count(2);
      const auto [m, n] = std::array{t.size(150), t.size(1500)};
      const rocblas_operation op = t.operation();
      Array &a = t.matrix(m, n), &x = t.vector(op == kNone ? n : m, t.increment());
      Array &y = t.vector(op == kNone ? m : n, t.increment(), letters[2] == 's' ? 's' : t.type),
            &alpha = t.any_scalar('s'), &beta = t.any_scalar('s');
      t.call("rocblas_" + letters + "gemv", {op, m, n, alpha, a, x, beta, y});
      t.expect({&y}, y.type == 's' ? sum_roundings(x.cols) : 1, [&](Index b) {
        cblas_zgemv(CblasColMajor, cblas(op), m, n, alpha.data(0), a.data(b), a.step, x.data(b), x.step, beta.data(0),
                    y.data(b), y.step);
      });
    });
  }
}

TEST(Gbmv, MatchesBlas) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const auto [m, n] = std::array{order(t), order(t)};
    const auto [kl, ku] = std::array{diagonals(t, Storage::band, m), diagonals(t, Storage::band, n)};
    const rocblas_operation op = t.operation();
    Stored a(t, Storage::band, m, n, kl, ku);
    const Product p(t, a.store(), op == kNone ? n : m, op == kNone ? m : n);
    t.call("rocblas_?gbmv", {op, m, n, kl, ku, p.alpha, a.array, p.x, p.beta, p.y});
    p.expect(t, op, a.whole);
  });
}

struct Symmetric {
  const char *name, *types;
  Storage storage;
  bool hermitian;
};

TEST(Symv, MatchesBlasInEveryStorage) {
  for (const auto& [name, types, storage, hermitian] : {Symmetric{"rocblas_?symv", "sdcz", Storage::dense, false},
                                                        {"rocblas_?hemv", "cz", Storage::dense, true},
                                                        {"rocblas_?sbmv", "sd", Storage::band, false},
                                                        {"rocblas_?hbmv", "cz", Storage::band, true},
                                                        {"rocblas_?spmv", "sd", Storage::packed, false},
                                                        {"rocblas_?hpmv", "cz", Storage::packed, true}}) {
    sweep(types, kTrials, [&](Trial& t) {
      const Index n = order(t), k = diagonals(t, storage, n);
      const rocblas_fill uplo = t.fill();
      Stored a(t, storage, uplo, n, k);
      const Product p(t, a.store(), n, n);
      t.call(name, with_band({uplo, n}, storage, k, {p.alpha, a.array, p.x, p.beta, p.y}));
      p.expect(t, kNone, mirror(a.whole, uplo, hermitian));
    });
  }
}

void check_triangular(Trial& t, bool solve, Storage storage) {
  const Index n = order(t), k = diagonals(t, storage, n);
  const rocblas_fill uplo = t.fill();
  const rocblas_operation op = t.operation();
  const rocblas_diagonal diag = t.diagonal();
  Stored a(t, storage, uplo, n, k);
  well_conditioned(a.whole);
  Array& x = t.vector(n, t.increment());
  const std::string name = std::string("rocblas_?t") + "rbp"[static_cast<int>(storage)] + (solve ? "sv" : "mv");
  t.call(name, with_band({uplo, op, diag, n}, storage, k, {a.store(diag == rocblas_diagonal_non_unit), x}));
  t.expect({&x}, sum_roundings(n), [&](Index b) {
    (solve ? cblas_ztrsv : cblas_ztrmv)(CblasColMajor, cblas(uplo), cblas(op), cblas(diag), n, a.whole.data(b),
                                        a.whole.step, x.data(b), x.step);
  });
}

TEST(Trmv, MatchesBlasInEveryStorage) {
  for (const Storage storage : {Storage::dense, Storage::band, Storage::packed})
    sweep("sdcz", kTrials, [&](Trial& t) { check_triangular(t, false, storage); });
}

TEST(Trsv, MatchesBlasInEveryStorage) {
  for (const Storage storage : {Storage::dense, Storage::band, Storage::packed})
    sweep("sdcz", kTrials, [&](Trial& t) { check_triangular(t, true, storage); });
}

// These are cut into several blocks, and a solve into halves.
TEST(Bands, LongOnesMatchBlas) {
  sweep("sdcz", 15, [](Trial& t) {
    t.set_count(1);
    const bool solves = t.number % 3 == 2;
    const Index k = std::array{0, 2, 6, 10, 20}[t.number / 3], n = solves && k < 10 ? 17'001 : 2501;
    const rocblas_fill uplo = t.fill();
    const rocblas_operation op = t.operation();
    const rocblas_diagonal diag = t.diagonal();
    Array &a = t.matrix(k + 1, n), &x = t.vector(n, t.increment());
    a.transform(
        [&](Index i, Index, Z value) { return i == (uplo == kLower ? 0 : k) ? value + 2.0 : value / (k + 1.0); });
    if (t.number % 3 == 0) {
      Array &y = t.vector(n, t.increment()), &alpha = t.scalar({2, 1}), &beta = t.scalar(-3.0);
      t.call(is_complex(t.type) ? "rocblas_?hbmv" : "rocblas_?sbmv", {uplo, n, k, alpha, a, x, beta, y});
      return t.expect({&y}, sum_roundings(k), [&](Index) {
        cblas_zhbmv(CblasColMajor, cblas(uplo), n, k, alpha.data(0), a.data(0), a.step, x.data(0), x.step, beta.data(0),
                    y.data(0), y.step);
      });
    }
    t.call(solves ? "rocblas_?tbsv" : "rocblas_?tbmv", {uplo, op, diag, n, k, a, x});
    t.expect({&x}, sum_roundings(k), [&](Index) {
      (solves ? cblas_ztbsv : cblas_ztbmv)(CblasColMajor, cblas(uplo), cblas(op), cblas(diag), n, k, a.data(0), a.step,
                                           x.data(0), x.step);
    });
  });
}

TEST(Bands, AnInfinityReachesOnlyTheRowsThatItIsAPartOf) {
  sweep("sd", 24, [](Trial& t) {
    const Index n = 70, k = t.size(30), place = t.draw(0, n - 1);
    const rocblas_fill uplo = t.fill();
    const rocblas_operation op = t.operation();
    const bool symmetric = t.number % 2 == 0, lower = (uplo == kLower) == (op == kNone);
    Array &a = t.matrix(k + 1, n).fill(1), &x = t.vector(n, 1), &y = symmetric ? t.vector(n, 1) : x;
    x.transform([&](Index, Index j, Z) { return j == place ? HUGE_VAL : 0; });
    if (symmetric)
      t.call("rocblas_?sbmv", {uplo, n, k, t.scalar(1.0), a, x, t.scalar(0.0), y});
    else
      t.call("rocblas_?tbmv", {uplo, op, rocblas_diagonal_non_unit, n, k, a, x});
    y.transform([&](Index, Index i, Z) {
      return std::abs(i - place) <= k && (symmetric || (lower ? i >= place : i <= place)) ? HUGE_VAL : 0;
    });
    t.expect({}, 0, [](Index) {});
  });
}

TEST(Ger, MatchesBlas) {
  for (const std::string_view name : {"rocblas_?ger", "rocblas_?geru", "rocblas_?gerc"}) {
    sweep(name.ends_with('r') ? "sd" : "cz", kTrials, [&](Trial& t) {
      const auto [m, n] = t.number == 11 ? std::array<Index, 2>{17'001, 5} : std::array{order(t), order(t)};
      Array &a = t.matrix(m, n), &x = t.vector(m, t.increment()), &y = t.vector(n, t.increment()),
            &alpha = t.any_scalar();
      if (alpha.values[0] == 0.0) x.fill(kNan), y.fill(kNan);
      t.call(name, {m, n, alpha, x, y, a});
      t.expect({&a}, 4, [&](Index b) {
        (name.ends_with('c') ? cblas_zgerc : cblas_zgeru)(CblasColMajor, m, n, alpha.data(0), x.data(b), x.step,
                                                          y.data(b), y.step, a.data(b), a.step);
      });
    });
  }
}

TEST(Syr, MatchesBlasInEveryStorage) {
  for (const auto& [name, types, storage, hermitian] : {Symmetric{"rocblas_?syr", "sdcz", Storage::dense, false},
                                                        {"rocblas_?her", "cz", Storage::dense, true},
                                                        {"rocblas_?spr", "sdcz", Storage::packed, false},
                                                        {"rocblas_?hpr", "cz", Storage::packed, true},
                                                        {"rocblas_?syr2", "sdcz", Storage::dense, false},
                                                        {"rocblas_?her2", "cz", Storage::dense, true},
                                                        {"rocblas_?spr2", "sd", Storage::packed, false},
                                                        {"rocblas_?hpr2", "cz", Storage::packed, true}}) {
    const bool both = std::string_view(name).ends_with('2');
    sweep(types, 12, [&](Trial& t) {
      const Index n = t.number == 0 ? 300 : t.size(100);
      const rocblas_fill uplo = t.fill();
      Stored a(t, storage, uplo, n, n);
      Array &x = t.vector(n, t.increment()), &y = both ? t.vector(n, t.increment()) : x;
      Array& alpha = t.any_scalar(hermitian && !both ? real_type(t.type) : t.type);
      if (both)
        t.call(name, {uplo, n, alpha, x, y, a.store()});
      else
        t.call(name, {uplo, n, alpha, x, a.store()});
      t.expect({&a.array}, 6, [&](Index b) {
        Z* const whole = a.whole.data(b);
        if (hermitian) {
          const Z weight = alpha.values[0] * (both ? 1 : 0.5);
          cblas_zher2(CblasColMajor, cblas(uplo), n, &weight, x.data(b), x.step, y.data(b), y.step, whole,
                      a.whole.step);
        } else {
          cblas_zgeru(CblasColMajor, n, n, alpha.data(0), x.data(b), x.step, y.data(b), y.step, whole, a.whole.step);
          if (both)
            cblas_zgeru(CblasColMajor, n, n, alpha.data(0), y.data(b), y.step, x.data(b), x.step, whole, a.whole.step);
        }
        if (b == t.count - 1) a.store();
      });
    });
  }
}

TEST(Level2, ChecksComeInOrder) {
  sweep("d", 12, [](Trial& t) {
    const auto null = Argument::null;
    Array &a = t.matrix(4, 4), &x = t.vector(4, 1), &still = t.vector(4, 0), &one = t.scalar(1.0),
          &zero = t.scalar(0.0);
    EXPECT_STATUS(t.attempt("rocblas_?gemv", {0, -1, 4, one, a, x, one, x}), invalid_value);
    EXPECT_STATUS(t.attempt("rocblas_?gemv", {kNone, 0, 4, null(one), null(a), still, null(one), null(x)}),
                  invalid_size);
    EXPECT_STATUS(t.attempt("rocblas_?gemv", {kNone, 4, 0, null(one), null(a), null(x), zero, x}), success);
    EXPECT_STATUS(t.attempt("rocblas_?gemv", {kNone, 4, 4, zero, null(a), null(x), one, null(x)}), success);
    EXPECT_STATUS(t.attempt("rocblas_?gemv", {kNone, 4, 4, one, null(a), x, one, x}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocblas_?gbmv", {kNone, 4, 4, a.step - 1, 1, one, a, x, one, x}), invalid_size);
    EXPECT_STATUS(t.attempt("rocblas_?ger", {4, 4, zero, null(x), null(x), null(a)}), success);
    EXPECT_STATUS(t.attempt("rocblas_?trsv", {kLower, kNone, rocblas_diagonal_unit, 1, null(a), x}), invalid_pointer);
    t.expect({}, 0, [](Index) {});
  });
}

}  // namespace
}  // namespace rukh::test
