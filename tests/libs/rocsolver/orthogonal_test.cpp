// QR, QL, LQ and RQ, the routines on their reflectors, and least squares. Reference LAPACK reads the reflectors.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void zgeqrf_(), zgeqlf_(), zgelqf_(), zgerqf_(), zungqr_(), zungql_(), zunglq_(), zunmqr_(), zunmql_(),
    zunmlq_(), zunmrq_(), zhetrd_(), zungtr_(), zunmtr_(), zgebrd_(), zungbr_(), zunmbr_(), zlarfg_(), zlarft_(),
    zlarfb_();

namespace rukh::test {
namespace {

struct Layout {
  std::string blocked, unblocked;  ///< the ends of the names for the factorisation
  std::string short_end;           ///< the end of the names of org* and orm* in their unblocked form
  bool by_rows, backward;
  void (*factor)(), (*generate)(), (*multiply)();
};

const std::array<Layout, 4> kLayouts{{{"qrf", "qr2", "2r", false, false, zgeqrf_, zungqr_, zunmqr_},
                                      {"qlf", "ql2", "2l", false, true, zgeqlf_, zungql_, zunmql_},
                                      {"lqf", "lq2", "l2", true, false, zgelqf_, zunglq_, zunmlq_},
                                      {"rqf", "rq2", "", true, true, zgerqf_, nullptr, zunmrq_}}};

/// Expects that Q is unitary and that Q R, or R Q, is A.
void expect_factors(const Layout& layout, const Dense& a, Dense stored, Dense tau, const Hardness& hard) {
  const Index m = a.rows, n = a.cols, k = tau.cols;
  Dense r = Dense::of(m, n, [&](Index i, Index j) {
    const Index above = j - i - (layout.backward ? n - m : 0);
    return (layout.by_rows == layout.backward ? above >= 0 : above <= 0) ? stored(i, j) / hard.scale : 0;
  });
  Dense v = layout.by_rows ? stored.block(layout.backward ? m - k : 0, 0, k, n)
                           : stored.block(0, layout.backward ? n - k : 0, m, k);
  const char side = layout.by_rows ? 'R' : 'L';
  lapack(layout.multiply, {side, 'N', m, n, k, v, v.ld(), tau, r, r.ld()}, kWithWork);
  expect_small("A - Q R", a - r, a.norm(), hard.epsilon);

  const Index order = layout.by_rows ? n : m, cols = std::min<Index>(order, 40);
  Dense q = Dense::of(order, cols, [&](Index i, Index j) { return i == j * order / cols ? 1 : 0; });
  lapack(layout.multiply, {'L', 'N', order, cols, k, v, v.ld(), tau, q, q.ld()}, kWithWork);
  expect_orthonormal("Q", q, hard.type);
}

void check_factorisation(Trial& t, const Layout& layout, const std::string& name, Index m, Index n,
                         const Hardness& hard) {
  Array &a = hard.fill(t.matrix(m, n)),
        &tau = name == "qrf_ptr" ? t.packed(std::min(m, n)) : strided(t, std::min(m, n));
  run(t, routine(t, "ge" + name), {m, n, a, tau});
  t.expect({}, 0, [&](Index b) {
    const Dense before = input(a, b) / hard.scale;
    expect_factors(layout, before, output(a, b), output(tau, b), hard);
  });
}

TEST(Geqrf, Residual) {
  for (const Layout& layout : kLayouts) {
    trials("sdcz", 12, kBatches | (layout.blocked == "qrf" ? kWide : 0), [&](Trial& t) {
      const auto [m, n] = std::array{size_of(t, 110), size_of(t, 90)};
      check_factorisation(t, layout, t.number < 6 ? layout.blocked : layout.unblocked, m, n, Hardness(t));
    });
  }
}

TEST(Geqrf, MatchesLapack) {
  for (const Layout& layout : kLayouts) {
    trials("sdcz", 4, kBatches, [&](Trial& t) {
      const auto [m, n] = std::array{t.size(20), t.size(20)};
      if (t.number == 1) t.set_count(19);
      Array &a = t.matrix(m, n), &tau = strided(t, std::min(m, n));
      t.call(routine(t, "ge" + layout.blocked), {m, n, a, tau});
      t.expect({&a, &tau}, 100.0 * m,
               [&](Index b) { lapack(layout.factor, {m, n, a.data(b), a.step, tau.data(b)}, kWithWork); });
    });
  }
}

TEST(Geqrf, ManySmallProblems) {
  trials("sdcz", 10, kBatches, [](Trial& t) {
    t.set_count(t.pick({16, 37}));
    const auto [m, n] = std::array{size_of(t, 32), size_of(t, 32)};
    if (t.number == 0) t.form = Form::batched;
    check_factorisation(t, kLayouts[0], t.number == 0 ? "qrf_ptr" : "qrf", m, n, Hardness(t));
  });
}

TEST(Geqrf, ManyPanels) {
  trials("dc", 3, kPlainOnly, [](Trial& t) {
    const auto [m, n] = std::array<std::array<int, 2>, 3>{{{330, 290}, {1100, 40}, {3, 600}}}[t.number];
    check_factorisation(t, kLayouts[0], "qrf", m, n, Hardness(t, Hardness::random));
  });
}

// The CPU applies such reflectors by stretches, and a GPU recovers them from a tree.
TEST(Geqrf, TallMatricesMatchLapack) {
  trials("sdcz", 1, kPlainOnly, [](Trial& t) {
    const Index m = 16'400 + t.draw(0, 99), n = t.type == 'd' ? 35 : 11;
    Array &a = t.matrix(m, n), &tau = t.packed(n);
    run(t, routine(t, "geqrf"), {m, n, a, tau});
    t.expect({&a, &tau}, 1000, [&](Index b) { lapack(zgeqrf_, {m, n, a.data(b), a.step, tau.data(b)}, kWithWork); });
  });
}

TEST(Geqrf, TallHardMatrices) {
  trials("s", Hardness::kKinds, kPlainOnly, [](Trial& t) {
    check_factorisation(t, kLayouts[t.number % 2], t.number % 2 ? "qlf" : "qrf", 16'385, 3, Hardness(t));
  });
}

// Which of those a layout makes tall, and which flat, differs.
TEST(Geqrf, ThinAndFlatHardMatrices) {
  for (const Layout& layout : kLayouts) {
    trials("sdcz", Hardness::kKinds, kPlainOnly, [&](Trial& t) {
      const auto [length, width] = std::array{t.draw(65, 300), t.draw(1, 9)};
      const bool is_tall = t.draw(0, 1) == 0;
      check_factorisation(t, layout, layout.blocked, is_tall ? length : width, is_tall ? width : length, Hardness(t));
    });
  }
}

TEST(Large, Geqrf) {
  trials("d", 2, kPlainOnly, [](Trial& t) {
    const auto [m, n] = t.number == 0 ? std::array{300, 1000} : std::array{20'000, 33};
    check_factorisation(t, kLayouts[0], "qrf", m, n, Hardness(t, Hardness::random));
  });
}

/// Replaces A by what `factor` of reference LAPACK makes of it, in the trial's precision.
void prepare(Array& a, const std::vector<Array*>& taus, const std::function<void()>& factor) {
  factor();
  a.transform([](Index, Index, Z value) { return value; });
  for (Array* tau : taus) tau->transform([](Index, Index, Z value) { return value; });
}

TEST(Orgqr, MatchesLapack) {
  for (const Layout& layout : {kLayouts[0], kLayouts[1], kLayouts[2]}) {
    trials("sdcz", 8, kPlainOnly, [&](Trial& t) {
      const Index length = size_of(t, 150), count = t.draw(length / 2, length),
                  k = t.pick({count, count, t.draw(0, count)});
      const Index m = layout.by_rows ? count : length, n = layout.by_rows ? length : count;
      Array &a = t.matrix(m, n), &tau = t.packed(k);
      prepare(a, {&tau}, [&] {
        Z* const first = a.data(0) + (layout.backward ? (n - k) * a.step : 0);
        lapack(layout.factor, {layout.by_rows ? k : m, layout.by_rows ? n : k, first, a.step, tau.data(0)}, kWithWork);
      });
      run(t, routine(t, "org" + (t.number % 2 ? layout.blocked.substr(0, 2) : layout.short_end)), {m, n, k, a, tau});
      t.expect({&a}, 30 + length,
               [&](Index) { lapack(layout.generate, {m, n, k, a.data(0), a.step, tau.data(0)}, kWithWork); });
    });
  }
}

// Threads share the rows of these.
TEST(Large, ThinFactorsAndTheirQ) {
  for (const Layout& layout : {kLayouts[0], kLayouts[1], kLayouts[2]}) {
    trials("sz", 3, kPlainOnly, [&](Trial& t) {
      const Index length = t.draw(34'000, 64'000), k = std::array{1, 3, 7}.at(t.number);
      const Index m = layout.by_rows ? k : length, n = layout.by_rows ? length : k;
      Array &a = t.matrix(m, n), &tau = t.packed(k);
      t.call(routine(t, "ge" + layout.blocked), {m, n, a, tau});
      t.expect({&a, &tau}, 1000,
               [&](Index) { lapack(layout.factor, {m, n, a.data(0), a.step, tau.data(0)}, kWithWork); });
      prepare(a, {&tau}, [] {});
      t.call(routine(t, "org" + layout.blocked.substr(0, 2)), {m, n, k, a, tau});
      t.expect({&a}, 1000,
               [&](Index) { lapack(layout.generate, {m, n, k, a.data(0), a.step, tau.data(0)}, kWithWork); });
    });
  }
}

TEST(Large, Orgqr) {
  trials("dc", 2, kPlainOnly, [](Trial& t) {
    const auto [m, n] = t.number == 0 ? std::array{8300, 38} : std::array{1600, 170};
    Array &a = t.matrix(m, n), &tau = t.packed(n - 1);
    prepare(a, {&tau}, [&] { lapack(zgeqrf_, {m, n - 1, a.data(0), a.step, tau.data(0)}, kWithWork); });
    t.call(routine(t, "orgqr"), {m, n, n - 1, a, tau});
    t.expect({&a}, 100, [&](Index) { lapack(zungqr_, {m, n, n - 1, a.data(0), a.step, tau.data(0)}, kWithWork); });
  });
}

/// The arguments that the orm* routines share.
struct Product {
  rocblas_side side;
  rocblas_operation op;
  Index m, n, order;
  char side_letter, op_letter;

  explicit Product(Trial& t, Index most_rows = 140, Index most_cols = 100)
      : side(t.side()),
        op(t.pick({kNone, adjoint_of(t.type)})),
        m(size_of(t, most_rows)),
        n(size_of(t, most_cols)),
        order(side == rocblas_side_left ? m : n),
        side_letter(side == rocblas_side_left ? 'L' : 'R'),
        op_letter(op == kNone ? 'N' : 'C') {}
};

TEST(Ormqr, MatchesLapack) {
  for (const Layout& layout : {kLayouts[0], kLayouts[1], kLayouts[2]}) {
    trials("sdcz", 24, kPlainOnly, [&](Trial& t) {
      const bool is_thin = t.number >= 10;
      const Product p = !is_thin ? Product(t) : t.number % 2 ? Product(t, 600, 12) : Product(t, 12, 600);
      const Index most = is_thin ? std::min<Index>(p.order, 9) : p.order, k = t.pick({most, t.draw(0, most)});
      Array &a = t.matrix(layout.by_rows ? kTranspose : kNone, p.order, k), &tau = t.packed(k), &c = t.matrix(p.m, p.n);
      prepare(a, {&tau}, [&] { lapack(layout.factor, {a.rows, a.cols, a.data(0), a.step, tau.data(0)}, kWithWork); });
      run(t, routine(t, "orm" + (t.number % 2 ? layout.blocked.substr(0, 2) : layout.short_end)),
          {p.side, p.op, p.m, p.n, k, a, tau, c});
      t.expect({&c}, 30 + p.order, [&](Index) {
        lapack(layout.multiply,
               {p.side_letter, p.op_letter, p.m, p.n, k, a.data(0), a.step, tau.data(0), c.data(0), c.step}, kWithWork);
      });
    });
  }
}

TEST(Ormtr, MatchesLapackAsDoesOrgtr) {
  trials("sdcz", 10, kPlainOnly, [](Trial& t) {
    const Product p(t);
    const rocblas_fill uplo = t.fill();
    Array &a = t.matrix(p.order, p.order), &tau = t.packed(std::max<Index>(p.order - 1, 0)), &c = t.matrix(p.m, p.n);
    std::vector<double> d(p.order + 1), e(d);
    prepare(a, {&tau},
            [&] { lapack(zhetrd_, {letter(uplo), p.order, a.data(0), a.step, d, e, tau.data(0)}, kWithWork); });
    if (t.number % 2 == 0) {
      run(t, routine(t, "orgtr"), {uplo, p.order, a, tau});
      t.expect({&a}, 30 + p.order,
               [&](Index) { lapack(zungtr_, {letter(uplo), p.order, a.data(0), a.step, tau.data(0)}, kWithWork); });
    } else {
      run(t, routine(t, "ormtr"), {p.side, uplo, p.op, p.m, p.n, a, tau, c});
      t.expect({&c}, 30 + p.order, [&](Index) {
        lapack(zunmtr_,
               {p.side_letter, letter(uplo), p.op_letter, p.m, p.n, a.data(0), a.step, tau.data(0), c.data(0), c.step},
               kWithWork);
      });
    }
  });
}

TEST(Ormbr, MatchesLapackAsDoesOrgbr) {
  trials("sdcz", 20, kPlainOnly, [](Trial& t) {
    const Product p(t);
    const bool rows = t.number % 4 < 2;
    const rocblas_storev storev = rows ? rocblas_row_wise : rocblas_column_wise;
    const Index k = t.pick({p.order, p.order + 3, t.draw(0, p.order)}), count = std::min(k, p.order);
    Dense whole = input(t.matrix(rows ? kTranspose : kNone, p.order, k), 0), tauq(1, count), taup(1, count);
    std::vector<double> d(count + 1), e(d);
    lapack(zgebrd_, {whole.rows, whole.cols, whole, whole.ld(), d, e, tauq, taup}, kWithWork);

    const bool generates = t.number % 2 == 0;
    Array &a = t.matrix(rows ? kTranspose : kNone, p.order, generates ? t.draw(count, p.order) : count),
          &tau = t.packed(count);
    store(a, 0, rows ? whole.block(0, 0, count, p.order) : whole.block(0, 0, p.order, count));
    store(tau, 0, rows ? taup : tauq);
    const char vectors = rows ? 'P' : 'Q';
    if (generates) {
      run(t, routine(t, "orgbr"), {storev, a.rows, a.cols, k, a, tau});
      t.expect({&a}, 30 + p.order, [&](Index) {
        lapack(zungbr_, {vectors, a.rows, a.cols, k, a.data(0), a.step, tau.data(0)}, kWithWork);
      });
    } else {
      Array& c = t.matrix(p.m, p.n);
      run(t, routine(t, "ormbr"), {storev, p.side, p.op, p.m, p.n, k, a, tau, c});
      t.expect({&c}, 30 + p.order, [&](Index) {
        lapack(zunmbr_,
               {vectors, p.side_letter, p.op_letter, p.m, p.n, k, a.data(0), a.step, tau.data(0), c.data(0), c.step},
               kWithWork);
      });
    }
  });
}

TEST(Lacgv, Conjugates) {
  trials("cz", 8, kWide, [](Trial& t) {
    const Index n = size_of(t, 3000);
    Array& x = t.vector(n, t.increment());
    run(t, routine(t, "lacgv"), {n, x});
    t.expect({}, 0, [&](Index) { x.transform([](Index, Index, Z value) { return std::conj(value); }); });
  });
}

TEST(Larfg, MatchesLapack) {
  trials("sdcz", 20, kWide, [](Trial& t) {
    const Index n = t.number == 10 ? 1 : t.size(3000);
    const Hardness hard(t);
    const auto scaled = [&](Index, Index, Z value) { return hard.kind == Hardness::zero ? 0 : value * hard.scale; };
    Array &alpha = t.packed(1).transform(scaled), &x = t.vector(n - 1, t.pick({1, 3})).transform(scaled),
          &tau = t.packed(1);
    run(t, routine(t, "larfg"), {n, alpha, x, tau});
    t.expect({&alpha, &x, &tau}, 30 * hard.epsilon / epsilon(t.type), [&](Index) {
      lapack(zlarfg_, {n, alpha.data(0), x.data(0), x.step, tau.data(0)});
      alpha.at(0, 0) /= hard.scale, alpha.got[0] /= hard.scale;
    });
  });
}

TEST(Larf, MatchesLapack) {
  trials("sdcz", 8, kWide, [](Trial& t) {
    const Product p(t);
    Array &x = t.vector(p.order, t.increment()), &alpha = t.packed(1), &a = t.matrix(p.m, p.n);
    run(t, routine(t, "larf"), {p.side, p.m, p.n, x, alpha, a});
    t.expect({&a}, 30 + p.order, [&](Index) {
      const Dense v = input(x, 0).transposed(), h = Dense::identity(p.order) - v * input(alpha, 0) * v.adjoint();
      store(a, 0, p.side == rocblas_side_left ? h * input(a, 0) : input(a, 0) * h);
    });
  });
}

TEST(Larfb, MatchesLapackAsDoesLarft) {
  trials("sdcz", 24, kPlainOnly, [](Trial& t) {
    const Product p(t);
    const Layout& layout = kLayouts[t.number / 2 % 4];
    if (p.order == 0) return;
    const Index k = t.draw(1, std::min<Index>(p.order, 70));
    const rocblas_direct direct = layout.backward ? rocblas_backward_direction : rocblas_forward_direction;
    const rocblas_storev storev = layout.by_rows ? rocblas_row_wise : rocblas_column_wise;
    const char way = layout.backward ? 'B' : 'F', storage = layout.by_rows ? 'R' : 'C';
    Array &v = t.matrix(layout.by_rows ? kTranspose : kNone, p.order, k), &tau = t.packed(k), &f = t.matrix(k, k);
    prepare(v, {&tau}, [&] { lapack(layout.factor, {v.rows, v.cols, v.data(0), v.step, tau.data(0)}, kWithWork); });
    tau.at(0, k / 2) *= t.number % 3 == 0 ? 0 : 1;
    const auto reference_factor = [&] {
      lapack(zlarft_, {way, storage, p.order, k, v.data(0), v.step, tau.data(0), f.fill(0).data(0), f.step});
    };
    if (t.number % 2 == 0) {
      run(t, routine(t, "larft"), {direct, storev, p.order, k, v, tau, f});
      t.expect({&f}, 30 + p.order, [&](Index) { reference_factor(); });
    } else {
      Array& c = t.matrix(p.m, p.n);
      reference_factor(), f.keep(layout.backward ? kLower : kUpper);
      // ROCm takes the plain transpose of a complex block too, and treats it as reference LAPACK happens to.
      const bool transposes = t.number % 3 == 1;
      run(t, routine(t, "larfb"), {p.side, transposes ? kTranspose : p.op, direct, storev, p.m, p.n, k, v, f, c});
      t.expect({&c}, 30 + p.order, [&](Index) {
        Dense work(p.m + p.n, k);
        lapack(zlarfb_, {p.side_letter, transposes ? 'T' : p.op_letter, way, storage, p.m, p.n, k, v.data(0), v.step,
                         f.data(0), f.step, c.data(0), c.step, work, work.rows});
      });
    }
  });
}

// The least-squares residual is orthogonal to op(A)'s columns, and the least solution lies in the span of its rows.
TEST(Gels, Residual) {
  trials("sdcz", 22, kBatches, [](Trial& t) {
    const bool is_tiny = t.number >= 18;  // several of those share a GPU's warp
    const bool in_place = is_tiny || t.number % 6 != 0;
    if (is_tiny) t.set_count(37);
    const auto [m, n, nrhs] = is_tiny ? std::array{t.draw(4, 12), t.draw(1, 4), t.draw(1, 3)}
                                      : std::array{size_of(t, 90), size_of(t, 70), size_of(t, 9)};
    const rocblas_operation op = is_tiny ? kNone : t.pick({kNone, adjoint_of(t.type)});
    const Index rows = op == kNone ? m : n, cols = op == kNone ? n : m;
    const Hardness hard(
        t, std::array{Hardness::random, Hardness::huge, Hardness::tiny, Hardness::subnormal}[t.number % 4]);
    Array &a = hard.fill(t.matrix(m, n)), &rhs = hard.fill(t.matrix(in_place ? std::max(m, n) : rows, nrhs));
    Array &x = in_place ? rhs : t.matrix(cols, nrhs), &info = t.info();
    const bool singular = t.count > 1 && m * n * nrhs > 0;
    for (Index i = 0; singular && i < std::max(m, n); ++i) (m >= n ? a.at(1, i, n / 2) : a.at(1, m / 2, i)) = 0;
    in_place ? run(t, routine(t, "gels"), {op, m, n, nrhs, a, rhs, info})
             : run(t, routine(t, "gels_outofplace"), {op, m, n, nrhs, a, rhs, x, info});
    t.expect({}, 0, [&](Index b) {
      const Dense f = (op == kNone ? input(a, b) : input(a, b).adjoint()) / hard.scale;
      const Dense wanted = input(rhs, b).block(0, 0, rows, nrhs) / hard.scale,
                  solution = output(x, b).block(0, 0, cols, nrhs);
      output(a, b);
      EXPECT_EQ(number(info, b), singular && b == 1 ? std::min(m, n) / 2 + 1 : 0);
      if (singular && b == 1) return;
      const Dense residual = wanted - f * solution;
      const double size = f.norm() * solution.norm() + wanted.norm();
      if (rows >= cols)
        return expect_small("A^H (B - A X)", f.adjoint() * residual, f.adjoint().norm() * size, epsilon(t.type));
      expect_small("B - A X", residual, size, epsilon(t.type));
      Dense both = Dense::of(cols, rows + nrhs,
                             [&](Index i, Index j) { return j < rows ? std::conj(f(j, i)) : solution(i, j - rows); });
      Dense tau(1, cols);
      lapack(zgeqrf_, {cols, both.cols, both, cols, tau}, kWithWork);
      expect_small("X outside the rows' span", both.triangle(kUpper).block(rows, rows, cols - rows, nrhs),
                   solution.norm() * cols, epsilon(t.type));
    });
  });
}

}  // namespace
}  // namespace rukh::test
