// The floating-point instructions that AMD's math library (ocml) is built on, and LLVM's math intrinsics, which a
// CPU would send to the C library. Everything here is free of branches and calls, so that it vectorises.

#include "compiler/devicelib/floats.hpp"

namespace {

using namespace rukh::math;

template <class T>
struct Parts {
  T fraction;  ///< of magnitude in [1/2, 1)
  int exponent;
};

template <class T>
Parts<T> split(T x) {
  using F = Format<T>;
  constexpr typename F::Bits kField = 2 * F::kBias + 1;
  const bool tiny = __builtin_elementwise_abs(x) < power_of_two<T>(1 - F::kBias);
  const auto bits = bits_of(tiny ? x * power_of_two<T>(F::kFraction) : x);
  const int exponent = static_cast<int>(bits >> F::kFraction & kField) - (F::kBias - 1) - (tiny ? F::kFraction : 0);
  const T fraction = __builtin_bit_cast(T, (bits & ~(kField << F::kFraction)) | bits_of(T{0.5}));
  const bool ordinary = x != 0 && __builtin_isfinite(x);
  return {ordinary ? fraction : x, ordinary ? exponent : 0};
}

/// x * 2^n. Only the last product can round, unless the result is zero anyway.
template <class T>
T scale(T x, int n) {
  constexpr int kBias = Format<T>::kBias;
  n = clamp(n, -3 * (kBias - 1), 3 * (kBias - 1));
  const int last = clamp(n, 1 - kBias, kBias);
  const int first = (n - last) >> 1;
  return x * power_of_two<T>(first) * power_of_two<T>(n - last - first) * power_of_two<T>(last);
}

template <class T>
T fractional_part(T x) {
  return clamp(x - __builtin_elementwise_floor(x), T{0}, __builtin_bit_cast(T, bits_of(T{1}) - 1));
}

template <class T>
T modf_fraction(T x) {
  return __builtin_elementwise_copysign(__builtin_isinf(x) ? 0 : x - __builtin_elementwise_trunc(x), x);
}

template <class T>
T neighbour(T x, T toward) {
  const auto step = (x < toward) == (x > 0) ? 1 : -1;
  const auto bits = x == 0 ? bits_of(__builtin_elementwise_copysign(T{0}, toward)) + 1 : bits_of(x) + step;
  return __builtin_isunordered(x, toward) ? x + toward : x == toward ? toward : __builtin_bit_cast(T, bits);
}

using i128 = __int128;
using u128 = unsigned __int128;

/// The bits that do not fit in 64 matter only as being there, so there is one rounding.
template <class T>
T from_wide(u128 n) {
  const int excess = 64 - __builtin_clzg(static_cast<u64>(n >> 64), 64);
  const u128 kept = n >> excess;
  return static_cast<T>(static_cast<u64>(kept) | u64{kept << excess != n}) * power_of_two<T>(excess);
}

template <class T>
T from_wide(i128 n) {
  return n < 0 ? -from_wide<T>(-static_cast<u128>(n)) : from_wide<T>(static_cast<u128>(n));
}

u128 to_unsigned_wide(double x) {
  if (!(x >= 1)) return 0;
  if (x >= 0x1p128) return ~u128{0};
  const u128 significand = bits_of(x) << 11 | u64{1} << 63;
  const int exponent = static_cast<int>(bits_of(x) >> 52) - Format<double>::kBias;
  return significand << 64 >> (127 - exponent);
}

i128 to_signed_wide(double x) {
  constexpr u128 kMost = ~u128{0} >> 1;
  const u128 magnitude = to_unsigned_wide(__builtin_fabs(x));
  return static_cast<i128>(x < 0 ? -clamp(magnitude, u128{0}, kMost + 1) : clamp(magnitude, u128{0}, kMost));
}

// The polynomials below are minimax fits for the relative error of the final result.

// Adding this rounds to an integer, which is then also in the low bits of the sum.
constexpr float kRounder = 0x1.8p23F;
// The high part has few enough bits that its product with an exponent is exact.
constexpr float kLn2High = 0x1.62e4p-1F;
constexpr float kLn2Low = 0x1.7f7d1cp-20F;
constexpr float kLog2E = 0x1.715476p0F;
constexpr float kLog2ELow = 0x1.4ae0c0p-26F;

/// x * 2^n, where `rounded` is n + kRounder, |n| is at most 250 and x is near 1.
float scale_by_rounded(float x, float rounded) {
  const int n = static_cast<int>(bits_of(rounded) - bits_of(kRounder));
  return x * power_of_two<float>(n >> 1) * power_of_two<float>(n - (n >> 1));
}

float exponential2(float x) {
  x = clamp(x, -152.0F, 129.0F);
  const float rounded = x + kRounder;
  const float r = x - (rounded - kRounder);
  return scale_by_rounded(exp2_near_zero(r), rounded);
}

float exponential(float x) {
  x = clamp(x, -105.0F, 89.0F);
  const float rounded = x * kLog2E + kRounder;
  const float n = rounded - kRounder;
  const float r = n * -kLn2Low + (n * -kLn2High + x);
  return scale_by_rounded(1 + (r * r * exp_tail(r) + r), rounded);
}

/// Gives `finish` e, f and t, where ln x = e ln 2 + f + t and |t| is much less than |f|.
template <class Finish>
float logarithm(float x, Finish finish) {
  constexpr u32 kRootHalf = 0x3f3504f3;
  const bool tiny = x < 0x1p-126F;
  const u32 bits = bits_of(tiny ? x * 0x1p23F : x) - kRootHalf;
  const float e = static_cast<float>((static_cast<int>(bits) >> 23) - (tiny ? 23 : 0));
  const float f = __builtin_bit_cast(float, (bits & 0x7fffff) + kRootHalf) - 1;
  const float t = f * f *
                  polynomial(f, -0.5F, 0x1.555554p-2F, -0x1.000228p-2F, 0x1.99a000p-3F, -0x1.54721ap-3F, 0x1.22dacap-3F,
                             -0x1.0d87b2p-3F, 0x1.055780p-3F, -0x1.389d82p-4F);
  const float result = finish(e, f, t);
  const float special = x == 0 ? -__builtin_inff() : __builtin_nanf("");
  return x > 0 ? (x == __builtin_inff() ? x : result) : special;
}

float natural_logarithm(float x) {
  return logarithm(x, [](float e, float f, float t) { return e * kLn2High + (f + (e * kLn2Low + t)); });
}

float logarithm2(float x) {
  return logarithm(x, [](float e, float f, float t) { return e + (f * kLog2E + (f * kLog2ELow + t * kLog2E)); });
}

// The first 1280 bits of the fraction of 2/pi.
constexpr u64 kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                              0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                              0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                              0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                              0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};

}  // namespace

extern "C" {

float __ocml_sinpi_f32(float x);
float __ocml_cospi_f32(float x);
_Float16 __ocml_sincos_f16(_Float16 x, _Float16* cosine);

// Debian's ocml is older than ROCm 6.3's. Its sine of a half is always NaN, and it steps up to a zero of the wrong
// sign.
_Float16 __ocml_sin_f16(_Float16 x) {
  _Float16 cosine;
  return __ocml_sincos_f16(x, &cosine);
}
float __ocml_nextafter_f32(float x, float toward) { return neighbour(x, toward); }
double __ocml_nextafter_f64(double x, double toward) { return neighbour(x, toward); }

// ocml's own versions of these correct the errors of AMD's instructions, which is wasted work here.
float __ocml_exp_f32(float x) { return exponential(x); }
float __ocml_exp2_f32(float x) { return exponential2(x); }
float __ocml_log_f32(float x) { return natural_logarithm(x); }
float __ocml_log2_f32(float x) { return logarithm2(x); }
float __ocml_sqrt_f32(float x) { return __builtin_sqrtf(x); }
double __ocml_sqrt_f64(double x) { return __builtin_sqrt(x); }
double __ocml_rsqrt_f64(double x) { return 1 / __builtin_sqrt(x); }
}

// What HIP's fast intrinsics may approximate. The angles are in turns.
RUKH_REPLACEABLE float __rukh_fast_rcp(float x) { return 1 / x; }
RUKH_REPLACEABLE float __rukh_fast_rsqrt(float x) { return 1 / __builtin_sqrtf(x); }
RUKH_REPLACEABLE float __rukh_fast_exp2(float x) { return exponential2(x); }
RUKH_REPLACEABLE float __rukh_fast_log2(float x) { return logarithm2(x); }
RUKH_REPLACEABLE float __rukh_fast_sin(float turns) { return __ocml_sinpi_f32(2 * turns); }
RUKH_REPLACEABLE float __rukh_fast_cos(float turns) { return __ocml_cospi_f32(2 * turns); }

constexpr float kTurnsPerRadian = 0x1.45f306p-3F;

extern "C" {
float __ocml_rsqrt_f32(float x) { return __rukh_fast_rsqrt(x); }
float __ocml_native_sin_f32(float x) { return __rukh_fast_sin(x * kTurnsPerRadian); }
float __ocml_native_cos_f32(float x) { return __rukh_fast_cos(x * kTurnsPerRadian); }
}

RUKH_INTRINSIC("amdgcn.rcp.f32", float, rcp, (float x)) { return __rukh_fast_rcp(x); }
RUKH_INTRINSIC("amdgcn.rcp.f64", double, rcp, (double x)) { return 1 / x; }
RUKH_INTRINSIC("amdgcn.rsq.f32", float, rsq, (float x)) { return __rukh_fast_rsqrt(x); }
RUKH_INTRINSIC("amdgcn.rsq.f64", double, rsq, (double x)) { return 1 / __builtin_sqrt(x); }
RUKH_INTRINSIC("amdgcn.sqrt.f32", float, root, (float x)) { return __builtin_sqrtf(x); }
RUKH_INTRINSIC("amdgcn.sqrt.f64", double, root, (double x)) { return __builtin_sqrt(x); }
RUKH_INTRINSIC("amdgcn.exp2.f32", float, fast_exp2, (float x)) { return __rukh_fast_exp2(x); }
RUKH_INTRINSIC("amdgcn.log.f32", float, fast_log2, (float x)) { return __rukh_fast_log2(x); }
RUKH_INTRINSIC("amdgcn.sin.f32", float, fast_sin, (float turns)) { return __rukh_fast_sin(turns); }
RUKH_INTRINSIC("amdgcn.cos.f32", float, fast_cos, (float turns)) { return __rukh_fast_cos(turns); }
RUKH_INTRINSIC("amdgcn.fract.f32", float, fract, (float x)) { return fractional_part(x); }
RUKH_INTRINSIC("amdgcn.fract.f64", double, fract, (double x)) { return fractional_part(x); }
RUKH_INTRINSIC("amdgcn.frexp.mant.f32", float, mantissa, (float x)) { return split(x).fraction; }
RUKH_INTRINSIC("amdgcn.frexp.mant.f64", double, mantissa, (double x)) { return split(x).fraction; }
RUKH_INTRINSIC("amdgcn.frexp.exp.i32.f32", int, exponent, (float x)) { return split(x).exponent; }
RUKH_INTRINSIC("amdgcn.frexp.exp.i32.f64", int, exponent, (double x)) { return split(x).exponent; }
RUKH_INTRINSIC("ldexp.f32", float, load_exponent, (float x, int n)) { return scale(x, n); }
RUKH_INTRINSIC("ldexp.f64", double, load_exponent, (double x, int n)) { return scale(x, n); }
RUKH_INTRINSIC("modf.fraction.f32", float, fraction, (float x)) { return modf_fraction(x); }
RUKH_INTRINSIC("modf.fraction.f64", double, fraction, (double x)) { return modf_fraction(x); }
RUKH_INTRINSIC("modf.whole.f32", float, whole, (float x)) { return __builtin_truncf(x); }
RUKH_INTRINSIC("modf.whole.f64", double, whole, (double x)) { return __builtin_trunc(x); }
RUKH_INTRINSIC("sitofp.f32.i128", float, to_float, (i128 n)) { return from_wide<float>(n); }
RUKH_INTRINSIC("sitofp.f64.i128", double, to_double, (i128 n)) { return from_wide<double>(n); }
RUKH_INTRINSIC("uitofp.f32.i128", float, to_float, (u128 n)) { return from_wide<float>(n); }
RUKH_INTRINSIC("uitofp.f64.i128", double, to_double, (u128 n)) { return from_wide<double>(n); }
RUKH_INTRINSIC("fptosi.sat.i128.f32", i128, to_signed, (float x)) { return to_signed_wide(x); }
RUKH_INTRINSIC("fptosi.sat.i128.f64", i128, to_signed, (double x)) { return to_signed_wide(x); }
RUKH_INTRINSIC("fptoui.sat.i128.f32", u128, to_unsigned, (float x)) { return to_unsigned_wide(x); }
RUKH_INTRINSIC("fptoui.sat.i128.f64", u128, to_unsigned, (double x)) { return to_unsigned_wide(x); }
// Subnormals are never flushed, so there is only a signalling NaN to quieten.
RUKH_INTRINSIC("canonicalize.f32", float, canonical, (float x)) { return __builtin_isnan(x) ? x + x : x; }
RUKH_INTRINSIC("canonicalize.f64", double, canonical, (double x)) { return __builtin_isnan(x) ? x + x : x; }

RUKH_INTRINSIC("amdgcn.fmed3.f32", float, median, (float a, float b, float c)) {
  const float low = __builtin_fminf(a, b);
  if (__builtin_isnan(a) || __builtin_isnan(b) || __builtin_isnan(c)) return __builtin_fminf(low, c);
  return __builtin_fmaxf(low, __builtin_fminf(__builtin_fmaxf(a, b), c));
}

/// 53 bits of 2/pi, from where they start to matter to the reduction of x, at their true scale.
RUKH_INTRINSIC("amdgcn.trig.preop.f64", double, two_over_pi_segment, (double x, int segment)) {
  const int field = static_cast<int>(bits_of(x) >> 52 & 0x7ff);
  const int skipped = 53 * (segment & 31) + (field > 1077 ? field - 1077 : 0);
  constexpr int kLastWord = sizeof(kTwoOverPi) / sizeof(u64) - 2;
  const int word = clamp(skipped / 64, 0, kLastWord);
  const u64 window = kTwoOverPi[word] << skipped % 64 | kTwoOverPi[word + 1] >> 1 >> (63 - skipped % 64);
  return scale(static_cast<double>(window >> 11), (field >= 1968 ? 128 : 0) - 53 - skipped);
}

#define RUKH_FROM_OCML_TYPED(intrinsic, function, T, suffix, parameters, arguments) \
  extern "C" T __ocml_##function##_##suffix parameters;                             \
  RUKH_INTRINSIC(#intrinsic "." #suffix, T, llvm_##intrinsic, parameters) {         \
    return __ocml_##function##_##suffix arguments;                                  \
  }
#define RUKH_UNARY_FROM_OCML(name)                             \
  RUKH_FROM_OCML_TYPED(name, name, float, f32, (float x), (x)) \
  RUKH_FROM_OCML_TYPED(name, name, double, f64, (double x), (x))
#define RUKH_BINARY_FROM_OCML(name)                                        \
  RUKH_FROM_OCML_TYPED(name, name, float, f32, (float x, float y), (x, y)) \
  RUKH_FROM_OCML_TYPED(name, name, double, f64, (double x, double y), (x, y))

RUKH_UNARY_FROM_OCML(exp)
RUKH_UNARY_FROM_OCML(exp2)
RUKH_UNARY_FROM_OCML(exp10)
RUKH_UNARY_FROM_OCML(log)
RUKH_UNARY_FROM_OCML(log2)
RUKH_UNARY_FROM_OCML(log10)
RUKH_UNARY_FROM_OCML(sin)
RUKH_UNARY_FROM_OCML(cos)
RUKH_UNARY_FROM_OCML(tan)
RUKH_UNARY_FROM_OCML(asin)
RUKH_UNARY_FROM_OCML(acos)
RUKH_UNARY_FROM_OCML(atan)
RUKH_UNARY_FROM_OCML(sinh)
RUKH_UNARY_FROM_OCML(cosh)
RUKH_UNARY_FROM_OCML(tanh)
RUKH_BINARY_FROM_OCML(atan2)
RUKH_BINARY_FROM_OCML(pow)
RUKH_BINARY_FROM_OCML(fmod)
RUKH_FROM_OCML_TYPED(powi, pown, float, f32, (float x, int n), (x, n))
RUKH_FROM_OCML_TYPED(powi, pown, double, f64, (double x, int n), (x, n))

// How ocml is configured: exactly, with subnormals, for a GPU with fast fused multiply-add.
#define RUKH_OCML_OPTION extern "C" const __attribute__((address_space(4)))
RUKH_OCML_OPTION bool __oclc_unsafe_math_opt = false;
RUKH_OCML_OPTION bool __oclc_finite_only_opt = false;
RUKH_OCML_OPTION bool __oclc_daz_opt = false;
RUKH_OCML_OPTION bool __oclc_correctly_rounded_sqrt32 = true;
RUKH_OCML_OPTION int __oclc_ISA_version = 10300;
