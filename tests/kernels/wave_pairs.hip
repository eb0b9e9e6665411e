// What could go wrong where one of the device's threads holds two lanes of a wave, as on NVIDIA with waves of 64.

#include <hip/hip_cooperative_groups.h>

#include <array>

#include "kernels/harness.hpp"

#pragma clang diagnostic ignored "-Wvla-cxx-extension"

namespace rukh::test {
namespace {

constexpr int kWave = __AMDGCN_WAVEFRONT_SIZE;

int threads_of(dim3 block) { return static_cast<int>(block.x * block.y * block.z); }

[[gnu::noinline]] __device__ int place_in_block() { return threadIdx.x + 1024 * (threadIdx.y + 1024 * threadIdx.z); }

KERNEL_TEST(WavePairs, LanesKnowTheirPlacesInBlocksOfAnyShape) {
  for (const dim3 block : {dim3(1), dim3(33), dim3(64), dim3(1023), dim3(1024), dim3(192, 5), dim3(64, 3, 5),
                           dim3(1, 1024), dim3(1, 1, 64), dim3(31, 33), dim3(7, 11, 13), dim3(96, 2)}) {
    const int count = threads_of(block);
    on_device<Row<5>>(2, block, [] __device__(int) {
      const int number = blockIdx.x * blockDim.x + threadIdx.x;
      return Row<5>{{place_in_block(), static_cast<int>(threadIdx.x / kWave + 100 * threadIdx.y + 200000 * threadIdx.z),
                     (number >> 6) * 64 + (number & 31), static_cast<int>(__lane_id()),
                     static_cast<int>(__popcll(__ballot(1)))}};
    }).is([=](int i) {
      const int t = i % count, x = t % block.x, y = t / block.x % block.y, z = t / block.x / block.y;
      const int number = i / count * block.x + x;
      return Row<5>{{x + 1024 * (y + 1024 * z), x / kWave + 100 * y + 200000 * z, number / 64 * 64 + number % 32,
                     t % kWave, std::min(kWave, count - t / kWave * kWave)}};
    });
  }
}

// In each round a lane adds to its word what its neighbour had after the last.
KERNEL_TEST(WavePairs, RoundsKeepTheirOrderWhateverTheLanesCounts) {
  for (const int least : {1, 3, 4, 9}) {
    const auto rounds = [least] __host__ __device__(int lane) { return least + lane % 3 * (lane / 16); };
    const Buffer<unsigned> words(kWave, mix);
    on_device(1, kWave, [rounds, at = words.data(), step = opaque(31)] __device__(int lane) {
      for (int round = 0; round < rounds(lane); ++round) at[lane] = 3 * at[(lane + step + round) % kWave] + round;
      return 0;
    });
    unsigned wanted[kWave];
    for (int lane = 0; lane < kWave; ++lane) wanted[lane] = mix(lane);
    for (int round = 0; round < least + 6; ++round) {
      const auto before = std::to_array(wanted);
      for (int lane = 0; lane < kWave; ++lane) {
        if (round < rounds(lane)) wanted[lane] = 3 * before[(lane + 31 + round) % kWave] + round;
      }
    }
    words.is([&](int lane) { return wanted[lane]; });
  }
}

KERNEL_TEST(WavePairs, AllLanesReadALongVectorBeforeAnyWrites) {
  using Vector [[clang::ext_vector_type(32)]] = int;
  const Buffer<int> words(32 * kWave, [](int i) { return i; });
  on_device(1, kWave, [at = reinterpret_cast<Vector*>(words.data())] __device__(int) {
    at[(threadIdx.x + 1) % kWave] = at[threadIdx.x];
    return 0;
  });
  words.is([](int i) { return (i + 32 * (kWave - 1)) % (32 * kWave); });
}

// The lanes that leave first read their arrays only after the others have made new ones.
KERNEL_TEST(WavePairs, AnArrayOutlivesThoseOfOtherLanes) {
  expect_as_on_host([](int i) {
    for (int round = 0;; ++round) {
      const int length = opaque(3 + (i + round) % 5);
      unsigned array[length];
      for (int k = 0; k < length; ++k) array[k] = mix(i + 1000 * (k + round));
#ifdef __HIP_DEVICE_COMPILE__
      __builtin_amdgcn_wave_barrier();
#endif
      if (round == i / 8 % 7) return array[opaque(i % length)];
    }
  });
}

__device__ int sum_of_wave(int value) {
  for (int span = kWave / 2; span > 0; span /= 2) value += __shfl_xor(value, span);
  return value;
}

template <int kWords>
__global__ void sum_arguments(Row<kWords> row, int* out) {
  row.at[threadIdx.x % 4] += 1;
  out[thread_in_block()] = sum_of_wave(row.at[kWords - 1 - thread_in_block() % kWave] + row.at[0]);
}

template <int kWords>
void expect_sums_of_arguments() {
  Row<kWords> row{};
  for (int k = 0; k < kWave; ++k) row.at[kWords - 1 - k] = k;
  for (const dim3 block : {dim3(128), dim3(16, 8)}) {
    const Buffer<int> out(128);
    sum_arguments<<<1, block>>>(row, out.data());
    out.is_all(kWave * (kWave - 1) / 2 + kWave / 4);
  }
}

KERNEL_TEST(WavePairs, ArgumentsLeaveRoomForTheBlocksShape) {
  expect_sums_of_arguments<1016>();
  expect_sums_of_arguments<1022>();
}

/// Takes more registers than a block of 1024 threads has.
__global__ void stir_many_values(unsigned* out, int rounds) {
  constexpr int kValues = 80;
  unsigned values[kValues];
#pragma unroll
  for (int k = 0; k < kValues; ++k) values[k] = k + thread_in_block();
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kValues; ++k) values[k] = values[k] * values[(k + 1) % kValues] + round;
  }
  unsigned digest = 0;
#pragma unroll
  for (const unsigned value : values) digest = 31 * digest + value;
  out[thread_in_block()] = __shfl_xor(digest, kWave - 1);
}

KERNEL_TEST(WavePairs, AGraphLaunchesBlocksOfEverySize) {
  hipStream_t stream = nullptr;
  check(hipStreamCreate(&stream));
  for (const dim3 block : {dim3(64), dim3(576), dim3(1024), dim3(32, 18), dim3(32, 32)}) {
    const Buffer<unsigned> out(threads_of(block));
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int rounds = 0; rounds <= 3; ++rounds) stir_many_values<<<1, block, 0, stream>>>(out.data(), rounds);
    check(hipStreamEndCapture(stream, &graph));
    check(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int launch = 0; launch < 3; ++launch) check(hipGraphLaunch(executable, stream));
    out.is([](int i) {
      unsigned values[80], digest = 0;
      for (int k = 0; k < 80; ++k) values[k] = k + (i ^ (kWave - 1));
      for (int k = 0; k < 3 * 80; ++k) values[k % 80] = values[k % 80] * values[(k + 1) % 80] + k / 80;
      for (const unsigned value : values) digest = 31 * digest + value;
      return digest;
    });
    check(hipGraphExecDestroy(executable));
    check(hipGraphDestroy(graph));
  }
  check(hipStreamDestroy(stream));
}

__global__ void count_lanes_of_grid(int* total, int* seen) {
  const int lanes = sum_of_wave(1);
  if (__lane_id() == 0) atomicAdd(total, lanes);
  cooperative_groups::this_grid().sync();
  if (thread_in_block() == kWave - 1) seen[blockIdx.x] = *total;
}

KERNEL_TEST(WavePairs, AsManyBlocksRunTogetherAsAreReported) {
  hipDeviceProp_t device{};
  int blocks = 0;
  check(hipGetDeviceProperties(&device, 0));
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_lanes_of_grid, 256, 0));
  expect(blocks > 0 && blocks * 256 <= device.maxThreadsPerMultiProcessor, "the blocks fit a multiprocessor");
  blocks *= device.multiProcessorCount;
  for (const dim3 block : {dim3(256), dim3(16, 16)}) {
    const Buffer<int> total(1), seen(blocks);
    int *first = total.data(), *second = seen.data();
    void* arguments[] = {static_cast<void*>(&first), static_cast<void*>(&second)};
    check(hipLaunchCooperativeKernel(count_lanes_of_grid, blocks, block, arguments, 0, nullptr));
    seen.is_all(256 * blocks);
  }
}

KERNEL_TEST(WavePairs, AnAssertionNamesItsThread) {
  expect_failure(
      [] {
        on_device(1, dim3(10, 10), [] __device__(int i) {
          assert(__shfl_xor(i, 1) != 47);
          return 0;
        }).read();
      },
      "6, ?4, ?0");
}

}  // namespace
}  // namespace rukh::test
