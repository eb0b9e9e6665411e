// The operations that kernels are written in, as HIP has them. hopper.hpp has the same names. A warp has 32 lanes, and
// all of them take part in each operation on it.
#pragma once

#include <hip/hip_runtime.h>

#include "linalg/nvidia/routines.hpp"

#define RUKH_DEVICE __device__ __forceinline__

namespace rukh::linalg::gpu {
namespace {

constexpr Tier kTier = Tier::portable;
constexpr int kSharedLimit = 48 << 10;

RUKH_DEVICE int thread_index() { return threadIdx.x; }
RUKH_DEVICE int thread_count() { return blockDim.x; }
RUKH_DEVICE unsigned block_index() { return blockIdx.x; }

RUKH_DEVICE void* shared_memory() {
  extern __shared__ double2 rukh_shared[];
  return rukh_shared;
}

/// The same, for a kernel whose speed is its latency. All lanes call it together.
RUKH_DEVICE void* held_shared_memory() { return shared_memory(); }

RUKH_DEVICE void sync_block() { __syncthreads(); }

RUKH_DEVICE void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

RUKH_DEVICE unsigned ballot(bool vote) { return static_cast<unsigned>(__ballot(vote)); }

/// The `word` of lane `source` in the caller's group of kLanes.
template <int kLanes>
RUKH_DEVICE unsigned shuffle_word(unsigned word, int source) {
  return __shfl(word, source, kLanes);
}

template <int kLanes>
RUKH_DEVICE unsigned group_max(unsigned value) {
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    value = __builtin_elementwise_max(value, __shfl_xor(value, distance));
  return value;
}

/// Ends a short branch that the compiler should not turn into selects or indexed registers.
RUKH_DEVICE void keep_branch() {}

/// 1 / x, where both are far from overflow.
RUKH_DEVICE double ordinary_reciprocal(double x) { return 1 / x; }
RUKH_DEVICE float ordinary_reciprocal(float x) { return 1 / x; }

/// Starts to copy an element to shared memory, or to zero it if the source is not `present`.
template <class T>
RUKH_DEVICE void fetch_element(T* shared, const T* global, bool present) {
  *shared = present ? *global : T(0);
}

/// Waits for all of the calling thread's fetches.
RUKH_DEVICE void await_all_fetches() {}

}  // namespace
}  // namespace rukh::linalg::gpu
