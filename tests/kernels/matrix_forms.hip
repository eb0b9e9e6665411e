// Every matrix builtin of the GPU that MATRIX_GPU names, against matrix_model.cpp.

#include "kernels/harness.hpp"
#include "kernels/matrix_model.hpp"

namespace rukh::test {
namespace {

/// A lane's registers, as whichever type the builtin takes.
struct Operand {
  const unsigned* words;
  int stride;
  /// If it is null, the builtin gets what has been loaded. Otherwise it gets something computed.
  const unsigned* zero = nullptr;

  template <class T>
  __device__ operator T() const {
    struct {
      unsigned at[(sizeof(T) + 3) / 4];
    } own;
    for (size_t i = 0; i < sizeof(own) / 4; ++i) own.at[i] = words[i * stride] ^ (zero ? *zero : 0);
    T value;
    __builtin_memcpy(&value, &own, sizeof(T));
    return value;
  }
};

struct Operands {
  Operand a, b, c, index;
  int scale_a, scale_b;
};

template <class Call>
struct Form {
  const char* builtin;
  const char* arguments;
  Call call;
};
template <class Call>
Form(const char*, const char*, Call) -> Form<Call>;

template <class Call>
__device__ void apply(MatrixRegisters& registers, const unsigned* zero_for_a, const unsigned* zero_for_b, Call call) {
  const unsigned lane = threadIdx.x;
  const auto d = call(Operands{{registers.a[lane], 1, zero_for_a},
                               {registers.b[lane], 1, zero_for_b},
                               {&registers.c[0][lane], 64},
                               {&registers.index[lane], 1},
                               int(registers.scale_a[lane]),
                               int(registers.scale_b[lane])});
  unsigned words[sizeof(d) / 4];
  __builtin_memcpy(words, &d, sizeof(d));
  for (size_t i = 0; i < sizeof(d) / 4; ++i) registers.c[i][lane] = words[i];
}

/// One kernel for all compiles faster than one for each.
template <class... Calls>
__global__ void apply_all(MatrixRegisters* all, unsigned zero, Calls... calls) {
  unsigned number = 0;
  ((blockIdx.x / kMatrixRounds == number++
        ? apply(all[blockIdx.x], number % 2 == 0 ? &zero : nullptr, number % 2 == 0 ? nullptr : &zero, calls)
        : void()),
   ...);
}

template <class... Calls>
void expect_as_in_model(Form<Calls>... forms) {
  const char* const builtins[] = {forms.builtin...};
  const char* const arguments[] = {forms.arguments...};
  const auto form = [&](size_t i) {
    return MatrixForm(MATRIX_GPU, MATRIX_WAVE, builtins[i / kMatrixRounds], arguments[i / kMatrixRounds]);
  };
  const Buffer<MatrixRegisters> registers(sizeof...(forms) * kMatrixRounds,
                                          [&](int i) { return draw_registers(form(i), i % kMatrixRounds); });
  const auto before = registers.read();
  apply_all<<<registers.size(), MATRIX_WAVE>>>(registers.data(), 0, forms.call...);
  const auto after = registers.read();
  for (size_t i = 0; i < registers.size(); ++i) {
    const std::string title =
        builtins[i / kMatrixRounds] +
        ("(" + (arguments[i / kMatrixRounds] + ("), round " + std::to_string(i % kMatrixRounds)))) + ": ";
    expect_text(title + first_difference(form(i), before[i], after[i]), title);
  }
}

}  // namespace

#define CALL(builtin, ...)                                               \
  Form(#builtin, #__VA_ARGS__, [] __device__(const Operands& operands) { \
    const auto& [a, b, c, index, scale_a, scale_b] = operands;           \
    return __builtin_amdgcn_##builtin(__VA_ARGS__);                      \
  })
#define MFMA(name, cbsz, abid, blgp) CALL(mfma_##name, a, b, c, cbsz, abid, blgp)
#define PLAIN(name) MFMA(name, 0, 0, 0)
#define SMFMAC(name, cbsz, abid) CALL(smfmac_##name, a, b, c, index, cbsz, abid)
#define SCALED(shape, a_format, b_format, a_byte, b_byte) \
  CALL(mfma_scale_f32_##shape##_f8f6f4, a, b, c, a_format, b_format, a_byte, scale_a, b_byte, scale_b)
#define EIGHT_BITS(FORM, stem, ...)                                                                        \
  FORM(stem##_fp8_fp8, __VA_ARGS__), FORM(stem##_fp8_bf8, __VA_ARGS__), FORM(stem##_bf8_fp8, __VA_ARGS__), \
      FORM(stem##_bf8_bf8, __VA_ARGS__)

#if MATRIX_GPU == 0x90a

KERNEL_TEST(Matrix, Cdna1) {
  expect_as_in_model(PLAIN(f32_32x32x1f32), PLAIN(f32_16x16x1f32), PLAIN(f32_4x4x1f32), PLAIN(f32_32x32x2f32),
                     PLAIN(f32_16x16x4f32), PLAIN(f32_32x32x4f16), PLAIN(f32_16x16x4f16), PLAIN(f32_4x4x4f16),
                     PLAIN(f32_32x32x8f16), PLAIN(f32_16x16x16f16), PLAIN(i32_32x32x4i8), PLAIN(i32_16x16x4i8),
                     PLAIN(i32_4x4x4i8), PLAIN(i32_32x32x8i8), PLAIN(i32_16x16x16i8), PLAIN(f32_32x32x2bf16),
                     PLAIN(f32_16x16x2bf16), PLAIN(f32_4x4x2bf16), PLAIN(f32_32x32x4bf16), PLAIN(f32_16x16x8bf16));
}

KERNEL_TEST(Matrix, Cdna2) {
  expect_as_in_model(PLAIN(f32_32x32x4bf16_1k), PLAIN(f32_16x16x4bf16_1k), PLAIN(f32_4x4x4bf16_1k),
                     PLAIN(f32_32x32x8bf16_1k), PLAIN(f32_16x16x16bf16_1k), PLAIN(f64_16x16x4f64), PLAIN(f64_4x4x4f64));
}

KERNEL_TEST(Matrix, Broadcasts) {
  expect_as_in_model(MFMA(f32_32x32x1f32, 1, 1, 3), MFMA(f32_16x16x4f16, 1, 0, 2), MFMA(i32_16x16x4i8, 2, 3, 1),
                     MFMA(f32_4x4x4f16, 4, 11, 4), MFMA(f32_4x4x1f32, 3, 5, 5), MFMA(f32_4x4x2bf16, 2, 1, 6),
                     MFMA(i32_16x16x16i8, 0, 0, 7));
}

#elif MATRIX_GPU == 0x942

KERNEL_TEST(Matrix, Cdna3) {
  expect_as_in_model(PLAIN(i32_16x16x32_i8), PLAIN(i32_32x32x16_i8), PLAIN(f32_16x16x8_xf32), PLAIN(f32_32x32x4_xf32),
                     EIGHT_BITS(MFMA, f32_16x16x32, 0, 0, 0), EIGHT_BITS(MFMA, f32_32x32x16, 0, 0, 0),
                     MFMA(f64_16x16x4f64, 0, 0, 5), MFMA(f64_4x4x4f64, 0, 0, 2));
}

KERNEL_TEST(Matrix, SparseCdna3) {
  expect_as_in_model(SMFMAC(f32_16x16x32_f16, 0, 0), SMFMAC(f32_32x32x16_f16, 0, 3), SMFMAC(f32_16x16x32_bf16, 0, 2),
                     SMFMAC(f32_32x32x16_bf16, 1, 2), SMFMAC(i32_16x16x64_i8, 0, 1), SMFMAC(i32_32x32x32_i8, 0, 0),
                     EIGHT_BITS(SMFMAC, f32_16x16x64, 0, 0), EIGHT_BITS(SMFMAC, f32_32x32x32, 0, 1));
}

#elif MATRIX_GPU == 0x950

KERNEL_TEST(Matrix, Cdna4) {
  expect_as_in_model(PLAIN(f32_16x16x32_f16), PLAIN(f32_32x32x16_f16), PLAIN(f32_16x16x32_bf16),
                     PLAIN(f32_32x32x16_bf16), PLAIN(i32_16x16x64_i8), PLAIN(i32_32x32x32_i8),
                     PLAIN(f32_16x16x32_fp8_bf8));
}

KERNEL_TEST(Matrix, Scales) {
  expect_as_in_model(SCALED(16x16x128, 0, 4, 0, 1), SCALED(32x32x64, 1, 2, 2, 3), SCALED(16x16x128, 2, 1, 3, 0),
                     SCALED(32x32x64, 4, 3, 1, 2), CALL(mfma_scale_f32_16x16x128_f8f6f4, a, b, c, 3, 0, 0, 0, 0, 0));
}

KERNEL_TEST(Matrix, SparseCdna4) {
  expect_as_in_model(SMFMAC(f32_16x16x64_f16, 0, 0), SMFMAC(f32_32x32x32_f16, 0, 1), SMFMAC(f32_16x16x64_bf16, 0, 1),
                     SMFMAC(f32_32x32x32_bf16, 2, 1), SMFMAC(i32_16x16x128_i8, 0, 1), SMFMAC(i32_32x32x64_i8, 0, 0),
                     EIGHT_BITS(SMFMAC, f32_16x16x128, 0, 0), EIGHT_BITS(SMFMAC, f32_32x32x64, 0, 0));
}

#elif MATRIX_GPU == 0x1100

#if MATRIX_WAVE == 32
#define WMMA(name, ...) CALL(wmma_##name##_w32, __VA_ARGS__)
#else
#define WMMA(name, ...) CALL(wmma_##name##_w64, __VA_ARGS__)
#endif

KERNEL_TEST(Matrix, Rdna3) {
  expect_as_in_model(WMMA(f32_16x16x16_f16, a, b, c), WMMA(f32_16x16x16_bf16, a, b, c),
                     WMMA(f16_16x16x16_f16, a, b, c, 0), WMMA(bf16_16x16x16_bf16, a, b, c, 1),
                     WMMA(f16_16x16x16_f16_tied, a, b, c, 1), WMMA(bf16_16x16x16_bf16_tied, a, b, c, 0),
                     WMMA(i32_16x16x16_iu8, 1, a, 0, b, c, 0), WMMA(i32_16x16x16_iu8, 0, a, 1, b, c, 1),
                     WMMA(i32_16x16x16_iu4, 1, a, 1, b, c, 1), WMMA(i32_16x16x16_iu4, 0, a, 0, b, c, 0));
}

#else

#if MATRIX_WAVE == 32
#define WMMA(name, ...) CALL(wmma_##name##_w32_gfx12, __VA_ARGS__)
#define SWMMAC(name, ...) CALL(swmmac_##name##_w32, __VA_ARGS__)
#else
#define WMMA(name, ...) CALL(wmma_##name##_w64_gfx12, __VA_ARGS__)
#define SWMMAC(name, ...) CALL(swmmac_##name##_w64, __VA_ARGS__)
#endif

KERNEL_TEST(Matrix, Rdna4) {
  expect_as_in_model(WMMA(f32_16x16x16_f16, a, b, c), WMMA(f32_16x16x16_bf16, a, b, c), WMMA(f16_16x16x16_f16, a, b, c),
                     WMMA(bf16_16x16x16_bf16, a, b, c), EIGHT_BITS(WMMA, f32_16x16x16, a, b, c),
                     WMMA(i32_16x16x16_iu8, 1, a, 1, b, c, 0), WMMA(i32_16x16x16_iu8, 0, a, 0, b, c, 1),
                     WMMA(i32_16x16x16_iu4, 1, a, 0, b, c, 1), WMMA(i32_16x16x32_iu4, 0, a, 1, b, c, 0));
}

KERNEL_TEST(Matrix, SparseRdna4) {
  expect_as_in_model(
      SWMMAC(f32_16x16x32_f16, a, b, c, index), SWMMAC(f32_16x16x32_bf16, a, b, c, index),
      SWMMAC(f16_16x16x32_f16, a, b, c, index), SWMMAC(bf16_16x16x32_bf16, a, b, c, index),
      EIGHT_BITS(SWMMAC, f32_16x16x32, a, b, c, index), SWMMAC(i32_16x16x32_iu8, 1, a, 0, b, c, index, 1),
      SWMMAC(i32_16x16x32_iu4, 1, a, 1, b, c, index, 0), SWMMAC(i32_16x16x64_iu4, 0, a, 1, b, c, index, 1));
}

#endif

}  // namespace rukh::test
