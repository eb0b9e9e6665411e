#include <hip/hip_runtime.h>

__device__ int elsewhere();

__global__ void kernel(int* out) {
#if MISTAKE == 1
  *out = undeclared;
#elif MISTAKE == 2
  out[0] = __builtin_amdgcn_s_getreg(1);
  asm volatile("s_sethalt 1");
  out[1] = elsewhere();
#elif MISTAKE == 3
  volatile char large[300000];
  large[*out] = 1;
  *out = large[1];
#else
  int unused = 0;
  out[out[__builtin_amdgcn_workitem_id_x()]] = 1;
#endif
}
