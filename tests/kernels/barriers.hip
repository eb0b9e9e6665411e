// Barriers in every position, and shared memory passed through them.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

/// Gives each thread the value of the next one in its block.
__device__ __noinline__ int from_next_thread(int value) {
  __shared__ int board[1024];
  const int self = thread_in_block(), size = blockDim.x * blockDim.y * blockDim.z;
  board[self] = value;
  __syncthreads();
  value = board[(self + 1) % size];
  __syncthreads();
  return value;
}

/// The thread that is `steps` after thread i, in blocks of `size`.
int thread_after(int i, int steps, int size) { return i - i % size + (i + steps) % size; }

KERNEL_TEST(Barriers, InACalleeInALoop) {
  for (const dim3 block : {dim3(1), dim3(33), dim3(7, 9), dim3(5, 6, 7), dim3(1024)}) {
    const int size = block.x * block.y * block.z;
    on_device(5, block, [] __device__(int i) {
      for (unsigned round = 0; round < blockIdx.x; ++round) i = from_next_thread(i);
      return i;
    }).is([=](int i) { return thread_after(i, i / size, size); });
  }
}

__device__ int pass_recursively(int value, int depth) {
  return depth == 0 ? value : 2 * from_next_thread(pass_recursively(from_next_thread(value), depth - 1));
}

KERNEL_TEST(Barriers, InRecursion) {
  on_device(3, 100, [depth = opaque(4)] __device__(int i) { return pass_recursively(i, depth); }).is([](int i) {
    return 16 * thread_after(i, 8, 100);
  });
}

KERNEL_TEST(Barriers, BehindAFunctionPointer) {
  on_device(2, 100, [] __device__(int i) { return opaque(&from_next_thread)(i); }).is([](int i) {
    return thread_after(i, 1, 100);
  });
}

KERNEL_TEST(Barriers, TreeReduction) {
  on_device(9, 256, [] __device__(int i) {
    __shared__ int sums[256];
    sums[threadIdx.x] = i;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    __syncthreads();
    return sums[0];
  }).is([](int i) { return i / 256 * 65536 + 255 * 128; });
}

constexpr int kLeavers = 200;
constexpr int kLeaversRounds = 9;

/// Thread t takes part in `lives[t]` rounds. In each it adds up what its wave and the block show it.
__global__ void leave_in_turn(const int* lives, int* sums) {
  __shared__ int board[kLeavers];
  const int t = threadIdx.x;
  int sum = board[t] = t;
  for (int round = 0;; ++round) {
    if (round == lives[t]) return;
    if (t % 3 == round % 3) sum += __popcll(__ballot(true));
    __syncthreads();
    sum += board[(t + 37) % kLeavers] + __shfl_xor(t, 1) + 1000 * __popcll(__ballot(true));
    __syncthreads();
    sums[t] = board[t] = sum;
  }
}

KERNEL_TEST(Barriers, ThreadsMayReturnInAnyRound) {
  const auto life = [](int t) { return int(mix(t) % (kLeaversRounds + 1)); };
  const Buffer<int> lives(kLeavers, life), sums(kLeavers);
  leave_in_turn<<<1, kLeavers>>>(lives.data(), sums.data());
  int board[kLeavers], next[kLeavers];
  for (int t = 0; t < kLeavers; ++t) board[t] = next[t] = t;
  for (int round = 0; round < kLeaversRounds; ++round) {
    for (int t = 0; t < kLeavers; ++t) {
      if (round >= life(t)) continue;
      next[t] += board[(t + 37) % kLeavers] + (round < life(t ^ 1) ? t ^ 1 : 0);
      for (int other = 0; other < kLeavers; ++other) {
        if (other / warpSize == t / warpSize && round < life(other))
          next[t] += 1000 + (t % 3 == round % 3 && other % 3 == round % 3);
      }
    }
    for (int t = 0; t < kLeavers; ++t) board[t] = next[t];
  }
  sums.is([&](int t) { return life(t) == 0 ? 0 : board[t]; });
}

__global__ void barrier_after_return(int* out, unsigned last) {
  __shared__ int board[256];
  if (threadIdx.x > last) return;
  board[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  out[threadIdx.x] = board[last - threadIdx.x];
}

KERNEL_TEST(Barriers, ExitedThreadsCountAsArrived) {
  for (const int last : {10, 130}) {
    const Buffer<int> out(256);
    barrier_after_return<<<1, 256>>>(out.data(), last);
    out.is([=](int i) { return i <= last ? last - i + 1 : 0; });
  }
}

KERNEL_TEST(Barriers, UnderUniformConditionsInNestedLoops) {
  for (int conditions = 0; conditions < 8; ++conditions) {
    on_device<Row<2>>(2, 80, [conditions, two = opaque(2)] __device__(int) {
      int before = 0, after = 0;
      for (int a = 0; a < two; ++a) {
        for (int b = 0; b < two; ++b) {
          ++before;
          if (conditions & 1) __syncthreads();
          if (conditions & 2) __syncthreads();
          ++after;
        }
      }
      if (conditions & 4) __syncthreads();
      return Row<2>{before, after};
    }).is_all({4, 4});
  }
}

KERNEL_TEST(Barriers, LoopEndsOnASharedValue) {
  on_device(4, 100, [] __device__(int i) {
    __shared__ int go_on;
    int rounds = 0;
    do {
      i = from_next_thread(i);
      ++rounds;
      if (threadIdx.x == 70) go_on = rounds <= int(blockIdx.x);
      __syncthreads();
    } while (go_on);
    return i;
  }).is([](int i) { return thread_after(i, i / 100 + 1, 100); });
}

KERNEL_TEST(Barriers, BehindAnAssertionInABranch) {
  on_device(2, 2 * warpSize, [] __device__(int i) {
    __shared__ int cells[2 * warpSize];
    const int t = threadIdx.x;
    cells[t] = i;
    if (t % warpSize < 2) {
      if (opaque(i) < 0) __builtin_trap();
      __syncthreads();
      cells[t] = cells[(t ^ warpSize) + 2];
    }
    __syncthreads();
    return cells[t ^ warpSize];
  }).is([](int i) { return i % warpSize < 2 ? i + 2 : i ^ warpSize; });
}

KERNEL_TEST(Barriers, ThatReduce) {
  for (const int size : {1, 45, 256}) {
    on_device<Row<6>>(3, size, [] __device__(int) {
      const bool last = threadIdx.x == blockDim.x - 1;
      return Row<6>{__syncthreads_count(threadIdx.x % 3 * 2), __syncthreads_and(2) != 0, __syncthreads_and(!last),
                    __syncthreads_or(last ? -4 : 0) != 0,     __syncthreads_or(0),       __syncthreads_count(1)};
    }).is_all({size - (size + 2) / 3, 1, 0, 1, 0, size});
  }
}

KERNEL_TEST(Barriers, ReducingBarrierEndsALoop) {
  on_device(3, 90, [] __device__(int i) {
    int rounds = 0;
    while (__syncthreads_or(rounds < i % 90 / 10 + i / 90)) ++rounds;
    return rounds;
  }).is([](int i) { return 8 + i / 90; });
}

}  // namespace
}  // namespace rukh::test
