/* The qualifiers, and the type traits that programs count on getting with any of HIP's headers. */
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H

#include <hip/api/qualifiers.h>

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
#include <hip/amd_detail/internal_names.h>
}
#endif

#endif
