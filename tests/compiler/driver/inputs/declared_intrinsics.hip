#include <hip/hip_runtime.h>

#if __has_builtin(__builtin_amdgcn_s_getreg)
#error "hipcc refuses this builtin"
#endif

__device__ unsigned unreached() { return __builtin_amdgcn_s_getreg(1); }

__device__ float removed(float) __asm("llvm.amdgcn.buffer.load.f32");
__device__ void mistyped(int, int) __asm("llvm.amdgcn.s.sleep");

__global__ void declared([[maybe_unused]] float* data) {
#ifdef WRONG
  *data = removed(*data);
  mistyped(1, 2);
#endif
}
