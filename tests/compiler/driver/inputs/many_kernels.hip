#include <hip/hip_runtime.h>

#include <utility>

namespace {

constexpr int kThreads = 64, kKernels = 24;

__device__ int counts[kThreads];

template <int step>
__global__ void add(int* out) {
  int& count = counts[threadIdx.x * (2 * step + 1) % kThreads];
  out[threadIdx.x] = count += static_cast<int>(static_cast<__bf16>(step + 1e-30 * count));
}

template <int... step>
void add_all(int* out, std::integer_sequence<int, step...>) {
  ((add<step><<<1, kThreads>>>(out)), ...);
}

}  // namespace

int RUN() {
  int* out = nullptr;
  if (hipMallocManaged(&out, sizeof(int) * kThreads) != hipSuccess) return 2;
  add_all(out, std::make_integer_sequence<int, kKernels>());
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  for (int i = 0; i < kThreads; ++i) {
    if (out[i] != kKernels * (kKernels - 1) / 2) return 1;
  }
  return 0;
}
