/* The release of ROCm whose interface this is. */
#ifndef _ROCM_VERSION_H_
#define _ROCM_VERSION_H_

#include <rocm-core/rocm_core_functions.h>

#define ROCM_VERSION_MAJOR 7
#define ROCM_VERSION_MINOR 2
#define ROCM_VERSION_PATCH 0
#define ROCM_BUILD_INFO "7.2.0.0-rukh"

#endif
