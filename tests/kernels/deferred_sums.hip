// Atomic sums whose results are not used. The CPU gathers them, which no program may be able to tell.
#include <vector>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

constexpr int kUpdates = 60'000;

/// Keys that are scattered, sorted, all alike or moving on, below `bins`.
__host__ __device__ int key_of(int i, int pattern, int bins) {
  const unsigned keys[] = {mix(i), unsigned(i) / 100, 3, i / 64 + mix(i) % 5 + (mix(i) % 64 == 0 ? 3000 : 0)};
  return int(keys[pattern] % bins);
}

template <class T>
__global__ void scatter_sums(const int* keys, T* middle, T* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kUpdates || i % 1000 == 7) return;
  atomicAdd(middle + keys[i], T(i % 5));
  if constexpr (std::is_integral_v<T>) atomicSub(total, T(i % 3));
}

template <class T>
void test_scattered_sums() {
  for (const int bins : {1, 37, 2000, 200'000}) {
    for (const int pattern : {0, 1, 2, 3}) {
      const Buffer<int> keys(kUpdates, [=](int i) { return key_of(i, pattern, bins) - bins / 2; });
      const Buffer<T> sums(bins + 1, [](int i) { return T(i % 9); });
      scatter_sums<<<kUpdates / 192 + 1, 192>>>(keys.data(), sums.data() + bins / 2, sums.data() + bins);
      std::vector<T> expected(bins + 1);
      for (int i = 0; i < kUpdates; ++i) {
        if (i % 1000 == 7) continue;
        expected[key_of(i, pattern, bins)] += T(i % 5);
        if (std::is_integral_v<T>) expected[bins] -= T(i % 3);
      }
      sums.is([&](int i) { return expected[i] + T(i % 9); });
    }
  }
}

KERNEL_TEST(DeferredSums, Ints) { test_scattered_sums<int>(); }
KERNEL_TEST(DeferredSums, Longs) { test_scattered_sums<unsigned long long>(); }
KERNEL_TEST(DeferredSums, Floats) { test_scattered_sums<float>(); }
KERNEL_TEST(DeferredSums, Doubles) { test_scattered_sums<double>(); }

__global__ void add_ones(float* sums, int bins) { atomicAdd(sums + mix(blockIdx.x * 256 + threadIdx.x) % bins, 1.0f); }

/// Each 1 is lost when it is added to 2^24, in any order, but their sum would not be.
KERNEL_TEST(DeferredSums, FloatsAreAddedOneAtATime) {
  for (const int bins : {1, 50}) {
    const Buffer<float> sums(bins, [](int) { return 0x1p24f; });
    add_ones<<<100, 256>>>(sums.data(), bins);
    sums.is_all(0x1p24f);
  }
}

__host__ __device__ float addend_in(int round, int thread) {
  return float(mix(round * 64 + thread) % 1000) * (round % 3 ? 1e-3f : 7e3f);
}

/// The threads of a wave take one bin in turn, then a bin each, and then one in turn again.
__global__ void add_in_rounds(float* sums, int rounds) {
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const bool apart = round / 50 % 2 != 0;
    if (apart || t == 0) atomicAdd(sums + (apart ? t * 5 % 32 : 0), addend_in(round, t));
  }
}

KERNEL_TEST(DeferredSums, AThreadsFloatsKeepTheirOrder) {
  const Buffer<float> sums(32);
  add_in_rounds<<<1, 32>>>(sums.data(), 430);
  std::vector<float> expected(32);
  for (int round = 0; round < 430; ++round) {
    for (int t = 0; t < (round / 50 % 2 != 0 ? 32 : 1); ++t) expected[t * 5 % 32] += addend_in(round, t);
  }
  sums.is([&](int i) { return expected[i]; });
}

__global__ void count_then_read(int* counts, const int* same, int* out, int rounds) {
  for (int round = 0; round < rounds; ++round) atomicAdd(counts + blockIdx.x, 1);
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = same[blockIdx.x];
}

__global__ void double_in_place(const int* in, int* out, int rounds) {
  const int own = threadIdx.x * 7 % 64;
  for (int round = 0; round < rounds; ++round) atomicAdd(out + own, in[own] + 1);
}

__global__ void add_then_limit(int* cells) {
  atomicAdd(cells, 5);
  atomicXor(cells + 1, threadIdx.x + 1);
  __syncthreads();
  atomicMin(cells, 100);
}

KERNEL_TEST(DeferredSums, LaterAccessesSeeThem) {
  const Buffer<int> counts(3), out(3 * 64), doubled(64), cells(2);
  count_then_read<<<3, 64>>>(counts.data(), counts.data(), out.data(), 4);
  out.is_all(4 * 64);
  double_in_place<<<1, 64>>>(doubled.data(), doubled.data(), 20);
  doubled.is_all((1 << 20) - 1);
  const Buffer<int> input(64, [](int i) { return i; }), output(64);
  double_in_place<<<1, 64>>>(input.data(), output.data(), 300);
  output.is([](int i) { return 300 * (i + 1); });
  add_then_limit<<<1, 64>>>(cells.data());
  cells.is([](int i) { return i == 0 ? 100 : 64; });
}

}  // namespace
}  // namespace rukh::test
