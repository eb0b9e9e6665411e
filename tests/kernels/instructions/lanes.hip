// Permutations, transposing loads, reductions and the barrier of two parts.
#include <functional>

#include "kernels/instructions/inputs.hpp"

extern "C" {
__device__ float __ockl_wfred_add_f32(float);
__device__ long __ockl_wfred_min_i64(long);
__device__ unsigned __ockl_wfscan_add_u32(unsigned, bool);
__device__ double __ockl_wfscan_max_f64(double, bool);
__device__ unsigned __ockl_wfbcast_u32(unsigned, unsigned);
__device__ bool __ockl_wfsame_i32(int);
__device__ size_t __ockl_get_global_id(unsigned);
}

namespace rukh::test {

__device__ double write_lane(double, int, double) __asm("llvm.amdgcn.writelane.f64");

namespace {

/// All threads of the first wave, and two in three of the others.
__host__ __device__ bool takes_part(int i) { return i < kLanes || mix(i) % 3 != 0; }

/// Combines `value` of the threads that take part, from thread i's wave and below `end`.
template <class T, class Combine, class F>
T over_wave(int i, T total, Combine combine, F value, int end = 1024) {
  for (int other = i - i % kLanes; other < std::min(end, i - i % kLanes + kLanes); ++other)
    if (takes_part(other)) total = combine(total, value(other));
  return total;
}

KERNEL_TEST(Lanes, Reductions) {
  const auto real = [] __host__ __device__(int i) { return float(mix(i) % 1000) / 7; };
  on_device<Row<9, long>>(1, 3 * kLanes, [=] __device__(int i) {
    if (!takes_part(i)) return Row<9, long>{};
    return Row<9, long>{__builtin_amdgcn_wave_reduce_sub_u32(mix(i), 0),
                        __builtin_amdgcn_wave_reduce_max_i32(mix(i) | 1U << 31, 1),
                        __builtin_amdgcn_wave_reduce_xor_b64(long(mix(i)) << 20, 2),
                        word_of(__builtin_amdgcn_wave_reduce_fadd_f32(real(i), 0)),
                        long(__ockl_wfred_add_f32(i)),
                        __ockl_wfred_min_i64(long(mix(i)) << 8),
                        __ockl_wfscan_add_u32(i, true),
                        __ockl_wfscan_add_u32(i, false),
                        long(__ockl_wfscan_max_f64(mix(i), true))};
  }).is([=](int i) {
    if (!takes_part(i)) return Row<9, long>{};
    const std::identity own;
    return Row<9, long>{over_wave(i, 0U, std::minus(), mix),
                        over_wave(i, INT32_MIN, std::ranges::max, [](int n) { return int(mix(n) | 1U << 31); }),
                        long(over_wave(i, 0U, std::bit_xor(), mix)) << 20,
                        word_of(over_wave(i, 0.0F, std::plus(), real)),
                        over_wave(i, 0, std::plus(), own),
                        long(over_wave(i, ~0U, std::ranges::min, mix)) << 8,
                        over_wave(i, 0, std::plus(), own, i + 1),
                        over_wave(i, 0, std::plus(), own, i),
                        over_wave(i, 0U, std::ranges::max, mix, i + 1)};
  });
}

KERNEL_TEST(Lanes, VotesAndCounters) {
  on_device<Row<7>>(1, 3 * kLanes, [] __device__(int i) {
    __shared__ int counters[3];
    if (i < 3) counters[i] = 100;
    __syncthreads();
    if (!takes_part(i)) return Row<7>{};
    auto* counter = (InShared<int>*)&counters[i / kLanes];
    const int before = __builtin_amdgcn_ds_append(counter);
    return Row<7>{__ockl_wfany_i32(i == 5),
                  __ockl_wfall_i32(i != 5),
                  __ockl_wfsame_i32(i != 5),
                  int(__ockl_activelane_u32()),
                  before,
                  __builtin_amdgcn_ds_consume(counter),
                  int(__builtin_amdgcn_uicmp(i % 2, 0, 33) >> i % kLanes & 1)};
  }).is([](int i) {
    const auto one = [](int) { return 1; };
    if (!takes_part(i)) return Row<7>{};
    return Row<7>{i < kLanes,  i >= kLanes,
                  i >= kLanes, over_wave(i, 0, std::plus(), one, i),
                  100,         over_wave(i, 100, std::plus(), one),
                  i % 2};
  });
}

KERNEL_TEST(Lanes, WholeBlocks) {
  on_device<Row<7>>(2, 2 * kLanes, [] __device__(int i) {
    return Row<7>{__ockl_wgred_add_i32(i),
                  __ockl_wgred_or_i32(4 * i),
                  __ockl_wgred_and_i32(i | 6),
                  int(__ockl_wfbcast_u32(i, 3)),
                  int(write_lane(-1, 7, i)),
                  int(__ockl_get_global_id(0)),
                  __syncthreads_count(__smid() == __shfl(__smid(), 0))};
  }).is([](int i) {
    const int size = 2 * kLanes, first = i - i % size;
    return Row<7>{size * first + size * (size - 1) / 2,
                  4 * (first + size - 1),
                  first | 6,
                  i - i % kLanes + 3,
                  i % kLanes == 7 ? -1 : i,
                  i,
                  size};
  });
}

[[gnu::noinline]] __device__ void end_odd_waves(int i) {
  if (i / kLanes % 2 != 0) __builtin_amdgcn_endpgm();
}

KERNEL_TEST(Lanes, WavesThatEnd) {
  on_device(1, 4 * kLanes, [] __device__(int i) {
    end_odd_waves(i);
    return i;
  }).is([](int i) { return i / kLanes % 2 == 0 ? i : 0; });
}

/// The lanes load the test's numbers in order. Element n of lane i must be element `place(i, n)` of all those.
template <int Results, class Load, class Place>
void expect_transposed(int bits, Load load, Place place) {
  const Buffer<unsigned> numbers(64 * 4, mix);
  on_device<Words<Results>>(1, kLanes, [=, data = numbers.data()] __device__(int i) {
    const auto columns = load(data, i);
    Words<Results> words;
    __builtin_memcpy(&words, &columns, sizeof words);
    return words;
  }).is([&, data = numbers.read()](int i) {
    Words<Results> words{};
    for (int n = 0; n < 32 * Results / bits; ++n) set_field(words.at, bits, n, field_of(data.get(), bits, place(i, n)));
    return words;
  });
}

#if GPU == 0x950
template <int N>
__device__ auto* staged(const unsigned* data, int i) {
  __shared__ Vector<int, 4> places[64];
  for (int n = 0; n < 4; ++n) places[i][n] = data[N * i + n];
  return (InShared<Vector<int, N>>*)&places[i];
}

KERNEL_TEST(Lanes, TransposesOfSharedMemory) {
  const auto column = [](int rows) { return [=](int i, int n) { return (i / 16 * rows + n) * 16 + i % 16; }; };
  expect_transposed<2>(
      16,
      [] __device__(unsigned* data, int i) {
        return __builtin_amdgcn_ds_read_tr16_b64_v4i16((InShared<Vector<short, 4>>*)staged<2>(data, i));
      },
      column(4));
  expect_transposed<2>(
      8, [] __device__(unsigned* data, int i) { return __builtin_amdgcn_ds_read_tr8_b64_v2i32(staged<2>(data, i)); },
      column(8));
  expect_transposed<3>(
      6, [] __device__(unsigned* data, int i) { return __builtin_amdgcn_ds_read_tr6_b96_v3i32(staged<3>(data, i)); },
      column(16));
}

KERNEL_TEST(Lanes, Swaps) {
  on_device<Words<4>>(1, 128, [] __device__(int i) {
    const auto rows = __builtin_amdgcn_permlane16_swap(i, 1000 + i, false, false);
    const auto halves = __builtin_amdgcn_permlane32_swap(i, 1000 + i, false, false);
    return Words<4>{rows[0], rows[1], halves[0], halves[1]};
  }).is([](unsigned i) {
    return Words<4>{i % 32 < 16 ? i : 984 + i, i % 32 < 16 ? i + 16 : 1000 + i, i % 64 < 32 ? i : 968 + i,
                    i % 64 < 32 ? i + 32 : 1000 + i};
  });
}
#endif

#if GPU >= 0x1200
KERNEL_TEST(Lanes, TransposesOfGlobalMemory) {
  const auto column = [](int i, int n) { return (i % 32 / 8 * 8 + i / 32 * 4 + n) * 8 + i % 8; };
  expect_transposed<64 / kLanes>(
      8,
      [] __device__(unsigned* data, int i) {
#if __AMDGCN_WAVEFRONT_SIZE == 32
        return __builtin_amdgcn_global_load_tr_b64_v2i32((InGlobal<Vector<int, 2>>*)data + i);
#else
        return __builtin_amdgcn_global_load_tr_b64_i32((InGlobal<int>*)data + 2 * i);
#endif
      },
      column);
  expect_transposed<128 / kLanes>(
      16,
      [] __device__(unsigned* data, int i) {
#if __AMDGCN_WAVEFRONT_SIZE == 32
        return __builtin_amdgcn_global_load_tr_b128_v8i16((InGlobal<Vector<short, 8>>*)data + i);
#else
        return __builtin_amdgcn_global_load_tr_b128_v4i16((InGlobal<Vector<short, 4>>*)data + 2 * i);
#endif
      },
      column);
}

KERNEL_TEST(Lanes, Permutations) {
  constexpr unsigned long kColumns = 0x3f19'c44e'07ab'd265;
  on_device<Words<6>>(1, 3 * kLanes, [] __device__(int i) {
    if (!takes_part(i)) return Words<6>{};
    return Words<6>{__builtin_amdgcn_permlane16(999, i, unsigned(kColumns), kColumns >> 32, false, false),
                    __builtin_amdgcn_permlanex16(999, i, unsigned(kColumns), kColumns >> 32, false, true),
                    __builtin_amdgcn_permlane16_var(999, i, 5 * i, false, true),
                    __builtin_amdgcn_permlanex16_var(999, i, 3 * i, false, false),
                    unsigned(__builtin_amdgcn_mov_dpp8(i, 071300526)),
                    __builtin_amdgcn_permlane64(i)};
  }).is([](int i) {
    if (!takes_part(i)) return Words<6>{};
    const auto from = [](unsigned source, unsigned otherwise) { return takes_part(source) ? source : otherwise; };
    const int row = i - i % 16, other = i % 32 < 16 ? row + 16 : row - 16, column = kColumns >> i % 16 * 4 & 15;
    return Words<6>{from(row + column, 999),
                    from(other + column, 0),
                    from(row + 5 * i % 16, 0),
                    from(other + 3 * i % 16, 999),
                    from(i - i % 8 + (071300526 >> i % 8 * 3 & 7), 0),
                    from(kLanes == 32 ? i : i ^ 32, 0)};
  });
}

KERNEL_TEST(Lanes, BarrierOfTwoParts) {
  on_device<Row<2>>(2, 256, [] __device__(int i) {
    __shared__ int staged[256];
    staged[i % 256] = i;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    const bool first = __builtin_amdgcn_s_barrier_signal_isfirst(-1);
    __builtin_amdgcn_iglp_opt(0);
    __builtin_amdgcn_s_barrier_wait(-1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    const int other = staged[255 - i % 256];
    return Row<2>{other, __syncthreads_count(first)};
  }).is([](int i) { return Row<2>{i ^ 255, kLanes}; });
}
#endif

}  // namespace
}  // namespace rukh::test
