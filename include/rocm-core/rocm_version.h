/* The release of ROCm whose interface this is. */
#ifndef _ROCM_VERSION_H_
#define _ROCM_VERSION_H_

#include <rocm-core/rocm_core_functions.h>

#define ROCM_VERSION_MAJOR 6
#define ROCM_VERSION_MINOR 3
#define ROCM_VERSION_PATCH 0
#define ROCM_BUILD_INFO "6.3.0.0-rukh"

#endif
