// A long switch, as in an interpreter.
#include <hip/hip_runtime.h>

#include "repeat.hpp"

extern "C" __global__ void interpret(const int* codes, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
#define CASE(n) \
  case n: x = x * n + in[i + n]; break;
  switch (codes[i]) { REPEAT(CASE) }
  out[i] = x;
}
