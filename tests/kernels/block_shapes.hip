// Blocks of every shape. The CPU deals their threads out along another axis, across blocks or row by row, and no kernel
// may be able to tell.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

struct Launch {
  dim3 grid, block;

  int width() const { return grid.x * block.x; }
  int height() const { return grid.y * block.y; }
  int threads() const { return width() * height() * grid.z * block.z; }
};

// Narrow rows that do and do not add up to whole strands, in many blocks and in few; odd ones; and wide ones.
const Launch kLaunches[] = {
    {{8, 6, 3}, {8, 8, 4}},    {{12, 8, 3}, {4, 8, 8}}, {{7, 5, 1}, {8, 8, 1}},     {{300, 2, 1}, {8, 2, 1}},
    {{80, 4, 2}, {10, 10, 1}}, {{5, 3, 2}, {3, 5, 7}},  {{70, 3, 1}, {16, 16, 1}},  {{3, 2, 2}, {48, 3, 2}},
    {{1040, 1, 1}, {1, 2, 1}}, {{3, 2, 1}, {1, 64, 2}}, {{260, 1, 1}, {100, 1, 1}}, {{3, 1, 1}, {999, 1, 1}},
    {{2, 3, 2}, {2, 4, 32}},
};

__device__ int point_at(int x) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  return (z * gridDim.y * blockDim.y + y) * (gridDim.x * blockDim.x) + x;
}

__device__ int own_point() { return point_at(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void number_points(int* out, int count) {
  if (const int i = own_point(); i < count) out[i] = i + 1;
}

__global__ void add_to_points(int* out) { out[own_point()] += own_point(); }

KERNEL_TEST(BlockShapes, EachThreadRunsOnce) {
  for (const Launch& launch : kLaunches) {
    const int count = launch.threads();
    const Buffer<int> out(count + 32);
    number_points<<<launch.grid, launch.block>>>(out.data(), count - 3);
    add_to_points<<<launch.grid, launch.block>>>(out.data());
    out.is([=](int i) { return (i < count - 3 ? i + 1 : 0) + (i < count ? i : 0); });
  }
}

__global__ void count_in_eights(int* out) { atomicAdd(&out[blockIdx.x * 8 + threadIdx.x], 1); }

KERNEL_TEST(BlockShapes, AConstantForTheWidthNeedNotBeTheWidth) {
  for (const int width : {3, 4, 8, 16}) {
    const Buffer<int> out(8 * 512 + 8);
    count_in_eights<<<512, width>>>(out.data());
    out.is([=](int i) { return (i < 8 * 512 && i % 8 < width) + (i >= 8 && i % 8 + 8 < width); });
  }
}

__global__ void name_columns(int* out) { out[own_point()] = threadIdx.x; }

KERNEL_TEST(BlockShapes, ThreadsKnowTheirOwnColumn) {
  for (const Launch& launch : kLaunches) {
    const Buffer<int> out(launch.threads());
    name_columns<<<launch.grid, launch.block>>>(out.data());
    out.is([&](int i) { return i % launch.block.x; });
  }
}

/// Each takes the value of a thread in another row of its wave, with no barrier.
template <int kRounds>
__global__ void pass_on(int* values, const int* __restrict__ partners) {
  const int i = own_point();
  for (int round = 0; round < kRounds; ++round) values[i] = values[partners[i]] + 1;
}

/// The same in a loop, which the first row of each block leaves early.
__global__ void pass_on_in_a_loop(int* values, const int* __restrict__ partners, int rounds) {
  const int i = own_point();
  for (int round = threadIdx.y == 0; round < rounds; ++round) values[i] = values[partners[i]] + 1;
}

/// The point of the thread that lies opposite in the same 32 threads of the block.
int opposite(const Launch& launch, int point) {
  const dim3 block = launch.block;
  const int x = point % launch.width() % block.x, y = point / launch.width() % launch.height() % block.y;
  const int z = point / launch.width() / launch.height() % block.z;
  const int own = (z * block.y + y) * block.x + x, first = own & ~31;
  const int other = first + std::min<int>(first + 31, block.x * block.y * block.z - 1) - own;
  return point + other % block.x - x +
         (other / block.x % block.y - y + (other / block.x / block.y - z) * launch.height()) * launch.width();
}

KERNEL_TEST(BlockShapes, WavesStayInLockStepAcrossRows) {
  for (const Launch& launch : kLaunches) {
    const Buffer<int> partners(launch.threads(), [&](int i) { return opposite(launch, i); });
    const Buffer<int> values(launch.threads(), [](int i) { return 8 * i; });
    pass_on<1><<<launch.grid, launch.block>>>(values.data(), partners.data());
    pass_on<2><<<launch.grid, launch.block>>>(values.data(), partners.data());
    values.is([&](int i) { return 8 * opposite(launch, i) + 3; });
  }
}

KERNEL_TEST(BlockShapes, WavesStayInLockStepInLoops) {
  for (const Launch& launch : kLaunches) {
    const Buffer<int> partners(launch.threads(), [&](int i) { return opposite(launch, i); });
    const Buffer<int> values(launch.threads(), [](int i) { return 8 * i; });
    pass_on_in_a_loop<<<launch.grid, launch.block>>>(values.data(), partners.data(), 16);
    values.is([&](int i) {
      const bool leaves = i / launch.width() % launch.block.y == 0;
      return leaves ? 8 * opposite(launch, i) + 15 : 8 * i + 16;
    });
  }
}

/// It streams through memory, and each thread has an array of its own length.
__global__ void pick_from_own_array(int* out, const int* in) {
  const int i = own_point(), length = 1 + in[i] % 6;
  int* own = static_cast<int*>(__builtin_alloca(length * sizeof(int)));
  for (int k = 0; k < length; ++k) own[k] = i + k;
  out[i] = own[in[i] % length];
}

KERNEL_TEST(BlockShapes, EachThreadHasRoomForAnArrayOfItsOwnLength) {
  for (const Launch& launch : kLaunches) {
    const Buffer<int> in(launch.threads(), [](int i) { return i / 3; }), out(launch.threads());
    pick_from_own_array<<<launch.grid, launch.block>>>(out.data(), in.data());
    out.is([](int i) { return i + i / 3 % (1 + i / 3 % 6); });
  }
}

/// Consecutive addresses lie along y.
__global__ void add_by_columns(int* out, int height) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * height + blockIdx.y * blockDim.y + threadIdx.y;
  out[i] += i;
}

/// And here along z.
__global__ void add_in_depth(int* out, int height) {
  const int i = ((blockIdx.x * blockDim.x + threadIdx.x) * height + blockIdx.y * blockDim.y + threadIdx.y) *
                    (gridDim.z * blockDim.z) +
                blockIdx.z * blockDim.z + threadIdx.z;
  out[i] += i;
}

KERNEL_TEST(BlockShapes, AddressesAlongAnotherAxis) {
  for (const Launch& launch : kLaunches) {
    const Buffer<int> out(launch.threads());
    add_by_columns<<<dim3(launch.grid.x, launch.grid.y), dim3(launch.block.x, launch.block.y)>>>(out.data(),
                                                                                                 launch.height());
    add_in_depth<<<launch.grid, launch.block>>>(out.data(), launch.height());
    out.is([&](int i) { return i < launch.width() * launch.height() ? 2 * i : i; });
  }
}

/// Written for blocks that are one thread wide, as Kokkos's kernels are.
__global__ void shuffle_along_y(int* out) {
  const int i = (blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y;
  atomicAdd(&out[i], __shfl_xor(i, 2) + blockDim.x);
}

KERNEL_TEST(BlockShapes, WavesAlongY) {
  for (const dim3 block : {dim3(1, 256), dim3(1, 64, 3), dim3(1, 20), dim3(2, 64)}) {
    const Buffer<int> out(5 * block.y * block.z);
    shuffle_along_y<<<5, block>>>(out.data());
    out.is([=](int i) { return block.x * ((i ^ 2 / block.x) + block.x); });
  }
}

}  // namespace
}  // namespace rukh::test
