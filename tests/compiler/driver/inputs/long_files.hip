#include <hip/hip_runtime.h>

#include <utility>

namespace {

constexpr int kThreads = 64;
using Steps = std::make_index_sequence<250>;

template <size_t... step>
__host__ __device__ __forceinline__ unsigned mix(unsigned x, std::index_sequence<step...>) {
  ((x = (x ^ x >> 7) + step), ...);
  return x;
}

__host__ __device__ __forceinline__ unsigned mix(unsigned x) {
  return mix(mix(mix(mix(mix(x, Steps()), Steps()), Steps()), Steps()), Steps());
}

}  // namespace

__global__ void mixed(unsigned* x) { x[threadIdx.x] = mix(x[threadIdx.x] + __any(x == nullptr)); }

int main() {
  unsigned* x = nullptr;
  if (hipMallocManaged(&x, sizeof(*x) * kThreads) != hipSuccess) return 2;
  for (int i = 0; i < kThreads; ++i) x[i] = 2 * i;
  mixed<<<1, kThreads>>>(x);
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  for (int i = 0; i < kThreads; ++i) {
    if (x[i] != mix(2 * i)) return 1;
  }
}
