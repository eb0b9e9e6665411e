// Atomics, fences, and threads that wait for each other through them.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

/// One cell for each operation.
template <class T>
struct Cells {
  T add = 0, sub = 50000, min = 999, max = 0, cas = 0, exchange = 0, exchanged = 0, system = 0;
};

template <class T>
__device__ void apply_atomics(Cells<T>& cells, int i) {
  if (i % 3 == 0) return;
  atomicAdd(&cells.add, T(i % 7));
  atomicSub(&cells.sub, T(2));
  atomicMin(&cells.min, T(i % 100 + 5));
  atomicMax(&cells.max, T(i % 100));
  for (T seen = 0, old; (old = atomicCAS(&cells.cas, seen, seen + T(1))) != seen;) seen = old;
  atomicAdd(&cells.exchanged, atomicExch(&cells.exchange, T(3)));
  atomicAdd_system(&cells.system, T(1));
}

template <class T>
Cells<T> cells_after(int threads) {
  int active = 0, sum = 0;
  for (int i = 0; i < threads; ++i) active += i % 3 != 0, sum += i % 3 ? i % 7 : 0;
  return {T(sum), T(50000 - 2 * active), 5, 99, T(active), 3, T(3 * (active - 1)), T(active)};
}

template <class T>
__global__ void atomics_in_both_memories(Cells<T>* global, Cells<T>* per_block) {
  __shared__ alignas(T) char storage[sizeof(Cells<T>)];
  auto* shared = reinterpret_cast<Cells<T>*>(storage);
  if (threadIdx.x == 0) *shared = {};
  __syncthreads();
  apply_atomics(*shared, threadIdx.x);
  apply_atomics(*global, blockIdx.x * blockDim.x + threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) per_block[blockIdx.x] = *shared;
}

template <class T>
void test_arithmetic_atomics() {
  const Buffer<Cells<T>> global(1, [](int) { return Cells<T>{}; }), per_block(8);
  atomics_in_both_memories<<<8, 210>>>(global.data(), per_block.data());
  global.is_all(cells_after<T>(8 * 210));
  per_block.is_all(cells_after<T>(210));
}

KERNEL_TEST(Atomics, Int) { test_arithmetic_atomics<int>(); }
KERNEL_TEST(Atomics, UnsignedLongLong) { test_arithmetic_atomics<unsigned long long>(); }
KERNEL_TEST(Atomics, Float) { test_arithmetic_atomics<float>(); }
KERNEL_TEST(Atomics, Double) { test_arithmetic_atomics<double>(); }

KERNEL_TEST(Atomics, BitsSignsAndWrappingCounters) {
  const Buffer<unsigned> cells(7, [](int i) { return i == 0 ? ~0u : 0; });
  const Buffer<long long> least(1);
  on_device(10, 100, [cells = cells.data(), least = least.data()] __device__(int i) {
    atomicAnd(cells, ~(1u << i % 20));
    atomicOr(cells + 1, 1u << i % 20);
    atomicXor(cells + 2, unsigned(i + 1));
    atomicInc(cells + 3, 16);
    atomicDec(cells + 4, 16);
    atomicMax(cells + 5, 0u - i);
    atomicMin(reinterpret_cast<int*>(cells + 6), -i);
    atomicMin(least, -(1ll << 40) * i);
    return 0;
  }).is_all(0);
  const unsigned wanted[] = {0xfff00000, 0xfffff, 1000, 1000 % 17, 17 - 1000 % 17, ~0u, 0u - 999};
  cells.is([&](int i) { return wanted[i]; });
  least.is_all(-(999ll << 40));
}

template <class T>
struct SystemCells {
  T add = 0, sub = 0, both = T(-1), either = 0, odd = 0, min = 9, max = 0, exchange = 0, exchanged = 0;
};

template <class T>
void test_system_atomics() {
  constexpr int kThreads = 64 * 256;
  const Buffer<SystemCells<T>> buffer(1, [](int) { return SystemCells<T>{}; });
  on_device(64, 256, [cells = buffer.data()] __device__(int i) {
    const T bit = T(1) << (8 * sizeof(T) - 2 - i % 20);
    __atomic_fetch_add(&cells->add, 3, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&cells->sub, i % 2, __ATOMIC_RELAXED);
    __atomic_fetch_and(&cells->both, ~bit, __ATOMIC_RELAXED);
    __atomic_fetch_or(&cells->either, bit, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&cells->odd, i + 1, __ATOMIC_RELAXED);
    __atomic_fetch_min(&cells->min, T(5 - i), __ATOMIC_RELAXED);
    __atomic_fetch_max(&cells->max, T(5 - i), __ATOMIC_RELAXED);
    __atomic_fetch_add(&cells->exchanged, __atomic_exchange_n(&cells->exchange, 2, __ATOMIC_SEQ_CST), __ATOMIC_RELAXED);
    return 0;
  }).is_all(0);
  const T bits = T(0xfffff) << (8 * sizeof(T) - 21);
  const bool is_signed = T(-1) < T(1);
  buffer.is_all({3 * kThreads, T(-kThreads / 2), T(~bits), bits, kThreads, T(is_signed ? 6 - kThreads : 0),
                 T(is_signed ? 5 : -1), 2, 2 * (kThreads - 1)});
}

KERNEL_TEST(Atomics, OfTheWholeSystem) {
  test_system_atomics<int>();
  test_system_atomics<unsigned>();
  test_system_atomics<long long>();
  test_system_atomics<unsigned long long>();
}

KERNEL_TEST(Atomics, OfTheWholeSystemKeepSubnormals) {
  const Buffer<float> sums(2);
  on_device(4, 64, [sums = sums.data()] __device__(int i) {
    return atomicAdd_system(sums + i % 2, i % 2 ? 1.5F : 0x1p-149F) >= 0;
  }).is_all(1);
  sums.is([](int i) { return i ? 192 : 0x1p-142F; });
}

__device__ __noinline__ int update_anywhere(int* cell) {
  const int old = atomicAdd(cell, 5);
  atomicOr_system(cell, 64);
  return old + atomicCAS(cell, old + 69, 7);
}

KERNEL_TEST(Atomics, InPrivateMemoryToo) {
  const Buffer<int> cells(70, [](int i) { return i % 4; });
  on_device(1, 70, [cells = cells.data()] __device__(int i) {
    int own[4] = {0, 1, 2, 3};
    int* cell = i % 3 ? own + i % 4 : cells + i;
    const int seen = update_anywhere(cell);
    return seen * 100 + atomicExch(cell, 0);
  }).is([](int i) { return (2 * (i % 4) + 69) * 100 + 7; });
}

KERNEL_TEST(Atomics, EveryThreadDrawsItsOwnTicket) {
  const Buffer<int> next(1), holders(5000);
  on_device(20, 250, [next = next.data(), holders = holders.data()] __device__(int) {
    return holders[atomicAdd(next, 1)]++;
  }).is_all(0);
  holders.is_all(1);
}

KERNEL_TEST(Atomics, HistogramWithCollisionsInAWave) {
  const Buffer<int> bins(13);
  on_device(30, 128, [bins = bins.data()] __device__(int i) {
    return atomicAdd(bins + mix(i) % 13, i) >= 0;
  }).is_all(1);
  bins.is([](unsigned bin) {
    int sum = 0;
    for (int i = 0; i < 30 * 128; ++i) sum += mix(i) % 13 == bin ? i : 0;
    return sum;
  });
}

KERNEL_TEST(Atomics, LastBlockSeesEveryFencedWrite) {
  const Buffer<int> partial(50);
  const Buffer<unsigned> arrived(1);
  const Buffer<int> total(1);
  on_device(50, 64, [partial = partial.data(), arrived = arrived.data(), total = total.data()] __device__(int) {
    if (threadIdx.x != 0) return 0;
    partial[blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(arrived, ~0u) != gridDim.x - 1) return 0;
    __threadfence();
    for (unsigned block = 0; block < gridDim.x; ++block) *total += static_cast<volatile int*>(partial)[block];
    return 0;
  }).is_all(0);
  total.is_all(49 * 25);
}

KERNEL_TEST(Spinning, EachWaveWaitsForTheNextOne) {
  on_device(2, 4 * warpSize, [] __device__(int) {
    __shared__ volatile int turn;
    const int wave = threadIdx.x / warpSize;
    if (threadIdx.x == 0) turn = 3;
    __syncthreads();
    while (turn > wave) {
    }
    __syncwarp();
    if (__lane_id() == 0) turn = wave - 1;
    return wave;
  }).is([](int i) { return i / warpSize % 4; });
}

KERNEL_TEST(Spinning, EachBlockWaitsForTheNextOne) {
  const int blocks = 4;
  const Buffer<int> done(1);
  on_device(blocks, 1, [done = done.data()] __device__(int i) {
    while (atomicAdd(done, 0) != blocks - 1 - i) __builtin_amdgcn_s_sleep(1);
    return atomicAdd(done, 1);
  }).is([](int i) { return blocks - 1 - i; });
}

// The first launches teach the runtime that the kernel's blocks do not wait.
KERNEL_TEST(Spinning, BlocksWaitForEarlierOnesOnlyInALaterLaunch) {
  const int blocks = 3000;
  for (const int chained : {0, 0, 1, 1}) {
    const Buffer<int> done(1);
    on_device(blocks, 1, [chained, done = done.data()] __device__(int i) {
      while (chained && atomicAdd(done, 0) != i) __builtin_amdgcn_s_sleep(1);
      atomicAdd(done, 1);
      return i;
    }).is([](int i) { return i; });
    done.is_all(blocks);
  }
}

KERNEL_TEST(Spinning, OneThreadPollsForItsBlock) {
  const int blocks = 12;
  const Buffer<int> arrived(1);
  on_device(blocks, 40, [arrived = arrived.data()] __device__(int) {
    __shared__ int seen;
    if (threadIdx.x == 0) atomicAdd(arrived, 1);
    do {
      __syncthreads();
      if (threadIdx.x == 0) seen = atomicAdd(arrived, 0);
      __syncthreads();
    } while (seen < blocks);
    return seen;
  }).is_all(blocks);
}

KERNEL_TEST(Spinning, CompareAndSwapMayServeAsALoad) {
  const Buffer<int> flag(1);
  on_device(1, 128, [flag = flag.data()] __device__(int i) {
    int seen = 0;
    while (i == 0 && seen != 7) seen = atomicCAS(flag, seen, seen);
    if (i == 100) atomicExch(flag, 7);
    return seen;
  }).is([](int i) { return i == 0 ? 7 : 0; });
}

KERNEL_TEST(Spinning, AFenceMakesAPlainLoadPoll) {
  const Buffer<int> flag(1);
  on_device(1, 128, [flag = flag.data()] __device__(int i) {
    if (i == 0) {
      while (*flag == 0) __threadfence();
    }
    if (i == 100) atomicExch(flag, 7);
    return i == 0 ? *flag : 0;
  }).is([](int i) { return i == 0 ? 7 : 0; });
}

KERNEL_TEST(Spinning, OneLaneOfEachWaveTakesALock) {
  const Buffer<int> lock(1), count(1);
  on_device(6, 4 * warpSize, [lock = lock.data(), count = static_cast<volatile int*>(count.data())] __device__(int) {
    if (__lane_id() != 5) return 0;
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *count = *count + 1;
    __threadfence();
    return atomicExch(lock, 0);
  }).is([](int i) { return i % warpSize == 5; });
  count.is_all(24);
}

KERNEL_TEST(Spinning, KernelWaitsForTheHost) {
  int* flag = nullptr;
  check(hipHostMalloc(&flag, sizeof *flag, hipHostMallocCoherent));
  *flag = 0;
  const Buffer<int> seen = on_device(1, 40, [flag] __device__(int) {
    int value = 0;
    while (value == 0) value = __hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM);
    return value;
  });
  __atomic_store_n(flag, 9, __ATOMIC_RELEASE);
  seen.is_all(9);
  check(hipHostFree(flag));
}

KERNEL_TEST(Spinning, ClocksAdvance) {
  on_device(2, 40, [] __device__(int) {
    const long long start = clock64(), wall_start = wall_clock64();
    while (clock64() < start + 1000 || wall_clock64() < wall_start + 10) {
    }
    return clock64() > start;
  }).is_all(1);
}

template <class T>
void test_extremes_with_nan_and_zeros() {
  const T nan = NAN, before[] = {nan, nan, nan, 1, 1, 0, 0, -T(0), 0},
          after[] = {nan, nan, nan, 1, 1, -T(0), -T(0), -T(0), 0};
  const Buffer<T> cells(9, [&](int i) { return before[i]; });
  on_device(2, 64, [=, at = cells.data()] __device__(int) {
    atomicMin(at, T(1));
    atomicMax(at + 1, T(1));
    safeAtomicMax(at + 2, T(1));
    atomicMin(at + 5, -T(0));
    atomicMax(at + 6, -T(0));
    atomicMax(at + 7, T(0));
    safeAtomicMin(at + 8, -T(0));
    return int(atomicMin(at + 3, nan) + atomicMax(at + 4, nan));
  }).is_all(2);
  cells.is([&](int i) { return after[i]; });
}

KERNEL_TEST(Atomics, ExtremesKeepANanAndPreferNegativeZero) {
  test_extremes_with_nan_and_zeros<float>();
  test_extremes_with_nan_and_zeros<double>();
}

}  // namespace
}  // namespace rukh::test
