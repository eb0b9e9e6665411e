/* The C library's functions that kernels may call, clocks, and loads. Clang adds malloc and the math. */
#ifndef HIP_AMD_DETAIL_DEVICE_LIBC_H
#define HIP_AMD_DETAIL_DEVICE_LIBC_H

#include <hip/api/standard_types.h>
#include <hip/api/vector_types.h>

extern "C" {
__device__ int printf(const char* format, ...);
__device__ void __assert_fail(const char* condition, const char* file, unsigned line, const char* function);
}

__attribute__((noreturn)) __HIP_DEVICE_FN void abort() { __builtin_trap(); }

#ifdef NDEBUG
#define __hip_assert(condition) ((void)0)
#else
#define __hip_assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

/* The start of the block's dynamic shared memory. */
__HIP_DEVICE_FN void* __get_dynamicgroupbaseptr() {
  extern __shared__ char __hip_dynamic_shared[];
  return __hip_dynamic_shared;
}
__HIP_DEVICE_FN void* __amdgcn_get_dynamicgroupbaseptr() { return __get_dynamicgroupbaseptr(); }

__HIP_DEVICE_FN void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__HIP_DEVICE_FN void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

/* Ticks at hipDeviceAttributeClockRate. */
__HIP_DEVICE_FN long long __clock64() { return static_cast<long long>(__builtin_readcyclecounter()); }
__HIP_DEVICE_FN long long __clock() { return __clock64(); }
__HIP_DEVICE_FN long long clock64() { return __clock64(); }
__HIP_DEVICE_FN long long clock() { return __clock64(); }
/* Ticks at hipDeviceAttributeWallClockRate. */
__HIP_DEVICE_FN long long wall_clock64() { return static_cast<long long>(__builtin_readsteadycounter()); }

template <class T>
__HIP_DEVICE_FN T __ldg(const T* address) {
  return *address;
}

#endif
