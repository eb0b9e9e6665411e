/* All of HIP that a program gets by default: the host API and, in HIP mode, the kernel language. */
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_RUNTIME_H

#ifndef __HIPCC_RTC__
/* Programs written for ROCm count on getting these from here. */
#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <thread>
#endif

#include <hip/hip_runtime_api.h>
#endif

#include <hip/amd_detail/host_defines.h>
#include <hip/amd_detail/launch.h>
#include <hip/hip_common.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

#if defined(__clang__) && defined(__HIP__)
#include <hip/amd_detail/atomics.h>
#include <hip/amd_detail/barriers.h>
#include <hip/amd_detail/conversions.h>
#include <hip/amd_detail/coordinates.h>
#include <hip/amd_detail/device_libc.h>
#include <hip/amd_detail/device_library.h>
#include <hip/amd_detail/integer_intrinsics.h>
#include <hip/amd_detail/wave.h>
#include <hip/amd_detail/wave_sync.h>
#ifndef __HIPCC_RTC__ /* which includes them for a source that uses them */
#include <hip/amd_detail/surface_functions.h>
#include <hip/amd_detail/texture_functions.h>
#endif
#endif

#endif
