// Integer intrinsics, conversions, vector arithmetic and complex numbers.
#include "kernels/harness.hpp"

#include <hip/hip_complex.h>
#include <hip/hip_ext.h>

#include <bit>
#include <cfenv>
#include <complex>
#include <limits>

namespace rukh::test {
namespace {

/// Numbers of every length and both signs, with the extremes first.
__host__ __device__ uint64_t sample(int i) {
  const uint64_t edges[] = {0, 1, ~0ull, 1ull << 31, 1ull << 63, (1ull << 31) - 1, (1ull << 63) - 1, (1 << 24) + 1};
  if (i < 8) return edges[i];
  const uint64_t bits = (uint64_t(mix(i)) << 32 | mix(~i)) >> mix(i + 1) % 64;
  return i % 2 ? bits : ~bits;
}

template <class T>
T reversed(T x) {
  T result = 0;
  for (size_t bit = 0; bit < 8 * sizeof x; ++bit) result = result << 1 | (x >> bit & 1);
  return result;
}

KERNEL_TEST(Conversions, Of128BitIntegers) {
  expect_as_on_host([] __host__ __device__(int i) {
    using Wide = unsigned __int128;
    const Wide n = Wide{sample(i)} << mix(i) % 65 | i % 2;
    const auto x = double(int64_t(sample(i))) / 8 * double(1ull << i % 64);
    const auto whole = Wide(__int128(x)), magnitude = Wide(float(x < 0 ? -x : x));
    return Row<8, uint64_t>{__builtin_bit_cast(uint64_t, double(n)),
                            __builtin_bit_cast(uint64_t, double(__int128(n))),
                            __builtin_bit_cast(unsigned, float(n)),
                            __builtin_bit_cast(unsigned, float(__int128(n))),
                            uint64_t(whole),
                            uint64_t(whole >> 64),
                            uint64_t(magnitude),
                            uint64_t(magnitude >> 64)};
  });
}

KERNEL_TEST(Conversions, StoreTheLowBitsOfAResult) {
  const auto low_bits = []<class Part, class Bits, class Real>(Part, Bits, Real) {
    expect_as_on_host([] __host__
                      __device__(int i) { return Part(__builtin_bit_cast(Bits, Real(Real(i) * Real(0.3)))); });
  };
  low_bits(uint32_t{}, uint64_t{}, 0.0);
  low_bits(uint8_t{}, uint64_t{}, 0.0);
  low_bits(uint16_t{}, uint32_t{}, 0.0f);
  low_bits(uint8_t{}, uint16_t{}, _Float16{});
}

KERNEL_TEST(Conversions, ByClangsOwnBuiltins) {
  expect_as_on_host([] __host__ __device__(int i) {
    const double x = (i - 300) * 0.25;
    double whole = 0;
    const double fraction = __builtin_modf(x, &whole);
    return Row<6, double>{double(__builtin_llround(x)),
                          double(__builtin_lroundf(float(x))),
                          double(__builtin_llrint(x)),
                          double(__builtin_lrintf(float(x))),
                          whole,
                          fraction};
  });
}

// From 256 on, __bf16 holds the even numbers, and an odd one goes to the multiple of four beside it.
KERNEL_TEST(Conversions, ToClangsBfloat) {
  on_device<Row<3, float>>(1, 256, [] __device__(int i) {
    return Row<3, float>{float(opaque(__bf16(256.0f + float(i)))), float(opaque(__bf16(256 + 1e-9 + i))),
                         float(opaque(__bf16(256 - 1e-9 + i)))};
  }).is([](int i) {
    const int even = i % 2 ? (i + 1) / 4 * 4 : i, above = (i + 1) / 2 * 2, below = i / 2 * 2;
    return Row<3, float>{float(256 + even), float(256 + above), float(256 + below)};
  });
}

KERNEL_TEST(Intrinsics, BitCounting) {
  using Out = Row<9, uint64_t>;
  on_device<Out>(2, 256, [] __device__(int i) {
    const unsigned long long x = sample(i);
    const auto w = unsigned(x);
    return Out{__popc(w),
               __popcll(x),
               uint64_t(__clz(w)),
               uint64_t(__clzll(x)),
               uint64_t(__ffs(w)),
               uint64_t(__ffsll(x)),
               __brev(w),
               __brevll(x),
               uint64_t(__fns64(x, 0, 1) + 1)};
  }).is([](int i) {
    const uint64_t x = sample(i), first = x ? std::countr_zero(x) + 1 : 0;
    const auto w = unsigned(x);
    return Out{uint64_t(std::popcount(w)),
               uint64_t(std::popcount(x)),
               uint64_t(std::countl_zero(w)),
               uint64_t(std::countl_zero(x)),
               w ? first : 0,
               first,
               reversed(w),
               reversed(x),
               first};
  });
}

KERNEL_TEST(Intrinsics, ShiftsAndFields) {
  using Out = Row<10, unsigned>;
  on_device<Out>(2, 256, [] __device__(int i) {
    const unsigned low = mix(i), high = mix(low), n = i % 70;
    return Out{__funnelshift_l(low, high, n),
               __funnelshift_lc(low, high, n),
               __funnelshift_r(low, high, n),
               __funnelshift_rc(low, high, n),
               __byte_perm(low, high, mix(high) & 0x7777),
               __bitextract_u32(low, i % 16, i % 13),
               __bitextract_u32(low, 28, 8),
               __bitinsert_u32(low, high, 8, 12),
               __builtin_amdgcn_alignbyte(high, low, i % 4),
               __builtin_amdgcn_sbfe(low, 4, 8)};
  }).is([](int i) {
    const unsigned low = mix(i), high = mix(low), n = i % 70, clamped = std::min(n, 32u);
    const uint64_t both = uint64_t(high) << 32 | low;
    unsigned picked = 0;
    for (int k = 0; k < 4; ++k) picked |= uint8_t(both >> 8 * (mix(high) >> 4 * k & 7)) << 8 * k;
    return Out{unsigned(both << n % 32 >> 32),
               unsigned(both << clamped >> 32),
               unsigned(both >> n % 32),
               unsigned(both >> clamped),
               picked,
               (low >> i % 16) % (1u << i % 13),
               (low & 0xf) << 4,
               (low & 0xfff000ff) | (high & 0xfff) << 8,
               unsigned(both >> i % 4 * 8),
               unsigned(int8_t(low >> 4))};
  });
}

static_assert(std::is_same_v<decltype(__ffs(0u)), int>);
static_assert(std::is_same_v<decltype(__ffsll(0ull)), int>);
static_assert(std::is_same_v<decltype(__umul24(0, 0)), int>);

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wuser-defined-warnings"  // ROCm's means are wrong.

KERNEL_TEST(Intrinsics, WideArithmetic) {
  using Out = Row<12, int64_t>;
  on_device<Out>(2, 256, [] __device__(int i) {
    const uint64_t p = sample(i), q = sample(i / 3);
    const int x = int(p), y = int(q);
    return Out{__hadd(x, y),    __rhadd(x, y),
               __uhadd(x, y),   __urhadd(x, y),
               __mulhi(x, y),   __umulhi(x, y),
               __mul64hi(p, q), int64_t(__umul64hi(p, q)),
               __sad(x, y, 5),  __usad(x, y, 5),
               __mul24(x, y),   amd_mixed_dot(make_char4(x, 2, -3, 4), make_char4(y, 5, 6, 7), x, true)};
  }).is([](int i) {
    const uint64_t p = sample(i), q = sample(i / 3);
    const int64_t x = int(p), y = int(q), u = unsigned(p), v = unsigned(q);
    return Out{(x + y) >> 1,
               (x + y + 1) >> 1,
               (u + v) >> 1,
               (u + v + 1) >> 1,
               x * y >> 32,
               int64_t(uint64_t(u) * v >> 32),
               int64_t(__int128(int64_t(p)) * int64_t(q) >> 64),
               int64_t(__uint128_t(p) * q >> 64),
               unsigned(std::abs(x - y) + 5),
               unsigned(std::abs(u - v) + 5),
               int((x << 40 >> 40) * (y << 40 >> 40)),
               std::clamp<int64_t>(int8_t(x) * int8_t(y) + 20 + x, INT32_MIN, INT32_MAX)};
  });
}

#pragma clang diagnostic pop

KERNEL_TEST(Intrinsics, NarrowScalarsAreDottedAsEightNibbles) {
  on_device<int>(1, 32, [] __device__(int i) { return amd_mixed_dot(char(i), char(0x2f), 30, true); }).is([](int i) {
    return 30 - (i % 16 < 8 ? i % 16 : i % 16 - 16) + 2 * (i / 16);
  });
}

/// The host's own conversion, under each rounding mode.
template <class To, class From>
Row<4, To> in_every_mode(From x) {
  Row<4, To> row;
  int k = 0;
  for (const int mode : {FE_DOWNWARD, FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    row.at[k++] = opaque(To(opaque<long double>(x)));
  }
  std::fesetround(FE_TONEAREST);
  return row;
}

template <class To>
Row<4, To> saturated_in_every_mode(long double x) {
  const auto clamp = [] __host__(long double v) {
    return std::isnan(v) ? To(0)
                         : To(std::clamp<long double>(v, std::numeric_limits<To>::min(),
                                                      static_cast<long double>(std::numeric_limits<To>::max())));
  };
  return {clamp(std::floor(x)), clamp(std::nearbyint(x)), clamp(std::ceil(x)), clamp(std::trunc(x))};
}

__host__ __device__ double real_sample(int i) {
  const double edges[] = {
      __builtin_nan(""), __builtin_inf(), -__builtin_inf(), -0.0, 2.5, -3.5, 1e300, -1e300, 1e-300, -1e-300, 1e-42};
  return i < 11 ? edges[i] : double(int64_t(sample(i - 11))) * (i % 3 ? 0.25 : 4);
}

#define EXPECT_ROUNDINGS(name, To, input, oracle)                              \
  on_device<Row<4, To>>(2, 256, [] __device__(int i) {                         \
    const auto x = input;                                                      \
    return Row<4, To>{name##_rd(x), name##_rn(x), name##_ru(x), name##_rz(x)}; \
  }).is([](int i) { return oracle<To>(input); })

KERNEL_TEST(Intrinsics, ConversionsToFloatingPoint) {
  EXPECT_ROUNDINGS(__double2float, float, real_sample(i + 1), in_every_mode);
  EXPECT_ROUNDINGS(__int2float, float, int(sample(i)), in_every_mode);
  EXPECT_ROUNDINGS(__uint2float, float, unsigned(sample(i)), in_every_mode);
  EXPECT_ROUNDINGS(__ll2float, float, int64_t(sample(i)), in_every_mode);
  EXPECT_ROUNDINGS(__ull2float, float, sample(i), in_every_mode);
  EXPECT_ROUNDINGS(__ll2double, double, int64_t(sample(i)), in_every_mode);
  EXPECT_ROUNDINGS(__ull2double, double, sample(i), in_every_mode);
}

KERNEL_TEST(Intrinsics, ConversionsToIntegersSaturate) {
  EXPECT_ROUNDINGS(__float2int, int, float(real_sample(i)), saturated_in_every_mode);
  EXPECT_ROUNDINGS(__float2uint, unsigned, float(real_sample(i)), saturated_in_every_mode);

  EXPECT_ROUNDINGS(__double2int, int, real_sample(i), saturated_in_every_mode);
}

KERNEL_TEST(Intrinsics, ConversionsToLongIntegersRound) {
  EXPECT_ROUNDINGS(__float2ll, long long, float(int64_t(sample(i)) >> 2) * 0.25F, saturated_in_every_mode);
  EXPECT_ROUNDINGS(__double2ull, unsigned long long, double(sample(i)) * 0.75, saturated_in_every_mode);
}

// The values follow from the instructions that Clang's AMD back end makes of each cast.
KERNEL_TEST(Conversions, ToLongIntegersGoWordByWord) {
  using Results = Row<4, uint64_t>;  // of a float and then of a double, to signed and to unsigned
  constexpr uint64_t kHigh = 0xffffffff00000000, kSign = 1ULL << 63, kMostHigh = kHigh - kSign;
  struct Case {
    double x;
    Results results;
  };
  constexpr Case kCases[] = {
      {__builtin_nan(""), {0, 0, 0, 0}},
      {__builtin_inf(), {kHigh, kHigh, kMostHigh, kHigh}},
      {-__builtin_inf(), {1ULL << 32, 0, kSign, 0}},
      {-0.5, {0, 0, 0, 0}},
      {-1, {~0ULL, 0xffffffff, ~0ULL, 0xffffffff}},
      {-3.5, {-3ULL, 0xffffffff, -3ULL, 0xfffffffd}},
      {-1024, {-1024ULL, 0xfffffc00, -1024ULL, 0xfffffc00}},
      {0x1p62, {kSign / 2, kSign / 2, kSign / 2, kSign / 2}},
      {0x1p63, {kSign, kSign, kMostHigh, kSign}},
      {-0x1p63, {kSign, 0, kSign, 0}},
      {-0x1.8p63, {kSign / 2, 0, kSign, 0}},
      {0x1p64 + 4096, {kHigh, kHigh, kMostHigh + 4096, kHigh + 4096}},
      {-0x1p64 - 4096, {1ULL << 32, 0, kSign + 0xfffff000, 0xfffff000}},
  };
  const Buffer<double> inputs(std::size(kCases), [&](int i) { return kCases[i].x; });
  on_device<Results>(1, inputs.size(), [x = inputs.data()] __device__(int i) {
    return Results{uint64_t(int64_t(float(x[i]))), uint64_t(float(x[i])), uint64_t(int64_t(x[i])), uint64_t(x[i])};
  }).is([&](int i) { return kCases[i].results; });
  on_device<Results>(1, 1, [] __device__(int) {
    const auto infinity = _Float16(opaque(1e9F));
    return Results{uint64_t(int64_t(infinity)), uint64_t(infinity), uint64_t(int64_t(-infinity)),
                   uint64_t(llrint(opaque(1e30)))};
  }).is_all({0x7fffffff, 0xffffffff, uint64_t(int64_t{INT32_MIN}), kMostHigh});
}

KERNEL_TEST(Conversions, ToNarrowIntegersTakeTheLowBits) {
  on_device<Row<5>>(1, 32, [] __device__(int) {
    const float negative = opaque(-2.5f), large = opaque(40000.0f);
    return Row<5>{uint8_t(negative), uint16_t(negative), uint8_t(large), int16_t(large), int16_t(_Float16(large))};
  }).is_all({254, 0, 40000 % 256, 40000 - 65536, 32767});
}

KERNEL_TEST(Intrinsics, Reinterpretation) {
  on_device<Row<2, int64_t>>(1, 64, [] __device__(int i) {
    const double x = real_sample(i + 1);
    return Row<2, int64_t>{__double_as_longlong(__hiloint2double(__double2hiint(x), __double2loint(x) ^ 1)),
                           __float_as_int(-__uint_as_float(i))};
  }).is([](int i) { return Row<2, int64_t>{std::bit_cast<int64_t>(real_sample(i + 1)) ^ 1, INT32_MIN + i}; });
}

KERNEL_TEST(Builtins, PermutationsAndDotProducts) {
  on_device<Row<7>>(1, 64, [] __device__(int i) {
    using Short2 [[clang::ext_vector_type(2)]] = short;
    using Half2 [[clang::ext_vector_type(2)]] = _Float16;
    return Row<7>{int(__builtin_amdgcn_perm(0x77665544, 0x33221100 + i, 0x0d0c0600)),
                  __builtin_amdgcn_sdot4(0x01ff0200 + i, 0x03040506, 7, false),
                  int(__builtin_amdgcn_udot4(0x01ff0200 + i, 0x03040506, 7, false)),
                  __builtin_amdgcn_sdot8(0x7f, 0x23, i, false),
                  __builtin_amdgcn_sdot2(Short2{short(i), -2}, Short2{3, 4}, 0, false),
                  __builtin_amdgcn_sdot2(Short2{short(i), 1}, Short2{1, 1}, INT32_MAX, true),
                  int(__builtin_amdgcn_fdot2(Half2{_Float16(i), 0.5}, Half2{2, 8}, 1, false))};
  }).is([](int i) {
    return Row<7>{int(0xff006600 + i), 6 * i + 16, 6 * i + 1040, i + 11, 3 * i - 8, INT32_MAX, 2 * i + 5};
  });
}

KERNEL_TEST(Builtins, BarriersAndStreamingAccessesKeepTheirOrder) {
  const Buffer<int> cells(128);
  on_device(1, 128, [at = cells.data()] __device__(int i) {
    __builtin_nontemporal_store(3 * i, at + i);
    __builtin_amdgcn_s_waitcnt(0);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    return __builtin_nontemporal_load(at + 127 - i);
  }).is([](int i) { return 3 * (127 - i); });
}

template <class T>
__global__ void store(T* to, T value) {
  *to = value;
}

KERNEL_TEST(Launches, TheExtendedFormDeducesATemplateOrConvertsArguments) {
  const Buffer<short> cells(2);
  hipExtLaunchKernelGGL(store, 1, 1, 0, nullptr, nullptr, nullptr, 0, cells.data(), short{5});
  hipExtLaunchKernelGGL(store<short>, 1, 1, 0, nullptr, nullptr, nullptr, 0, cells.data() + 1, '\6');
  cells.is([](int i) { return 5 + i; });
}

KERNEL_TEST(Vectors, OperatorsWorkOnEachElement) {
  on_device<Row<9>>(1, 64, [] __device__(int i) {
    int3 a = make_int3(i, -i, 7) * 3 - int3(1);
    a <<= 1;
    uchar2 b = ~make_uchar2(i, 1) % 100;
    const float4 c = 8 / -make_float4(1, 2, 4, 8) + i;
    const long1 d = make_long1(i)++;
    return Row<9>{a.x, a.y, a[2], (++b).x, b.y, int(c.x), int(c.w), int(d.x), (a == a * 1) + 2 * (c != c * 2)};
  }).is([](int i) { return Row<9>{6 * i - 2, -6 * i - 2, 40, (255 - i) % 100 + 1, 55, i - 8, i - 1, i, 3}; });
}

KERNEL_TEST(Vectors, ComplexArithmetic) {
  using Complex = std::complex<double>;
  on_device<Row<4, hipDoubleComplex>>(1, 64, [] __device__(int i) {
    const hipDoubleComplex p = make_hipDoubleComplex(i + 1, 2), q = make_hipDoubleComplex(3, -4);
    const Complex standard = Complex(i + 1, 2) * Complex(opaque(3), -4) / Complex(0, opaque(2));
    const hipFloatComplex single = hipCsubf(hipComplexDoubleToFloat(p), make_hipComplex(hipCabs(q), 1));
    return Row<4, hipDoubleComplex>{hipCfma(p, q, hipConj(p)),
                                    hipCdiv(hipCmul(p, q), q),
                                    hipComplexFloatToDouble(single),
                                    {standard.real(), standard.imag()}};
  }).is([](int i) {
    const Complex p(i + 1, 2), q(3, -4), fused = p * q + std::conj(p), ratio = p * q / Complex(0, 2);
    return Row<4, hipDoubleComplex>{
        {{fused.real(), fused.imag()}, {i + 1, 2}, {i - 4, 1}, {ratio.real(), ratio.imag()}}};
  });
}

}  // namespace
}  // namespace rukh::test
