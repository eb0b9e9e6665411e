// A long formula, as a generator of chemical rates writes it.
#include <hip/hip_runtime.h>

#include "repeat.hpp"

extern "C" __global__ void rates(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = in[i];
  float sum = 0;
#define TERM(n) sum += n % 4 == 0 ? sinf(x * n) : n % 4 == 1 ? logf(x + n) : expf(sum / n - x);
  REPEAT(TERM)
  out[i] = sum;
}
