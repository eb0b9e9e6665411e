// Kernels whose lanes work together within a wave, beside loops that have no need to.
#include "forms.hpp"

namespace rukh::bench {
namespace {

constexpr int kWave = warpSize;

dim3 blocks_of_waves(Sizes s) { return s.count / kBlock; }
__host__ __device__ int threads_in_waves(Sizes s) { return s.count / kBlock * kBlock; }

const Idioms kWaves{
    twins<double>(
        "sum of each wave by shuffles", kBlock, blocks_of_waves,
        [](const double* a, const double*, double* out, Sizes) {
          const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
          double sum = a[i];
          for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
          if (threadIdx.x % warpSize == 0) out[i / warpSize] = sum;
        },
        [](const double* a, const double*, double* out, Sizes s) {
          for (int wave = 0; wave < threads_in_waves(s) / kWave; ++wave) {
            double sum = 0;
            for (int lane = 0; lane < kWave; ++lane) sum += a[wave * kWave + lane];
            out[wave] = sum;
          }
        }),
    twins<float>(
        "scan of each wave in a column", dim3(1, kBlock), blocks_of_waves,
        [](const float* a, const float*, float* out, Sizes) {
          __shared__ float sums[kBlock];
          const unsigned t = threadIdx.y, i = blockIdx.x * blockDim.y + t;
          sums[t] = a[i];
          for (unsigned step = blockDim.x; step < warpSize; step *= 2) {
            if (t % warpSize >= step) sums[t] += sums[t - step];
            __builtin_amdgcn_wave_barrier();
          }
          out[i] = sums[t];
        },
        [](const float* a, const float*, float* out, Sizes s) {
          for (int first = 0; first < threads_in_waves(s); first += kWave) {
            float sum = 0;
            for (int i = first; i < first + kWave; ++i) out[i] = sum += a[i];
          }
        }),
};

}  // namespace
}  // namespace rukh::bench
