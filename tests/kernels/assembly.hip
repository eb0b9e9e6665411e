// Inline assembly that computes within a lane, against the same arithmetic in C++ on the host.

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/assembly.hpp"

namespace rukh::test {
namespace {

/// Words with many edge cases among them.
__host__ __device__ u32 word(int i, int which) {
  constexpr u32 kEdges[] = {0, 1, 31, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 0xff8000};
  const u32 random = mix(3 * i + which);
  return random % 4 == 0 ? kEdges[random / 4 % 10] : random;
}

/// Multiples of 1/8 below 16, whose sums and products are exact.
__host__ __device__ float real(int i, int which) { return float(int(mix(3 * i + which) % 255) - 127) / 8; }
__host__ __device__ u32 halves(float low, float high) { return bits(Half2{_Float16(low), _Float16(high)}); }

long clamped(long value, long least, long most) { return std::clamp(value, least, most); }
long low_24(u32 a) { return int(a << 8) >> 8; }

}  // namespace

#define ADD_U32 SINCE_GFX10("v_add_nc_u32", "v_add_u32")
#define SUB_I32 SINCE_GFX10("v_sub_nc_i32", "v_sub_i32")

KERNEL_TEST(Assembly, Integers) {
  using Results = Row<16, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = word(i, 0), b = word(i, 1), c = word(i, 2);
    return Results{
        V(ADD_U32 " %0, %1, %2 clamp"),   V(SUB_I32 " %0, %1, %2 clamp"),     V("v_mad_i32_i24 %0, %1, %2, %3"),
        V("v_mul_hi_i32 %0, %1, %2"),     V("v_med3_i32 %0, %1, %2, %3"),     V("v_sad_u32 %0, %1, %2, %3"),
        V("v_ashrrev_i32 %0, %1, %2"),    V("v_lshl_add_u32 %0, %1, %2, %3"), V("v_bfi_b32 %0, %1, %2, %3"),
        V("v_bfe_u32 %0, %1, 5, 9"),      V("v_alignbit_b32 %0, %1, %2, %3"), V("v_ffbh_u32 %0, %1"),
        V("v_ffbh_i32 %0, %1"),           V("v_bcnt_u32_b32 %0, %1, -7"),     V("v_xor_b32 %0, 0x12345678, %1"),
        V("v_dot4_u32_u8 %0, %1, %2, %3")};
  }).is([](int i) {
    const u32 a = word(i, 0), b = word(i, 1), c = word(i, 2);
    int sorted[] = {int(a), int(b), int(c)};
    std::sort(sorted, sorted + 3);
    const int same = int(a) < 0 ? std::countl_one(a) : std::countl_zero(a);
    u32 dot = c;
    for (int shift = 0; shift < 32; shift += 8) dot += (a >> shift & 255) * (b >> shift & 255);
    return Results{u32(clamped(long{a} + b, 0, UINT32_MAX)),
                   u32(clamped(long{int(a)} - int(b), INT32_MIN, INT32_MAX)),
                   u32(low_24(a) * low_24(b) + c),
                   u32(long{int(a)} * int(b) >> 32),
                   u32(sorted[1]),
                   u32(std::labs(long{a} - long{b}) + c),
                   u32(int(b) >> a % 32),
                   (a << b % 32) + c,
                   c ^ (a & (b ^ c)),
                   a / 32 % 512,
                   u32((u64{a} << 32 | b) >> c % 32),
                   a == 0 ? ~0U : std::countl_zero(a),
                   same == 32 ? ~0U : same,
                   std::popcount(a) - 7U,
                   a ^ 0x12345678,
                   dot};
  });
}

KERNEL_TEST(Assembly, CarriesAndMasks) {
  using Results = Row<6, u64>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = word(i, 0), b = word(i, 1), c = word(i, 2);
    u32 low = 0, high = 0, chosen = 0, overflowed = 0;
    asm("v_add_co_u32 %0, " VCC ", %2, %3\n" SINCE_GFX10("v_add_co_ci_u32", "v_addc_co_u32") " %1, " VCC
                                                                                             ", %3, %4, " VCC
        : "=&v"(low), "=v"(high)
        : "v"(a), "v"(b), "v"(c)
        : "vcc");
    Mask less = 0, carry = 0;
    u64 wide = 0;
    asm("v_cmp_lt_i32 %0, %1, %2" : "=s"(less) : "v"(a), "v"(b));
    asm("v_cndmask_b32 %0, %1, 9, %2" : "=v"(chosen) : "v"(c), "s"(less));
    asm("v_mad_u64_u32 %0, %1, %3, %4, %5\n v_cndmask_b32 %2, 0, 1, %1"
        : "=&v"(wide), "=&s"(carry), "=v"(overflowed)
        : "r"(a), "v"(b), "v"(u64{c} << 32 | a));
    return Results{
        u64{high} << 32 | low, chosen, wide, overflowed, less >> __lane_id() & 1, less == __ballot(int(a) < int(b))};
  }).is([](int i) {
    const u32 a = word(i, 0), b = word(i, 1), c = word(i, 2);
    const unsigned __int128 wide = static_cast<unsigned __int128>(u64{a} * b) + (u64{c} << 32 | a);
    return Results{(u64{b} << 32 | a) + (u64{c} << 32 | b),
                   int(a) < int(b) ? 9 : c,
                   u64(wide),
                   u64(wide >> 64),
                   int(a) < int(b),
                   1};
  });
}

KERNEL_TEST(Assembly, Scalars) {
  using Results = Row<8, u32>;
  on_device<Results>(100, 1, [] __device__(int) {
    const u32 a = word(blockIdx.x, 0), b = word(blockIdx.x, 1);
    return Results{S("s_add_u32 %0, %1, %2\n s_addc_u32 %0, %0, 5"),
                   S("s_sub_i32 %0, %1, %2\n s_cselect_b32 %0, 7, %0"), S("s_bfe_i32 %0, %1, 0x90004"),
                   S("s_andn2_b32 %0, %1, %2\n s_cselect_b32 %0, %0, -3"), S("s_max_i32 %0, %1, %2"),
                   S("s_movk_i32 %0, -300\n s_cmp_lt_u32 %1, %2\n s_cmov_b32 %0, %1"), S("s_ff1_i32_b32 %0, %1"),
                   // The sum of the numbers up to a % 16.
                   S("s_mov_b32 %0, 0\n s_and_b32 s20, %1, 15\n s_cbranch_scc0 .Lend%=\n"
                     "1: s_add_u32 %0, %0, s20\n s_sub_u32 s20, s20, 1\n s_cmp_lg_u32 s20, 0\n s_cbranch_scc1 1b\n"
                     ".Lend%=:")};
  }).is([](int i) {
    const u32 a = word(i, 0), b = word(i, 1);
    int difference = 0;
    return Results{a + b + 5 + (a + b < a),
                   __builtin_sub_overflow(int(a), int(b), &difference) ? 7 : a - b,
                   u32(int(a << 19) >> 23),
                   (a & ~b) != 0 ? a & ~b : -3U,
                   u32(std::max(int(a), int(b))),
                   a < b ? a : -300U,
                   a == 0 ? ~0U : std::countr_zero(a),
                   a % 16 * (a % 16 + 1) / 2};
  });
}

KERNEL_TEST(Assembly, Floats) {
  using Results = Row<14, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = bits(real(i, 0)), b = bits(real(i, 1)), c = bits(real(i, 2));
    double wide = 0;
    asm("v_trunc_f64 %0, 0x40140000\n v_fma_f64 %0, %1, %0, -0.5" : "=&v"(wide) : "v"(double{real(i, 0)}));
    return Results{V("v_add_f32 %0, -|%1|, 0.5"),
                   V("v_subrev_f32 %0, %1, %2 clamp"),
                   V("v_mov_b32 %0, %3\n v_fmac_f32 %0, %1, %2"),
                   V("v_max3_f32 %0, %1, %2, %3"),
                   V("v_min_f32 %0, 0x7fc00000, %1"),
                   V("v_max_f32 %0, 0, neg(0)"),
                   V("v_med3_f32 %0, %1, %2, %3"),
                   V("v_rndne_f32 %0, %1"),
                   V("v_cvt_u32_f32 %0, %1"),
                   V("v_cvt_f32_ubyte2 %0, %1"),
                   V("v_ldexp_f32 %0, %1, -3"),
                   V("v_floor_f32 %0, %1\n v_exp_f32 %0, %0"),
                   V("v_cmp_nlt_f32 " VCC ", %1, %2\n v_cndmask_b32 %0, %3, -%3, " VCC),
                   bits(float(wide))};
  }).is([](int i) {
    const float a = real(i, 0), b = real(i, 1), c = real(i, 2);
    return Results{bits(0.5F - std::abs(a)),
                   bits(std::clamp(b - a, 0.0F, 1.0F)),
                   bits(a * b + c),
                   bits(std::max({a, b, c})),
                   bits(a),
                   0,
                   bits(a + b + c - std::max({a, b, c}) - std::min({a, b, c})),
                   bits(std::nearbyint(a)),
                   a < 0 ? 0 : u32(a),
                   bits(float(bits(a) >> 16 & 255)),
                   bits(a / 8),
                   bits(std::exp2(std::floor(a))),
                   bits(a < b ? c : -c),
                   bits(float(a * 5 - 0.5))};
  });
}

KERNEL_TEST(Assembly, HalvesAndPairs) {
  using Results = Row<10, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = halves(real(i, 0), real(~i, 0)), b = halves(real(i, 1), real(~i, 1)), c = bits(real(i, 2));
    return Results{V("v_pk_add_f16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]"),
                   V("v_pk_fma_f16 %0, %1, 2.0, %2 op_sel_hi:[1,0,1]"),
                   V("v_pk_sub_i16 %0, %1, %2 clamp"),
                   V("v_pk_lshrrev_b16 %0, %1, %2"),
                   V("v_fma_mix_f32 %0, %1, -%2, %3 op_sel:[1,0,0] op_sel_hi:[1,1,0]"),
                   V("v_mov_b32 %0, %2\n v_fma_mixhi_f16 %0, %1, 1.0, %3 op_sel_hi:[1,0,0]"),
                   V("v_dot2_f32_f16 %0, %1, %2, %3 neg_lo:[1,0,0]"),
                   V("v_mov_b32 %0, %2\n v_max3_i16 %0, %1, %2, 0 op_sel:[1,0,0,1]"),
                   V("v_cvt_f32_f16 %0, %1"),
                   V("v_mul_f16 %0, %1, %2") & 0xffff};
  }).is([](int i) {
    const float a0 = real(i, 0), a1 = real(~i, 0), b0 = real(i, 1), b1 = real(~i, 1), c = real(i, 2);
    const u32 a = halves(a0, a1), b = halves(b0, b1);
    const auto each = [&](auto f) {
      return (f(short(a), short(b)) & 0xffff) | u32(f(short(a >> 16), short(b >> 16))) << 16;
    };
    return Results{halves(a1 + b0, a0 - b1),
                   halves(2 * a0 + b0, 2 * a1 + b1),
                   each([](int x, int y) { return int(clamped(x - y, -32768, 32767)); }),
                   each([](int x, int y) { return (y & 0xffff) >> (x & 15); }),
                   bits(c - a1 * b0),
                   halves(b0, a0 + c),
                   bits(c - a0 * b0 + a1 * b1),
                   (b & 0xffff) | u32(std::max({short(a >> 16), short(b), short{0}})) << 16,
                   bits(a0),
                   halves(a0 * b0, 0)};
  });
}

#if HAS_SDWA
KERNEL_TEST(Assembly, PartsOfWords) {
  using Results = Row<4, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = word(i, 0), b = word(i, 1), c = halves(1, real(i, 2));
    return Results{V(ADD_U32 " %0, sext(%1), %2 src0_sel:BYTE_2 src1_sel:WORD_1"),
                   V("v_xor_b32 %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"),
                   V("v_mov_b32 %0, %2\n v_mov_b32 %0, %1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3"),
                   V("v_cvt_f32_f16 %0, -%3 src0_sel:WORD_1")};
  }).is([](int i) {
    const u32 a = word(i, 0), b = word(i, 1);
    return Results{int8_t(a >> 16) + (b >> 16), u32(int8_t(a ^ b) * 256), (b & 0xff00ffff) | a >> 24 << 16,
                   bits(-real(i, 2))};
  });
}
#endif

#if GPU == 0x950
KERNEL_TEST(Assembly, PairsOfFloatsAndNarrowFloats) {
  using Results = Row<9, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    const u32 a = bits(real(i, 0)), b = bits(real(i, 1)), c = word(i, 2) & 0xbfffffff;
    Float2 product, moved;
    const Float2 x{real(i, 0), real(i, 1)}, y{real(i, 2), 3};
    asm("v_pk_mul_f32 %0, %2, %3 op_sel:[0,1] neg_lo:[1,0]\n v_pk_mov_b32 %1, %2, %3 op_sel:[1,0]"
        : "=&v"(product), "=&v"(moved)
        : "v"(x), "v"(y));
    return Results{bits(product.x),
                   bits(product.y),
                   bits(moved.x),
                   bits(moved.y),
                   V("v_cvt_pk_bf16_f32 %0, %3, %1"),
                   V("v_bitop3_b32 %0, %1, %2, %3 bitop3:0x9a"),
                   V("v_mov_b32 %0, %3\n v_cvt_pk_fp8_f32 %0, 1.0, -2.0 op_sel:[0,0,1]"),
                   V("v_mov_b32 %0, 0x4800\n v_cvt_f32_fp8 %0, %0 src0_sel:BYTE_1"),
                   V("v_mov_b32 %0, 0\n v_cvt_scalef32_pk_fp4_f32 %0, 4.0, -1.0, 2.0 op_sel:[0,0,0,1]")};
  }).is([](int i) {
    const u32 a = bits(real(i, 0)), b = bits(real(i, 1)), c = word(i, 2) & 0xbfffffff;
    const u32 rounded = (c >> 16) + (c % 65536 > 32768 || c % 131072 == 98304);
    return Results{bits(-real(i, 0) * 3), bits(real(i, 1) * 3),      b,          bits(real(i, 2)), a | rounded,
                   c ^ (a & ~b),          0xc0380000 | (c & 0xffff), bits(4.0F), 0x940000};
  });
}
#endif

namespace {

__device__ __forceinline__ u32 shifted(u32 a, int count) {
  asm("v_lshlrev_b32 %0, %1 + 1, %0" : "+v"(a) : "n"(count));
  return a;
}

template <int kRegister>
__device__ void keep(u32 a) {
  asm volatile("v_mov_b32 v[%0], %1" : : "n"(kRegister), "v"(a));
}

__device__ u32 for_another_gpu(u32 a, bool is_other) {
  if (is_other) asm("mov.b32 %0, 0;" : "=r"(a));
  return a;
}

}  // namespace

KERNEL_TEST(Assembly, OperandsOfEveryKind) {
  using Results = Row<8, u32>;
  on_device<Results>(2, 200, [] __device__(int i) {
    u32 a = word(i, 0), b = word(i, 1), tied = 0, pinned = 0, kept = 0, unrolled = 0;
    uint16_t narrow = 0;
    asm("; only a comment, about %[value]" : [value] "+v"(a));
    asm("v_xor_b32 %0, %n2, %0" : "=v"(tied) : "0"(a), "I"(5));
    asm("v_mov_b32 v1, %1\n v_and_b32 v0, v1, v7\n v_not_b32 %0, v0" : "=v"(pinned) : "v"(a), "{v7}"(b) : "v0", "v1");
    asm(".rept 3\n v_lshrrev_b32 %0, 1, %0\n .endr" : "=v"(narrow) : "0"(uint16_t(a)));
    keep<100>(a);
    keep<101>(b);
    asm volatile("v_or_b32 %0, v100, v[100 + 1]" : "=v"(kept));
#pragma unroll
    for (int count = 0; count < 3; ++count) unrolled += shifted(a, count);
    // Nothing may fuse the product with the sum.
    float product = (1 + real(i, 0) / 4096) * 1.1F;
    asm("" : "+v"(product));
    asm("v_swap_b32 %0, %1" : "+v"(a), "+v"(b));
    return Results{tied, pinned, u32(narrow & 0x1fff), kept, unrolled, bits(product - 1), a, for_another_gpu(b, false)};
  }).is([](int i) {
    const u32 a = word(i, 0), b = word(i, 1);
    return Results{a ^ -5U, ~(a & b), a % 65536 / 8, a | b, 14 * a, bits(opaque((1 + real(i, 0) / 4096) * 1.1F) - 1),
                   b,       a};
  });
}

}  // namespace rukh::test
