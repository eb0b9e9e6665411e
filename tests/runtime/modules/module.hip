// The code object that code_object_test.cpp loads.
#include <hip/hip_runtime.h>

__device__ int table[3] = {10, 20, 30};
__constant__ int factor = 2;
__managed__ int launches = 100;

extern "C" __global__ void look_up(int* values) {
  __shared__ int staged[3];
  staged[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] += factor * staged[2 - threadIdx.x];
  if (threadIdx.x == 0) ++launches;
}
