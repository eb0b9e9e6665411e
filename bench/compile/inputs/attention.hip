// An unrolled kernel over a shared tile of halves.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

extern "C" __global__ void scores(const __half* keys, float* rows) {
  __shared__ __half tile[64][64];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) tile[i / 64][i % 64] = keys[i];
  __syncthreads();
  float* row = rows + threadIdx.x * 64;
  float query[16], score[64];
  for (int d = 0; d < 16; ++d) query[d] = row[d];
#pragma unroll
  for (int j = 0; j < 64; ++j) {
    float sum = 0;
    for (int d = 0; d < 16; ++d) sum += query[d] * float(tile[j][threadIdx.x % 4 * 16 + d]);
    score[j] = sum + __shfl_xor(sum, 1);
  }
  for (int j = 0; j < 64; ++j) row[j] = score[j];
}
