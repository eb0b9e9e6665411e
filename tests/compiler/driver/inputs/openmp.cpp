#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void count(int* counts) {
  atomicAdd(&counts[0], 1);
  counts[1] = warpSize;
}

int main() {
  int* counts = nullptr;
  if (hipMallocManaged(&counts, 2 * sizeof(int)) != hipSuccess) return 1;
  counts[0] = 0;
#pragma omp parallel for
  for (int i = 0; i < 4; ++i) count<<<1, 64>>>(counts);
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("%d threads in waves of %d\n", counts[0], counts[1]);
  return hipFree(counts);
}
