// Grids of few blocks that take long. The CPU then gives each worker a slice of a block.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

__host__ __device__ unsigned stirred(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = mix(x);
  return x;
}

__device__ int thread_in_grid() { return blockIdx.x * blockDim.x * blockDim.y * blockDim.z + thread_in_block(); }

__global__ void count_slowly(unsigned* out, int rounds) {
  atomicAdd(&out[thread_in_grid()], stirred(thread_in_grid(), rounds));
}

/// Each takes the value of the opposite lane of its wave, with no barrier.
__global__ void swap_slowly(unsigned* values, int rounds) {
  const int i = thread_in_grid();
  values[i] = stirred(values[i ^ 31], rounds);
}

KERNEL_TEST(Slices, EachThreadRunsOnceAndWavesStayWhole) {
  constexpr int kRounds = 1000;
  for (const dim3 block : {dim3(256), dim3(100), dim3(33), dim3(16, 10), dim3(12, 8), dim3(3, 8, 4), dim3(1, 96)}) {
    for (const int blocks : {1, 3}) {
      const int count = blocks * block.x * block.y * block.z;
      const Buffer<unsigned> counts(count + 64);
      count_slowly<<<blocks, block>>>(counts.data(), kRounds);
      counts.is([=](int i) { return i < count ? stirred(i, kRounds) : 0; });
      if (count / blocks % 32 != 0) continue;
      const Buffer<unsigned> values(count, [](int i) { return i; });
      swap_slowly<<<blocks, block>>>(values.data(), kRounds);
      values.is([](int i) { return stirred(i ^ 31, kRounds); });
    }
  }
}

}  // namespace
}  // namespace rukh::test
