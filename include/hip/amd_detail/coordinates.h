/* Where a thread is: threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#ifndef HIP_AMD_DETAIL_COORDINATES_H
#define HIP_AMD_DETAIL_COORDINATES_H

#include <hip/api/dim3.h>
#include <hip/api/qualifiers.h>

extern "C" {
__device__ __attribute__((const)) size_t __ockl_get_local_id(unsigned axis);
__device__ __attribute__((const)) size_t __ockl_get_group_id(unsigned axis);
__device__ __attribute__((const)) size_t __ockl_get_local_size(unsigned axis);
__device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned axis);
__device__ unsigned __rukh_multiprocessor();
}

/* x, y and z are properties: reading one calls its getter, and yields a plain unsigned. */
#define __HIP_AXIS(name, query, axis)                     \
  __declspec(property(get = __get_##name)) unsigned name; \
  static __HIP_DEVICE_FN unsigned __get_##name() { return static_cast<unsigned>(query(axis)); }
#define __HIP_COORDINATES(variable, query)                          \
  struct __hip_builtin_##variable##_t {                             \
    __HIP_AXIS(x, query, 0)                                         \
    __HIP_AXIS(y, query, 1)                                         \
    __HIP_AXIS(z, query, 2)                                         \
    __HIP_DEVICE_FN operator dim3() const { return dim3(x, y, z); } \
  };                                                                \
  static constexpr __hip_builtin_##variable##_t variable {}
__HIP_COORDINATES(threadIdx, __ockl_get_local_id);
__HIP_COORDINATES(blockIdx, __ockl_get_group_id);
__HIP_COORDINATES(blockDim, __ockl_get_local_size);
__HIP_COORDINATES(gridDim, __ockl_get_num_groups);
#undef __HIP_COORDINATES
#undef __HIP_AXIS

#define hipThreadIdx_x (__hip_builtin_threadIdx_t::__get_x())
#define hipThreadIdx_y (__hip_builtin_threadIdx_t::__get_y())
#define hipThreadIdx_z (__hip_builtin_threadIdx_t::__get_z())
#define hipBlockIdx_x (__hip_builtin_blockIdx_t::__get_x())
#define hipBlockIdx_y (__hip_builtin_blockIdx_t::__get_y())
#define hipBlockIdx_z (__hip_builtin_blockIdx_t::__get_z())
#define hipBlockDim_x (__hip_builtin_blockDim_t::__get_x())
#define hipBlockDim_y (__hip_builtin_blockDim_t::__get_y())
#define hipBlockDim_z (__hip_builtin_blockDim_t::__get_z())
#define hipGridDim_x (__hip_builtin_gridDim_t::__get_x())
#define hipGridDim_y (__hip_builtin_gridDim_t::__get_y())
#define hipGridDim_z (__hip_builtin_gridDim_t::__get_z())

/* The number of the multiprocessor that runs the block. */
__HIP_DEVICE_FN unsigned __smid() { return __rukh_multiprocessor(); }

#if HIP_VERSION_MAJOR >= 7
/* No constant expression, although the optimiser knows its value. */
struct __hip_builtin_warpSize_t {
  __HIP_DEVICE_FN operator int() const noexcept { return int(__builtin_amdgcn_wavefrontsize()); }
};
static constexpr __hip_builtin_warpSize_t warpSize{};
/* What a wave may have, as far as is known when a file is parsed. */
#define __RUKH_MOST_LANES 64
#else
static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;
#define __RUKH_MOST_LANES __AMDGCN_WAVEFRONT_SIZE
#endif

#endif
