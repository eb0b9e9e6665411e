// One tiled gemm, with AMD's MFMA, with its WMMA, or with nvcuda::wmma.
//
// A block computes 128 by 128 items of C, from slices of 32 columns of A and B in shared memory. Each of its four waves
// has 4 by 4 tiles of 16 by 16 sums in its registers.

#include "gemm.hpp"

#ifdef __NVCC__
#include <mma.h>
#else
#include <hip/hip_runtime.h>
#endif

namespace {

#if defined(__NVCC__)

#define GEMM gemm_by_cuda
namespace wmma = nvcuda::wmma;
constexpr int kWave = 32;
using Half = __half;
using Rows = wmma::fragment<wmma::matrix_a, 16, 16, 16, Half, wmma::row_major>;
using Columns = wmma::fragment<wmma::matrix_b, 16, 16, 16, Half, wmma::col_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

template <class Factor>
__device__ void load(Factor& factor, const Half* tile, int pitch) {
  wmma::load_matrix_sync(factor, tile, pitch);
}
__device__ void clear(Sums& c) { wmma::fill_fragment(c, 0); }
__device__ void multiply(Sums& c, const Rows& a, const Columns& b) { wmma::mma_sync(c, a, b, c); }
__device__ void store(float* tile, int pitch, const Sums& c) {
  wmma::store_matrix_sync(tile, c, pitch, wmma::mem_row_major);
}

#else

using Half = _Float16;
template <class T, int N>
using Vector [[clang::ext_vector_type(N)]] = T;

#ifdef WITH_MFMA
#define GEMM gemm_by_mfma
constexpr int kWave = 64, kItems = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
__device__ int row_of(int item) { return threadIdx.x % kWave / 16 * 4 + item; }
#else
#define GEMM gemm_by_wmma
constexpr int kWave = 32, kItems = 16;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
__device__ int row_of(int item) { return threadIdx.x % kWave / 16 + 2 * item; }
#endif

using Rows = Vector<Half, kItems>;
using Columns = Rows;
using Sums = Vector<float, 256 / kWave>;

__device__ void load(Rows& factor, const Half* tile, int pitch) {
  const Half* own = tile + threadIdx.x % 16 * pitch + threadIdx.x % kWave / 16 * kItems % 16;
  __builtin_memcpy(&factor, __builtin_assume_aligned(own, kItems == 4 ? 8 : 16), sizeof(factor));
}
__device__ void clear(Sums& c) { c = 0; }
__device__ void multiply(Sums& c, const Rows& a, const Columns& b) { c = MULTIPLY(a, b, c); }
__device__ void store(float* tile, int pitch, const Sums& c) {
  for (int item = 0; item < 256 / kWave; ++item) tile[row_of(item) * pitch + threadIdx.x % 16] = c[item];
}

#endif

constexpr int kThreads = 4 * kWave, kSlice = 32, kPitch = kSlice + 8, kTiles = 4;
constexpr int kInChunk = sizeof(uint4) / sizeof(Half), kChunksInRow = kSlice / kInChunk;

__device__ void copy_slice(Half (&to)[kGemmBlock][kPitch], const Half* from, int order) {
#pragma unroll
  for (int round = 0; round < kGemmBlock * kChunksInRow / kThreads; ++round) {
    const int chunk = round * kThreads + threadIdx.x, row = chunk / kChunksInRow,
              column = chunk % kChunksInRow * kInChunk;
    *reinterpret_cast<uint4*>(&to[row][column]) = *reinterpret_cast<const uint4*>(&from[row * order + column]);
  }
}

__global__ void __launch_bounds__(kThreads)
    gemm(const Half* __restrict__ a, const Half* __restrict__ b, float* __restrict__ c, int order) {
  __shared__ __attribute__((aligned(32))) Half a_slice[kGemmBlock][kPitch], b_slice[kGemmBlock][kPitch];
  const int wave = threadIdx.x / kWave, row = wave / 2 * 16 * kTiles, column = wave % 2 * 16 * kTiles;
  const int block_row = blockIdx.y * kGemmBlock, block_column = blockIdx.x * kGemmBlock;
  Sums sums[kTiles * kTiles];
#pragma unroll
  for (Sums& tile : sums) clear(tile);

  for (int first = 0; first < order; first += kSlice) {
    copy_slice(a_slice, a + block_row * order + first, order);
    copy_slice(b_slice, b + block_column * order + first, order);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kSlice; k += 16) {
      Rows rows[kTiles];
      Columns columns[kTiles];
#pragma unroll
      for (int i = 0; i < kTiles; ++i) {
        load(rows[i], &a_slice[row + 16 * i][k], kPitch);
        load(columns[i], &b_slice[column + 16 * i][k], kPitch);
      }
#pragma unroll
      for (int i = 0; i < kTiles * kTiles; ++i) multiply(sums[i], rows[i / kTiles], columns[i % kTiles]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < kTiles * kTiles; ++i)
    store(&c[(block_row + row + i / kTiles * 16) * order + block_column + column + i % kTiles * 16], order, sums[i]);
}

}  // namespace

void GEMM(const void* a, const void* b, float* c, int order) {
  const dim3 grid(order / kGemmBlock, order / kGemmBlock);
  gemm<<<grid, kThreads>>>(static_cast<const Half*>(a), static_cast<const Half*>(b), c, order);
}

#ifdef __NVCC__
extern "C" void wait_for_cuda() { cudaDeviceSynchronize(); }
#endif
