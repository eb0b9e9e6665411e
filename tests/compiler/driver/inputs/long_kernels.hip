#include <hip/hip_runtime.h>

namespace {

constexpr int kRounds = 12, kTerms = 60, kMostThreads = 64;

__host__ __device__ int place(int thread, int round) { return (thread * thread + 7 * round) % kMostThreads; }

__host__ __device__ int step(int sum, int value, int round) {
  for (int bits = value; bits % 2 != 0; bits /= 2) sum += round;
  return sum % 3 == 0 ? sum + value : sum ^ value;
}

__host__ __device__ float sum_terms(float x) {
  float sum = 0;
#pragma unroll
  for (int k = 1; k <= kTerms; ++k) sum += expf(x / k) * cosf(0.01F * k);
  return sum;
}

}  // namespace

/// Gathers, scatters and short loops, on both sides of a barrier, in whole waves.
__global__ void rounds(int* out) {
  __shared__ short table[kMostThreads];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (int i = thread; i < kMostThreads; i += blockDim.x * blockDim.y) table[i] = 3 * i + __any(i < 0);
  int sum = thread;
#pragma unroll
  for (int round = 0; round < kRounds; ++round) {
    if (round % 6 == 0) __syncthreads();
    sum = step(sum, table[place(thread, round)], round);
    out[(thread ^ round) * kRounds + round] = sum;
  }
}

__global__ void series(float* x) { x[threadIdx.x] = sum_terms(x[threadIdx.x]); }

int main() {
  int* out = nullptr;
  float* x = nullptr;
  if (hipMallocManaged(&out, sizeof(int) * kMostThreads * kRounds) || hipMallocManaged(&x, sizeof(float) * 8)) return 2;
  for (const dim3 block : {dim3(64), dim3(7, 7)}) {
    rounds<<<1, block>>>(out);
    if (hipDeviceSynchronize() != hipSuccess) return 2;
    for (int thread = 0; thread < static_cast<int>(block.x * block.y); ++thread) {
      for (int round = 0, sum = thread; round < kRounds; ++round) {
        sum = step(sum, 3 * place(thread, round), round);
        if (out[(thread ^ round) * kRounds + round] != sum) return 1;
      }
    }
  }
  for (int i = 0; i < 8; ++i) x[i] = 0.5F * i;
  series<<<1, 8>>>(x);
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  for (int i = 0; i < 8; ++i) {
    if (!(std::abs(x[i] / sum_terms(0.5F * i) - 1) < 1e-5F)) return 1;
  }
}
