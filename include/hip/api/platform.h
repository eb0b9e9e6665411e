// The macros by which a program learns its platform, its compiler pass and what its device can do.
#pragma once

#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__ 1
#endif

#if defined(__HIP__) && !defined(__HIPCC__)
#define __HIPCC__ 1
#endif

#if defined(__clang__) && defined(__HIP__)
#define __HIP_CLANG_ONLY__ 1
#else
#define __HIP_CLANG_ONLY__ 0
#endif

#define HIP_PUBLIC_API __attribute__((visibility("default")))
#define HIP_INTERNAL_EXPORTED_API __attribute__((visibility("default")))
#define GENERIC_GRID_LAUNCH 1
#define USE_PEER_NON_UNIFIED 1

// Each of these is 1 in the device pass and 0 in the host pass.
#if defined(__HIP_DEVICE_COMPILE__)
#define __RUKH_ON_DEVICE 1
#else
#define __RUKH_ON_DEVICE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_DOUBLES__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_VOTE__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_BALLOT__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ __RUKH_ON_DEVICE
#define __HIP_ARCH_HAS_3DGRID__ __RUKH_ON_DEVICE

#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ 0
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 0
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0
