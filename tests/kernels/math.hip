// The math library against the host's long double, within a stated number of units in the last place.
#include "kernels/harness.hpp"

#include <limits>

#pragma clang diagnostic ignored "-Wunused-parameter"  // Most functions of x and y ignore y.

namespace rukh::test {
namespace {

using Exact = long double;
constexpr int kPoints = 1024;
constexpr Exact kPi = 3.141592653589793238462643383279502884L;

/// Arguments are spread over [low, high]. Every fourth is shrunk toward zero, if that is in the range.
struct Domain {
  double low, high;
  bool specials = true;  ///< Also try zeros, infinities, a NaN and a subnormal.
};

template <class T>
T argument(Domain domain, int i, unsigned stream) {
  using Limits = std::numeric_limits<T>;
  const T specials[] = {
      0, -T(0), 1, -1, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()};
  if (domain.specials && i < 64) return specials[stream ? i / 8 : i % 8];
  const unsigned seed = mix(2 * i + stream);
  const double x = domain.low + (domain.high - domain.low) * (seed + mix(seed) / 0x1p32) / 0x1p32;
  return T(i % 4 == 0 && domain.low <= 0 && domain.high > 0 ? std::ldexp(x, -int(seed % 40)) : x);
}

template <class T>
Exact ulps_between(T got, Exact exact) {
  if (got == T(exact)) return 0;
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (std::isinf(exact)) return INFINITY;
  using Limits = std::numeric_limits<T>;
  const int exponent = std::max(exact == 0 ? INT32_MIN : std::ilogb(exact), Limits::min_exponent - 1);
  return std::abs(got - exact) / std::ldexp(Exact(1), exponent - Limits::digits + 1);
}

template <class T>
using MathKernel = void (*)(const T*, const T*, T*);

template <class T, class F>
__global__ void evaluate(const T* x, const T* y, T* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = F{}(x[i], y[i]);
}

template <class T>
void expect_within(MathKernel<T> kernel, Exact (*oracle)(Exact, Exact), double bound, Domain domain, Where where) {
  const Buffer<T> x(kPoints, [=](int i) { return argument<T>(domain, i, 0); });
  const Buffer<T> y(kPoints, [=](int i) { return argument<T>(domain, i, 1); }), out(kPoints);
  kernel<<<kPoints / 128, 128>>>(x.data(), y.data(), out.data());
  const auto got = out.read(where);
  for (int i = 0; i < kPoints; ++i) {
    const Exact a = argument<T>(domain, i, 0), b = argument<T>(domain, i, 1),
                error = ulps_between(got[i], oracle(a, b));
    if (error <= bound) continue;
    char text[200];
    snprintf(text, sizeof text, "%zu-byte f(%.17Lg, %.17Lg) is %.17g, off by %.3Lg ulp", sizeof(T), a, b,
             double(got[i]), error);
    return expect(false, text, where);
  }
}

template <class F>
void expect_both(F, Exact (*oracle)(Exact, Exact), double bound, Domain domain, Where where = Where::current()) {
  expect_within<float>(evaluate<float, F>, oracle, bound, domain, where);
  expect_within<double>(evaluate<double, F>, oracle, bound, domain, where);
}

template <class F>
void expect_float(F, Exact (*oracle)(Exact, Exact), double bound, Domain domain, Where where = Where::current()) {
  expect_within<float>(evaluate<float, F>, oracle, bound, domain, where);
}

#define OF_XY(expression) [] __device__(auto x, auto y) { return expression; }
#define EXACT(expression) [] __host__(Exact x, Exact y) -> Exact { return expression; }
/// For what the host's library has under the same name.
#define EXPECT_MATH(expression, ...) expect_both(OF_XY(expression), EXACT(expression), __VA_ARGS__)
/// For HIP's additions, which have an f suffix in single precision and no overload.
#define EXPECT_EXTRA(name, arguments, oracle, ...) \
  expect_both(                                     \
      [] __device__(auto x, auto y) {              \
        if constexpr (sizeof x == 4)               \
          return name##f arguments;                \
        else                                       \
          return name arguments;                   \
      },                                           \
      EXACT(oracle), __VA_ARGS__)

KERNEL_TEST(Math, CorrectlyRounded) {
  EXPECT_MATH(x / y, 0.501, {-1e6, 1e6});
  EXPECT_MATH(x * decltype(x)(0x1p-140), 0.501, {-100, 100});  // Subnormal in single precision.
  EXPECT_MATH(std::sqrt(x), 0.501, {0, 1e12});
  EXPECT_MATH(std::fma(x, y, decltype(x)(0.5)), 0.501, {0, 100});
  EXPECT_MATH(std::fdim(x, y), 0.501, {-100, 100});
}

KERNEL_TEST(Math, Exact) {
  EXPECT_MATH(std::floor(x) + 2 * std::ceil(y), 0, {-1000, 1000});
  EXPECT_MATH(std::round(x) + 2 * std::rint(y) + std::trunc(y), 0, {-1000, 1000});
  EXPECT_MATH(std::fmod(x, y), 0, {-1000, 1000});
  EXPECT_MATH(std::fmod(x * 0x1p14F, y), 0, {-1000, 1000});
  EXPECT_MATH(std::fmod(std::rint(x), std::rint(y / 8)), 0, {-100, 100});
  EXPECT_MATH(std::round(std::nextafter(std::rint(x) / 2, y)), 0, {-2, 2, false});
  EXPECT_MATH(std::remainder(x, y), 0, {-1000, 1000});
  EXPECT_MATH(std::copysign(std::fmin(x, y), std::fmax(x, y) - 3), 0, {-10, 10});
  EXPECT_MATH(std::ldexp(x, int(y)) + 0, 0, {-60, 60, false});
  EXPECT_MATH(std::logb(x), 0, {-1e9, 1e9});
  expect_both(
      [] __device__(auto x, auto y) {
        int e;
        x = std::frexp(x, &e);
        return e % 2 ? x : -x;
      },
      EXACT(std::ldexp(std::ilogb(x) % 2 ? -x : x, -std::ilogb(x) - 1)), 0, {-1e9, 1e9, false});
  expect_both(
      [] __device__(auto x, auto y) {
        x = std::modf(x, &y);
        return y > 0 ? y : x;
      },
      EXACT(x >= 1 ? std::trunc(x) : x - std::trunc(x)), 0, {-99, 99, false});
  EXPECT_MATH(decltype(x)(std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(y)), 0, {-1, 1});
}

template <class T>
void test_order_of_zeros() {
  using Out = Row<6, T>;
  on_device<Out>(1, 32, [] __device__(int i) {
    const T a = opaque(i % 2 ? T(0) : -T(0)), b = opaque(-a), nan = opaque(T(NAN));
    return Out{std::fmin(a, b),    std::fmax(a, b),   std::fmax(a, T(0)),
               std::fmin(a, T(0)), std::fmin(nan, a), std::fmax(a, nan)};
  }).is([](int i) {
    const T a = i % 2 ? T(0) : -T(0);
    return Out{-T(0), 0, 0, a, a, a};
  });
}

KERNEL_TEST(Math, NegativeZeroIsTheLesser) {
  test_order_of_zeros<float>();
  test_order_of_zeros<double>();
}

template <class T>
void test_neighbours() {
  expect_as_on_host([] __host__ __device__(int i) {
    using Limits = std::numeric_limits<T>;
    const T edges[] = {0, Limits::denorm_min(), Limits::min(), 1, Limits::max(), Limits::infinity()};
    const auto edge = [&](int k) { return k % 2 ? -edges[k / 2 % 6] : edges[k / 2 % 6]; };
    const T next = std::nextafter(edge(i), edge(i / 12));
    return Row<2, T>{next,
                     T(std::isnan(std::nextafter(edge(i), T(NAN))) + std::isnan(std::nextafter(T(NAN), edge(i))))};
  });
}

KERNEL_TEST(Math, Neighbours) {
  test_neighbours<float>();
  test_neighbours<double>();
}

// C leaves these to the library, and they are the choices of ROCm's.
template <class T>
void test_choices_of_rocm() {
  using Limits = std::numeric_limits<T>;
  on_device<Row<7>>(1, 32, [] __device__(int) {
    int quotient = 0, negative = 0;
    const T rest = remquo(opaque(T(1003)), T(2), &quotient), least = opaque(Limits::denorm_min());
    remquo(opaque(T(-1003)), T(2), &negative);
    return Row<7>{int(rest),
                  quotient,
                  negative,
                  ilogb(opaque(T(NAN))),
                  ilogb(opaque(T(0))),
                  ilogb(least),
                  log1p(-least) == (sizeof(T) == 4 ? -least : 0)};
  }).is_all({-1, 502 % 128, -(502 % 128), INT32_MAX, INT32_MIN, Limits::min_exponent - Limits::digits, 1});
}

KERNEL_TEST(Math, QuotientsAndExponentsAtTheEdges) {
  test_choices_of_rocm<float>();
  test_choices_of_rocm<double>();
}

KERNEL_TEST(Math, ExponentialsAndLogarithms) {
  EXPECT_MATH(std::exp(x), 2, {-110, 95});
  EXPECT_MATH(std::exp(x), 2, {-750, 715});
  EXPECT_MATH(std::exp2(x), 2, {-160, 135});
  EXPECT_MATH(std::expm1(x), 2, {-30, 80});
  EXPECT_EXTRA(exp10, (x), std::pow(10.0L, x), 2, {-45, 39});
  EXPECT_MATH(std::log(x), 2, {0, 1e30});
  EXPECT_MATH(std::log(x), 2, {0.5, 2});
  EXPECT_MATH(std::log2(x), 2, {0, 100});
  EXPECT_MATH(std::log10(x), 2, {0, 100});
  EXPECT_MATH(std::log1p(x), 2, {-1, 100});
  EXPECT_MATH(std::pow(x, y), 1, {-2, 20});
  EXPECT_MATH(std::pow(x, std::rint(y)), 1, {-300, 300});
  // The logarithm's error counts most where the base is near the root of two, and the result near the type's limits.
  EXPECT_MATH(std::pow(x, y * 128), 1, {1.3, 1.5, false});
  EXPECT_MATH(std::pow(x, y * 1024), 1, {1.3, 1.5, false});
  EXPECT_MATH(std::pow(std::rint(x), std::rint(y / 2)), 0, {0, 14, false});
  EXPECT_MATH(std::cbrt(x), 2, {-1e9, 1e9});
  EXPECT_MATH(std::hypot(x, y), 2, {-1e30, 1e30});
  EXPECT_MATH(std::hypot(x, y), 2, {-1e-10, 1e-10});
  EXPECT_EXTRA(rsqrt, (x), 1 / std::sqrt(x), 2, {0, 1e9});
  EXPECT_EXTRA(rcbrt, (x), 1 / std::cbrt(x), 2, {-1e9, 1e9});
  EXPECT_EXTRA(norm3d, (x, y, 3), std::sqrt(x * x + y * y + 9), 2, {-100, 100, false});
}

KERNEL_TEST(Math, Trigonometry) {
  for (const double range : {7.0, 1e4, 2e9, 1e30}) {
    EXPECT_MATH(std::sin(x), 2, {-range, range});
    EXPECT_MATH(std::cos(x), 2, {-range, range});
    EXPECT_MATH(std::tan(x), 3, {-range, range});
  }
  EXPECT_EXTRA(sinpi, (x), std::sin(kPi * x), 2, {-0.9, 0.9, false});
  EXPECT_MATH(std::asin(x), 3, {-1, 1});
  EXPECT_MATH(std::acos(x), 2, {-1, 1});
  EXPECT_MATH(std::atan(x), 3, {-50, 50});
  EXPECT_MATH(std::atan2(x, y), 3, {-50, 50});
  EXPECT_MATH(std::sinh(x), 2, {-90, 90});
  EXPECT_MATH(std::cosh(x), 2, {-90, 90});
  EXPECT_MATH(std::tanh(x), 2, {-25, 25});
  EXPECT_MATH(std::asinh(x), 2, {-1e4, 1e4});
  EXPECT_MATH(std::acosh(x), 2, {1, 1e4});
  EXPECT_MATH(std::atanh(x), 2, {-1, 1});
}

KERNEL_TEST(Math, SpecialFunctions) {
  EXPECT_MATH(std::erf(x), 4, {-6, 6});
  EXPECT_MATH(std::erfc(x), 5, {-6, 9});
  EXPECT_MATH(std::tgamma(x), 16, {0, 30});  // OpenCL's bound. Single precision reaches 8.
  EXPECT_MATH(std::lgamma(x), 4, {3, 1e4});
  EXPECT_EXTRA(normcdf, (x), std::erfc(-x / std::sqrt(2.0L)) / 2, 6, {-5, 5});
  EXPECT_EXTRA(erfcx, (x), std::exp(x * x) * std::erfc(x), 6, {-3, 8, false});
  EXPECT_EXTRA(j0, (x), j0l(x), 6, {-1.5, 1.5, false});
}

KERNEL_TEST(Math, FastIntrinsics) {
  expect_float([] __device__(float x, float) { return __expf(x); }, EXACT(std::exp(x)), 16, {-8, 8, false});
  expect_float([] __device__(float x, float) { return __logf(x); }, EXACT(std::log(x)), 4, {2, 1e6, false});
  expect_float([] __device__(float x, float) { return __sinf(x) + 2; }, EXACT(std::sin(x) + 2), 8, {-3, 3, false});
  expect_float([] __device__(float x, float) { return __cosf(x) + 2; }, EXACT(std::cos(x) + 2), 8, {-3, 3, false});
  expect_float([] __device__(float x, float) { return __frsqrt_rn(x); }, EXACT(1 / std::sqrt(x)), 2, {1, 1e6, false});
  expect_float([] __device__(float x, float y) { return __fdividef(x, y); }, EXACT(x / y), 2, {1, 1e6, false});
  expect_float([] __device__(float x, float) { return __saturatef(x); }, EXACT(std::clamp<Exact>(x, 0, 1)), 0,
               {-2, 2, false});
}

}  // namespace
}  // namespace rukh::test
