// Succeeds if its kernel runs with the 64 lanes of the GPU that GPU_TARGETS names.
#include <hip/hip_runtime.h>

__device__ unsigned lanes;

__global__ void count_lanes() { atomicMax(&lanes, __popcll(__ballot(1))); }

int main() {
  unsigned result = 0;
  count_lanes<<<1, 128>>>();
  return hipMemcpyFromSymbol(&result, HIP_SYMBOL(lanes), sizeof result) != hipSuccess || result != 64;
}
