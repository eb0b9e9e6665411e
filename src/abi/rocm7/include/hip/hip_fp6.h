/* OCP's two 6-bit floating types, alone and in twos and fours. Each number has a byte. */
#pragma once

#include <hip/amd_detail/tiny_float.h>

typedef enum __hip_fp6_interpretation_t { __HIP_E3M2 = 0, __HIP_E2M3 = 1 } __hip_fp6_interpretation_t;

typedef unsigned char __hip_fp6_storage_t;
typedef unsigned short __hip_fp6x2_storage_t;
typedef unsigned int __hip_fp6x4_storage_t;

#ifdef __cplusplus

namespace __hip {
__HIP_FN TinyFormat format_of(__hip_fp6_interpretation_t kind) {
  return kind == __HIP_E3M2 ? TinyFormat{3, 2} : TinyFormat{2, 3};
}
}  // namespace __hip

__HIP_TINY_TYPES(fp6, e2m3, 2, 3)
__HIP_TINY_TYPES(fp6, e3m2, 3, 2)
__HIP_TINY_CONVERSIONS(fp6)

#endif
