/* ROCm's own names for some types and traits. hipRTC sources use them to build with ROCm 7 too, which has none in std.
 */
#ifndef HIP_RTC_INTERNAL_H
#define HIP_RTC_INTERNAL_H

#ifdef __HIPCC_RTC__
#include <hip/amd_detail/rtc_standard.h>
#else
#include <type_traits>
#endif

typedef signed char __hip_int8_t;
typedef unsigned char __hip_uint8_t;
typedef short __hip_int16_t;
typedef unsigned short __hip_uint16_t;
typedef int __hip_int32_t;
typedef unsigned __hip_uint32_t;
typedef long long __hip_int64_t;
typedef unsigned long long __hip_uint64_t;

namespace __hip_internal {

using int8_t = __hip_int8_t;
using uint8_t = __hip_uint8_t;
using int16_t = __hip_int16_t;
using uint16_t = __hip_uint16_t;
using int32_t = __hip_int32_t;
using int64_t = __hip_int64_t;
using uint32_t = __hip_uint32_t;
using uint64_t = __hip_uint64_t;
using std::enable_if;
using std::false_type;
using std::integral_constant;
using std::is_arithmetic;
using std::is_floating_point;
using std::is_integral;
using std::is_same;
using std::is_signed;
using std::true_type;

template <bool Value>
using bool_constant = integral_constant<bool, Value>;
template <class T>
struct is_standard_layout : bool_constant<__is_standard_layout(T)> {};
template <class T>
struct is_trivial : bool_constant<__is_trivial(T)> {};

template <bool Condition, class Yes, class No>
struct conditional {
  using type = Yes;
};
template <class Yes, class No>
struct conditional<false, Yes, No> {
  using type = No;
};

}  // namespace __hip_internal

#endif
