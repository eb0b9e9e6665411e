// Kernels whose threads work together in shared memory, beside loops that have no need to.
#include "forms.hpp"

namespace rukh::bench {
namespace {

constexpr int kSide = 16;

dim3 whole_blocks(Sizes s) { return s.count / kBlock; }

const Idioms kTiles{
    twins<float>(
        "sum of each block by a tree", kBlock, whole_blocks,
        [](const float* a, const float*, float* out, Sizes) {
          __shared__ float sums[kBlock];
          const unsigned t = threadIdx.x;
          sums[t] = a[blockIdx.x * blockDim.x + t];
          for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
            __syncthreads();
            if (t < step) sums[t] += sums[t + step];
          }
          if (t == 0) out[blockIdx.x] = sums[0];
        },
        [](const float* a, const float*, float* out, Sizes s) {
          for (unsigned block = 0; block < s.count / kBlock; ++block) {
            float sum = 0;
            for (unsigned t = 0; t < kBlock; ++t) sum += a[block * kBlock + t];
            out[block] = sum;
          }
        }),
    twins<float>(
        "scan of each block by doubling", kBlock, whole_blocks,
        [](const float* a, const float*, float* out, Sizes) {
          __shared__ float sums[kBlock];
          const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
          sums[t] = a[i];
          for (unsigned step = 1; step < blockDim.x; step *= 2) {
            __syncthreads();
            const float before = t >= step ? sums[t - step] : 0;
            __syncthreads();
            sums[t] += before;
          }
          out[i] = sums[t];
        },
        [](const float* a, const float*, float* out, Sizes s) {
          for (unsigned block = 0; block < s.count / kBlock; ++block) {
            float sum = 0;
            for (unsigned i = block * kBlock; i < (block + 1) * kBlock; ++i) out[i] = sum += a[i];
          }
        }),
    twins<float>(
        "wavelet of each block", kBlock / 2, whole_blocks,
        [](const float* a, const float*, float* out, Sizes) {
          __shared__ float x[kBlock];
          const unsigned t = threadIdx.x, first = blockIdx.x * kBlock;
          x[t] = a[first + t];
          x[t + blockDim.x] = a[first + t + blockDim.x];
          for (unsigned pairs = blockDim.x, step = 1; pairs > 0; pairs /= 2, step *= 2) {
            __syncthreads();
            if (t >= pairs) continue;
            const float left = x[2 * step * t], right = x[2 * step * t + step];
            x[2 * step * t] = left + right;
            x[2 * step * t + step] = left - right;
          }
          __syncthreads();
          out[first + t] = x[t];
          out[first + t + blockDim.x] = x[t + blockDim.x];
        },
        [](const float* a, const float*, float* out, Sizes s) {
          for (unsigned block = 0; block < s.count / kBlock; ++block) {
            float* x = std::copy_n(a + block * kBlock, kBlock, out + block * kBlock) - kBlock;
            for (unsigned step = 1; step < kBlock; step *= 2) {
              for (unsigned i = 0; i < kBlock; i += 2 * step) {
                const float left = x[i], right = x[i + step];
                x[i] = left + right;
                x[i + step] = left - right;
              }
            }
          }
        }),
    twins<int>(
        "bitonic sort of each block", kBlock / 2, whole_blocks,
        [](const int* a, const int*, int* out, Sizes) {
          __shared__ int keys[kBlock];
          const unsigned t = threadIdx.x, first = blockIdx.x * kBlock;
          for (unsigned i = t; i < kBlock; i += blockDim.x) keys[i] = a[first + i];
          for (unsigned size = 2; size <= 2 * blockDim.x; size *= 2) {
            for (unsigned step = size / 2; step > 0; step /= 2) {
              __syncthreads();
              const unsigned i = 2 * t - (t & (step - 1));
              const int left = keys[i], right = keys[i + step];
              if ((left > right) != ((i & size) == 0)) continue;
              keys[i] = right;
              keys[i + step] = left;
            }
          }
          __syncthreads();
          for (unsigned i = t; i < kBlock; i += blockDim.x) out[first + i] = keys[i];
        },
        [](const int* a, const int*, int* out, Sizes s) {
          for (unsigned first = 0; first + kBlock <= unsigned(s.count); first += kBlock)
            std::sort(out + first, std::copy_n(a + first, kBlock, out + first));
        }),
    twins<float>(
        "transpose of each tile", {kSide, kSide}, whole_blocks,
        [](const float* a, const float*, float* out, Sizes) {
          __shared__ float tile[kSide][kSide + 1];
          const unsigned i = blockIdx.x * kBlock + threadIdx.y * kSide + threadIdx.x;
          tile[threadIdx.y][threadIdx.x] = a[i];
          __syncthreads();
          out[i] = tile[threadIdx.x][threadIdx.y];
        },
        [](const float* a, const float*, float* out, Sizes s) {
          for (unsigned first = 0; first + kBlock <= unsigned(s.count); first += kBlock) {
            for (int y = 0; y < kSide; ++y) {
              for (int x = 0; x < kSide; ++x) out[first + y * kSide + x] = a[first + x * kSide + y];
            }
          }
        }),
    twins<int>(
        "wavefront in each tile", kSide, whole_blocks,
        [](const int* a, const int*, int* out, Sizes) {
          __shared__ int best[kSide + 1][kSide + 1];
          const int x = threadIdx.x + 1, first = blockIdx.x * kBlock;
          best[x][0] = best[0][x] = 0;
          for (int y = 0; y < kSide; ++y) best[y + 1][x] = a[first + y * kSide + x - 1];
          for (int diagonal = 2; diagonal <= 2 * kSide; ++diagonal) {
            __syncthreads();
            if (const int y = diagonal - x; y >= 1 && y <= kSide) best[y][x] += max(best[y - 1][x], best[y][x - 1]);
          }
          __syncthreads();
          for (int y = 0; y < kSide; ++y) out[first + y * kSide + x - 1] = best[y + 1][x];
        },
        [](const int* a, const int*, int* out, Sizes s) {
          for (unsigned first = 0; first + kBlock <= unsigned(s.count); first += kBlock) {
            for (int y = 0; y < kSide; ++y) {
              for (int x = 0, left = 0; x < kSide; ++x) {
                const unsigned i = first + y * kSide + x;
                out[i] = left = a[i] + std::max(y == 0 ? 0 : out[i - kSide], left);
              }
            }
          }
        }),
};

}  // namespace
}  // namespace rukh::bench
