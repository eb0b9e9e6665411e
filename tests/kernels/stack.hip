// Each thread's own memory: alloca, variable-length arrays and private arrays.
#include "kernels/harness.hpp"

#pragma clang diagnostic ignored "-Wvla-cxx-extension"

namespace rukh::test {
namespace {

/// Sets hipLimitStackSize for as long as it lives.
class StackLimit {
 public:
  explicit StackLimit(size_t bytes) {
    check(hipDeviceGetLimit(&old_, hipLimitStackSize));
    check(hipDeviceSetLimit(hipLimitStackSize, bytes));
  }
  ~StackLimit() { expect(hipDeviceSetLimit(hipLimitStackSize, old_) == hipSuccess, "the limit goes back"); }

 private:
  size_t old_ = 0;
};

constexpr int kManyBlocks = 20;

__host__ __device__ void fill(unsigned* array, int n, unsigned seed) {
  for (int k = 0; k < n; ++k) array[k] = mix(seed * 131 + k);
}

/// Reads every element, in an order that the compiler cannot know.
__host__ __device__ unsigned digest(const unsigned* array, int n) {
  unsigned sum = 0;
  for (int k = 0; k < n; ++k) sum = sum * 31 + array[k] + array[array[k] % n];
  return sum;
}

__host__ __device__ unsigned fill_and_digest(unsigned* array, int n, unsigned seed) {
  fill(array, n, seed);
  return digest(array, n);
}

KERNEL_TEST(Stack, AllocaOfOneSize) {
  expect_as_on_host(
      [n = opaque(37)](int i) { return fill_and_digest(static_cast<unsigned*>(__builtin_alloca(n * 4)), n, i); },
      kManyBlocks);
}

KERNEL_TEST(Stack, AllocaOfAnotherSizeInEachThread) {
  expect_as_on_host(
      [](int i) {
        const int n = 1 + mix(i) % 90;
        return fill_and_digest(static_cast<unsigned*>(__builtin_alloca(n * 4)), n, i);
      },
      kManyBlocks);
}

KERNEL_TEST(Stack, AllocaBesideASmallArray) {
  expect_as_on_host(
      [](int i) {
        unsigned small[4];
        fill(small, 4, i + 1);
        const int n = 1 + mix(i) % 6;
        return fill_and_digest(static_cast<unsigned*>(__builtin_alloca(n * 4)), n, i) + small[mix(i) % 4];
      },
      kManyBlocks);
}

/// The other tests allocate in functions that a kernel calls.
__global__ void allocas_in_kernel(unsigned* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int n = 1 + mix(i) % 6;
  unsigned small[4];
  fill(small, 4, i + 1);
  auto* first = static_cast<unsigned*>(__builtin_alloca(n * 4));
  auto* second = static_cast<unsigned*>(__builtin_alloca(n * 8));
  fill(first, n, i);
  results[i] = fill_and_digest(second, 2 * n, i + 2) + digest(first, n) + small[mix(i) % 4];
}

KERNEL_TEST(Stack, AllocasInTheKernelItself) {
  const Buffer<unsigned> results(3 * 70);
  allocas_in_kernel<<<3, 70>>>(results.data());
  results.is([](int i) {
    const int n = 1 + mix(i) % 6;
    unsigned words[12];
    return fill_and_digest(words, 2 * n, i + 2) + fill_and_digest(words, n, i) + mix((i + 1) * 131 + mix(i) % 4);
  });
}

KERNEL_TEST(Stack, NestedArraysInDivergentBranches) {
  expect_as_on_host(
      [](int i) {
        const int n = 1 + i % 23;
        unsigned outer[n], sum = 0;
        fill(outer, n, i);
        if (mix(i) & 1) {
          const int m = 1 + outer[0] % 17;
          unsigned inner[m];
          fill(inner, m, i + 1);
          if (mix(i) & 2) {
            unsigned innermost[n + m];
            sum += fill_and_digest(innermost, n + m, i + 2);
          }
          sum += digest(inner, m);
        } else {
          unsigned other[2 * n];
          sum += fill_and_digest(other, 2 * n, i + 3);
        }
        return sum + digest(outer, n);
      },
      kManyBlocks);
}

KERNEL_TEST(Stack, ArrayInALoopIsReleasedEachRound) {
  expect_as_on_host(
      [](int i) {
        unsigned sum = 0;
        for (int round = 0; round < 600 + i % 7; ++round) {
          const int n = 1 + (i + round) % 5;
          unsigned array[64 * n];
          sum += fill_and_digest(array + 63 * n, n, round);
        }
        return sum;
      },
      1);
}

KERNEL_TEST(Stack, AllocaInALoopAccumulates) {
  expect_as_on_host(
      [](int i) {
        struct Node {
          Node* next;
          unsigned value;
        }* head = nullptr;
        for (int k = 0; k < i % 11; ++k)
          head = new (__builtin_alloca(sizeof(Node) + 8 * (i % 3))) Node{head, mix(i + k)};
        unsigned sum = 0;
        for (; head; head = head->next) sum = sum * 3 + head->value;
        return sum;
      },
      kManyBlocks);
}

__host__ __device__ __noinline__ unsigned alloca_in_callee(int n, int depth, const unsigned* callers) {
  auto* array = static_cast<unsigned*>(__builtin_alloca(n * 4));
  fill(array, n, callers[0]);
  const unsigned below = depth > 0 ? alloca_in_callee(1 + array[0] % 9, depth - 1, array) : 0;
  return below + digest(array, n) + callers[0];
}

KERNEL_TEST(Stack, AllocaInCalledFunctions) {
  expect_as_on_host(
      [](int i) {
        unsigned sum = i;
        for (int call = 0; call < 3; ++call) sum += alloca_in_callee(1 + i % 13, (i + call) % 4, &sum);
        return sum;
      },
      kManyBlocks);
}

/// Its loop wants more registers than a GPU has, so the arguments that it does not use are spilled on entry.
__host__ __device__ __noinline__ unsigned crowded(unsigned seed, unsigned kept, int depth) {
  constexpr unsigned kLive = 24;
  unsigned live[kLive] = {seed};
  for (unsigned round = 0; round < seed % 5; ++round) {
    const unsigned n = 1 + (seed + round) % 6;
    unsigned array[n];
    fill(array, n, seed);
#pragma unroll
    for (unsigned k = 0; k < kLive; ++k) live[k] = live[k] * 3 + array[live[(k + 1) % kLive] % n];
  }
  return depth == 0 ? live[0] : mix(crowded(live[0], kept + 1, depth - 1)) + kept;
}

KERNEL_TEST(Stack, ArrayInARecursionThatSpills) {
  expect_as_on_host([](int i) { return crowded(mix(i), i, i % 3); });
}

KERNEL_TEST(Stack, CalledFunctionsMayAllocateUpToTheLimit) {
  const StackLimit limit(6144);
  expect_as_on_host([](int i) {
    const unsigned seed = i;
    return alloca_in_callee(1400 + i % 7, 2, &seed);
  });
}

KERNEL_TEST(Stack, OverAligned) {
  const StackLimit limit(6144);
  expect_as_on_host(
      [](int i) {
        const int n = 1 + i % 29;
        auto* odd = static_cast<char*>(__builtin_alloca(n));
        odd[n - 1] = char(i);
        alignas(1024) unsigned page[n];
        auto* line = static_cast<unsigned*>(__builtin_alloca_with_align(n * 4, 64 * 8));
        alignas(256) unsigned fixed[3];
        fill(page, n, i);
        const unsigned others = fill_and_digest(line, n, i + 1) + fill_and_digest(fixed, 3, i + 2);
        const auto offset = [](const void* p, unsigned alignment) {
          return unsigned(opaque(uintptr_t(p)) % alignment);
        };
        return Row<4, unsigned>{offset(page, 1024), offset(line, 64), offset(fixed, 256),
                                others + digest(page, n) + odd[n - 1]};
      },
      kManyBlocks);
}

KERNEL_TEST(Stack, AllocaLivesAcrossBarriers) {
  const auto size = [](int i) { return 1 + int(mix(i) % 40); };
  const auto expected = [=](int i) {
    unsigned array[40];
    return fill_and_digest(array, size(i), i);
  };
  on_device<unsigned>(16, 256, [=] __device__(int i) {
    __shared__ unsigned board[256];
    unsigned array[size(i)], sum = 0;
    fill(array, size(i), i);
    for (int round = 1; round <= 2; ++round) {
      unsigned scratch[round + i % 3];
      scratch[round - 1 + i % 3] = digest(array, size(i));
      __syncthreads();
      board[threadIdx.x] = scratch[round - 1 + i % 3];
      __syncthreads();
      sum += board[threadIdx.x ^ (64 * round)];
    }
    return sum + digest(array, size(i));
  }).is([=](int i) { return expected(i ^ 64) + expected(i ^ 128) + expected(i); });
}

KERNEL_TEST(Stack, PrivateArraysOfMixedTypes) {
  expect_as_on_host([](int i) {
    struct Cell {
      char tag;
      double weight;
      short counts[3];
    } cells[5] = {};
    unsigned char bytes[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    for (int k = 0; k < i % 19; ++k) {
      Cell& cell = cells[mix(i + k) % 5];
      cell.tag ^= char(k), cell.weight += k, ++cell.counts[k % 3];
      bytes[(i * k) % 16] += k;
    }
    const Cell picked = cells[i % 5];
    unsigned unaligned;
    memcpy(&unaligned, bytes + i % 13, 4);
    return Row<4>{picked.tag, int(picked.weight), picked.counts[i % 3], int(unaligned)};
  });
}

constexpr int kLargeWords = 4096;

__global__ void copy_through_large_array(const unsigned* in, unsigned* out, int turn) {
  unsigned array[kLargeWords];
  for (int k = 0; k < kLargeWords; ++k) array[(k + turn) % kLargeWords] = in[k * 1024 + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < kLargeWords; ++k) out[k * 1024 + threadIdx.x] = array[(k + turn) % kLargeWords];
}

KERNEL_TEST(Stack, LargeArraysAcrossABarrier) {
  const auto value = [](int i) { return i * 2654435761u; };
  const Buffer<unsigned> in(1024 * kLargeWords, value), out(in.size());
  copy_through_large_array<<<1, 1024>>>(in.data(), out.data(), 5);
  out.is(value);
}

KERNEL_TEST(Stack, RaisingTheLimitMakesRoom) {
  const StackLimit limit(24 << 10);
  expect_as_on_host(
      [](int i) {
        const int n = 5000 + i;
        unsigned array[n];
        return fill_and_digest(array, 8, i) + fill_and_digest(array + n - 8, 8, i + 1);
      },
      1);
}

}  // namespace
}  // namespace rukh::test
