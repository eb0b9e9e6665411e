// Norms, condition numbers and plane rotations.
#include <array>

#include "libs/rocsolver/dense.hpp"

extern "C" void zgetrf_(), zgecon_(), dgecon_(), zlasr_();

namespace rukh::test {
namespace {

double norm_of(const Dense& a, rocsolver_norm_type type) {
  if (type == rocsolver_norm_type_one) return a.norm();
  if (type == rocsolver_norm_type_infinity) return a.transposed().norm();
  long double squares = 0, largest = 0;
  for (const std::complex<long double> x : a.values) squares += std::norm(x), largest = std::max(largest, std::abs(x));
  return type == rocsolver_norm_type_max ? largest : std::sqrt(squares);
}

rocsolver_norm_type norm_type(const Trial& t) {
  return static_cast<rocsolver_norm_type>(rocsolver_norm_type_one + t.number % 4);
}

TEST(Lange, MatchesTheDefinitions) {
  trials("sdcz", 40, kWide, [](Trial& t) {
    const auto [m, n] = std::array{t.size(t.number == 39 ? 900 : 90), t.size(200)};
    const Hardness hard(t, static_cast<Hardness::Kind>(t.number / 4));
    Array &a = t.matrix(m, n), &norm = each(t, real_type(t.type));
    a.transform([&](Index, Index, Z x) { return hard.kind == Hardness::zero ? 0 : x * hard.scale / 256.0; });
    run(t, routine(t, "lange"), {norm_type(t), m, n, a, norm});
    t.expect({}, 0, [&](Index b) {
      const double wanted = norm_of(input(a, b) / hard.scale, norm_type(t));
      EXPECT_NEAR(number(norm, b) / hard.scale, wanted,
                  8 * hard.epsilon * std::max(wanted, (m + n) / 8.0 * (hard.kind == Hardness::subnormal)));
    });
  });
}

TEST(Lange, KeepsNanAndInfinityAndIsZeroForNothing) {
  trials("sdcz", 12, kWide, [](Trial& t) {
    const double infinity = std::numeric_limits<double>::infinity();
    const double wanted = std::array{kNan, infinity, 0.0}[t.number / 4];
    const Index m = wanted == 0 ? 0 : 37, n = 41;
    Array &a = t.matrix(m, n), &norm = each(t, real_type(t.type));
    if (m > 0) a.at(0, 3, 4) = rounded(t.type, {infinity, -infinity}), a.at(0, t.draw(4, 36), t.draw(0, 40)) = wanted;
    t.call(routine(t, "lange"), {norm_type(t), m, n, a, norm});
    const double got = norm.got[0].real();
    EXPECT_TRUE(std::isnan(wanted) ? std::isnan(got) : got == wanted) << got;
  });
}

/// LAPACK's real and complex estimates take different paths, as their signs differ.
double lapack_rcond(const Trial& t, char norm, Dense lu, double size) {
  const Index n = lu.rows;
  double rcond = 1;
  std::vector<double> real(n * n + 1), more(4 * n + 1);
  std::vector<Z> work(4 * n + 1);
  std::ranges::transform(lu.values, real.begin(), [](Z x) { return x.real(); });
  is_complex(t.type) ? lapack(zgecon_, {norm, n, lu, lu.ld(), &size, &rcond, work, more})
                     : lapack(dgecon_, {norm, n, real, lu.ld(), &size, &rcond, work, more});
  return rcond;
}

TEST(Gecon, MatchesLapackAtEveryScale) {
  trials("sdcz", 24, kWide, [](Trial& t) {
    const Index n = size_of(t, 150);
    const rocsolver_norm_type type = t.number % 2 ? rocsolver_norm_type_infinity : rocsolver_norm_type_one;
    const double scale = Hardness(t, std::array{Hardness::random, Hardness::huge, Hardness::tiny}[t.number % 3]).scale;
    Array &a = t.matrix(n, n), &norm = each(t, real_type(t.type)), &rcond = each(t, norm.type);
    Dense lu = input(a, 0) / 512;
    const double size = rounded(norm.type, norm_of(lu, type)).real();
    std::vector<int> pivots(n + 1);
    lapack(zgetrf_, {n, n, lu, lu.ld(), pivots});
    a.transform([&](Index i, Index j, Z) {
      lu(i, j) = rounded(t.type, lu(i, j));
      return i > j ? lu(i, j) : lu(i, j) * scale;
    });
    norm.fill(size * scale);
    (n > 0 ? run : [](Trial& own, const std::string& name, const std::vector<Argument>& list) {
      own.call(name, list);
    })(t, routine(t, "gecon"), {type, n, a, norm, rcond});
    t.expect({}, 0, [&](Index b) {
      const double wanted = lapack_rcond(t, t.number % 2 ? 'I' : '1', lu, size);
      EXPECT_NEAR(number(rcond, b), wanted, 1e-3 * wanted) << "order " << n;
    });
  });
}

TEST(Gecon, IsZeroForASingularMatrix) {
  trials("sdcz", 3, kWide, [](Trial& t) {
    const Index n = 9;
    Array &a = t.matrix(n, n), &norm = each(t, real_type(t.type)).fill(t.number == 0 ? 0 : 5),
          &rcond = each(t, norm.type);
    if (t.number > 0) a.at(0, 4, 4) = 0;
    if (t.number > 1) a.fill(0);
    t.call(routine(t, "gecon"), {rocsolver_norm_type_one, n, a, norm, rcond});
    t.expect({}, 0, [&](Index b) { EXPECT_EQ(number(rcond, b), 0); });
    EXPECT_STATUS(t.attempt(routine(t, "gecon"), {rocsolver_norm_type_max, n, a, norm, rcond}), invalid_value);
  });
}

TEST(Lasr, MatchesLapack) {
  trials("sdcz", 36, kPlainOnly, [](Trial& t) {
    const auto [m, n] =
        t.number < 24 ? std::array{size_of(t, 300), size_of(t, 40)} : std::array{t.draw(2, 6), t.draw(16, 40)};
    const Index pivot = t.number % 3, backward = t.number / 3 % 2, right = t.number / 6 % 2;
    const Index count = std::max<Index>((right ? n : m) - 1, 0);
    Array &a = t.matrix(m, n), &c = strided(t, count, real_type(t.type)), &s = strided(t, count, c.type);
    c.transform([](Index, Index, Z x) { return std::cos(3 * x.real()); });
    s.transform([&](Index, Index k, Z x) { return std::copysign(std::sqrt(1 - std::norm(c.at(0, k))), x.real()); });
    run(t, routine(t, "lasr"),
        {rocblas_side_left + right, rocblas_pivot_variable + pivot, rocblas_forward_direction + backward, m, n, c, s,
         a});
    t.expect({&a}, 4 + count, [&](Index b) {
      std::vector<double> cosines{0}, sines{0};
      for (Index k = 0; k < count; ++k) cosines.push_back(c.at(b, k).real()), sines.push_back(s.at(b, k).real());
      lapack(zlasr_, {"LR"[right], "VTB"[pivot], "FB"[backward], m, n, cosines.data() + 1, sines.data() + 1, a.data(b),
                      std::max<Index>(a.step, 1)});
    });
  });
}

}  // namespace
}  // namespace rukh::test
