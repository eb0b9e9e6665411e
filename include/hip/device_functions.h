/* An older name for a part of hip_runtime.h. */
#ifndef HIP_DEVICE_FUNCTIONS_H
#define HIP_DEVICE_FUNCTIONS_H

#include <hip/hip_runtime.h>

#endif
