/* size_t and the integers of a fixed width. Under hipRTC no standard header is read. As in ROCm's, only those of 32 and
   64 bits then have names, and since ROCm 7 none has.

   So the kernel language's headers write __rukh_int64 and __rukh_uint64, and look for type traits in __RUKH_STD. */
#ifndef HIP_API_STANDARD_TYPES_H
#define HIP_API_STANDARD_TYPES_H

#include <hip/hip_version.h>

#ifdef __HIPCC_RTC__
typedef __SIZE_TYPE__ size_t;
typedef long long __rukh_int64;
typedef unsigned long long __rukh_uint64;
#else
#include <stddef.h>
#include <stdint.h>
typedef int64_t __rukh_int64;
typedef uint64_t __rukh_uint64;
#endif

#ifndef __HIPCC_RTC__
#define __RUKH_STD std
#elif HIP_VERSION_MAJOR >= 7
#define __RUKH_STD __rukh_std
#else
#define __RUKH_STD std
typedef int int32_t;
typedef unsigned uint32_t;
typedef __rukh_int64 int64_t;
typedef __rukh_uint64 uint64_t;
#ifdef __cplusplus
namespace std {  // NOLINT(bugprone-std-namespace-modification)
using ::int32_t;
using ::int64_t;
using ::uint32_t;
using ::uint64_t;
}  // namespace std
#endif
#endif

#endif
