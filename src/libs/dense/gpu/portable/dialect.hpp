// The portable tier's dialect: kernel.hpp's operations and launch in HIP.
#pragma once

#include <hip/hip_runtime.h>

#include "libs/dense/gpu/portable/kernel.hpp"
#include "libs/dense/gpu/portable/launch.hpp"

namespace rukh::linalg::gpu {
namespace {

constexpr Tier kTier = Tier::portable;

RUKH_DEVICE int thread_index() { return threadIdx.x; }
RUKH_DEVICE int thread_count() { return blockDim.x; }
RUKH_DEVICE unsigned block_index() { return blockIdx.x; }

RUKH_DEVICE void* shared_memory() {
  extern __shared__ double2 rukh_shared[];
  return rukh_shared;
}

RUKH_DEVICE void* held_shared_memory() { return shared_memory(); }

RUKH_DEVICE void sync_block() { __syncthreads(); }

RUKH_DEVICE void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

RUKH_DEVICE unsigned ballot(bool vote) { return static_cast<unsigned>(__ballot(vote)); }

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

RUKH_DEVICE void keep_branch() {}

RUKH_DEVICE double ordinary_reciprocal(double x) { return 1 / x; }
RUKH_DEVICE float ordinary_reciprocal(float x) { return 1 / x; }
RUKH_DEVICE double ordinary_inverse_root(double x) { return 1 / square_root(x); }
RUKH_DEVICE float ordinary_inverse_root(float x) { return 1 / square_root(x); }

RUKH_DEVICE bool comes_last(unsigned* counter, unsigned count) {
  __threadfence();
  const bool is_last = atomicInc(counter, count - 1) == count - 1;
  __threadfence();
  return is_last;
}

template <class T>
RUKH_DEVICE void fetch_element(T* shared, const T* global, bool present) {
  *shared = present ? *global : T(0);
}

RUKH_DEVICE void await_all_fetches() {}

template <class Kernel>
__global__ __launch_bounds__(Kernel::kThreads) void entry(const Parameter<Kernel> parameter) {
  Kernel::run(parameter.arguments, parameter.first_problem + blockIdx.y);
}

template <class Kernel>
void launch_grid(Gpu& gpu, const Grid& grid, unsigned problems, Parameter<Kernel> parameter) {
  void* arguments[] = {&parameter};
  launch_kernel(gpu, reinterpret_cast<const void*>(entry<Kernel>), dim3(grid.blocks, problems), dim3(grid.threads),
                arguments, grid.shared_bytes, grid.cooperative);
}

}  // namespace
}  // namespace rukh::linalg::gpu
