// A long run of loads and stores, some consecutive and some not.
#include <hip/hip_runtime.h>

#include "repeat.hpp"

extern "C" __global__ void moves(const float* in, const int* places, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int place = places[i];
#define MOVE(n) out[n * count + i] = in[n * count + (n % 4 == 0 ? place : i)] * n;
  REPEAT(MOVE)
}
