// Floating-point instructions that the math library does not need: the steps of a division, cube maps, the rules of
// old graphics languages, and conversions in a chosen direction.

#include "compiler/devicelib/floats.hpp"
#include "compiler/devicelib/words.hpp"
#include "hip/amd_detail/rounding.h"

using namespace rukh::math;
using namespace rukh::words;

extern "C" {
float __ocml_fma_rtn_f32(float, float, float);
float __ocml_fma_rtp_f32(float, float, float);
double __ocml_fma_rtn_f64(double, double, double);
double __ocml_fma_rtp_f64(double, double, double);
}

namespace {

template <class T>
T magnitude(T x) {
  return __builtin_elementwise_abs(x);
}

template <class T>
int exponent_field(T x) {
  return static_cast<int>(bits_of(magnitude(x)) >> Format<T>::kFraction);
}

/// A division is scaled by two to this power.
template <class T>
constexpr int kDivisionScale = 16 * sizeof(T);

/// Scales the numerator or the denominator so that Newton's iteration meets no subnormal number. The second result
/// says whether the quotient changes.
template <class T>
Pair<typename Format<T>::Bits> scale_for_division(T numerator, T denominator, bool of_numerator) {
  constexpr int kBias = Format<T>::kBias, kScale = kDivisionScale<T>;
  const T least = power_of_two<T>(1 - kBias);
  const bool tiny_reciprocal = magnitude(denominator) > 1 / least;
  const bool tiny_quotient = magnitude(numerator) * (1 / least) < magnitude(denominator);
  Pair<int> by = 0;  // the powers for the numerator and the denominator
  if (exponent_field(numerator) - exponent_field(denominator) >= (kBias + 1) / 4 * 3) {
    by = {0, kScale};
  } else if (tiny_reciprocal) {
    by = {tiny_quotient ? 0 : -kScale, -kScale};
  } else if (tiny_quotient) {
    by = {kScale, 0};
  } else if (magnitude(denominator) < least || exponent_field(numerator) <= Format<T>::kFraction + (sizeof(T) == 8)) {
    by = kScale;
  }
  if (numerator == 0 || denominator == 0) return {bits_of(T(__builtin_nan(""))), 0};
  return {bits_of(of_numerator ? numerator * power_of_two<T>(by.x) : denominator * power_of_two<T>(by.y)),
          by.x != by.y};
}

/// The last step, which undoes the scaling of a quotient. A subnormal result is rounded only once: where the nearest
/// number is a tie for the second rounding, its neighbour on the side of the exact result stands in for it.
template <class T>
T finish_division(T a, T b, T c, bool scaled, T (&down)(T, T, T), T (&up)(T, T, T)) {
  constexpr int kScale = kDivisionScale<T>;
  const T nearest = __builtin_elementwise_fma(a, b, c);
  if (!scaled) return nearest;
  if (magnitude(c) >= 2) return nearest * power_of_two<T>(kScale);
  const T shrink = power_of_two<T>(-kScale);
  const T lost = nearest - nearest * shrink * power_of_two<T>(kScale);
  if (magnitude(lost) != power_of_two<T>(kScale - Format<T>::kBias - Format<T>::kFraction)) return nearest * shrink;
  const T below = down(a, b, c);
  return (below == nearest ? up(a, b, c) : below) * shrink;
}

/// Gives a quotient its sign, and its value where an operand is zero, infinite or NaN, or where it is far out of range.
template <class T>
T fix_quotient(T quotient, T denominator, T numerator) {
  const T plain = numerator / denominator;
  const bool ordinary = plain != 0 && __builtin_isfinite(plain);
  return ordinary ? __builtin_elementwise_copysign(quotient, plain) : plain;
}

/// The face of a cube that a direction points at.
struct Face {
  float number, s, t, major;
};

Face face_of(float x, float y, float z) {
  if (magnitude(z) >= magnitude(x) && magnitude(z) >= magnitude(y))
    return z < 0 ? Face{5, -x, -y, z} : Face{4, x, -y, z};
  if (magnitude(y) >= magnitude(x)) return y < 0 ? Face{3, x, -z, y} : Face{2, x, z, y};
  return x < 0 ? Face{1, z, -y, x} : Face{0, -z, -y, x};
}

template <class T>
T finite_rsqrt(T x, T largest) {
  return bounded(1 / __builtin_elementwise_sqrt(x), -largest, largest);
}

float flushed(float x) { return magnitude(x) < 0x1p-126F ? __builtin_copysignf(0, x) : x; }

}  // namespace

#define RUKH_DIVISION(T, suffix)                                                                        \
  RUKH_INTRINSIC("amdgcn.div.scale." #suffix, Pair<Format<T>::Bits>, div_scale,                         \
                 (T numerator, T denominator, bool of_numerator)) {                                     \
    return scale_for_division(numerator, denominator, of_numerator);                                    \
  }                                                                                                     \
  RUKH_INTRINSIC("amdgcn.div.fmas." #suffix, T, div_fmas, (T a, T b, T c, bool scaled)) {               \
    return finish_division(a, b, c, scaled, __ocml_fma_rtn_##suffix, __ocml_fma_rtp_##suffix);          \
  }                                                                                                     \
  RUKH_INTRINSIC("amdgcn.div.fixup." #suffix, T, div_fixup, (T quotient, T denominator, T numerator)) { \
    return fix_quotient(quotient, denominator, numerator);                                              \
  }
RUKH_DIVISION(float, f32)
RUKH_DIVISION(double, f64)

RUKH_INTRINSIC("amdgcn.cubeid", float, cube_face, (float x, float y, float z)) { return face_of(x, y, z).number; }
RUKH_INTRINSIC("amdgcn.cubesc", float, cube_s, (float x, float y, float z)) { return face_of(x, y, z).s; }
RUKH_INTRINSIC("amdgcn.cubetc", float, cube_t, (float x, float y, float z)) { return face_of(x, y, z).t; }
RUKH_INTRINSIC("amdgcn.cubema", float, cube_major, (float x, float y, float z)) { return 2 * face_of(x, y, z).major; }

RUKH_INTRINSIC("amdgcn.rsq.clamp.f32", float, rsq_clamp, (float x)) { return finite_rsqrt(x, __FLT_MAX__); }
RUKH_INTRINSIC("amdgcn.rsq.clamp.f64", double, rsq_clamp, (double x)) { return finite_rsqrt(x, __DBL_MAX__); }

// Zero times anything is zero.
RUKH_INTRINSIC("amdgcn.fmul.legacy", float, mul_legacy, (float a, float b)) { return a == 0 || b == 0 ? 0 : a * b; }
RUKH_INTRINSIC("amdgcn.fma.legacy", float, fma_legacy, (float a, float b, float c)) {
  return a == 0 || b == 0 ? 0 + c : __builtin_fmaf(a, b, c);
}
RUKH_INTRINSIC("amdgcn.fmad.ftz.f32", float, mad, (float a, float b, float c)) {
  return flushed(flushed(flushed(a) * flushed(b)) + flushed(c));
}
RUKH_INTRINSIC("amdgcn.fdiv.fast", float, fast_quotient, (float a, float b)) { return a / b; }

#define RUKH_DIRECTED(name, To, Bits, From)                                                                \
  extern "C" To __ocml_cvtrtn_##name(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kDown); } \
  extern "C" To __ocml_cvtrtp_##name(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kUp); }   \
  extern "C" To __ocml_cvtrtz_##name(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kTowardZero); }
RUKH_DIRECTED(f16_f32, _Float16, unsigned short, float)
RUKH_DIRECTED(f32_f64, float, u32, double)
RUKH_DIRECTED(f32_s32, float, u32, int)
RUKH_DIRECTED(f32_u32, float, u32, u32)
RUKH_DIRECTED(f32_s64, float, u32, long)
RUKH_DIRECTED(f32_u64, float, u32, u64)
RUKH_DIRECTED(f64_s64, double, u64, long)
RUKH_DIRECTED(f64_u64, double, u64, u64)
