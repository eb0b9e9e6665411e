#include <hip/hip_runtime.h>

#include <utility>

namespace {

constexpr int kThreads = 64;
using Steps = std::make_index_sequence<250>;

/// Products of 64 bits are among the dearest things in vector code.
template <size_t... step>
__host__ __device__ uint64_t mix(uint64_t x, std::index_sequence<step...>) {
  ((x *= x * (x + step) + 1), ...);
  return x;
}

}  // namespace

__global__ void mixed(uint64_t* x) { x[threadIdx.x] = mix(x[threadIdx.x] + __any(x == nullptr), Steps()); }

int main() {
  uint64_t* x = nullptr;
  if (hipMallocManaged(&x, sizeof(*x) * kThreads) != hipSuccess) return 2;
  for (int i = 0; i < kThreads; ++i) x[i] = 2 * i;
  mixed<<<1, kThreads>>>(x);
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  for (int i = 0; i < kThreads; ++i) {
    if (x[i] != mix(2 * i, Steps())) return 1;
  }
}
