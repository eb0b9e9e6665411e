// What programs rely on because a wave runs one instruction at a time, and because every wave gets its turns.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

constexpr int kLanes = __AMDGCN_WAVEFRONT_SIZE;

/// The thread that is `steps` after thread i in its wave, round the end.
__host__ __device__ int lane_after(int i, int steps) { return i - i % kLanes + (i + steps) % kLanes; }

KERNEL_TEST(LockStep, SumsThroughPlainSharedMemory) {
  for (const dim3 block : {dim3(128), dim3(16, 8), dim3(1, 128), dim3(8, 4, 4)}) {
    on_device(2, block, [lanes = opaque(kLanes)] __device__(int i) {
      __shared__ int cells[128];
      int* mine = cells + thread_in_block();
      *mine = i;
      for (int step = 1; step < lanes; step *= 2) {
        if (i % (2 * step) == 0) *mine += mine[step];
      }
      return mine[-(i % lanes)];
    }).is([](int i) { return i / kLanes * kLanes * kLanes + kLanes * (kLanes - 1) / 2; });
  }
}

// The compiler can tell that these addresses differ within a thread. AMD's keeps their order all the same.
KERNEL_TEST(LockStep, ScansWithConstantDistances) {
  for (const int threads : {4, 8, kLanes}) {
    on_device(
        3, threads,
        [] __device__(int i) {
          extern __shared__ int sums[];
          int* mine = sums + threadIdx.x;
          *mine = i;
          for (int step = 1; step < kLanes; step *= 2) {
            if (mine - step >= sums) *mine += mine[-step];
          }
          __syncthreads();
          return *mine;
        },
        kLanes * sizeof(int))
        .is([=](int i) { return (2 * i - i % threads) * (i % threads + 1) / 2; });
  }
}

__device__ __noinline__ void put(int* cell, int value) { *cell = value; }
__device__ __noinline__ int get(const int* cell) { return *cell; }

KERNEL_TEST(LockStep, PassesValuesThroughGlobalMemoryAndCalls) {
  const Buffer<int> board(2 * kLanes);
  on_device(1, 2 * kLanes, [cells = board.data()] __device__(int i) {
    int value = i;
    for (int round = 0; round < 5; ++round) {
      if (i % 3 == round % 3) {
        put(cells + i, value);
      } else {
        cells[i] = value;
      }
      value = get(cells + lane_after(i, 7));
    }
    return value;
  }).is([](int i) { return lane_after(i, 35); });
}

KERNEL_TEST(LockStep, HoldsAfterOneLaneHasWaitedForALock) {
  const Buffer<int> lock(1);
  on_device(8, 4 * kLanes, [lock = lock.data(), one = opaque(1), rounds = opaque(6)] __device__(int i) {
    __shared__ int cells[4 * kLanes];
    const int t = threadIdx.x;
    if (t % kLanes == 5) {
      for (int tries = 0; atomicExch(lock, 1) != 0 && tries < 1 << 22;) ++tries;
      atomicExch(lock, 0);
    }
    cells[t] = i;
    for (int round = 0; round < rounds; ++round) cells[t] = cells[lane_after(t, one)] + 1;
    return cells[t * one];
  }).is([](int i) { return lane_after(i, 6) + 6; });
}

__global__ void sum_in_place(const int* from, int* to, int count) {
  const int t = thread_in_block();
  int sum = 0;
  for (int k = 1; k <= count; ++k) sum += from[lane_after(t, 5 * k)];
  if (t % 7 != 0) to[t] = sum;
}

KERNEL_TEST(LockStep, ReadsInAllLanesBeforeItsOneStore) {
  for (const dim3 block : {dim3(2 * kLanes), dim3(16, kLanes / 8), dim3(2, kLanes)}) {
    const Buffer<int> values(2 * kLanes, [](int i) { return i; });
    sum_in_place<<<1, block>>>(values.data(), values.data(), 2);
    values.is([](int i) { return i % 7 == 0 ? i : lane_after(i, 5) + lane_after(i, 10); });
  }
}

template <int kWords>
void expect_rotation_of_records() {
  using Record = Row<kWords>;
  const Buffer<Record> records(kLanes, [](int i) { return Record{{i}}; });
  on_device(1, kLanes, [from = records.data(), to = records.data()] __device__(int i) {
    to[lane_after(i, 1)] = from[i];
    return 0;
  });
  records.is([](int i) { return Record{{lane_after(i, kLanes - 1)}}; });
}

KERNEL_TEST(LockStep, ReadsWholeRecordsBeforeItWritesAny) {
  expect_rotation_of_records<3>();
  expect_rotation_of_records<40>();
}

__device__ __noinline__ int count_after(int* cell, int value) {
  *cell = value;
  return __syncthreads_count(1);
}

KERNEL_TEST(LockStep, LanesThatSkipABarrierStayWithTheirWave) {
  constexpr int kThreads = 2 * kLanes;
  on_device(2, kThreads, [odd = opaque(1)] __device__(int) {
    __shared__ int cells[kThreads];
    const int t = threadIdx.x;
    int sum = 0;
    // The even lanes go round once, and the odd ones three times.
    for (int round = 0; round <= 2 * (t & odd); ++round) {
      cells[t] = round + t;
      __syncthreads();
      sum += cells[(t + kLanes) % kThreads];
      __syncthreads();
    }
    if (t % 4 == 0) sum += count_after(cells + t, -1);
    return sum + cells[(t + kLanes) % kThreads & ~3] + __popcll(__ballot(1));
  }).is([](int i) {
    const int other = (i + kLanes) % kThreads;
    return (i % 2 == 0 ? other : 3 * other + 3) + (i % 4 == 0 ? kThreads / 4 : 0) - 1 + kLanes;
  });
}

KERNEL_TEST(LockStep, SharedAddressesWrapAt32Bits) {
  on_device(1, 64, [back = opaque(~0U), words = opaque(0x3fffffffU)] __device__(int i) {
    __shared__ int table[128];
    table[i] = i;
    table[i + 64] = i + 64;
    __syncthreads();
    const int* here = table + 64 + i;
    return 1000 * here[back - i % 5] + here[words];
  }).is([](int i) { return 1000 * (63 + i - i % 5) + 63 + i; });
}

KERNEL_TEST(LockStep, PrivateAddressesWrapAt32Bits) {
  on_device(1, 64, [back = opaque(~0U), count = opaque(16)] __device__(int i) {
    int table[16];
    for (int k = 0; k < count; ++k) table[k] = i + k;
    const int* middle = table + 8;
    return 1000 * middle[back] + middle[back - i % 5];
  }).is([](int i) { return 1000 * (i + 7) + i + 7 - i % 5; });
}

KERNEL_TEST(LockStep, SignedIndicesWrapToo) {
  on_device(1, 64, [lap = opaque(1 << 30), count = opaque(16)] __device__(int i) {
    __shared__ int table[64];
    int own[16];
    for (int k = 0; k < count; ++k) own[k] = k;
    table[i - lap] = i;
    __syncthreads();
    return 1000 * table[lap + (i ^ 1)] + own[lap + i % 16];
  }).is([](int i) { return 1000 * (i ^ 1) + i % 16; });
}

KERNEL_TEST(LockStep, AConstantSharedAddressWrapsToo) {
  on_device(1, 64, [] __device__(int) {
    __shared__ int cells[65];
    int* inner = cells + 1;
    const unsigned t = threadIdx.x;
    inner[t] = static_cast<int>(t);
    if (t == 0) inner[t - 1] = -1;
    __syncthreads();
    return inner[t - 1];
  }).is([](int i) { return i - 1; });
}

/// The first wave waits in `wait` for a flag that the last raises. It gives up after very many tries.
template <class Wait>
void expect_to_see_flag(Wait wait) {
  on_device(1, 2 * kLanes, [wait, zero = opaque(0)] __device__(int i) {
    __shared__ int cells[2];
    if (i == 0) cells[0] = cells[1] = 0;
    __syncthreads();
    if (i == 0) wait(cells + zero, cells + 1 - zero, 1 << 26);
    if (i == kLanes) atomicExch(cells, 1);
    return i < kLanes ? cells[0] : 1;
  }).is_all(1);
}

KERNEL_TEST(Waits, WithAPlainLoadBesideAStore) {
  expect_to_see_flag([] __device__(int* flag, int* count, int most) {
    for (int i = 0; i < most && *flag == 0; ++i) *count = i;
  });
}

KERNEL_TEST(Waits, WithAPlainLoadAndASleepOrAClock) {
  expect_to_see_flag([] __device__(int* flag, int*, int most) {
    for (int i = 0; i < most && *flag == 0; ++i) __builtin_amdgcn_s_sleep(1);
  });
  expect_to_see_flag([] __device__(int* flag, int*, int most) {
    for (const long long start = clock64(); *flag == 0 && clock64() - start < 64LL * most;) continue;
  });
}

KERNEL_TEST(Waits, InARetryThatAlsoNeedsAValue) {
  expect_to_see_flag([] __device__(int* flag, int*, int most) {
    for (int old = 0, i = 0; i < most; ++i) {
      const int found = atomicCAS(flag, old, old);
      if (found == old && old > 0) break;
      old = found;
    }
  });
}

KERNEL_TEST(Waits, AtRotatingAddresses) {
  expect_to_see_flag([] __device__(int* flag, int*, int most) {
    for (int i = 0; i < most && flag[i % 2] == 0; ++i) __threadfence_block();
  });
}

__global__ void await_through_restricted(const int* __restrict__ flag, int* same, int* seen) {
  if (threadIdx.x == kLanes) atomicExch(same, 1);
  if (threadIdx.x != 0) return;
  int tries = 0;
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 0 && ++tries < 1 << 24) continue;
  *seen = tries < 1 << 24;
}

KERNEL_TEST(Waits, ThroughAPointerToConstantData) {
  const Buffer<int> flag(1), seen(1);
  await_through_restricted<<<1, 2 * kLanes>>>(flag.data(), flag.data(), seen.data());
  seen.is_all(1);
}

KERNEL_TEST(Waits, ThroughALocalArrayAndACall) {
  expect_to_see_flag([] __device__(int* flag, int*, int most) {
    int seen[4] = {};
    for (int i = 0; i < most && seen[(i + 3) % 4] == 0; ++i) put(seen + i % 4, atomicAdd(flag, 0));
  });
}

}  // namespace
}  // namespace rukh::test
