// Level 1 and its _ex forms against reference BLAS.
#include <algorithm>
#include <array>
#include <utility>

#include "libs/rocblas/reference.hpp"

namespace rukh::test {
namespace {

/// Trial 12 is long enough to be shared among threads and blocks, and trial 13 is a large batch.
constexpr int kTrials = 14;

Index length(Trial& t) {
  if (t.number == 13) t.set_count(700);
  return t.number == 12 ? 140'001 : t.size(t.number == 13 ? 20 : 2500);
}

/// The arrays of a routine on two vectors.
struct Pair {
  explicit Pair(Trial& t, char type = 0)
      : n(length(t)), x(t.vector(n, t.increment(), type)), y(t.vector(n, t.increment(), type)) {}
  Index n;
  Array &x, &y;
};

/// Runs `body` with each combination of types. The second of each is the trial's type.
void sweep_types(std::initializer_list<const char*> combinations,
                 const std::function<void(Trial&, const char* types)>& body) {
  for (const char* types : combinations) sweep({types + 1, 1}, 6, [&](Trial& t) { body(t, types); });
}

TEST(Swap, MatchesBlas) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const auto [n, x, y] = Pair(t);
    t.call("rocblas_?swap", {n, x, y});
    t.expect({}, 0, [&](Index b) { cblas_zswap(n, x.data(b), x.step, y.data(b), y.step); });
  });
}

TEST(Axpy, MatchesBlas) {
  const auto check = [](Trial& t, const char* types) {
    const auto [n, x, y] = Pair(t);
    Array& alpha = t.any_scalar(types ? types[0] : t.type);
    if (alpha.values[0] == 0.0) x.fill(kNan);
    if (types)
      t.call("rocblas_axpy_ex", {n, alpha.typed(), x.typed(), y.typed(), kBatchCount, datatype(types[2])});
    else
      t.call("rocblas_?axpy", {n, alpha, x, y});
    t.expect({&y}, 2, [&](Index b) { cblas_zaxpy(n, alpha.data(0), x.data(b), x.step, y.data(b), y.step); });
  };
  sweep("sdczh", kTrials, [&](Trial& t) { check(t, nullptr); });
  sweep_types({"hhh", "hhs", "shs", "bbs", "sbs", "sss", "ddd", "ccc", "zzz"}, check);
}

// The vectors are long enough to be shared among threads, which would lose each other's updates.
TEST(Increments, OfZeroMakeTheirUpdatesInOrder) {
  constexpr int kSize = 1 << 20;
  const float zero = 0, one = 1, exchange[] = {-1, 0, 1, 1, 0};
  const OwnHandle handle;
  std::vector<float> expected(kSize);
  for (int i = 0; i < kSize; ++i) expected[i] = static_cast<float>(i % 7);
  const OnDevice<float> x(expected), y{0};
  float last = 0;
  const auto pass_along = [&](float sign) {
    for (float& value : expected) last = sign * std::exchange(value, last);
  };

  EXPECT_STATUS(rocblas_saxpy(handle, kSize, &one, x, 1, y, 0), success);
  for (const float value : expected) last += value;
  EXPECT_STATUS(rocblas_sswap(handle, kSize, x, 1, y, 0), success);
  pass_along(1);
  EXPECT_STATUS(rocblas_sswap(handle, kSize, y, 0, x, 1), success);
  pass_along(1);
  EXPECT_STATUS(rocblas_srot(handle, kSize, x, 1, y, 0, &zero, &one), success);
  pass_along(-1);
  EXPECT_STATUS(rocblas_srotm(handle, kSize, x, 1, y, 0, exchange), success);
  pass_along(1);
  EXPECT_TRUE(x.read() == expected);
  EXPECT_EQ(y.read()[0], last);
}

TEST(Scal, MatchesBlas) {
  const auto check = [](Trial& t, const char* name, char alpha_type, char execution_type) {
    const Index n = length(t);
    Array &x = t.vector(n, t.increment()), &alpha = t.any_scalar(alpha_type);
    x.at(0, n / 2) = kNan;
    if (execution_type)
      t.call(name, {n, alpha.typed(), x.typed(), kBatchCount, datatype(execution_type)});
    else
      t.call(name, {n, alpha, x});
    t.expect({&x}, 2, [&](Index b) { cblas_zscal(n, alpha.data(0), x.data(b), x.step); });
  };
  sweep("sdcz", kTrials, [&](Trial& t) { check(t, "rocblas_?scal", t.type, 0); });
  sweep("cz", 6,
        [&](Trial& t) { check(t, t.type == 'c' ? "rocblas_csscal" : "rocblas_zdscal", real_type(t.type), 0); });
  sweep_types({"hhh", "hhs", "shs", "bbs", "sbs", "sss", "ddd", "ccc", "scc", "zzz", "dzz"},
              [&](Trial& t, const char* types) { check(t, "rocblas_scal_ex", types[0], types[2]); });
}

TEST(Half, EveryValueIsReadAndRoundedCorrectly) {
  sweep("hb", 3, [](Trial& t) {
    t.set_count(1);
    const int fraction_bits = t.type == 'h' ? 10 : 7, least = t.type == 'h' ? -24 : -60;
    const Index n = Index{40} << fraction_bits;
    Array& x = t.vector(n, 1).transform([&](Index, Index j, Z) {
      const int binade = static_cast<int>(j >> fraction_bits);
      const auto fraction = static_cast<double>(j % (1 << fraction_bits));
      return binade == 0 ? std::ldexp(fraction, least)
                         : -std::ldexp(fraction + (1 << fraction_bits), least + binade - 1);
    });
    const double factor = std::array{1.5, 0.375, -3.0}[t.number];
    t.call("rocblas_scal_ex", {n, t.scalar(factor, 's').typed(), x.typed(), kBatchCount, datatype('s')});
    x.transform([&](Index, Index, Z value) { return factor * value.real(); });
    t.expect({}, 0, [](Index) {});
  });
}

TEST(Dot, MatchesBlas) {
  const auto check = [](Trial& t, const char* name, bool conjugate, const char* types) {
    const auto [n, x, y] = Pair(t);
    Array& result = t.result(types ? types[0] : t.type);
    if (types)
      t.call(name, {n, x.typed(), y.typed(), kBatchCount, result.typed(), datatype(types[2])});
    else
      t.call(name, {n, x, y, kBatchCount, result});
    t.expect({&result}, epsilon(result.type) > 1e-4 ? 1 : sum_roundings(n), [&](Index b) {
      (conjugate ? cblas_zdotc_sub : cblas_zdotu_sub)(n, x.data(b), x.step, y.data(b), y.step, result.data(b));
    });
  };
  sweep("sdhb", kTrials, [&](Trial& t) { check(t, t.type == 'b' ? "rocblas_bfdot" : "rocblas_?dot", false, nullptr); });
  sweep("cz", kTrials, [&](Trial& t) { check(t, "rocblas_?dotu", false, nullptr); });
  sweep("cz", 6, [&](Trial& t) { check(t, "rocblas_?dotc", true, nullptr); });
  for (const bool conjugate : {false, true}) {
    sweep_types({"hhh", "hhs", "bbs", "sss", "dsd", "ddd", "ccc", "zzz"}, [&](Trial& t, const char* types) {
      check(t, conjugate ? "rocblas_dotc_ex" : "rocblas_dot_ex", conjugate, types);
    });
  }
}

std::string real_valued(const Trial& t, const char* routine) {
  return std::string(t.type == 'c' ? "rocblas_sc" : t.type == 'z' ? "rocblas_dz" : "rocblas_?") + routine;
}

TEST(Asum, MatchesBlas) {
  sweep("sdcz", kTrials, [](Trial& t) {
    const Index n = length(t);
    Array &x = t.vector(n, t.number == 12 ? 1 : t.increment()), &result = t.result(real_type(t.type));
    t.call(real_valued(t, "asum"), {n, x, kBatchCount, result});
    t.expect({&result}, sum_roundings(n), [&](Index b) { result.at(b, 0) = cblas_dzasum(n, x.data(b), x.step); });
  });
}

TEST(Nrm2, MatchesBlas) {
  const auto check = [](Trial& t, const char* types) {
    const Index n = length(t);
    Array &x = t.vector(n, t.pick({1, 1, 3})), &result = t.result(real_type(t.type));
    if (types)
      t.call("rocblas_nrm2_ex", {n, x.typed(), kBatchCount, result.typed(), datatype(types[2])});
    else
      t.call(real_valued(t, "nrm2"), {n, x, kBatchCount, result});
    t.expect({&result}, result.type == 'd' ? sum_roundings(n) : 1,
             [&](Index b) { result.at(b, 0) = cblas_dznrm2(n, x.data(b), x.step); });
  };
  sweep("sdcz", kTrials, [&](Trial& t) { check(t, nullptr); });
  sweep_types({"hhs", "bbs", "sss", "ddd", "scs", "dzd"}, check);
}

TEST(Nrm2, NeitherOverflowsNorUnderflows) {
  const OwnHandle handle;
  const auto norm = [&](const std::vector<double>& x) {
    double result = -1;
    EXPECT_STATUS(rocblas_dnrm2(handle, x.size(), OnDevice(x), 1, &result), success);
    return result;
  };
  for (int exponent = -1074; exponent <= 1020; exponent += 3) {
    const double unit = std::ldexp(1, exponent);
    ASSERT_DOUBLE_EQ(norm({2 * unit, -3 * unit, 0, 6 * unit}), 7 * unit) << exponent;
  }
  EXPECT_EQ(norm({1e200, 1, 1e-200}), 1e200);
  EXPECT_EQ(norm({1, -INFINITY}), INFINITY);
  EXPECT_TRUE(std::isnan(norm({1e300, kNan})) && std::isnan(norm({1e-300, kNan})));
  for (const double size : {1e-300, 1e-140, 1e145, 1e300}) {  // long stretches of very different sizes
    std::vector<double> x(10'000, size * 1e-20);
    x.resize(20'000, size), x.resize(30'000, 0);
    EXPECT_NEAR(norm(x) / size, 100, 1e-11) << size;
  }
  float single = 0;
  EXPECT_STATUS(rocblas_snrm2(handle, 1, OnDevice<float>{1e20}, 1, &single), success);
  EXPECT_EQ(single, 1e20F);
}

TEST(Search, FindsTheFirstExtremeAndPassesOverNan) {
  for (const bool greatest : {true, false}) {
    sweep("sdcz", kTrials, [&](Trial& t) {
      const Index n = length(t);
      Array &x = t.vector(n, t.pick({1, 1, 3})), &result = t.result(t.index_type());
      x.transform(
          [](Index, Index, Z value) { return Z(std::round(300 * value.real()), std::round(3 * value.imag())); });
      x.at(0, t.number == 3 ? 0 : n / 2) = kNan;
      t.call(greatest ? "rocblas_i?amax" : "rocblas_i?amin", {n, x, kBatchCount, result});
      t.expect({}, 0, [&](Index b) {
        const auto size = [&](Index i) { return std::abs(x.at(b, i).real()) + std::abs(x.at(b, i).imag()); };
        Index least = 0;
        for (Index i = 1; i < n; ++i) least = size(i) < size(least) ? i : least;
        result.at(b, 0) = 1.0 + (greatest ? cblas_izamax(n, x.data(b), x.step) : least);
      });
    });
  }
}

TEST(Reductions, OfNothingAreZeroAndStillNeedTheirResult) {
  sweep("d", 12, [](Trial& t) {
    Array& x = t.vector(5, -1);
    const Argument none = Argument::null(x);
    Array &dot = t.result().fill(7), &norm = t.result().fill(7), &position = t.result(t.index_type()).fill(7);
    t.call("rocblas_?dot", {-1, none, none, kBatchCount, dot});
    t.call("rocblas_?nrm2", {5, none, kBatchCount, norm});
    t.call("rocblas_i?amax", {0, none, kBatchCount, position});
    t.expect({}, 0, [&](Index b) { dot.at(b, 0) = norm.at(b, 0) = position.at(b, 0) = 0; });
    EXPECT_STATUS(t.attempt("rocblas_?asum", {0, x, kBatchCount, Argument::null(norm)}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocblas_?dot", {5, x, none, kBatchCount, dot}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocblas_?axpy", {5, t.scalar(0.0), none, none}), success);
    EXPECT_STATUS(t.attempt("rocblas_?scal", {5, t.scalar(1.0), Argument::null(t.vector(5, 1))}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocblas_nrm2_ex", {5, t.vector(5, 1).typed(), kBatchCount, norm.typed(), datatype('i')}),
                  not_implemented);
  });
}

TEST(Rot, MatchesLapack) {
  const auto check = [](Trial& t, const char* name, char sine_type, char execution_type) {
    const auto [n, x, y] = Pair(t);
    Array &c = t.any_scalar(execution_type ? sine_type : real_type(t.type)), &s = t.any_scalar(sine_type);
    if (execution_type)
      t.call(name, {n, x.typed(), y.typed(), c, s.typed(), kBatchCount, datatype(execution_type)});
    else
      t.call(name, {n, x, y, c, s});
    const int size = n, incx = x.step, incy = y.step;
    const double cosine = c.values[0].real();
    t.expect({&x, &y}, 3, [&](Index b) { zrot_(&size, x.data(b), &incx, y.data(b), &incy, &cosine, s.data(0)); });
  };
  sweep("sdcz", 12, [&](Trial& t) { check(t, "rocblas_?rot", t.type, 0); });
  sweep("cz", 6, [&](Trial& t) { check(t, t.type == 'c' ? "rocblas_csrot" : "rocblas_zdrot", real_type(t.type), 0); });
  sweep_types({"hhs", "bbs", "sss", "ddd", "ccc", "scc", "zzz", "dzz"},
              [&](Trial& t, const char* types) { check(t, "rocblas_rot_ex", types[0], types[2]); });
}

/// Numbers for each problem, where the pointer mode wants them.
Array& numbers(Trial& t, Index n = 1, char type = 0) {
  Array& array = t.packed(n, type);
  array.on_host = !t.device_mode;
  return array;
}

double* real_parts(Z* values) { return reinterpret_cast<double*>(values); }

TEST(Rotg, MatchesBlas) {
  sweep("sdcz", 24, [](Trial& t) {
    Array &a = numbers(t), &b = numbers(t), &c = numbers(t, 1, real_type(t.type)), &s = numbers(t);
    const double huge = real_type(t.type) == 's' ? 0x1p100 : 0x1p900;
    const double scale = t.pick({1.0, 1.0, huge, 1 / huge});
    for (Array* input : {&a, &b})
      input->transform([&](Index, Index, Z value) { return t.draw(0, 4) == 0 ? 0 : scale * value; });
    t.call("rocblas_?rotg", {a, b, c, s});
    t.expect({&a, &b, &c, &s}, 6, [&](Index p) {
      if (is_complex(t.type))
        zrotg_(a.data(p), b.data(p), real_parts(c.data(p)), s.data(p));
      else
        cblas_drotg(real_parts(a.data(p)), real_parts(b.data(p)), real_parts(c.data(p)), real_parts(s.data(p)));
    });
  });
}

std::array<double, 5> five_reals(Array& param, Index b) {
  std::array<double, 5> values{};
  cblas_dcopy(5, real_parts(param.data(b)), 2, values.data(), 1);
  return values;
}

TEST(Rotm, MatchesBlas) {
  sweep("sd", kTrials, [](Trial& t) {
    const auto [n, x, y] = Pair(t);
    Array& param = numbers(t, 5).transform(
        [&](Index, Index j, Z value) { return j == 0 ? static_cast<double>(t.draw(-2, 1)) : value; });
    t.call("rocblas_?rotm", {n, x, y, param});
    t.expect({&x, &y}, 2, [&](Index b) {
      cblas_drotm(n, real_parts(x.data(b)), 2 * x.step, real_parts(y.data(b)), 2 * y.step, five_reals(param, b).data());
    });
  });
}

TEST(Rotmg, MatchesBlas) {
  sweep("sd", 96, [](Trial& t) {
    Array &d1 = numbers(t), &d2 = numbers(t), &x = numbers(t), &y = numbers(t), &param = numbers(t, 5);
    t.pick({&d1, &d2})->transform([&](Index, Index, Z value) {
      return std::abs(value) * t.pick({1.0, 1.0, 0.0, -1.0, 1e-9, 1e9});
    });
    t.call("rocblas_?rotmg", {d1, d2, x, y, param});
    t.expect({&d1, &d2, &x, &param}, 64, [&](Index b) {
      std::array<double, 5> h = five_reals(param, b);
      cblas_drotmg(real_parts(d1.data(b)), real_parts(d2.data(b)), real_parts(x.data(b)), y.at(b, 0).real(), h.data());
      std::ranges::copy(h, param.data(b));
    });
  });
}

}  // namespace
}  // namespace rukh::test
