// For gdb and for source coverage. With an argument, one thread faults or fails an assertion.
#include <hip/hip_runtime.h>

#include <cassert>

__device__ int twice(int value) {
  const int result = 2 * value;
  return result;
}

__global__ void scale(int* y, int factor, char mistake) {
  __shared__ int staged[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = factor * i;
  __syncthreads();
  const int doubled = twice(staged[threadIdx.x]);
  assert(mistake != 'a' || i != 133);
  if (mistake == 'f' && i == 133) {
    *reinterpret_cast<volatile int*>(64) = 1;
  }
  if (i % 4 == 0) {
    y[i] = doubled;
  }
}

int main(int count, char** words) {
  int* y;
  hipMalloc(&y, 256 * sizeof(int));
  scale<<<4, 64>>>(y, 3, count > 1 ? words[1][0] : 0);
  return hipDeviceSynchronize();
}
