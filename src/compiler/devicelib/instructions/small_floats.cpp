// Conversions to and from floats of 16 bits and fewer, and dot products of those.

#include "compiler/devicelib/small_floats.hpp"

#include "compiler/devicelib/words.hpp"

using namespace rukh::math;
using namespace rukh::words;

namespace {

template <class T>
using Run = Vector<T, 32>;
using HalfRun = Vector<float, 16>;

/// The instructions of gfx942 take the FNUZ formats, and later ones take OCP's.
struct Fp8 {
  SmallFormat fnuz, ocp;

  [[gnu::always_inline]] float decode(u32 code) const {
    return __rukh_gpu_version() == 0x942 ? ::decode(fnuz, code) : ::decode(ocp, code);
  }
  template <class... Random>
  [[gnu::always_inline]] u32 encode(float x, Random... random) const {
    return __rukh_gpu_version() == 0x942 ? ::encode(fnuz, x, random...) : ::encode(ocp, x, random...);
  }
};
constexpr Fp8 kEitherFp8{kFp8Fnuz, kFp8}, kEitherBf8{kBf8Fnuz, kBf8};

u32 next_random(u32 random) { return random << 1 ^ (random >> 31) * 197; }

/// A scale is the exponent of a float alone. The last is NaN.
template <int Direction>
float rescale(float x, float scale) {
  const int exponent = static_cast<int>(bits_of(scale) >> 23 & 255);
  const int n = Direction * (exponent - 127);
  return x * power_of_two<float>(n >> 1) * (exponent == 255 ? __builtin_nanf("") : power_of_two<float>(n - (n >> 1)));
}

template <class T>
[[gnu::always_inline]] T scale_up(SmallFormat format, u32 code, float scale) {
  return narrow<T>(rescale<1>(decode(format, code), scale));
}

template <class T, class... Random>
[[gnu::always_inline]] u32 scale_down(SmallFormat format, T x, float scale, Random... random) {
  // Devices differ in which NaN their arithmetic gives, and the code would show it.
  using Bits = unsigned _BitInt(8 * sizeof x);
  const u32 sign = static_cast<u32>(__builtin_bit_cast(Bits, x) >> (8 * sizeof x - 1)) << 31;
  const float scaled = rescale<-1>(widen(x), scale);
  return encode(format, __builtin_isnan(scaled) ? __builtin_bit_cast(float, sign | 0x7fc00000) : scaled, random...);
}

/// Pair number `pair` of the codes in a word.
template <class T>
[[gnu::always_inline]] Pair<T> unpack_pair(SmallFormat format, u32 word, float scale, u32 pair) {
  const u32 codes = field(word, 2 * format.bits, pair);
  return {scale_up<T>(format, codes, scale), scale_up<T>(format, codes >> format.bits, scale)};
}

template <class T, class... Random>
[[gnu::always_inline]] u32 pack_pair(SmallFormat format, u32 old, Pair<T> x, float scale, u32 pair, Random... random) {
  const u32 low = scale_down<T>(format, x[0], scale, random...);
  const u32 high = scale_down<T>(format, x[1], scale, next_random(random)...);
  return with_field(old, 2 * format.bits, pair, low | high << format.bits);
}

template <class T>
[[gnu::always_inline]] Run<T> unpack_run(SmallFormat format, Words<6> codes, float scale) {
  Run<T> run;
#pragma unroll
  for (u32 i = 0; i < 32; ++i) run[i] = scale_up<T>(format, field<6>(codes, 6, i), scale);
  return run;
}

template <class T, class... Random>
[[gnu::always_inline]] Words<6> pack_run(SmallFormat format, Run<T> x, float scale, Random... random) {
  return from_fields<6>(6, [&](u32 i) {
    const u32 code = scale_down<T>(format, x[i], scale, random...);
    ((random = next_random(random)), ...);
    return code;
  });
}

/// A finite number stays finite.
u32 half_toward_zero(float x) { return encode(kHalf, __builtin_isfinite(x) ? clamp(x, -65504.0F, 65504.0F) : x, 0); }

template <class T>
float dot(Pair<T> a, Pair<T> b, float start, bool to_unit = false) {
  const float sum = __builtin_fmaf(widen(a.y), widen(b.y), __builtin_fmaf(widen(a.x), widen(b.x), start));
  return to_unit ? bounded(sum, 0.0F, 1.0F) : sum;
}

[[gnu::always_inline]] inline float dot(SmallFormat left, u32 a, SmallFormat right, u32 b, float sum) {
  for (u32 shift = 0; shift < 32; shift += 8)
    sum = __builtin_fmaf(decode(left, a >> shift), decode(right, b >> shift), sum);
  return sum;
}

}  // namespace

RUKH_INTRINSIC("amdgcn.prng.b32", u32, prng, (u32 random)) { return next_random(random); }

RUKH_INTRINSIC("amdgcn.cvt.pkrtz", u32, pack_halves, (float low, float high)) {
  return half_toward_zero(low) | half_toward_zero(high) << 16;
}
RUKH_INTRINSIC("amdgcn.cvt.sr.f16.f32", u32, random_half, (u32 old, float x, u32 random, bool high)) {
  return with_field(old, 16, high, encode(kHalf, x, random));
}
RUKH_INTRINSIC("amdgcn.cvt.sr.bf16.f32", u32, random_bfloat, (u32 old, float x, u32 random, bool high)) {
  return with_field(old, 16, high, encode_bfloat(x, random));
}

#define RUKH_UNSCALED(name, format)                                                                                \
  RUKH_INTRINSIC("amdgcn.cvt.f32." #name, float, from_##name, (u32 word, u32 byte)) {                              \
    return (format).decode(field(word, 8, byte));                                                                  \
  }                                                                                                                \
  RUKH_INTRINSIC("amdgcn.cvt.pk.f32." #name, Pair<float>, from_two_##name, (u32 word, bool high)) {                \
    return {(format).decode(field(word, 8, 2 * high)), (format).decode(field(word, 8, 2 * high + 1))};             \
  }                                                                                                                \
  RUKH_INTRINSIC("amdgcn.cvt.pk." #name ".f32", u32, to_two_##name, (float x, float y, u32 old, bool high)) {      \
    return with_field(old, 16, high, (format).encode(x) | (format).encode(y) << 8);                                \
  }                                                                                                                \
  RUKH_INTRINSIC("amdgcn.cvt.sr." #name ".f32", u32, to_random_##name, (float x, u32 random, u32 old, u32 byte)) { \
    return with_field(old, 8, byte, (format).encode(x, random));                                                   \
  }
RUKH_UNSCALED(fp8, kEitherFp8)
RUKH_UNSCALED(bf8, kEitherBf8)

// gfx950's conversions multiply what they read by a scale, and divide what they write by it. `small` names the format,
// and `large` the type T.
#define RUKH_SCALED(name, result, function, parameters, ...) \
  RUKH_INTRINSIC("amdgcn.cvt.scalef32." name, result, function, parameters) { return __VA_ARGS__; }

#define RUKH_FROM_PAIR(small, format, large, T)                                                         \
  RUKH_SCALED("pk." #large "." #small, Pair<T>, large##s_of_##small, (u32 word, float scale, u32 pair), \
              unpack_pair<T>(format, word, scale, pair))
#define RUKH_TO_PAIR(small, format, large, T)                                                                 \
  RUKH_SCALED("pk." #small "." #large, u32, small##s_of_##large, (u32 old, Pair<T> x, float scale, u32 pair), \
              pack_pair<T>(format, old, x, scale, pair))
#define RUKH_PAIRS(small, format)                                                                            \
  RUKH_FROM_PAIR(small, format, f32, float)                                                                  \
  RUKH_FROM_PAIR(small, format, f16, _Float16)                                                               \
  RUKH_FROM_PAIR(small, format, bf16, Bfloat)                                                                \
  RUKH_TO_PAIR(small, format, f16, _Float16)                                                                 \
  RUKH_TO_PAIR(small, format, bf16, Bfloat)                                                                  \
  RUKH_SCALED("pk." #small ".f32", u32, small##s_of_f32, (u32 old, float x, float y, float scale, u32 pair), \
              pack_pair<float>(format, old, Pair<float>{x, y}, scale, pair))
RUKH_PAIRS(fp8, kFp8)
RUKH_PAIRS(bf8, kBf8)
RUKH_PAIRS(fp4, kFp4)

#define RUKH_FROM_BYTE(small, format)                                                                    \
  RUKH_SCALED("f32." #small, float, f32_of_##small, (u32 word, float scale, u32 byte),                   \
              scale_up<float>(format, field(word, 8, byte), scale))                                      \
  RUKH_SCALED("f16." #small, u32, f16_of_##small, (u32 old, u32 word, float scale, u32 byte, bool high), \
              with_field(old, 16, high,                                                                  \
                         __builtin_bit_cast(unsigned short, scale_up<_Float16>(format, field(word, 8, byte), scale))))
RUKH_FROM_BYTE(fp8, kFp8)
RUKH_FROM_BYTE(bf8, kBf8)

#define RUKH_TO_RANDOM_BYTE(small, format, large, T)                     \
  RUKH_SCALED("sr." #small "." #large, u32, random_##small##_of_##large, \
              (u32 old, T x, u32 random, float scale, u32 byte),         \
              with_field(old, 8, byte, scale_down(format, x, scale, random)))
#define RUKH_RUNS(small, format, large, T)                                                           \
  RUKH_SCALED("pk32." #large "." #small, Run<T>, large##s_of_##small, (Words<6> codes, float scale), \
              unpack_run<T>(format, codes, scale))                                                   \
  RUKH_SCALED("sr.pk32." #small "." #large, Words<6>, random_##small##s_of_##large,                  \
              (Run<T> x, u32 random, float scale), pack_run<T>(format, x, scale, random))
#define RUKH_FOR_TYPE(large, T)                                        \
  RUKH_TO_RANDOM_BYTE(fp8, kFp8, large, T)                             \
  RUKH_TO_RANDOM_BYTE(bf8, kBf8, large, T)                             \
  RUKH_RUNS(fp6, kFp6, large, T)                                       \
  RUKH_RUNS(bf6, kBf6, large, T)                                       \
  RUKH_SCALED("sr.pk.fp4." #large, u32, random_fp4s_of_##large,        \
              (u32 old, Pair<T> x, u32 random, float scale, u32 pair), \
              pack_pair<T>(kFp4, old, x, scale, pair, random))
RUKH_FOR_TYPE(f32, float)
RUKH_FOR_TYPE(f16, _Float16)
RUKH_FOR_TYPE(bf16, Bfloat)

// Floats come as two runs, which take turns.
#define RUKH_TO_RUN(small, format)                                                                          \
  RUKH_SCALED("pk32." #small ".f16", Words<6>, small##s_of_f16, (Run<_Float16> x, float scale),             \
              pack_run<_Float16>(format, x, scale))                                                         \
  RUKH_SCALED("pk32." #small ".bf16", Words<6>, small##s_of_bf16, (Run<Bfloat> x, float scale),             \
              pack_run<Bfloat>(format, x, scale))                                                           \
  RUKH_SCALED("2xpk16." #small ".f32", Words<6>, small##s_of_f32, (HalfRun even, HalfRun odd, float scale), \
              from_fields<6>(6, [&](u32 i) { return scale_down(format, (i % 2 == 0 ? even : odd)[i / 2], scale); }))
RUKH_TO_RUN(fp6, kFp6)
RUKH_TO_RUN(bf6, kBf6)

RUKH_INTRINSIC("amdgcn.fdot2.f16.f16", _Float16, dot_to_half, (Pair<_Float16> a, Pair<_Float16> b, _Float16 start)) {
  return narrow<_Float16>(dot<_Float16>(a, b, widen(start)));
}
RUKH_INTRINSIC("amdgcn.fdot2.bf16.bf16", Bfloat, dot_to_bfloat, (Pair<Bfloat> a, Pair<Bfloat> b, Bfloat start)) {
  return narrow<Bfloat>(dot<Bfloat>(a, b, widen(start)));
}
RUKH_INTRINSIC("amdgcn.fdot2.f32.bf16", float, dot_bfloats,
               (Pair<Bfloat> a, Pair<Bfloat> b, float start, bool to_unit)) {
  return dot<Bfloat>(a, b, start, to_unit);
}
RUKH_INTRINSIC("amdgcn.fdot2c.f32.bf16", float, add_bfloats,
               (Pair<Bfloat> a, Pair<Bfloat> b, float start, bool to_unit)) {
  return dot<Bfloat>(a, b, start, to_unit);
}

#define RUKH_DOT4(left, left_format, right, right_format)                                                         \
  RUKH_INTRINSIC("amdgcn.dot4.f32." #left "." #right, float, dot_##left##_##right, (u32 a, u32 b, float start)) { \
    return dot(left_format, a, right_format, b, start);                                                           \
  }
RUKH_DOT4(fp8, kFp8, fp8, kFp8)
RUKH_DOT4(fp8, kFp8, bf8, kBf8)
RUKH_DOT4(bf8, kBf8, fp8, kFp8)
RUKH_DOT4(bf8, kBf8, bf8, kBf8)
