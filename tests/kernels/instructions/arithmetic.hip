// Packed integers, the steps of a division, and what else one lane computes by itself.
#include <cfenv>

#include "kernels/instructions/inputs.hpp"

namespace rukh::test {

__device__ int sign_bits(int) __asm("llvm.amdgcn.sffbh.i32");
__device__ unsigned long quad_mask(unsigned long) __asm("llvm.amdgcn.s.quadmask.i64");
__device__ unsigned long double_bits(unsigned) __asm("llvm.amdgcn.s.bitreplicate");
__device__ float legacy_product(float, float) __asm("llvm.amdgcn.fmul.legacy");

namespace {

int signed_field(unsigned word, int bits, int index) {
  const int value = field_of(&word, bits, index);
  return value < 1 << (bits - 1) ? value : value - (1 << bits);
}

long products(int bits, unsigned a, bool a_signed, unsigned b, bool b_signed) {
  long sum = 0;
  for (int n = 0; n < 32 / bits; ++n) {
    sum += (a_signed ? long(signed_field(a, bits, n)) : field_of(&a, bits, n)) *
           (b_signed ? long(signed_field(b, bits, n)) : field_of(&b, bits, n));
  }
  return sum;
}

/// Each byte is now and then the least or the greatest.
__host__ __device__ unsigned some_bytes(int i) { return i % 7 == 0 ? 0x80808080 : i % 7 == 1 ? ~0U : mix(i); }

KERNEL_TEST(Arithmetic, DotProducts) {
  on_device<Row<6>>(3, 200, [] __device__(int i) {
    const unsigned a = some_bytes(i), b = some_bytes(i / 7);
#if GPU >= 0x1100
    const int bytes = __builtin_amdgcn_sudot4(false, a, true, b, i, false);
    const int nibbles = __builtin_amdgcn_sudot8(true, a, false, b, INT32_MIN + i, true);
#else
    const int bytes = __builtin_amdgcn_sdot4(a, b, i, false), nibbles = __builtin_amdgcn_sdot8(a, b, INT32_MIN + i, true);
#endif
    return Row<6>{bytes,
                  nibbles,
                  int(__builtin_amdgcn_udot4(a, b, -100000, true)),
                  int(__builtin_amdgcn_udot8(a, 0x12345678, i, false)),
                  amd_mixed_dot(cast_bits<char4>(a), cast_bits<char4>(b), INT32_MAX - i, true),
                  amd_mixed_dot(cast_bits<short2>(a), cast_bits<short2>(b), i, false)};
  }).is([](int i) {
    const unsigned a = some_bytes(i), b = some_bytes(i / 7);
    const auto bounded = [](long n) { return int(std::clamp<long>(n, INT32_MIN, INT32_MAX)); };
    return Row<6>{int(products(8, a, GPU < 0x1100, b, true) + i),
                  bounded(products(4, a, true, b, GPU < 0x1100) + INT32_MIN + i),
                  int(std::min(products(8, a, false, b, false) - 100000, -1L)),
                  int(products(4, a, false, 0x12345678, false) + i),
                  bounded(products(8, a, true, b, true) + INT32_MAX - i),
                  int(products(16, a, true, b, true) + i)};
  });
}

KERNEL_TEST(Arithmetic, PermutedBytes) {
  const unsigned table = opaque(0xf1827364);
  on_device<Words<4>>(3, 200, [=] __device__(int i) {
    return Words<4>{__builtin_amdgcn_perm(mix(i), mix(~i), mix(i + 9) & 0x0f1f0f07),
                    __builtin_amdgcn_perm(table, ~table, mix(i) & 0x07070707),
                    __builtin_amdgcn_perm(mix(i), table, 0x0c070901),
                    __builtin_amdgcn_perm(table, 5, table & 0x07070707)};
  }).is([=](int i) {
    const auto permuted = [](unsigned high, unsigned low, unsigned selectors) {
      const unsigned bytes[] = {low, high};
      unsigned word = 0;
      for (int n = 0; n < 4; ++n) {
        const int s = field_of(&selectors, 8, n);
        set_field(&word, 8, n,
                  s < 8     ? field_of(bytes, 8, s)
                  : s < 12  ? field_of(bytes, 1, 16 * s - 113) * 255
                  : s == 12 ? 0
                            : 255);
      }
      return word;
    };
    return Words<4>{permuted(mix(i), mix(~i), mix(i + 9) & 0x0f1f0f07), permuted(table, ~table, mix(i) & 0x07070707),
                    permuted(mix(i), table, 0x0c070901), permuted(table, 5, table & 0x07070707)};
  });
}

KERNEL_TEST(Arithmetic, Differences) {
  on_device<Words<7>>(2, 200, [] __device__(int i) {
    const unsigned a = mix(i), b = mix(~i) & 0xff01ffff;
    const unsigned long bytes = a | long(i) << 32;
    return Words<7>{__builtin_amdgcn_sad_u8(a, b, i),
                    __builtin_amdgcn_sad_hi_u8(a, b, i),
                    __builtin_amdgcn_sad_u16(a, b, i),
                    __builtin_amdgcn_msad_u8(a, b, i),
                    unsigned(__builtin_amdgcn_qsad_pk_u16_u8(bytes, b, 0xffffL << 32) >> 32),
                    __builtin_amdgcn_mqsad_u32_u8(bytes, b, Vector<unsigned, 4>(i))[1],
                    __builtin_amdgcn_lerp(a, b, mix(a))};
  }).is([](unsigned i) {
    const unsigned a[] = {mix(i), i}, b = mix(~i) & 0xff01ffff, up = mix(a[0]);
    const auto sum = [&](int bits, int first, bool masked) {
      unsigned total = 0;
      for (int n = 0; n < 32 / bits; ++n)
        if (const int other = field_of(&b, bits, n); other != 0 || !masked)
          total += std::abs(int(field_of(a, bits, first + n)) - other);
      return total;
    };
    unsigned means = 0;
    for (int n = 0; n < 4; ++n)
      set_field(&means, 8, n, (field_of(a, 8, n) + field_of(&b, 8, n) + field_of(&up, 1, 8 * n)) / 2);
    return Words<7>{sum(8, 0, false) + i,
                    sum(8, 0, false) * 65536 + i,
                    sum(16, 0, false) + i,
                    sum(8, 0, true) + i,
                    (sum(8, 2, false) - 1) % 65536 + sum(8, 3, false) * 65536,
                    sum(8, 1, true) + i,
                    means};
  });
}

KERNEL_TEST(Arithmetic, PackedIntegers) {
  on_device<Words<6>>(5, 200, [] __device__(int i) {
    const float x = some_float(i, -18, 2), y = some_float(~i, -2, 10);
    const int n = int(mix(i)) >> i % 32;
    return Words<6>{cast_bits<unsigned>(__builtin_amdgcn_cvt_pknorm_i16(x, y)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_pknorm_u16(x, y)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_pk_i16(n, i)),
                    cast_bits<unsigned>(__builtin_amdgcn_cvt_pk_u16(i, n)),
                    __builtin_amdgcn_cvt_pk_u8_f32(y, i, n),
                    word_of(__builtin_amdgcn_cvt_off_f32_i4(n))};
  }).is([](int i) {
    const float x = some_float(i, -18, 2), y = some_float(~i, -2, 10);
    const int n = int(mix(i)) >> i % 32;
    const auto whole = [](double real, double least, double most) {
      return std::isnan(real) ? 0 : unsigned(std::lrint(std::clamp(real, least, most))) % 65536;
    };
    return Words<6>{whole(x * 32767.0, -32767, 32767) | whole(y * 32767.0, -32767, 32767) << 16,
                    whole(x * 65535.0, 0, 65535) | whole(y * 65535.0, 0, 65535) << 16,
                    whole(n, -32768, 32767) | i << 16,
                    i | whole(unsigned(n), 0, 65535) << 16,
                    with_field(n, 8, i % 4, whole(y, 0, 255)),
                    word_of(signed_field(n, 4, 0) / 16.0)};
  });
}

KERNEL_TEST(Arithmetic, Bits) {
  on_device<Row<3, unsigned long>>(1, 200, [] __device__(int i) {
    const unsigned long mask = double_bits(mix(i) & mix(~i) & mix(i + 9));
    return Row<3, unsigned long>{unsigned(sign_bits(int(mix(i)) >> i % 32)), mask, quad_mask(mask)};
  }).is([](int i) {
    const int n = int(mix(i)) >> i % 32;
    const unsigned word = mix(i) & mix(~i) & mix(i + 9);
    Row<3, unsigned long> bits{n == 0 || n == -1 ? ~0U
                               : n < 0           ? std::countl_one<unsigned>(n)
                                                 : std::countl_zero<unsigned>(n)};
    for (int bit = 0; bit < 64; ++bit) {
      bits.at[1] |= long(field_of(&word, 1, bit / 2)) << bit;
      bits.at[2] |= field_of(&word, 1, bit / 2) << bit / 4;
    }
    return bits;
  });
#if GPU == 0x950
  on_device<Words<4>>(1, 200, [] __device__(int i) {
    return Words<4>{unsigned(__builtin_amdgcn_bitop3_b32(mix(i), mix(~i), i, 0xca)),
                    __builtin_amdgcn_bitop3_b16(mix(i), 9, i, 0x96) & 0xffffU,
                    __builtin_amdgcn_ashr_pk_i8_i32(8 * i - 800, i, 33),
                    __builtin_amdgcn_ashr_pk_u8_i32(8 * i - 800, i, 1)};
  }).is([](int i) {
    return Words<4>{(mix(i) & mix(~i)) | (~mix(i) & i), (mix(i) ^ 9 ^ i) % 65536,
                    std::clamp(4 * i - 400, -128, 127) % 256U + i / 2 * 256,
                    std::clamp(4 * i - 400, 0, 255) + i / 2 * 256U};
  });
#endif
}

/// AMD's compiler divides with these steps, so they must give the nearest quotient.
__device__ float divided(float numerator, float denominator) {
  bool unused = false, scaled = false;
  const float d = __builtin_amdgcn_div_scalef(numerator, denominator, false, &unused);
  const float n = __builtin_amdgcn_div_scalef(numerator, denominator, true, &scaled);
  float inverse = __builtin_amdgcn_rcpf(d);
  inverse = fmaf(fmaf(-d, inverse, 1), inverse, inverse);
  const float rough = __fmul_rn(n, inverse), near = fmaf(fmaf(-d, rough, n), inverse, rough);
  return __builtin_amdgcn_div_fixupf(__builtin_amdgcn_div_fmasf(fmaf(-d, near, n), inverse, near, scaled), denominator,
                                     numerator);
}

KERNEL_TEST(Arithmetic, StepsOfADivision) {
  const auto operand = []
      __host__ __device__(unsigned i) { return i % 5 == 0 ? some_float(i, -127, 127) : cast_bits<float>(mix(i)); };
  on_device<unsigned>(100, 200, [=] __device__(int i) {
    return word_of(divided(operand(i), operand(mix(i))));
  }).is([=](int i) { return word_of(operand(i) / operand(mix(i))); });
}

KERNEL_TEST(Arithmetic, ClassesAndOldRules) {
  on_device<Words<7>>(2, 200, [] __device__(int i) {
    const float x = some_float(i, -3, 3), axis = i % 2 == 0 ? 9 : -9;
    const float3 at = i % 3 == 0 ? float3{axis, 1, 2} : i % 3 == 1 ? float3{1, axis, 2} : float3{1, 2, axis};
    return Words<7>{__builtin_amdgcn_classf(x, mix(i)),
                    word_of(legacy_product(x, i % 2)),
                    word_of(__builtin_amdgcn_rsq_clampf(i % 2 * 4)),
                    word_of(__builtin_amdgcn_cubeid(at.x, at.y, at.z)),
                    word_of(__builtin_amdgcn_cubesc(at.x, at.y, at.z)),
                    word_of(__builtin_amdgcn_cubetc(at.x, at.y, at.z)),
                    word_of(__builtin_amdgcn_cubema(at.x, at.y, at.z))};
  }).is([](int i) {
    const float x = some_float(i, -3, 3);
    const int size = x == 0 ? 0 : std::isinf(x) ? 3 : std::isnormal(x) ? 2 : 1;
    const int kind = std::isnan(x) ? 1 : std::signbit(x) ? 5 - size : 6 + size, face = i % 3 * 2 + i % 2;
    constexpr float kS[] = {-2, 2, 1, 1, 1, -1}, kT[] = {-1, -1, 2, -2, -2, -2};
    return Words<7>{mix(i) >> kind & 1,
                    word_of(i % 2 == 0 || x == 0 ? 0 : x),
                    word_of(i % 2 == 0 ? __FLT_MAX__ : 0.5F),
                    word_of(face),
                    word_of(kS[face]),
                    word_of(kT[face]),
                    word_of(i % 2 == 0 ? 18 : -18)};
  });
}

KERNEL_TEST(Arithmetic, FunctionsOfTheDeviceLibraries) {
  on_device<Words<6>>(1, 200, [] __device__(int i) {
    return Words<6>{word_of(__ocml_cvtrtp_f32_u32(mix(i))),
                    word_of(__ocml_cvtrtz_f32_s64(-1000L * mix(i))),
                    word_of(__ocml_cvtrtn_f32_f64(mix(i) / 3.0)),
                    __ockl_mul_hi_u32(mix(i), i),
                    __ockl_clz_u32(i),
                    __ockl_sadd_u32(i, 100, 1)};
  }).is([](int i) {
    const auto rounded = [](int direction, double x) {
      std::fesetround(direction);
      const float narrow = opaque(float(opaque(x)));
      std::fesetround(FE_TONEAREST);
      return word_of(narrow);
    };
    return Words<6>{
        rounded(FE_UPWARD, mix(i)),       rounded(FE_TOWARDZERO, -1000.0 * mix(i)), rounded(FE_DOWNWARD, mix(i) / 3.0),
        unsigned(1UL * mix(i) * i >> 32), unsigned(std::countl_zero<unsigned>(i)),  std::abs(i - 100) + 1U};
  });
}

KERNEL_TEST(Builtins, PrintfAndAbort) {
  expect_text(printed_by([] {
                on_device(1, 2, [] __device__(int i) {
                  return __builtin_printf("%d %s %.1f %ld %d%d%d%d%d%d%c\n", -i, i == 0 ? "no" : "yes", 0.5, 1L << 40,
                                          1, 2, 3, 4, 5, 6, '!');
                });
              }),
              "-1 yes 0.5 1099511627776 123456!\n0 no 0.5 1099511627776 123456!\n");
  expect_failure(
      [] {
        on_device(1, 2, [] __device__(int i) {
          if (i == 1) __builtin_abort();
          return i;
        }).read();
      },
      "");
}

}  // namespace
}  // namespace rukh::test
