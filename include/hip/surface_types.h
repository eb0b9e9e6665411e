/* ROCm's name for this header. */
#ifndef HIP_INCLUDE_HIP_SURFACE_TYPES_H
#define HIP_INCLUDE_HIP_SURFACE_TYPES_H
#include <hip/api/surface_types.h>
#endif
