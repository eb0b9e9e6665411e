#include <hip/hip_runtime.h>

__global__ void tile(const float* in, float* out) {
  float sum = 0;
#pragma unroll
  for (int row = 0; row < 64; ++row) {
#pragma unroll
    for (int column = 0; column < 8; ++column) sum += in[threadIdx.x + 64 * (row * 8 + column)];
  }
  out[threadIdx.x] = sum;
}
