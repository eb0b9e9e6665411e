/* Memory fences and the barriers of a block. */
#ifndef HIP_AMD_DETAIL_BARRIERS_H
#define HIP_AMD_DETAIL_BARRIERS_H

#include <hip/amd_detail/device_library.h>

__HIP_DEVICE_FN void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__HIP_DEVICE_FN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__HIP_DEVICE_FN void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__HIP_DEVICE_FN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* A barrier that orders memory only if `fences` is not 0. */
#define __CLK_LOCAL_MEM_FENCE 0x1
__HIP_DEVICE_FN void __barrier(int fences) { fences ? __syncthreads() : __builtin_amdgcn_s_barrier(); }
__HIP_DEVICE_FN void __work_group_barrier(unsigned fences) { __barrier(int(fences)); }
__HIP_DEVICE_FN void __named_sync() { __builtin_amdgcn_s_barrier(); }

#define __HIP_REDUCING_BARRIER(name, reduce)               \
  __HIP_DEVICE_FN int name(int predicate) {                \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    const int result = reduce(predicate != 0);             \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
    return result;                                         \
  }
__HIP_REDUCING_BARRIER(__syncthreads_count, __ockl_wgred_add_i32)
__HIP_REDUCING_BARRIER(__syncthreads_and, __ockl_wgred_and_i32)
__HIP_REDUCING_BARRIER(__syncthreads_or, __ockl_wgred_or_i32)
#undef __HIP_REDUCING_BARRIER

#endif
