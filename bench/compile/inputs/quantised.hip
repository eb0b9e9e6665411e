// Products of matrices of four-bit weights, unrolled, for several sizes of tile.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

struct Weights {
  __half scale;
  unsigned char nibbles[16];
};

template <int rows, int columns>
__global__ void product(const Weights* a, const __half* b, __half* c, int depth) {
  __shared__ __half tile[columns][32 * 32];
  float sums[rows][columns] = {};
  for (int k = 0; k < depth; k += 32) {
#pragma unroll
    for (int j = 0; j < columns; ++j) {
      for (int i = threadIdx.x; i < 32 * 32; i += 32) tile[j][i] = b[((blockIdx.y * columns + j) * depth + k) * 32 + i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const Weights& weights = a[(blockIdx.x * rows + i) * depth + k + threadIdx.x];
#pragma unroll
      for (int j = 0; j < columns; ++j) {
        const __half* values = &tile[j][threadIdx.x * 32];
        float sum = 0;
#pragma unroll
        for (int n = 0; n < 16; ++n) {
          sum += static_cast<float>((weights.nibbles[n] & 15) - 8) * static_cast<float>(values[n]);
          sum += static_cast<float>((weights.nibbles[n] >> 4) - 8) * static_cast<float>(values[n + 16]);
        }
        sums[i][j] += sum * static_cast<float>(weights.scale);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0; n < rows * columns; ++n) {
    float sum = sums[n / columns][n % columns];
    for (int distance = 16; distance != 0; distance /= 2) sum += __shfl_xor(sum, distance);
    if (threadIdx.x == 0) c[(blockIdx.x * gridDim.y + blockIdx.y) * rows * columns + n] = sum;
  }
}

using Product = void (*)(const Weights*, const __half*, __half*, int);
Product products[] = {product<1, 1>, product<1, 4>, product<2, 2>, product<2, 8>, product<4, 4>, product<4, 8>};
