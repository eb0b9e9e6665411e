// The headers serve both roots, and tell them apart by HIP_VERSION_MAJOR.
#pragma once

#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR >= 7
#define __RUKH_CONST_SINCE_7 const
#else
#define __RUKH_CONST_SINCE_7
#endif
