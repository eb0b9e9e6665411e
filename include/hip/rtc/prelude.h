/* What every source that hipRTC compiles can use without including anything. hipRTC adds the larger parts of HIP for a
   source that uses them. No standard header is read, and a name that ROCm's hipRTC does not declare is left for the
   source to define. */
#ifndef HIP_RTC_PRELUDE_H
#define HIP_RTC_PRELUDE_H

#define __HIPCC_RTC__ 1

/* Each needs the one before it. */
// clang-format off
#include <hip/hip_version.h>
#include <__clang_hip_runtime_wrapper.h>
#include <hip/amd_detail/rtc_standard.h>
// clang-format on

#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>
#include <hip/surface_types.h>
#include <hip/texture_types.h>

#endif
