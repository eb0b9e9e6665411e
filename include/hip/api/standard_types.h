/* size_t and the integers of a fixed width. Under hipRTC no standard header is read, and as in ROCm's, only those of 32
   and 64 bits have names. */
#ifndef HIP_API_STANDARD_TYPES_H
#define HIP_API_STANDARD_TYPES_H

#ifdef __HIPCC_RTC__
typedef __SIZE_TYPE__ size_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <stddef.h>
#include <stdint.h>
#endif

#endif
