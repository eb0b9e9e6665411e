/* Memory fences and the barriers of a block. */
#ifndef HIP_AMD_DETAIL_BARRIERS_H
#define HIP_AMD_DETAIL_BARRIERS_H

#include <hip/api/qualifiers.h>

/* A barrier that counts the threads which pass true. */
extern "C" __device__ unsigned __rukh_barrier_count(bool vote);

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

__HIP_DEVICE_FN int __syncthreads_count(int predicate) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  const unsigned count = __rukh_barrier_count(predicate != 0);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  return int(count);
}
__HIP_DEVICE_FN int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
__HIP_DEVICE_FN int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

#endif
