/* What a source that hipRTC compiles can use without including anything. */
#ifndef HIP_AMD_DETAIL_RTC_PRELUDE_H
#define HIP_AMD_DETAIL_RTC_PRELUDE_H

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>

/* Last, since it makes Clang's own headers do without the standard library. */
#define __HIPCC_RTC__ 1

#endif
