// Shared memory that is walked in fixed patterns, and blocks that are a single strand.
#include <vector>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

constexpr int kThreads = 64, kCells = 1200;

__host__ __device__ bool takes_part(int thread, int pattern) {
  return pattern == 0 || mix(thread) % 4 < unsigned(pattern);
}

/// Some threads store to one place, and then all read a place of the same kind and their own.
template <class T, class Place>
__global__ void store_and_load(Row<2, T>* out, int pattern, Place place) {
  __shared__ T tile[kCells];
  const int t = threadIdx.x;
  for (int i = t; i < kCells; i += kThreads) tile[i] = T(i % 50);
  __syncthreads();
  if (takes_part(t, pattern)) tile[place(t)] = T(50 + t);
  __syncthreads();
  out[t] = {tile[t], T(takes_part(t + 1, pattern) ? tile[place(t) + 1] + tile[place(t)] : 0)};
}

template <class T, class Place>
void expect_places(Place place) {
  for (const int pattern : {0, 1, 3}) {
    std::vector<T> tile(kCells);
    for (int i = 0; i < kCells; ++i) tile[i] = T(i % 50);
    for (int t = 0; t < kThreads; ++t) {
      if (takes_part(t, pattern)) tile[place(t)] = T(50 + t);
    }
    const Buffer<Row<2, T>> out(kThreads);
    store_and_load<T><<<1, kThreads>>>(out.data(), pattern, place);
    out.is([&](int t) {
      return Row<2, T>{tile[t], T(takes_part(t + 1, pattern) ? tile[place(t) + 1] + tile[place(t)] : 0)};
    });
  }
}

KERNEL_TEST(Tiles, PlacesThatFollowFromTheThread) {
  expect_places<float>([] __host__ __device__(int t) { return t % 2 * 100 + t; });
  expect_places<double>([] __host__ __device__(int t) { return t ^ 3; });
  expect_places<int>([] __host__ __device__(int t) { return 1100 - 17 * t; });
  expect_places<int>([] __host__ __device__(int t) { return 2 * t + (t >> 2); });
  expect_places<short>([] __host__ __device__(int t) { return 3 * t; });
}

/// At each level, the threads that take part mix the two cells of a pair.
template <class T, class Pair>
__global__ void mix_levels(T* out, int pattern, Pair first_of) {
  __shared__ T cells[kCells];
  const int t = threadIdx.x;
  for (int i = t; i < kCells; i += kThreads) cells[i] = T(i % 50);
  for (int step = blockDim.x; step > 0; step /= 2) {
    __syncthreads();
    const int i = first_of(t, step);
    if (i + step >= kCells || !takes_part(t + step, pattern)) continue;
    const T left = cells[i], right = cells[i + step];
    cells[i] = T(left + right);
    cells[i + step] = T(left - 2 * right);
  }
  __syncthreads();
  for (int i = t; i < kCells; i += kThreads) out[i] = cells[i];
}

template <class T, class Pair>
void expect_levels(Pair first_of) {
  for (const int pattern : {0, 2}) {
    std::vector<T> cells(kCells);
    for (int i = 0; i < kCells; ++i) cells[i] = T(i % 50);
    for (int step = kThreads; step > 0; step /= 2) {
      for (int t = 0; t < kThreads; ++t) {
        const int i = first_of(t, step);
        if (i + step >= kCells || !takes_part(t + step, pattern)) continue;
        const T left = cells[i], right = cells[i + step];
        cells[i] = T(left + right);
        cells[i + step] = T(left - 2 * right);
      }
    }
    const Buffer<T> out(kCells);
    mix_levels<T><<<1, kThreads>>>(out.data(), pattern, first_of);
    out.is([&](int i) { return cells[i]; });
  }
}

KERNEL_TEST(Tiles, PlacesThatFollowFromAStep) {
  expect_levels<float>([] __host__ __device__(int t, int step) { return 2 * step * t; });
  expect_levels<double>([] __host__ __device__(int t, int step) { return 2 * t - (t & (step - 1)); });
  expect_levels<int>([] __host__ __device__(int t, int step) { return 2 * step * t + (step * t >> 4); });
}

/// Fills a table by its diagonals, with a thread for each column.
__global__ void count_paths(unsigned* out, int size) {
  __shared__ unsigned paths[17][17];
  const int x = threadIdx.x + 1;
  paths[x][0] = paths[0][x] = blockIdx.x + 1;
  for (int diagonal = 2; diagonal <= 2 * size; ++diagonal) {
    __syncthreads();
    if (const int y = diagonal - x; y >= 1 && y <= size) paths[y][x] = paths[y - 1][x] + paths[y][x - 1];
  }
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = paths[x][size];
}

KERNEL_TEST(Tiles, BlocksAsLargeAsTheirArraysAllowAndSmaller) {
  for (const int size : {16, 8, 5}) {
    const Buffer<unsigned> out(3 * size);
    count_paths<<<3, size>>>(out.data(), size);
    out.is([=](int i) {
      unsigned long binomial = 1;
      for (int k = 1; k <= i % size + 1; ++k) binomial = binomial * (size + k) / k;
      return unsigned(binomial) * (i / size + 1);
    });
  }
}

}  // namespace
}  // namespace rukh::test
