// Each line of the kernel is an error in ROCm 7.
#include <hip/hip_runtime.h>

__global__ void kernel(float* x) {
  x[0] = __AMDGCN_WAVEFRONT_SIZE;
  x[1] = __AMDGCN_WAVEFRONT_SIZE__;
  [[maybe_unused]] constexpr int kLanes = warpSize;
  x[2] = __reduce_add_sync(~0ull, x[2]);
}
