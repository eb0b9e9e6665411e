// Inline assembly that involves other lanes.

#include "kernels/assembly.hpp"

namespace rukh::test {

#define EXEC SINCE_GFX10("exec_lo", "exec")
#define MASK_BITS SINCE_GFX10("_b32", "_b64")

KERNEL_TEST(Assembly, DataParallelOperands) {
  using Results = Row<5, u32>;
  on_device<Results>(2, 128, [] __device__(int i) {
    const u32 a = mix(i), b = mix(~i), c = bits(float(i));
    u32 among_some = b;
    if (i % 3 != 0) asm volatile("v_xor_b32 %0, %1, %0 row_shl:1" : "+v"(among_some) : "v"(a));
    return Results{V("v_xor_b32 %0, %1, %2 row_shr:3 bound_ctrl:1"),
                   V("v_mov_b32 %0, %2\n v_mov_b32 %0, %1 quad_perm:[1,2,3,0] row_mask:0xd bank_mask:0x6 bound_ctrl:1"),
                   V("v_sub_f32 %0, -%3, %3 row_mirror"), among_some,
                   V(SINCE_GFX10("v_and_b32 %0, %1, %2 dpp8:[7,6,5,4,3,2,1,0]",
                                 "v_mov_b32 %0, %2\n v_and_b32 %0, %1, %2 row_bcast:15 row_mask:0xa"))};
  }).is([](int i) {
    const u32 b = mix(~i);
    const bool written = i % kWave / 16 != 1 && (i % 16 / 4 == 1 || i % 16 / 4 == 2);
    return Results{(i % 16 >= 3 ? mix(i - 3) : 0) ^ b, written ? mix(i - i % 4 + (i + 1) % 4) : b,
                   bits(-float(i ^ 15) - float(i)), i % 3 == 1 && i % 16 != 15 ? mix(i + 1) ^ b : b,
                   SINCE_GFX10(mix(i ^ 7) & b, i / 16 % 2 == 1 ? mix(i - i % 16 - 1) & b : b)};
  });
}

#if GPU == 0x950
KERNEL_TEST(Assembly, DataParallelDoubles) {
  on_device<double>(2, 128, [] __device__(int i) {
    double sum = 1;
    asm("v_fmac_f64 %0, %1, %2 row_newbcast:3" : "+v"(sum) : "v"(i + 0.25), "v"(2.0));
    return sum;
  }).is([](int i) { return 2 * (i - i % 16) + 7.5; });
}
#endif

KERNEL_TEST(Assembly, MovesBetweenLanes) {
  using Results = Row<6, u32>;
  on_device<Results>(2, 128, [] __device__(int i) {
    const u32 a = mix(i), b = 4 * (mix(~i) % 16), c = 4 * (__lane_id() ^ 5);
    u32 first = 0, written = a;
    asm("v_readfirstlane_b32 %0, %1" : "=s"(first) : "v"(a));
    asm("v_readlane_b32 s20, %0, 9\n v_writelane_b32 %0, s20, 30" : "+v"(written) : : "s20");
    return Results{first,
                   written,
                   V("ds_bpermute_b32 %0, %2, %1 offset:8\n s_waitcnt lgkmcnt(0)"),
                   V("ds_permute_b32 %0, %3, %1\n s_waitcnt lgkmcnt(0)"),
                   V("ds_swizzle_b32 %0, %1 offset:swizzle(SWAP, 4)\n s_waitcnt lgkmcnt(0)"),
#if GPU == 0x950
                   V("v_mov_b32 %0, %1\n v_mov_b32 v9, %1\n v_permlane32_swap_b32 %0, v9\n v_xor_b32 %0, %0, v9")};
#else
                   V("s_mov_b32 s20, 0x76543210\n s_mov_b32 s21, 0xfedcba98\n v_permlanex16_b32 %0, %1, s20, s21\n v_xor_b32 %0, %0, %1")};
#endif
  }).is([](int i) {
    const int start = i - i % kWave;
    return Results{mix(start), mix(i == start + 30 ? start + 9 : i), mix(start + mix(~i) % 16 + 2), mix(i ^ 5),
                   mix(i ^ 4), mix(i) ^ mix(i ^ kWave / 2)};
  });
}

KERNEL_TEST(Assembly, LanesThatAStatementSwitchesOff) {
  const Buffer<u32> marks(300);
  on_device<u32>(2, 150, [marks = marks.data()] __device__(int i) {
    u32 value = i;
    Mask saved = 0;
    asm volatile("v_cmp_gt_u32 " VCC ", 5, %2\n s_and_saveexec" MASK_BITS " %1, " VCC
                 "\n s_cbranch_execz 1f\n"
                 "v_not_b32 %0, %0\n global_store_dword %3, %0, off\n"
                 "1: s_mov" MASK_BITS " " EXEC ", %1"
                 : "+v"(value), "=&s"(saved)
                 : "v"(i % 50), "v"(marks + i)
                 : "vcc", "scc", "memory");
    return value;
  }).is([](int i) { return i % 50 < 5 ? ~i : i; });
  marks.is([](int i) { return i % 50 < 5 ? ~i : 0; });
}

KERNEL_TEST(Assembly, WaveThatEnds) {
  on_device<int>(2, 128, [] __device__(int i) {
    if (i % 128 >= 64) asm volatile("s_endpgm");
    return i;
  }).is([](int i) { return i % 128 < 64 ? i : 0; });
}

namespace {

__host__ __device__ int left_factor(int row, int k) { return int(mix(16 * row + k) % 7) - 3; }
__host__ __device__ int right_factor(int k, int column) { return int(mix(~(16 * k + column)) % 5) - 2; }

[[maybe_unused]] float twice_the_product(int row, int column) {
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += 2 * left_factor(row, k) * right_factor(k, column);
  return float(sum);
}

}  // namespace

#if GPU == 0x950 || GPU == 0x1201
/// On both, a lane has consecutive values of k, and consecutive rows of one column of the result.
KERNEL_TEST(Assembly, ProductOfMatrices) {
  constexpr int kShare = 256 / kWave;
  using Halves [[clang::ext_vector_type(kShare)]] = _Float16;
  using Floats [[clang::ext_vector_type(kShare)]] = float;
  using Results = Row<kShare, float>;
  on_device<Results>(1, kWave, [] __device__(int i) {
    Halves a, b;
    for (int k = 0; k < kShare; ++k) {
      a[k] = _Float16(left_factor(i % 16, i / 16 * kShare + k));
      b[k] = _Float16(right_factor(i / 16 * kShare + k, i % 16));
    }
    Floats sums;
#define PRODUCT SINCE_GFX10("v_wmma_f32_16x16x16_f16", "v_mfma_f32_16x16x16_f16")
    asm(PRODUCT " %0, %1, %2, 0\n" PRODUCT " %0, %1, %2, %0" : SINCE_GFX10("=&v", "=&a")(sums) : "v"(a), "v"(b));
    return __builtin_bit_cast(Results, sums);
  }).is([](int i) {
    Results sums;
    for (int row = 0; row < kShare; ++row) sums.at[row] = twice_the_product(i / 16 * kShare + row, i % 16);
    return sums;
  });
}
#endif

}  // namespace rukh::test
