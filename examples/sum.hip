// Adds up 256 ones in the shared memory of one block.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void sum(const float* x, float* total) {
  __shared__ float partial[256];
  partial[threadIdx.x] = x[threadIdx.x];  // line 10
  for (unsigned step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];  // line 13
  }
  if (threadIdx.x == 0) *total = partial[0];
}

void check(hipError_t error) {
  if (error != hipSuccess) std::exit(EXIT_FAILURE);
}

int main() {
  const std::vector<float> ones(256, 1);
  float *x, *total, result;
  check(hipMalloc(&x, ones.size() * sizeof(float)));  // line 25
  check(hipMalloc(&total, sizeof(float)));
  check(hipMemcpy(x, ones.data(), ones.size() * sizeof(float), hipMemcpyHostToDevice));
  sum<<<1, 256>>>(x, total);
  check(hipGetLastError());
  check(hipMemcpy(&result, total, sizeof(float), hipMemcpyDeviceToHost));
  std::printf("total = %g\n", result);
  check(hipFree(x));
  check(hipFree(total));
}
