// The least that a file with a kernel costs.
#include <hip/hip_runtime.h>

extern "C" __global__ void scale(float* x, float factor) { x[blockIdx.x * blockDim.x + threadIdx.x] *= factor; }
