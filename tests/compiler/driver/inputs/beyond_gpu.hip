// What some GPUs have and others lack. Each macro chooses one kernel.
#define THREAD __builtin_amdgcn_workitem_id_x()

#ifdef SHARED
__attribute__((device, noinline)) float through_more(float x, int at) {
  __attribute__((shared)) float more[SHARED - 10000];
  more[THREAD] = x;
  return more[at];
}

__attribute__((global)) void stage(float* data, int at) {
  __attribute__((shared)) float tile[10000];
  tile[THREAD] = data[THREAD];
  data[THREAD] = through_more(tile[at], at);
}
#endif

#ifdef PRIVATE
__attribute__((global)) void keep(float* data, int at) {
  volatile float own[PRIVATE];
  own[THREAD] = data[THREAD];
  data[THREAD] = own[at];
}
#endif

#ifdef CONTROL
__attribute__((global)) void carry(int* data) {
  data[THREAD] += __builtin_amdgcn_update_dpp(0, data[THREAD], 0x111, 0xf, 0xf, false);
  data[THREAD] += __builtin_amdgcn_update_dpp(0, data[THREAD], CONTROL, 0xf, 0xf, false);
}
#endif

#ifdef BY_HAND
extern "C" __attribute__((device)) int other_half(int) __asm("llvm.amdgcn.permlane64.i32");

__attribute__((global)) void swap(int* data) { data[THREAD] = other_half(data[THREAD]); }

// As in Composable Kernel, this operand is constant only once it is optimised.
extern "C" __attribute__((device)) void rest(int) __asm("llvm.amdgcn.s.sleep");
__attribute__((device)) void rest_for(int time) { rest(time); }
__attribute__((global)) void swap_later(int* data) { rest_for(1), data[THREAD] = other_half(data[THREAD]); }
#endif

#ifdef UNREACHED
__attribute__((device)) int carry_if(bool wide, int x) {
  __attribute__((shared)) int tile[20000];
  if (!wide) return x;
  tile[THREAD] = __builtin_amdgcn_update_dpp(0, x, 0x142, 0xa, 0xf, false);
  return tile[x];
}

__attribute__((global)) void narrow(int* data) { data[THREAD] = carry_if(false, data[THREAD]); }
#endif

#ifdef HEADERS
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

template <class T>
__host__ __device__ float rounded(float x) {
  return T(x);
}

float on_host(float x) { return rounded<__hip_fp8_e4m3>(x) + rounded<__hip_fp8_e4m3_fnuz>(x); }

/// As programs define it for ROCm 6.
template <class T>
__device__ T __shfl_up_sync(unsigned, T value, unsigned delta) {
  return __shfl_up(value, delta);
}

__global__ void use(float* data, [[maybe_unused]] hipTextureObject_t texture) { *data = HEADERS; }
#endif
