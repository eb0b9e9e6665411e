// The code object that soak.hip loads and unloads.
#include <hip/hip_runtime.h>

extern "C" __global__ void negate(double* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = -x[i];
}
