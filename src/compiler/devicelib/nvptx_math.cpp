// Math functions for an NVIDIA GPU, which has quick approximate instructions, and whose threads branch cheaply. Each
// takes the place of a portable function, and is within two units in the last place.

#include "compiler/devicelib/powers.hpp"

/// Defines what calls of `portable` become. With "afn." before the name, only the calls that need not be exact.
#define RUKH_INSTEAD_OF(portable, result, function, parameters) \
  RUKH_INTRINSIC("ptx." portable, result, function, parameters)

extern "C" {
float __ocml_fmod_f32(float x, float y);
float __ocml_hypot_f32(float x, float y);
double __ocml_hypot_f64(double x, double y);
double __ocml_sin_f64(double x);
double __ocml_cos_f64(double x);
double __ocml_sincos_f64(double x, double* cosine);
}

namespace {

using namespace rukh::math;

constexpr float kLog2E = 0x1.715476p0F;
constexpr Pair<float> kLn2{0x1.62e430p-1F, -0x1.05c610p-29F};
constexpr float kLog10Of2 = 0x1.344136p-2F;

struct Threads {
  static constexpr bool kBranches = true;

  static float quotient(float x, float y) { return x * __nvvm_rcp_approx_ftz_f(y); }
};

/// Adding this rounds to an integer, which is then also in the low bits of the sum.
template <class T>
constexpr T kRounder = T{3} * (u64{1} << (Format<T>::kFraction - 1));

/// near_one * 2^whole. The instruction is two units off in general, but exact for an integer. If `whole` is far out of
/// range, `near_one` may be NaN or any positive number.
float scaled(float near_one, float whole) {
  const float part = __builtin_copysignf(64, whole);
  return __builtin_fminf(near_one, 2) * __nvvm_ex2_approx_ftz_f(part) * __nvvm_ex2_approx_ftz_f(whole - part);
}

float exponential2(float x) {
  const float whole = (x + kRounder<float>)-kRounder<float>;
  return scaled(exp2_near_zero(x - whole), whole);
}

float natural_exponential(float x) {
  const float whole = fused(x, kLog2E, kRounder<float>) - kRounder<float>;
  const float r = fused(whole, -kLn2.low, fused(whole, -kLn2.high, x));
  return scaled(polynomial(r, 1.0F, 1.0F, exp_tail(r)), whole);
}

template <class T>
T length(T x, T y, T (*with_scaling)(T, T)) {
  const T square = fused(x, x, y * y);
  return square > T(0x1p-100) && square < kInfinity<T> ? __builtin_elementwise_sqrt(square) : with_scaling(x, y);
}

/// Beyond this, three parts of pi are too few to reduce an angle.
constexpr double kLargestAngle = 0x1p30;

struct Angle {
  double sine;  ///< of what is left after the quarter turns
  double cosine;
  u32 quarters;

  explicit Angle(double x) {
    const double rounded = fused(x, 0x1.45f306dc9c883p-1, kRounder<double>);
    const double n = rounded - kRounder<double>;
    const double r =
        fused(n, 0x1.f1976b7ed8fbcp-110, fused(n, -0x1.1a62633145c07p-54, fused(n, -0x1.921fb54442d18p0, x)));
    const double z = r * r;
    sine = fused(z * polynomial(z, -0x1.5555555555555p-3, 0x1.1111111110babp-7, -0x1.a01a019e820aep-13,
                                0x1.71de37946ed6dp-19, -0x1.ae6008d114485p-26, 0x1.5e0a4fc16be59p-33),
                 r, r);
    cosine = polynomial(z, 1.0, -0.5, 0x1.5555555555555p-5, -0x1.6c16c16c16963p-10, 0x1.a01a019f4ddfdp-16,
                        -0x1.27e4fa16cc2d1p-22, 0x1.1eeb67d026ec6p-29, -0x1.907cd8ff5ede7p-37);
    if (x == 0) sine = x;
    quarters = static_cast<u32>(bits_of(rounded));
  }

  /// The sine of an angle that is so many quarter turns larger.
  double sine_after(u32 more) const {
    const u32 all = quarters + more;
    const u64 if_even = bits_of(sine);
    const u64 if_odd = bits_of(cosine);
    return __builtin_bit_cast(double, (all % 2 != 0 ? if_odd : if_even) ^ u64{all / 2} << 63);
  }
};

bool is_usual_angle(double x) { return __builtin_fabs(x) < kLargestAngle; }

}  // namespace

RUKH_INSTEAD_OF("__ocml_exp_f32", float, exp, (float x)) { return natural_exponential(x); }
RUKH_INSTEAD_OF("rukh.exp.f32", float, llvm_exp, (float x)) { return natural_exponential(x); }
RUKH_INSTEAD_OF("__ocml_exp2_f32", float, exp2, (float x)) { return exponential2(x); }
RUKH_INSTEAD_OF("rukh.exp2.f32", float, llvm_exp2, (float x)) { return exponential2(x); }

RUKH_INSTEAD_OF("__ocml_exp_f64", double, exp, (double x)) {
  using C = Constants<double>;
  const double rounded = fused(x, kLog2OfE.high, kRounder<double>);
  const double whole = rounded - kRounder<double>;
  const double r = fused(whole, -C::kLn2.low, fused(whole, -C::kLn2.high, x));
  const double near_one = polynomial(r, 1.0, 1.0, C::exp_series(r));
  if (__builtin_fabs(x) < 708) return __builtin_bit_cast(double, bits_of(near_one) + (bits_of(rounded) << 52));
  const int n = static_cast<int>(bits_of(rounded));
  if (__builtin_fabs(x) < C::kFarthestExponent)
    return near_one * power_of_two<double>(n >> 1) * power_of_two<double>(n - (n >> 1));
  return x < 0 ? 0 : x + kInfinity<double>;
}

RUKH_INSTEAD_OF("__ocml_pow_f32", float, pow, (float x, float y)) { return power<Threads>(x, y); }
RUKH_INSTEAD_OF("__ocml_log1p_f32", float, log1p, (float x)) { return logarithm_of_one_plus<Threads>(x); }
RUKH_INSTEAD_OF("__ocml_rsqrt_f64", double, rsqrt, (double x)) { return __nvvm_rsqrt_approx_d(x); }

RUKH_INSTEAD_OF("__ocml_hypot_f32", float, hypot, (float x, float y)) { return length(x, y, __ocml_hypot_f32); }
RUKH_INSTEAD_OF("__ocml_hypot_f64", double, hypot, (double x, double y)) { return length(x, y, __ocml_hypot_f64); }

// A small quotient is right or one too large, and either leaves a remainder that is exact.
RUKH_INSTEAD_OF("__ocml_fmod_f32", float, fmod, (float x, float y)) {
  const float size = __builtin_fabsf(x);
  const float step = __builtin_fabsf(y);
  const float steps = __builtin_truncf(Threads::quotient(size, step) * (1 + 0x1p-21F));
  if (!(steps < 0x1p20F && step < 0x1p100F)) return __ocml_fmod_f32(x, y);
  const float rest = fused(-steps, step, size);
  return __builtin_copysignf(rest < 0 ? rest + step : rest, x);
}

RUKH_INSTEAD_OF("__ocml_tanh_f32", float, tanh, (float x)) {
  const float size = __builtin_fabsf(x);
  const float z = x * x;
  const float series = polynomial(z, -0x1.555556p-2F, 0x1.1110cap-3F, -0x1.ba03bep-5F, 0x1.64cc9ap-6F, -0x1.167f44p-7F,
                                  0x1.716c44p-9F, -0x1.1f17b8p-11F);
  const float near_zero = fused(z * series, size, size);
  const float near_one = fused(-2.0F, __nvvm_rcp_approx_ftz_f(__nvvm_ex2_approx_ftz_f(size * (2 * kLog2E)) + 1), 1.0F);
  return __builtin_copysignf(size < 0.875F ? near_zero : near_one, x);
}

RUKH_INSTEAD_OF("__ocml_sin_f64", double, sin, (double x)) {
  return is_usual_angle(x) ? Angle(x).sine_after(0) : __ocml_sin_f64(x);
}
RUKH_INSTEAD_OF("__ocml_cos_f64", double, cos, (double x)) {
  return is_usual_angle(x) ? Angle(x).sine_after(1) : __ocml_cos_f64(x);
}
RUKH_INSTEAD_OF("__ocml_sincos_f64", double, sincos, (double x, double* cosine)) {
  if (!is_usual_angle(x)) return __ocml_sincos_f64(x, cosine);
  const Angle angle(x);
  *cosine = angle.sine_after(1);
  return angle.sine_after(0);
}

// AMD's instructions know no subnormals either.
RUKH_INSTEAD_OF("rukh.amdgcn.exp2.f32", float, fast_exp2, (float x)) { return __nvvm_ex2_approx_ftz_f(x); }
RUKH_INSTEAD_OF("rukh.amdgcn.log.f32", float, fast_log2, (float x)) { return __nvvm_lg2_approx_ftz_f(x); }

// AMD's compiler uses its instructions for these in the same way.
RUKH_INSTEAD_OF("afn.rukh.exp.f32", float, rough_exp, (float x)) { return __nvvm_ex2_approx_ftz_f(x * kLog2E); }
RUKH_INSTEAD_OF("afn.rukh.exp2.f32", float, rough_exp2, (float x)) { return __nvvm_ex2_approx_ftz_f(x); }
RUKH_INSTEAD_OF("afn.rukh.log.f32", float, rough_log, (float x)) { return __nvvm_lg2_approx_f(x) * kLn2.high; }
RUKH_INSTEAD_OF("afn.rukh.log10.f32", float, rough_log10, (float x)) { return __nvvm_lg2_approx_f(x) * kLog10Of2; }
RUKH_INSTEAD_OF("afn.__ocml_pow_f32", float, rough_pow, (float x, float y)) {
  const float if_negative = !is_integer(y) ? __builtin_nanf("") : is_integer(y / 2) ? 1.0F : -1.0F;
  const float exponent = y * __nvvm_lg2_approx_f(__builtin_fabsf(x));
  const float size = __nvvm_ex2_approx_ftz_f(y == 0 || y == 2 ? 0 : exponent);
  return size * (y == 2 ? x * x : x < 0 ? if_negative : 1);
}
