/* ROCm's name for this header. */
#ifndef HIP_INCLUDE_HIP_HIP_COMMON_H
#define HIP_INCLUDE_HIP_HIP_COMMON_H
#include <hip/api/platform.h>
#endif
