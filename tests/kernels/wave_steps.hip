// What waves do step by step: tests of a lane's position, and reductions and scans with no barrier inside a wave.
#include <algorithm>
#include <climits>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

/// A bit for each way to compare the index with the bound.
template <class T>
__host__ __device__ int comparisons(T index, T bound, auto observe) {
  using Signed = std::make_signed_t<T>;
  return observe(index < bound) | observe(index <= bound) << 1 | observe(index == bound) << 2 |
         observe(Signed(index) > Signed(bound)) << 3 | observe(Signed(index) >= Signed(bound)) << 4;
}

__host__ __device__ Row<5> compare_positions(unsigned x, unsigned start, unsigned bound, auto observe) {
  const unsigned near = x + start % 4;
  return {comparisons(start + x, bound, observe), comparisons(start - x, bound, observe),
          comparisons(start + 3 * x, bound, observe), comparisons(size_t(int(start)) + x, size_t(int(bound)), observe),
          observe(near < 5) | observe(near == 2) << 1 | observe(near > 30) << 2 | observe(x % 8 < 3) << 3};
}

KERNEL_TEST(WaveSteps, PositionsCompareAcrossEveryEdge) {
  for (const unsigned start : {0U, 3U, 70U, unsigned(INT_MAX) - 41, unsigned(INT_MIN) + 9, -50U}) {
    for (const int distance : {-200, -70, -1, 0, 1, 31, 32, 64, 100, INT_MAX}) {
      const unsigned bound = start + distance;
      on_device<Row<5>>(1, 128, [=] __device__(int) {
        return compare_positions(threadIdx.x, start, bound, [](bool b) { return int(__ballot(b) >> __lane_id() & 1); });
      }).is([=](int i) { return compare_positions(i, start, bound, [](bool b) { return int(b); }); });
    }
  }
}

/// For blocks that are one thread wide, with steps that start at blockDim.x.
__global__ void steps_in_a_column(const int* in, int* sums, double* maxima, long* totals) {
  __shared__ int scan[256];
  __shared__ double tree[256];
  const unsigned t = threadIdx.y, lane = t % warpSize;
  double greatest = tree[t] = scan[t] = in[t];
  long total = long(in[t]) << 20;
  for (unsigned step = blockDim.x; step < warpSize; step *= 2) {
    if (lane >= step) scan[t] += scan[t - step];
    if (lane % (2 * step) == 0 && tree[t + step] > greatest) tree[t] = greatest = tree[t + step];
    total += __shfl_xor(total, step);
    __builtin_amdgcn_wave_barrier();
  }
  sums[t] = lane == 0 ? 0 : scan[t - 1];
  maxima[t] = tree[t - lane];
  totals[t] = total;
}

KERNEL_TEST(WaveSteps, ScanAndReduceInAColumn) {
  const auto value = [](int i) { return int(mix(i) % 20001) - 10000; };
  const auto fold = [&](int i, int lanes, long result, auto join) {
    for (int lane = 0; lane < lanes; ++lane) result = join(result, long(value(i - i % warpSize + lane)));
    return result;
  };
  const Buffer<int> in(256, value), sums(256);
  const Buffer<double> maxima(256);
  const Buffer<long> totals(256);
  steps_in_a_column<<<1, dim3(1, 256)>>>(in.data(), sums.data(), maxima.data(), totals.data());
  sums.is([&](int i) { return fold(i, i % warpSize, 0, std::plus()); });
  maxima.is([&](int i) { return fold(i, warpSize, INT_MIN, std::ranges::max); });
  totals.is([&](int i) { return fold(i, warpSize, 0, std::plus()) << 20; });
}

__global__ void read_tile(const int* in, int* out, int columns, int pitch) {
  const int t = threadIdx.x, row = t / columns, column = t % columns;
  int value = column != 3 ? in[row * pitch + column] : -t;
  for (int i = t; i < columns; i += 40) value += in[i];
  out[t] = __shfl_xor(value, 17);
}

KERNEL_TEST(WaveSteps, RowsOfAnyLengthWithinAWave) {
  const Buffer<int> in(128 * 200, [](int i) { return i; }), out(128);
  for (const int columns : {1, 8, 16, 24, 32, 100}) {
    read_tile<<<1, 128>>>(in.data(), out.data(), columns, 200);
    out.is([=](int i) {
      const int t = i ^ 17;
      int value = t % columns != 3 ? t / columns * 200 + t % columns : -t;
      for (int k = t; k < columns; k += 40) value += k;
      return value;
    });
  }
}

KERNEL_TEST(WaveSteps, WavesWaitInDifferentLoopsBetweenBarriers) {
  on_device(2, 3 * warpSize, [] __device__(int) {
    __shared__ volatile int ball;
    ball = 0;
    __syncthreads();
    for (int round = 0; round < 5; ++round) {
      if (threadIdx.x == 0) {
        while (ball != 2 * round + 1) __builtin_amdgcn_s_sleep(1);
        ball = 2 * round + 2;
      } else if (threadIdx.x == 2 * warpSize) {
        while (ball != 2 * round) continue;
        ball = 2 * round + 1;
      }
    }
    __syncthreads();
    return ball;
  }).is_all(10);
}

}  // namespace
}  // namespace rukh::test
