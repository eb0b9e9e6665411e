// What the kernel language has only in ROCm 7's root.
#include "kernels/harness.hpp"

#include <hip/cooperative_groups/hip_reduce.h>
#include <hip/cooperative_groups/hip_scan.h>
#include <hip/cooperative_groups/memcpy_async.h>
#include <hip/hip_fp4.h>
#include <hip/hip_fp6.h>
#include <hip/hiprtc.h>

#include <climits>
#include <functional>

namespace rukh::test {
namespace {

namespace cg = cooperative_groups;

int wave_size() {
  int size = 0;
  check(hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0));
  return size;
}

/// Folds `value(j)` from the left, over the threads j below `end` that are in the same `group` as thread i.
template <class T, class Group, class Value, class Combine>
T fold(int i, int end, T result, Group group, Value value, Combine combine) {
  for (int j = 0; j < end; ++j) {
    if (group(j) == group(i)) result = combine(result, value(j));
  }
  return result;
}

KERNEL_TEST(Rocm7, WarpSizeAndMaskedReductions) {
  const auto wave = [size = wave_size()](int i) { return i / size; };
  on_device<Row<5>>(1, 128, [] __device__(int i) {
    return Row<5>{warpSize, int(__popcll(__ballot(1))), __shfl_down(i, warpSize / 2),
                  __reduce_add_sync(~0ull, i % 3 == 0), int(__reduce_xor_sync(~0ull, mix(i)))};
  }).is([&, size = wave_size()](int i) {
    return Row<5>{size, size, i | size / 2,
                  fold(
                      i, 128, 0, wave, [](int j) { return j % 3 == 0; }, std::plus()),
                  int(fold(i, 128, 0u, wave, mix, std::bit_xor()))};
  });
}

/// x -> scale x + shift. Composing these does not commute.
struct Affine {
  unsigned scale, shift;
};
constexpr auto then = [](Affine a, Affine b) { return Affine{a.scale * b.scale, a.shift * b.scale + b.shift}; };
constexpr auto affine = [](int i) { return Affine{mix(i) | 1, mix(~i)}; };
constexpr auto small = [](int i) { return int(mix(i) % 2001) - 1000; };

template <class Group>
__device__ Row<8> combine_over(const Group& group, int i) {
  return {cg::reduce(group, small(i), cg::plus<int>()),
          int(cg::reduce(group, affine(i), then).shift),
          cg::inclusive_scan(group, small(i)),
          int(cg::exclusive_scan(group, affine(i), then).shift),
          cg::exclusive_scan(group, small(i), cg::less<int>()),
          int(fmax(cg::exclusive_scan(group, double(small(i)), cg::greater<double>()), -2000.0)),
          int(cg::exclusive_scan(group, mix(i), cg::bit_and<unsigned>())),
          int(cg::reduce(group, 1u << i % 29, cg::bit_or<unsigned>()) +
              cg::reduce(group, mix(i), cg::bit_xor<unsigned>()))};
}

template <class Group>
auto combined_on_host(int threads, Group group) {
  return [=](int i) {
    const auto bit = [](int j) { return 1u << j % 29; };
    return Row<8>{
        fold(i, threads, 0, group, small, std::plus()),
        int(fold(i, threads, Affine{1, 0}, group, affine, then).shift),
        fold(i, i + 1, 0, group, small, std::plus()),
        int(fold(i, i, Affine{1, 0}, group, affine, then).shift),
        fold(i, i, INT_MAX, group, small, [](int a, int b) { return std::min(a, b); }),
        fold(i, i, -2000, group, small, [](int a, int b) { return std::max(a, b); }),
        int(fold(i, i, ~0u, group, mix, std::bit_and())),
        int(fold(i, threads, 0u, group, bit, std::bit_or()) + fold(i, threads, 0u, group, mix, std::bit_xor()))};
  };
}

KERNEL_TEST(Rocm7, ReductionsAndScansOfNestedTiles) {
  on_device<Row<8>>(1, dim3(10, 10), [] __device__(int i) {
    return combine_over(cg::tiled_partition<8>(cg::tiled_partition<32>(cg::this_thread_block())), i);
  }).is(combined_on_host(100, [](int i) { return i / 8; }));
}

KERNEL_TEST(Rocm7, ReductionsAndScansOfScatteredLanes) {
  on_device<Row<8>>(1, 100, [] __device__(int i) {
    return combine_over(cg::binary_partition(cg::coalesced_threads(), mix(i) % 3 == 0), i);
  }).is(combined_on_host(100, [size = wave_size()](int i) { return i / size * 2 + (mix(i) % 3 == 0); }));
}

KERNEL_TEST(Rocm7, SharedCopiesAndBarriersInTwoHalves) {
  const Buffer<int> source(300, small);
  on_device<Row<5>>(dim3(2, 3), 100, [from = source.data()] __device__(int i) {
    __shared__ int whole[250], part[100];
    const cg::thread_block block = cg::this_thread_block();
    part[i % 100] = 0;
    block.sync();
    cg::memcpy_async(block, whole, 250, from, 300);
    cg::memcpy_async(block, part, from, 41);
    block.barrier_wait(block.barrier_arrive());
    static_assert(cg::thread_block_tile<4>::num_threads() == 4);
    return Row<5>{whole[i % 250], part[i % 100], int(block.block_rank()), int(cg::thread_block::num_threads()),
                  int(cg::this_grid().group_dim().y)};
  }).is([](int i) {
    const int rank = i % 100;
    return Row<5>{small(i % 250), rank < 10 ? small(rank) : rank == 10 ? small(10) & 255 : 0, i / 100, 100, 3};
  });
}

/// A format of OCP's, as its specification defines it.
struct Tiny {
  int exponent_bits, fraction_bits, bias, stride;

  unsigned sign() const { return 1 << (exponent_bits + fraction_bits); }
  float value(unsigned code) const {
    const int exponent = code % sign() >> fraction_bits;
    const float fraction = std::ldexp(float(code % (1 << fraction_bits)), -fraction_bits);
    return std::ldexp(fraction + float(exponent != 0), std::max(exponent, 1) - bias) * (code & sign() ? -1.f : 1.f);
  }
  unsigned nearest(float x) const {
    unsigned best = 0;
    for (unsigned code = 1; code < sign(); ++code) {
      const float middle = (value(code - 1) + value(code)) / 2;
      if (std::isnan(x) || std::abs(x) > middle || (std::abs(x) == middle && code % 2 == 0)) best = code;
    }
    return best | (std::signbit(x) ? sign() : 0);
  }
};

/// Every tie of the three formats with its two neighbours, and the special values.
float sample(int i) {
  const float special[] = {INFINITY, NAN, 1e30f, 1e-40f}, tie = float(i - i % 6) / (6 * 32);
  const float size = i < 8 ? special[i / 2] : i / 2 % 3 == 0 ? tie : std::nextafter(tie, i / 2 % 3 == 1 ? 0.f : 99.f);
  return i % 2 ? -size : size;
}

template <class One, class Two, class Four, bool HighFirst = false>
void expect_format(Tiny format) {
  constexpr int kCount = 6400;
  const auto convert = [] __host__ __device__(float x) {
    const One one(x);
    const Two two(make_double2(1, x));
    const Four four(make_float4(0, 0, -1, x));
    const __half2 low = __half2(__half2_raw(two)), high = __floats2half2_rn(0, 0);
    const Four exact(HighFirst ? high : low, HighFirst ? low : high);
    return Row<8, float>{float(one.__x),
                         float(two.__x),
                         float(four.__x >> 4 * sizeof four.__x),
                         one,
                         __half(__half_raw(one)),
                         float(Two(__hip_bfloat162(__hip_bfloat162_raw(two))).__x),
                         float4(four).w,
                         float(exact.__x)};
  };
  const auto wanted = [&](int i) {
    const unsigned code = format.nearest(sample(i));
    const float value = format.value(code), pair = float(format.nearest(1) | code << format.stride);
    return Row<8, float>{float(code), pair, float(format.nearest(-1) | code << format.stride), value, value, pair,
                         value,       pair};
  };
  const Buffer<float> samples(kCount, sample);
  on_device<Row<8, float>>(kCount / 100, 100, [=, x = samples.data()] __device__(int i) {
    return convert(x[i]);
  }).is(wanted);
  Buffer<Row<8, float>>(kCount, [&](int i) { return convert(sample(i)); }).is(wanted);
}

KERNEL_TEST(Rocm7, FloatsOfFourAndSixBits) {
  expect_format<__hip_fp4_e2m1, __hip_fp4x2_e2m1, __hip_fp4x4_e2m1>({2, 1, 1, 4});
  expect_format<__hip_fp6_e2m3, __hip_fp6x2_e2m3, __hip_fp6x4_e2m3>({2, 3, 1, 8});
  expect_format<__hip_fp6_e3m2, __hip_fp6x2_e3m2, __hip_fp6x4_e3m2, true>({3, 2, 3, 8});

  expect(__hip_cvt_float_to_fp4(-2.9f, __HIP_E2M1, hipRoundZero) == 0xd, "the mode is ignored, and -3 is 1.10.1");
  expect(__hip_cvt_double2_to_fp6x2({7.5, 1}, __HIP_E2M3, hipRoundNearest) == 0x081f, "E2M3 ends at 7.5");
  expect(__hip_cvt_halfraw_to_fp6(__half(28), __HIP_E3M2, hipRoundNearest) == 0x1f, "E3M2 ends at 28");
  expect(__half2(__hip_cvt_fp4x2_to_halfraw2(0x71, __HIP_E2M1)).y == __half(6), "E2M1 ends at 6");
  expect(__half(__hip_cvt_fp6_to_halfraw(1, __HIP_E3M2)) == __half(0.0625), "E3M2 starts at 1/16");
}

KERNEL_TEST(Rocm7, RtcLeavesTheStandardNamesToTheSource) {
  const char* source = R"(
    #include <hip/cooperative_groups/hip_scan.h>
    #include <hip/hip_fp4.h>
    typedef long int64_t;
    typedef unsigned long uint64_t;
    struct int32_t;
    struct uint32_t;
    namespace std { struct enable_if; struct is_floating_point; struct true_type; struct uint64_t; }
    static_assert(__hip_internal::is_same<__hip_uint64_t, unsigned long long>::value);
    __global__ void f(float* x) { *x = float(__hip_fp4_e2m1(__half(*x))) + float(hip_bfloat16(*x)) + warpSize; })";
  hiprtcProgram program = nullptr;
  expect(hiprtcCreateProgram(&program, source, nullptr, 0, nullptr, nullptr) == HIPRTC_SUCCESS, "it is made");
  expect(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_SUCCESS, "it compiles");
  size_t size = 0;
  hiprtcGetProgramLogSize(program, &size);
  std::string log(size + 1, '\0');
  hiprtcGetProgramLog(program, log.data());
  expect_text(log.substr(0, log.find('\0')), "");
  hiprtcDestroyProgram(&program);
}

}  // namespace
}  // namespace rukh::test
