/* HIP's function and variable qualifiers. They vanish under a compiler that is not in HIP mode. */
#ifndef HIP_API_QUALIFIERS_H
#define HIP_API_QUALIFIERS_H

#if defined(__clang__) && defined(__HIP__)

#ifndef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#endif

/* __noinline__ is a keyword in HIP mode. */
#define __forceinline__ inline __attribute__((always_inline))

#define __HIP_BOUNDS_1(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __HIP_BOUNDS_2(threads, waves) \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(waves)))
#define __HIP_BOUNDS_PICK(a, b, form, ...) form
/* __launch_bounds__(most threads in a block[, least waves in an execution unit]) */
#define __launch_bounds__(...) __HIP_BOUNDS_PICK(__VA_ARGS__, __HIP_BOUNDS_2, __HIP_BOUNDS_1, )(__VA_ARGS__)

#else

#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __forceinline__ inline
#define __launch_bounds__(...)
/* No macro can stand for __noinline__ here: standard libraries use that word as the name of an attribute. */

#endif

#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

/* How these headers declare their own functions: inlined even at -O0, and stepped over by a debugger. */
#define __HIP_DEVICE_FN __device__ inline __attribute__((always_inline, nodebug))
#if defined(__clang__) && defined(__HIP__)
#define __HIP_FN __host__ __device__ inline __attribute__((always_inline, nodebug))
#elif defined(__cplusplus)
#define __HIP_FN inline
#else
#define __HIP_FN static inline
#endif

/* For the functions of textures and surfaces. Clang defines that macro for the GPUs that have none. */
#if defined(__HIP_NO_IMAGE_SUPPORT) && defined(__HIP_DEVICE_COMPILE__)
#define __HIP_IMAGE_FN \
  __attribute__((unavailable("this GPU has no textures or surfaces; test __HIP_NO_IMAGE_SUPPORT"))) __HIP_DEVICE_FN
#else
#define __HIP_IMAGE_FN __HIP_DEVICE_FN
#endif

/* Marks a function that gives the documented value where AMD's does not, and warns at each call. */
#ifdef __clang__
#define __HIP_WRONG_ON_AMD(fault) \
  __attribute__((diagnose_if(1, "Rukh gives the documented result, but in ROCm 6.3 this " fault, "warning")))
#else
#define __HIP_WRONG_ON_AMD(fault)
#endif

#endif
