// The ways in which kernels pass sums and factors to matrix instructions. Each program runs on the device with tiles in
// the lanes' registers, and on the host with whole matrices.

#include <array>
#include <cstdlib>
#include <string_view>

#include "kernels/harness.hpp"
#include "kernels/matrix_model.hpp"

namespace rukh::test {
namespace {

constexpr int kTileItems = 16 * 16, kFactors = 8, kWaves = 2;

__host__ __device__ int item_of_factors(int i) { return int(mix(i) % 7) - 3; }

struct HostTiles {
  using Tile = std::array<float, kTileItems>;
  int wave;

  static Tile factor(int number) {
    Tile tile{};
    for (int i = 0; i < kTileItems; ++i) tile[i] = item_of_factors(number * kTileItems + i);
    return tile;
  }
  static Tile factor_from_shared_memory(int number) { return factor(number); }
  static Tile transposed(int number) {
    Tile tile{};
    for (int i = 0; i < kTileItems; ++i) tile[i] = item_of_factors(number * kTileItems + i % 16 * 16 + i / 16);
    return tile;
  }
  static Tile sums(int number) { return factor(number); }
  static Tile zeros() { return {}; }
  static Tile plus(Tile a, const Tile& b) {
    for (int i = 0; i < kTileItems; ++i) a[i] += b[i];
    return a;
  }
  /// `b` is transposed.
  static Tile multiply(const Tile& a, const Tile& b, Tile c) {
    for (int i = 0; i < 16 * kTileItems; ++i) c[i / 16] += a[i / 256 * 16 + i % 16] * b[i % 256];
    return c;
  }
  static Tile multiply_in_call(const Tile& a, const Tile& b, const Tile& c) { return multiply(a, b, c); }
};

struct WaveTiles {
  static constexpr int kSums = kTileItems / MATRIX_WAVE, kItems = MATRIX_GPU == 0x1100 ? 16 : kSums;
  using Factor [[clang::ext_vector_type(kItems)]] = _Float16;
  using Sums [[clang::ext_vector_type(kSums)]] = float;
  const _Float16* factors;
  int wave, lane;

  __device__ int place_of_sum(int item) const {
    const int group = lane / 16;
    const int row = MATRIX_GPU == 0x1100   ? item * (MATRIX_WAVE / 16) + group
                    : MATRIX_GPU == 0x1200 ? item + group % 2 * 8 + group / 2 * 4
                                           : item + group * 4;
    return row * 16 + lane % 16;
  }
  /// Any order of k will do, if both factors have it.
  __device__ Factor read(const _Float16* tile, int row_step = 16, int k_step = 1) const {
    Factor own;
    for (int i = 0; i < kItems; ++i) own[i] = tile[lane % 16 * row_step + (lane / 16 * kItems % 16 + i) * k_step];
    return own;
  }
  __device__ Factor factor(int number) const { return read(factors + number * kTileItems); }
  __device__ Factor transposed(int number) const { return read(factors + number * kTileItems, 1, 16); }
  /// The next call overwrites it there.
  __device__ Factor factor_from_shared_memory(int number) const {
    __shared__ _Float16 tiles[kWaves][kTileItems];
    for (int i = lane; i < kTileItems; i += MATRIX_WAVE) tiles[wave][i] = factors[number * kTileItems + i];
    __syncthreads();
    const Factor own = read(tiles[wave]);
    __syncthreads();
    return own;
  }
  __device__ Sums sums(int number) const {
    Sums own;
    for (int i = 0; i < kSums; ++i) own[i] = factors[number * kTileItems + place_of_sum(i)];
    return own;
  }
  __device__ static Sums zeros() { return 0; }
  __device__ static Sums plus(Sums a, Sums b) { return a + b; }
  __device__ static Sums multiply(Factor a, Factor b, Sums c) {
#if MATRIX_GPU < 0x1000
    return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
#elif MATRIX_GPU == 0x1100
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
#else
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c);
#endif
  }
  __device__ __attribute__((noinline)) static Sums multiply_in_call(Factor a, Factor b, Sums c) {
    return multiply(a, b, c);
  }
};

template <class Program>
__global__ void run_on_tiles(float* results, const _Float16* factors, int count, Program program) {
  const WaveTiles tiles{factors, thread_in_block() / MATRIX_WAVE, thread_in_block() % MATRIX_WAVE};
  const WaveTiles::Sums sums = program(tiles, count);
  for (int i = 0; i < WaveTiles::kSums; ++i) results[tiles.wave * kTileItems + tiles.place_of_sum(i)] = sums[i];
}

template <class Program>
void expect_as_on_whole_matrices(Program program, Where where = Where::current()) {
  const Buffer<_Float16> factors(kFactors * kTileItems, item_of_factors);
  for (const int count : {0, 1, 4}) {
    const HostTiles::Tile expected[] = {program(HostTiles{0}, count), program(HostTiles{1}, count)};
    for (const dim3 block : {dim3(kWaves * MATRIX_WAVE), dim3(4, kWaves * MATRIX_WAVE / 4)}) {
      const Buffer<float> results(kWaves * kTileItems);
      run_on_tiles<<<1, block>>>(results.data(), factors.data(), count, program);
      results.is([&](int i) { return expected[i / kTileItems][i % kTileItems]; }, where);
    }
  }
}

}  // namespace

KERNEL_TEST(Matrix, SumsRoundLoopsAndBarriers) {
  expect_as_on_whole_matrices([] __host__ __device__(auto tiles, int count) {
    auto sums = tiles.sums(7);
    for (int i = 0; i < count; ++i) {
      const auto a = tiles.factor_from_shared_memory(i), b = tiles.factor_from_shared_memory(i + tiles.wave);
#pragma nounroll
      for (int j = 0; j < 3; ++j) sums = tiles.multiply(tiles.transposed(j), b, sums);
      sums = tiles.multiply(a, b, sums);
    }
    return sums;
  });
}

KERNEL_TEST(Matrix, SumsThatAreUsedAgain) {
  expect_as_on_whole_matrices([] __host__ __device__(auto tiles, int count) {
    auto older = tiles.zeros(), newer = tiles.sums(6), total = tiles.zeros();
    for (int i = 0; i < count; ++i) {
      const auto next = tiles.multiply(tiles.factor(i), tiles.factor(5), newer);
      total = tiles.plus(total, tiles.multiply(tiles.factor(5), tiles.factor(i), newer));
      newer = tiles.multiply(tiles.factor(i), tiles.transposed(i), older);
      older = next;
    }
    return tiles.plus(tiles.plus(total, older), tiles.plus(newer, older));
  });
}

KERNEL_TEST(Matrix, WavesThatGoDifferentWays) {
  expect_as_on_whole_matrices([] __host__ __device__(auto tiles, int count) {
    auto sums = tiles.zeros();
    for (int i = 0; i < count + tiles.wave; ++i) {
      if (i % 2 == tiles.wave) sums = tiles.multiply(tiles.factor(i), tiles.factor(tiles.wave), sums);
    }
    return tiles.multiply_in_call(tiles.factor(count), tiles.factor(7), sums);
  });
}

KERNEL_TEST(Matrix, UnwrittenRowsSpoilOnlyTheirOwnSums) {
  const Buffer<_Float16> ones(kTileItems, [](int) { return 1; });
  on_device(1, MATRIX_WAVE, [factors = ones.data()] __device__(int lane) {
    __shared__ _Float16 padded[kTileItems];
    if (lane < 16) padded[lane] = 2;
    __syncthreads();
    const WaveTiles tiles{factors, 0, lane};
    const WaveTiles::Sums sums = tiles.multiply(tiles.read(padded), tiles.factor(0), 0);
    if (lane < 16 && sums[0] != 32) __builtin_trap();
    return lane;
  }).is([](int lane) { return lane; });
}

KERNEL_TEST(Matrix, AbsentLanes) {
  const auto launch = [] {
    const Buffer<_Float16> ones(kTileItems, [](int) { return 1; });
    // Rows and columns from 12 on are in the absent lanes.
    on_device<float>(1, MATRIX_WAVE, [factors = ones.data()] __device__(int lane) {
      const WaveTiles tiles{factors, 0, lane};
      WaveTiles::Sums sums = 1;
      if (lane % 16 < opaque(12)) {
        sums = tiles.multiply(tiles.factor(0), tiles.factor(0) * 2, sums);
        sums = tiles.multiply(tiles.transposed(0), tiles.factor(0) * 2, sums);
      }
      return sums[WaveTiles::kSums - 1] +
             (tiles.place_of_sum(WaveTiles::kSums - 1) >= 12 * 16 && lane % 16 < 12 ? 64 : 0);
    }).is([](int lane) { return lane % 16 < 12 ? 65 : 1; });
  };
  const char* device = std::getenv("RUKH_DEVICE");
  device != nullptr&& std::string_view(device) == "nvidia" ? expect_failure(launch, "") : launch();
}

}  // namespace rukh::test
