/* OCP's 4-bit floating type, alone and in twos and fours. A byte holds two, the first in its low half. */
#pragma once

#include <hip/amd_detail/tiny_float.h>

typedef enum __hip_fp4_interpretation_t { __HIP_E2M1 = 0 } __hip_fp4_interpretation_t;

typedef unsigned char __hip_fp4_storage_t;
typedef unsigned char __hip_fp4x2_storage_t;
typedef unsigned short __hip_fp4x4_storage_t;

#ifdef __cplusplus

namespace __hip {
__HIP_FN TinyFormat format_of(__hip_fp4_interpretation_t) { return {2, 1}; }
}  // namespace __hip

__HIP_TINY_TYPES(fp4, e2m1, 2, 1)
__HIP_TINY_CONVERSIONS(fp4)

#endif
