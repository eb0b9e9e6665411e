// The kernels that kernels.hpp describes.
#undef NDEBUG
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include <cassert>

#include "runtime/roots/kernels.hpp"

__global__ void store_one(int* x) { *x = 1; }

__global__ void assert_zero(int value) {
  __syncthreads();
  if (threadIdx.x == 5) assert(value == 0);
  __syncthreads();
}

__global__ void wait_for_last(int* x, volatile int* flag) {
  if (blockIdx.x == gridDim.x - 1) {
    *static_cast<volatile int*>(x) = 1;
    *flag = 1;
  }
  while (*flag == 0) continue;
}

__global__ void meet_after_store(int* x) {
  if (blockIdx.x == gridDim.x - 1) *x = 1;
  cooperative_groups::this_grid().sync();
}
