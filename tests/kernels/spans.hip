// Kernels whose divisions and grid-stride loops the CPU's scheduler takes over, and those that it launches as one row.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

const std::pair<int, int> kLines[] = {{1, 1}, {1, 32}, {3, 100}, {7, 64}, {50, 3}, {90, 256}};

template <class Index>
__global__ void split_index(int* out, Index count, Index width, Index height) {
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    out[i] += i % width + 1000 * (i % (width * height) / width) + 100'000 * (i / width / height);
}

KERNEL_TEST(Spans, EachItemHasItsOwnRowAndColumn) {
  for (const auto [blocks, threads] : kLines) {
    for (const int width : {1, 5, 16, 37, 64, 999}) {
      constexpr int kCount = 9001, kHeight = 3;
      const Buffer<int> out(kCount + 64);
      split_index<int><<<blocks, threads>>>(out.data(), kCount, width, kHeight);
      split_index<size_t><<<blocks, threads>>>(out.data(), kCount, width, kHeight);
      split_index<int><<<blocks, threads>>>(out.data(), -1, width, kHeight);
      out.is([=](int i) {
        return i < kCount ? 2 * (i % width + 1000 * (i / width % kHeight) + 100'000 * (i / width / kHeight)) : 0;
      });
    }
  }
}

/// Each round reads what the thread wrote in the round before.
__global__ void count_rounds(int* rounds, int count) {
  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) rounds[i + stride] = rounds[i] + 1;
}

KERNEL_TEST(Spans, AThreadsRoundsStayInOrder) {
  for (const auto [blocks, threads] : kLines) {
    const int stride = blocks * threads, count = 5 * stride + stride / 2;
    const Buffer<int> rounds(count + stride);
    count_rounds<<<blocks, threads>>>(rounds.data(), count);
    rounds.is([=](int i) { return i / stride; });
  }
}

__global__ void number_planes(int* out) {
  const int size = blockDim.x * blockDim.y, t = threadIdx.y * blockDim.x + threadIdx.x;
  out[(blockIdx.x * blockDim.z + threadIdx.z) * size + t] = 1000 * threadIdx.z + t;
}

KERNEL_TEST(Spans, RowsThatAreLaidEndToEndKeepTheirPlanes) {
  for (const dim3 block : {dim3(8, 8), dim3(10, 10, 3), dim3(1, 7, 2), dim3(4, 8, 8)}) {
    const int size = block.x * block.y;
    const Buffer<int> out(5 * size * block.z);
    number_planes<<<5, block>>>(out.data());
    out.is([=](int i) { return 1000 * (i / size % block.z) + i % size; });
  }
}

}  // namespace
}  // namespace rukh::test
