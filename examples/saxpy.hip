// Computes y = 2 x + y on the device, and prints the last element.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorName(error));
  std::exit(EXIT_FAILURE);
}

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1000;
  const size_t bytes = n * sizeof(float);
  std::vector<float> host(n);
  std::iota(host.begin(), host.end(), 0.0f);

  float *x, *y;
  check(hipMalloc(&x, bytes));
  check(hipMalloc(&y, bytes));
  check(hipMemcpy(x, host.data(), bytes, hipMemcpyHostToDevice));
  check(hipMemcpy(y, host.data(), bytes, hipMemcpyHostToDevice));
  saxpy<<<(n + 255) / 256, 256>>>(n, 2, x, y);
  check(hipGetLastError());
  check(hipMemcpy(host.data(), y, bytes, hipMemcpyDeviceToHost));
  std::printf("y[999] = %g\n", host[999]);
  check(hipFree(x));
  check(hipFree(y));
}
