// A kernel that needs more registers than a thread has in the largest blocks on NVIDIA.
#include <hip/hip_runtime.h>

#include "runtime/kernels.hpp"

__constant__ std::uint64_t stir_term;

const void* stir_term_symbol() { return &stir_term; }

__global__ void stir(std::uint64_t* x, int rounds) {
  std::uint64_t values[kStirredValues];
  std::uint64_t& mine = x[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll
  for (int i = 0; i < kStirredValues; ++i) values[i] = mine + i;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < kStirredValues; ++i) values[i] ^= values[(i + 1) % kStirredValues] + stir_term;
  }
  mine = values[kStirredValues - 1];
}
