// The reduction to bidiagonal form, the bidiagonal solvers, and the drivers for the singular value decomposition.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void zgebrd_(), zungbr_(), zlabrd_(), dbdsqr_();

namespace rukh::test {
namespace {

/// Expects that S holds the singular values of A from `first` on, and U and V, if they have columns, their vectors.
void expect_triplets(const Dense& a, const Dense& s, Index first, const Dense& u, const Dense& v,
                     const Hardness& hard) {
  const Index k = s.cols;
  const double norm = std::max(a.norm(), a.adjoint().norm()), longer = std::max(a.rows, a.cols);
  expect_small("the singular values", s - singular_values(a).block(0, first, 1, k),
               norm * longer / std::max<Index>(k, 1), hard.epsilon);
  if (k == 0) return;
  expect_orthonormal("U", u, hard.type), expect_orthonormal("V", v, hard.type);
  const Dense middle = s.on_diagonal(k, k), left = u.block(0, 0, u.rows, std::min(k, u.cols)),
              right = v.block(0, 0, v.rows, std::min(k, v.cols));
  if (u.cols > 0 && v.cols > 0) {
    expect_small("A V - U S", a * right - left * middle, norm * longer / a.rows, hard.epsilon);
    expect_small("A^H U - V S", a.adjoint() * left - right * middle, norm * longer / a.cols, hard.epsilon);
  } else if (u.cols > 0 || v.cols > 0) {
    const Dense image = u.cols > 0 ? a.adjoint() * left : a * right;
    expect_small("one side alone", image.adjoint() * image - middle * middle, norm * norm * longer / k, hard.epsilon);
  }
}

TEST(Gebrd, Residual) {
  trials("sdcz", 12, kBatches, [](Trial& t) {
    // Several of a GPU's blocks share the largest.
    const auto [m, n] = t.number == 4 && t.type == 'z'
                            ? std::array<Index, 2>{190, 61}
                            : std::array{size_of(t, t.type == 's' ? 70 : 100), size_of(t, 80)};
    const Index k = std::min(m, n);
    const Hardness hard(t);
    Array &a = hard.fill(t.matrix(m, n)), &tauq = strided(t, k), &taup = strided(t, k);
    Array &d = strided(t, k, real_type(t.type)), &e = strided(t, k - 1, d.type);
    run(t, routine(t, t.number < 3 ? "gebd2" : "gebrd"), {m, n, a, d, e, tauq, taup});
    t.expect({}, 0, [&](Index b) {
      const Dense before = input(a, b) / hard.scale, stored = output(a, b);
      const Dense middle = output(d, b).on_diagonal(k, k, output(e, b), m >= n ? kUpper : kLower) / hard.scale;
      Dense q = stored.block(0, 0, m, k), p = stored.block(0, 0, k, n), left = output(tauq, b), right = output(taup, b);
      lapack(zungbr_, {'Q', m, k, n, q, q.ld(), left}, kWithWork);
      lapack(zungbr_, {'P', k, n, m, p, p.ld(), right}, kWithWork);
      expect_small("A - Q B P^H", before - q * middle * p, before.norm(), hard.epsilon);
      expect_orthonormal("Q", q, t.type), expect_orthonormal("P", p.adjoint(), t.type);
    });
  });
}

TEST(Gebrd, MatchesLapackAsDoesLabrd) {
  trials("sdcz", 12, kPlainOnly, [](Trial& t) {
    const Index most = real_type(t.type) == 's' ? 12 : 40;
    const auto [m, n] = std::array{1 + t.size(most), 1 + t.size(most)};
    const Index panel = t.number % 2 ? t.draw(1, std::min(m, n) - 1) : 0, k = panel > 0 ? panel : std::min(m, n);
    Array &a = t.matrix(m, n), &tauq = t.packed(k), &taup = t.packed(k), &x = t.matrix(m, panel),
          &y = t.matrix(n, panel);
    Array &d = t.packed(k, real_type(t.type)), &e = t.packed(panel > 0 ? k : k - 1, d.type);
    panel > 0 ? run(t, routine(t, "labrd"), {m, n, k, a, d, e, tauq, taup, x, y})
              : t.call(routine(t, "gebrd"), {m, n, a, d, e, tauq, taup});
    t.expect({&a, &d, &e, &tauq, &taup, &x, &y}, 1000.0 * most, [&](Index b) {
      std::vector<double> diagonal(k), beside(k);
      if (panel > 0)
        lapack(zlabrd_, {m, n, k, a.data(b), a.step, diagonal, beside, tauq.data(b), taup.data(b), x.data(b), x.step,
                         y.data(b), y.step});
      else
        lapack(zgebrd_, {m, n, a.data(b), a.step, diagonal, beside, tauq.data(b), taup.data(b)}, kWithWork);
      std::copy_n(diagonal.begin(), k, d.data(b)), std::copy_n(beside.begin(), e.cols, e.data(b));
      // LAPACK works in the upper triangles of X and Y, which are not part of the result.
      output(x, b, -1, kUpper), output(y, b, -1, kUpper);
    });
  });
}

/// A bidiagonal matrix: the reduction of a hard one, or one with a grading or with zeros.
struct Bidiagonal {
  Hardness hard;
  rocblas_fill uplo;
  Array &d, &e;
  Dense whole;

  Bidiagonal(Trial& t, Index n)
      : hard(t), uplo(t.fill()), d(t.packed(n, real_type(t.type))), e(t.packed(std::max<Index>(n - 1, 0), d.type)) {
    Dense a = input(hard.fill(t.matrix(n, n)), 0), tauq(1, n), taup(1, n);
    std::vector<double> x(n + 1), y(x);
    lapack(zgebrd_, {n, n, a, a.ld(), x, y, tauq, taup}, kWithWork);
    for (Index i = 0; t.number >= Hardness::kKinds && i < n; ++i) {
      const double grade = std::pow(hard.epsilon, 2.0 * (t.number % 2 ? i : n - i) / n);
      const std::array<std::array<double, 2>, 5> kinds{{{grade, grade / 2},
                                                        {0.5, 0.5},
                                                        {i % 5 == 2 ? 0 : 0.5, 0.25},
                                                        {grade, -grade},
                                                        {i % 3 - 1.0, i % 7 == 3 ? 0 : 0.5}}};
      x[i] = kinds[t.number % 5][0] * hard.scale, y[i] = kinds[t.number % 5][1] * hard.scale;
    }
    d.transform([&](Index, Index j, Z) { return x[j]; }), e.transform([&](Index, Index j, Z) { return y[j]; });
    whole = input(d, 0).on_diagonal(n, n, input(e, 0), uplo) / hard.scale;
  }

  /// Expects that even the small values have nearly all the digits of reference LAPACK's.
  void expect_relative_accuracy(const Dense& values, Index first) const {
    const Index n = whole.rows;
    std::vector<double> x(n + 1), y(x), work(4 * n + 1);
    for (Index i = 0; i < n; ++i)
      x[i] = whole(i, i).real(), y[i] = i + 1 < n ? (whole(i, i + 1) + whole(i + 1, i)).real() : 0;
    lapack(dbdsqr_, {'U', n, 0, 0, 0, x, y, work, 1, work, 1, work, 1, work});
    const double underflow =
        (d.type == 's' ? 0x1p-118 : 0x1p-1014) * std::max(1.0, 1 / std::max(hard.scale, 0x1p-1020));
    for (Index j = 0; j < values.cols; ++j)
      ASSERT_NEAR(values(0, j).real(), x[first + j], 30 * n * hard.epsilon * x[first + j] + underflow) << j;
  }
};

TEST(Bdsqr, Residual) {
  trials("sdcz", 20, kPlainOnly, [](Trial& t) {
    const Index n = t.number >= 10 && t.number < 15 ? 70 + t.number : size_of(t, 140), k = t.number % 6 == 5 ? 0 : n;
    const Bidiagonal m(t, n);
    Array &v = t.matrix(k, k), &u = t.matrix(k, n), &c = t.matrix(k, k > 0 ? 3 : 0), &info = t.info();
    store(v, 0, Dense::identity(k)), store(u, 0, Dense::identity(k));
    run(t, routine(t, "bdsqr"), {m.uplo, n, k, k, c.cols, m.d, m.e, v, u, c, info});
    t.expect({}, 0, [&](Index b) {
      const Dense left = output(u, b).block(0, 0, k, k), before = input(c, b), values = output(m.d, b) / m.hard.scale;
      expect_triplets(m.whole, values, 0, left, output(v, b).adjoint(), m.hard);
      expect_small("Q^T C", left.adjoint() * before - output(c, b), before.norm(), epsilon(t.type));
      m.expect_relative_accuracy(values, 0);
      m.e.fill(0), info.fill(0);
    });
  });
}

TEST(Bdsqr, ConvergesOnValuesAFewRoundingsApart) {
  trials("sd", 4, kPlainOnly, [](Trial& t) {
    const Index n = 2 + t.number;
    const double eps = epsilon(t.type);
    // Each problem of the batch is bidiagonal already.
    t.set_count(300);
    Array& a = t.matrix(n, n).transform([&](Index i, Index j, Z) {
      if (i == j) return t.pick({-1, 1}) * (1 + eps * static_cast<double>(t.draw(-4, 4)));
      return j == i + 1 ? eps * static_cast<double>(t.draw(0, 31)) / 8 : 0;
    });
    a.at(0, 0, 0) = -1 - 2 * eps, a.at(0, 0, 1) = 1.5 * eps, a.at(0, 1, 1) = 1 + 3 * eps;  // it cycles at epsilon
    Array &s = strided(t, n), &e = strided(t, n), &none = strided(t.matrix(1, 0)), &info = each(t);
    t.call(routine(t, "gesvd"),
           {rocblas_svect_none, rocblas_svect_none, n, n, a, s, none, none, e, rocblas_outofplace, info});
    for (Index b = 0; b < t.count; ++b) {
      ASSERT_EQ(number(info, b), 0) << b;
      ASSERT_LE((output(s, b) - singular_values(input(a, b))).norm(), 30 * eps) << b;
    }
  });
}

TEST(Bdsqr, KeepsValuesWhoseRatioIsOutOfRange) {
  trials("sd", 8, kPlainOnly, [](Trial& t) {
    // A GPU bisects the larger order. The largest element is near overflow in half of the trials.
    const Index n = t.number % 2 ? 60 : 5;
    const double most = (t.type == 's' ? 1 : 8) * (t.number & 2 ? 127.0 : 90.0), least = t.type == 's' ? -100 : -900;
    const auto size = [&](Index j) {
      return std::exp2(most + (least - most) * (t.number & 4 ? n - 1 - j : j) / (n - 1));
    };
    Array& d = t.packed(n).transform([&](Index, Index j, Z) { return size(j); });
    Array& e = t.packed(n - 1).transform([&](Index, Index j, Z x) { return x * std::min(size(j), size(j + 1)); });
    Array &none = t.matrix(1, 0), &info = t.info(), &count = each(t), &s = t.packed(n);
    std::vector<double> x(n), y(n), u(n), work(4 * n);
    for (Index i = 0; i < n; ++i) x[i] = d.at(0, i).real(), y[i] = i + 1 < n ? e.at(0, i).real() : 0;
    // With a vector to update, LAPACK too does not square the elements.
    ASSERT_EQ(lapack(dbdsqr_, {'U', n, 0, 1, 0, x, y, work, 1, u, 1, work, 1, work}), 0);
    const auto check = [&](Array& values) {
      EXPECT_EQ(number(info, 0), 0);
      for (Index j = 0; j < n; ++j) ASSERT_NEAR(values.got[j].real() / x[j], 1, 30 * n * epsilon(t.type)) << j;
    };
    const Argument zero = Argument::real(t.type, 0);
    t.call(routine(t, "bdsvdx"), {kUpper, rocblas_svect_none, rocblas_srange_all, n, d, e, zero, zero, 0, 0, count, s,
                                  none, t.packed(n, 'i'), info});
    check(s);
    t.call(routine(t, "bdsqr"), {kUpper, n, 0, 0, 0, d, e, none, none, none, info});
    check(d);
  });
}

rocblas_srange srange(const Part& part) { return static_cast<rocblas_srange>(rocblas_srange_all + part.kind); }

TEST(Bdsvdx, Residual) {
  trials("sd", 20, kPlainOnly, [](Trial& t) {
    const Index n = size_of(t, 80), rows = t.number % 4 == 1 ? 0 : n;
    const Bidiagonal m(t, n);
    const Part part(t, singular_values(m.whole), m.hard.scale, true, true);
    Array &count = each(t), &s = t.packed(n), &z = t.matrix(2 * rows, n), &failures = t.packed(rows, 'i'),
          &info = t.info();
    run(t, routine(t, "bdsvdx"),
        {m.uplo, rows > 0 ? rocblas_svect_singular : rocblas_svect_none, srange(part), n, m.d, m.e,
         Argument::real(t.type, part.low), Argument::real(t.type, part.high), part.il, part.iu, count, s, z, failures,
         info});
    t.expect({}, 0, [&](Index b) {
      const Index k = part.count, cols = rows > 0 ? k : 0;
      const Dense both = output(z, b, k), values = output(s, b, k) / m.hard.scale;
      expect_triplets(m.whole, values, part.first, both.block(0, 0, rows, cols), both.block(rows, 0, rows, cols),
                      m.hard);
      m.expect_relative_accuracy(values, part.first);
      store(failures, b, Dense(1, cols)), count.fill(static_cast<double>(k)), info.fill(0);
    });
  });
}

/// Calls the driver whose name ends in `method`, and checks its results.
void check_driver(Trial& t, const std::string& method, Index m, Index n, const Hardness& hard,
                  bool both_sides = false) {
  const bool ranged = method.starts_with('x'), jacobi = method.starts_with('j'),
             by_rows = !method.ends_with("notransv");
  const auto choose = [&](bool may_overwrite) {
    const rocblas_svect svect =
        t.pick({rocblas_svect_singular, rocblas_svect_all, rocblas_svect_overwrite, rocblas_svect_none});
    const bool allowed = svect == rocblas_svect_all ? !ranged : svect != rocblas_svect_overwrite || may_overwrite;
    return allowed && !both_sides ? svect : rocblas_svect_singular;
  };
  const rocblas_svect left = choose(method.empty()), right = choose(method.empty() && left != rocblas_svect_overwrite);
  const Index k = std::min(m, n);
  Array& a = hard.fill(t.matrix(m, n));
  Part part(t, ranged ? singular_values(input(a, 0) / hard.scale) : Dense(1, k), hard.scale, true, t.count == 1);
  if (!ranged) part.first = 0, part.count = k, part.kind = 0;
  const auto columns = [&](rocblas_svect svect, Index length) {
    return svect == rocblas_svect_all ? length : svect != rocblas_svect_singular ? 0 : part.kind == 2 ? part.count : k;
  };
  Array &u = strided(t.matrix(m, columns(left, m))),
        &v = strided(t.matrix(by_rows ? kTranspose : kNone, n, columns(right, n)));
  Array &s = strided(t, k, real_type(t.type)), &e = strided(t, method.empty() ? k - 1 : 0, s.type);
  Array& failures = strided(t, ranged && (left != rocblas_svect_none || right != rocblas_svect_none) ? k : 0, 'i');
  Array &count = each(t), &residual = each(t, s.type), &info = each(t);

  const std::string name = routine(t, method == "dd" ? "gesdd" : "gesvd" + method);
  if (method == "dd") {
    run(t, name, {left, right, m, n, a, s, u, v, info});
  } else if (ranged) {
    run(t, name,
        {left, right, srange(part), m, n, a, Argument::real(t.type, part.low), Argument::real(t.type, part.high),
         part.il, part.iu, count, s, u, v, failures, info});
  } else if (jacobi) {
    run(t, name, {left, right, m, n, a, Argument::real(t.type, 0), residual, 60, count, s, u, v, info});
  } else {
    run(t, name, {left, right, m, n, a, s, u, v, e, rocblas_outofplace, info});
  }
  t.expect({}, 0, [&](Index b) {
    const Dense before = input(a, b) / hard.scale;
    const auto wanted = [&](const Dense& x) {
      return x.block(0, 0, x.rows, ranged ? std::min(x.cols, part.count) : x.cols);
    };
    const Dense x = left == rocblas_svect_overwrite ? output(a, b, k) : output(u, b);
    const Dense y = right == rocblas_svect_overwrite ? output(a, b).block(0, 0, k, n) : output(v, b);
    expect_triplets(before, output(s, b, part.count) / hard.scale, part.first, wanted(x),
                    wanted(by_rows ? y.adjoint() : y), hard);
    EXPECT_EQ(number(info, b), 0);
    if (ranged) EXPECT_EQ(number(count, b), part.count);
    if (jacobi) EXPECT_TRUE(number(count, b) < 40 && number(residual, b) >= 0);
    store(failures, b, Dense(1, std::min(failures.cols, part.count))), store(e, b, Dense(1, e.cols));
  });
}

TEST(Gesvd, Residual) {
  trials("sdcz", 24, kBatches, [](Trial& t) {
    const auto [m, n] = std::array{size_of(t, 100), size_of(t, 90)};
    check_driver(t, "", m, n, Hardness(t));
  });
}

TEST(Gesvd, DividesHardMatrices) {
  trials("sd", 10, kPlainOnly, [](Trial& t) { check_driver(t, "", 70 + t.number, 75, Hardness(t), true); });
}

TEST(Gesvd, ManyPanels) {
  trials("d", 1, kPlainOnly, [](Trial& t) { check_driver(t, "", 210, 190, Hardness(t, Hardness::random), true); });
}

TEST(Large, Gesvd) {
  trials("dc", 1, kPlainOnly,
         [](Trial& t) { check_driver(t, "", t.type == 'd' ? 410 : 260, 400, Hardness(t, Hardness::random), true); });
  trials("s", 1, kPlainOnly, [](Trial& t) { check_driver(t, "j", 400, 100, Hardness(t, Hardness::random), true); });
}

TEST(Gesdd, Residual) {
  trials("sdcz", 10, kBatches, [](Trial& t) {
    const auto [m, n] = std::array{size_of(t, 50), size_of(t, 60)};
    check_driver(t, "dd", m, n, Hardness(t));
  });
}

TEST(Gesvdx, Residual) {
  trials("sdcz", 12, kBatches, [](Trial& t) {
    const auto [m, n] = std::array{size_of(t, 80), size_of(t, 60)};
    check_driver(t, t.number % 6 == 5 ? "x_notransv" : "x", m, n, Hardness(t));
  });
}

TEST(Gesvdj, Residual) {
  trials("sdcz", 20, kBatches, [](Trial& t) {
    const auto [m, n] = std::array{size_of(t, 30), size_of(t, 41)};
    check_driver(t, t.number == 5 || t.number == 6 ? "j_notransv" : "j", m, n, Hardness(t));
  });
}

TEST(Gesvdj, HonoursItsToleranceAndItsSweeps) {
  trials("sdcz", 2, kBatches, [](Trial& t) {
    const Index m = 25, n = 20, most = t.number == 0 ? 1 : 50;
    const double tolerance = 1e-2;
    Array &a = t.matrix(m, n), &s = strided(t, n, real_type(t.type)), &v = strided(t.matrix(n, n));
    Array &residual = each(t, s.type), &sweeps = each(t), &info = each(t);
    t.call(routine(t, "gesvdj"), {rocblas_svect_none, rocblas_svect_all, m, n, a, Argument::real(t.type, tolerance),
                                  residual, most, sweeps, s, strided(t.matrix(1, 0)), v, info});
    t.expect({}, 0, [&](Index b) {
      const Dense image = input(a, b) * output(v, b).adjoint(), gram = image.adjoint() * image;
      double off = 0, whole = 0;
      for (Index i = 0; i < n * n; ++i)
        whole += std::norm(gram.values[i]), off += i % (n + 1) ? std::norm(gram.values[i]) : 0;
      EXPECT_NEAR(number(residual, b), std::sqrt(off), 100 * epsilon(t.type) * std::sqrt(whole));
      EXPECT_EQ(std::sqrt(off / whole) > tolerance, most == 1);
      EXPECT_EQ(number(info, b), most == 1 ? 1 : 0);
      EXPECT_TRUE(most == 1 ? number(sweeps, b) == 1 : number(sweeps, b) > 1 && number(sweeps, b) < 6);
      output(s, b);
    });
  });
}

}  // namespace
}  // namespace rukh::test
