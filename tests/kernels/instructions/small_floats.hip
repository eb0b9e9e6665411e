// Conversions to and from narrow floats, against a search through each format's numbers.
#include "kernels/instructions/inputs.hpp"

namespace rukh::test {
namespace {

struct Narrow {
  int bits, fraction, bias;
  unsigned largest;   ///< the code of the largest number
  unsigned overflow;  ///< that of anything beyond it, without the sign
  unsigned nan;

  unsigned sign() const { return 1U << (bits - 1); }
  bool is_fnuz() const { return nan == sign(); }

  /// As if the codes went on without end.
  double size(unsigned code) const {
    const int exponent = code >> fraction, low = code % (1 << fraction);
    return std::ldexp(exponent == 0 ? 2 * low : low + (1 << fraction), exponent - bias - fraction);
  }

  float value(unsigned code, float scale = 1) const {
    const unsigned rest = code % sign();
    if (is_fnuz() && code == nan) return NAN;
    const double number = rest <= largest ? size(rest) : rest == overflow && overflow != nan ? INFINITY : NAN;
    return (code < sign() ? number : -number) * factor(scale);
  }

  /// To nearest, or, with a `random` fraction, upward if the two fractions add up to one.
  unsigned code(float x, float scale = 1, long random = -1) const {
    const double number = std::abs(x / factor(scale));
    const unsigned signs = std::signbit(x) ? sign() : 0;
    if (std::isnan(number)) return is_fnuz() ? nan : nan | signs;
    unsigned below = 0;
    for (unsigned step = sign(); step != 0; step /= 2) below += size(below + step) <= number ? step : 0;
    const double part = (number - size(below)) / (size(below + 1) - size(below));
    const double unit = std::ldexp(1, 23 - fraction);  // only so many bits are added
    const bool up = random < 0 ? part > 0.5 || (part == 0.5 && below % 2 != 0)
                               : std::floor(part * unit) + std::floor(random * 0x1p-32 * unit) >= unit;
    const unsigned rounded = below + up > largest ? overflow : below + up;
    return is_fnuz() && rounded % sign() == 0 ? rounded : rounded | signs;
  }

  static double factor(float scale) { return std::ldexp(1, std::ilogb(scale)); }
};

constexpr Narrow kE4M3 = GPU == 0x942 ? Narrow{8, 3, 8, 0x7f, 0x80, 0x80} : Narrow{8, 3, 7, 0x7e, 0x7f, 0x7f};
constexpr Narrow kE5M2 = GPU == 0x942 ? Narrow{8, 2, 16, 0x7f, 0x80, 0x80} : Narrow{8, 2, 15, 0x7b, 0x7c, 0x7e};
constexpr Narrow kBinary16{16, 10, 15, 0x7bff, 0x7c00, 0x7e00};

KERNEL_TEST(SmallFloats, EveryByte) {
  on_device<Words<6>>(1, 256, [] __device__(int i) {
    const int word = mix(i) << 24 | i << 16 | (255 - i) << 8 | 0x55;
    const auto low = __builtin_amdgcn_cvt_pk_f32_fp8(word, false), high = __builtin_amdgcn_cvt_pk_f32_bf8(word, true);
    return Words<6>{word_of(__builtin_amdgcn_cvt_f32_fp8(word, 2)),
                    word_of(__builtin_amdgcn_cvt_f32_bf8(word, 1)),
                    word_of(low[0]),
                    word_of(low[1]),
                    word_of(high[0]),
                    word_of(high[1])};
  }).is([](int i) {
    return Words<6>{word_of(kE4M3.value(i)),       word_of(kE5M2.value(255 - i)), word_of(kE4M3.value(0x55)),
                    word_of(kE4M3.value(255 - i)), word_of(kE5M2.value(i)),       word_of(kE5M2.value(mix(i) % 256))};
  });
}

KERNEL_TEST(SmallFloats, ToBytes) {
  on_device<Row<3>>(40, 200, [] __device__(int i) {
    const float x = some_float(i, -12, 10), y = some_float(~i, -20, 18);
    int both;  // as programs leave it
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wuninitialized"
    both = __builtin_amdgcn_cvt_pk_fp8_f32(x, y, both, false);  // NOLINT(clang-analyzer-core.CallAndMessage)
#pragma clang diagnostic pop
    return Row<3>{__builtin_amdgcn_cvt_pk_bf8_f32(x, y, both, true),
                  __builtin_amdgcn_cvt_sr_fp8_f32(x, mix(i + 9), i, 3),
                  __builtin_amdgcn_cvt_sr_bf8_f32(y, mix(i + 9), i, 1)};
  }).is([](int i) {
    const float x = some_float(i, -12, 10), y = some_float(~i, -20, 18);
    return Row<3>{int(kE4M3.code(x) | kE4M3.code(y) << 8 | kE5M2.code(x) << 16 | kE5M2.code(y) << 24),
                  int(with_field(i, 8, 3, kE4M3.code(x, 1, mix(i + 9)))),
                  int(with_field(i, 8, 1, kE5M2.code(y, 1, mix(i + 9))))};
  });
}

KERNEL_TEST(SmallFloats, HalvesTowardZero) {
  on_device<unsigned>(40, 200, [] __device__(int i) {
    return cast_bits<unsigned>(__builtin_amdgcn_cvt_pkrtz(some_float(i, -28, -10), some_float(~i, -10, 20)));
  }).is([](int i) {
    const auto cut = [](float x) {
      const unsigned code = kBinary16.code(x, 1, 0);
      return code - (std::isfinite(x) && code % 0x8000 == 0x7c00);
    };
    return cut(some_float(i, -28, -10)) | cut(some_float(~i, -10, 20)) << 16;
  });
}

#if GPU >= 0x1200
KERNEL_TEST(SmallFloats, DotProducts) {
  on_device<Words<4>>(2, 200, [] __device__(int i) {
    const Vector<_Float16, 2> halves{_Float16(i % 9), 0.5};
    const Vector<short, 2> bfloats{0x4040, short(0x4000 + i % 4 * 0x80)};  // 3, and a power of two
    return Words<4>{
        word_of(__builtin_amdgcn_dot4_f32_fp8_bf8(mix(i) & 0x9f9f9f9f, (mix(~i) & 0x87878787) | 0x40404040, 1)),
        word_of(__builtin_amdgcn_fdot2_f16_f16(halves, halves, 3)),
        word_of(__builtin_amdgcn_fdot2_f32_bf16(bfloats, bfloats, i, false)),
        unsigned(__builtin_amdgcn_fdot2_bf16_bf16(bfloats, bfloats, short(0xc110))) << 16};
  }).is([](int i) {
    const unsigned a = mix(i) & 0x9f9f9f9f, b = (mix(~i) & 0x87878787) | 0x40404040;
    double sum = 1;
    for (int n = 0; n < 4; ++n) sum += kE4M3.value(field_of(&a, 8, n)) * kE5M2.value(field_of(&b, 8, n));
    const int square = 4 << i % 4 * 2;
    return Words<4>{word_of(sum), word_of(i % 9 * (i % 9) + 3.25), word_of(9 + square + i), word_of(square)};
  });
}
#endif

#if GPU == 0x950
constexpr Narrow kE2M3{6, 3, 1, 31, 31, 31}, kE3M2{6, 2, 3, 31, 31, 31}, kE2M1{4, 1, 1, 7, 7, 7};
constexpr Narrow kBfloat16{16, 7, 127, 0x7f7f, 0x7f80, 0x7fc0};

/// Only its exponent counts.
__host__ __device__ float some_scale(int i) {
  return cast_bits<float>((mix(i + 5) & 0x807fffff) | (124 + i % 7) << 23);
}

unsigned next_seed(unsigned seed) { return seed * 2 ^ (seed >= 1U << 31 ? 197 : 0); }

KERNEL_TEST(SmallFloats, ScaledUp) {
  on_device<Words<7>>(8, 200, [] __device__(int i) {
    const unsigned word = mix(i);
    const float scale = some_scale(i);
    const auto floats = __builtin_amdgcn_cvt_scalef32_pk_f32_fp4(word, scale, 2);
    const auto halves = __builtin_amdgcn_cvt_scalef32_pk_f16_fp8(word, scale, true);
    const auto bfloats = __builtin_amdgcn_cvt_scalef32_pk_bf16_bf8(word, scale, false);
    const auto one = __builtin_amdgcn_cvt_scalef32_f16_fp8({1, 2}, word, scale, 1, true);
    return Words<7>{word_of(floats[0]),
                    word_of(floats[1]),
                    word_of(halves[1]),
                    word_of(bfloats[0]),
                    word_of(one[0]),
                    word_of(one[1]),
                    word_of(__builtin_amdgcn_cvt_scalef32_f32_bf8(word, scale, 3))};
  }).is([](int i) {
    const unsigned word = mix(i);
    const auto at = [&](Narrow format, int n) {
      return word_of(format.value(field_of(&word, format.bits, n), some_scale(i)));
    };
    return Words<7>{at(kE2M1, 4), at(kE2M1, 5), at(kE4M3, 3), at(kE5M2, 0), word_of(1), at(kE4M3, 1), at(kE5M2, 3)};
  });
}

KERNEL_TEST(SmallFloats, ScaledDown) {
  // Made on the host, because NVIDIA's conversion to a half drops the sign of a NaN.
  const Buffer<unsigned> halves(
      4000, [](int i) { return kBinary16.code(some_float(i, -6, 6)) | kBinary16.code(some_float(~i, -14, 12)) << 16; });
  on_device<Words<7>>(20, 200, [pairs = reinterpret_cast<Vector<_Float16, 2>*>(halves.data())] __device__(int i) {
    const float x = some_float(i, -6, 6), y = some_float(~i, -14, 12), scale = some_scale(i);
    const unsigned seed = __builtin_amdgcn_prng_b32(mix(i));
    const auto old = cast_bits<Vector<short, 2>>(i);
    return Words<7>{cast_bits<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_fp8_f32(old, x, y, scale, true)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_bf8_f16(old, pairs[i], scale, false)),
                    __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(i, x, y, scale, 1),
                    __builtin_amdgcn_cvt_scalef32_sr_pk_fp4_f32(i, {x, y}, seed, scale, 2),
                    unsigned(__builtin_amdgcn_cvt_scalef32_sr_fp8_f32(i, y, seed, scale, 0)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_sr_f16_f32({}, y, seed, true)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_sr_bf16_f32({}, x, seed, false))};
  }).is([](int i) {
    const float x = some_float(i, -6, 6), y = some_float(~i, -14, 12), scale = some_scale(i);
    const unsigned seed = next_seed(mix(i));
    const auto half = [](float real) { return kBinary16.value(kBinary16.code(real)); };
    return Words<7>{with_field(i, 16, 1, kE4M3.code(x, scale) | kE4M3.code(y, scale) << 8),
                    with_field(i, 16, 0, kE5M2.code(half(x), scale) | kE5M2.code(half(y), scale) << 8),
                    with_field(i, 8, 1, kE2M1.code(x, scale) | kE2M1.code(y, scale) << 4),
                    with_field(i, 8, 2, kE2M1.code(x, scale, seed) | kE2M1.code(y, scale, next_seed(seed)) << 4),
                    with_field(i, 8, 0, kE4M3.code(y, scale, seed)),
                    kBinary16.code(y, 1, seed) << 16,
                    kBfloat16.code(x, 1, seed)};
  });
}

KERNEL_TEST(SmallFloats, RunsOfSixBits) {
  const Buffer<float> reals(64 * 32, [](int i) { return some_float(i, -7, 7); });
  const auto first_six = []
      __device__(Vector<unsigned, 6> run) { return Words<6>{run[0], run[1], run[2], run[3], run[4], run[5]}; };
  const auto codes =
      on_device<Words<6>>(1, 64, [=, runs = reinterpret_cast<Vector<float, 16>*>(reals.data())] __device__(int i) {
        return first_six(__builtin_amdgcn_cvt_scalef32_2xpk16_fp6_f32(runs[2 * i], runs[2 * i + 1], some_scale(i)));
      });
  codes.is([](int i) {
    Words<6> run{};
    for (int n = 0; n < 32; ++n)
      set_field(run.at, 6, n, kE2M3.code(some_float(32 * i + n % 2 * 16 + n / 2, -7, 7), some_scale(i)));
    return run;
  });
  on_device<Words<6>>(1, 64, [=, runs = reinterpret_cast<Vector<float, 32>*>(reals.data())] __device__(int i) {
    return first_six(__builtin_amdgcn_cvt_scalef32_sr_pk32_bf6_f32(runs[i], mix(i), some_scale(i)));
  }).is([](int i) {
    Words<6> run{};
    for (unsigned n = 0, seed = mix(i); n < 32; ++n, seed = next_seed(seed))
      set_field(run.at, 6, n, kE3M2.code(some_float(32 * i + n, -7, 7), some_scale(i), seed));
    return run;
  });
  on_device<Row<32, float>>(1, 64, [words = codes.data()] __device__(int i) {
    const unsigned* own = words[i].at;
    return cast_bits<Row<32, float>>(
        __builtin_amdgcn_cvt_scalef32_pk32_f32_bf6({own[0], own[1], own[2], own[3], own[4], own[5]}, some_scale(i)));
  }).is([words = codes.read()](int i) {
    Row<32, float> run{};
    for (int n = 0; n < 32; ++n) run.at[n] = kE3M2.value(field_of(words[i].at, 6, n), some_scale(i));
    return run;
  });
}
#endif

}  // namespace
}  // namespace rukh::test
