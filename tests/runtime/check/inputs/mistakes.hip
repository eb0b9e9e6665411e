// A million overruns at one line, then a race, and then an exit status of its own. An argument asks for a store
// to the host's memory instead, and "crash" for a crash after it.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void overrun(int* y) { y[1 + blockIdx.x * blockDim.x + threadIdx.x] = 1; }

__global__ void collide(int* y) { *y = threadIdx.x; }

int main(int count, char** words) {
  if (count > 1) {
    int host[2]{};
    overrun<<<1, 1>>>(host);
    hipDeviceSynchronize();
    return words[1][0] == 'c' ? *reinterpret_cast<volatile int*>(64) : host[1];
  }
  int* y;
  if (hipMalloc(&y, sizeof(int)) != hipSuccess) return 2;
  overrun<<<1000, 1000>>>(y);
  collide<<<1, 2>>>(y);
  hipDeviceSynchronize();
  std::puts("the end");
  return 3;
}
