/* ROCm's own names for some types and traits. hipRTC's sources use them, since ROCm 7 has none in std. */
#ifndef HIP_AMD_DETAIL_INTERNAL_NAMES_H
#define HIP_AMD_DETAIL_INTERNAL_NAMES_H

#include <hip/api/standard_types.h>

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
using ::size_t;
using __RUKH_STD::enable_if;
using __RUKH_STD::false_type;
using __RUKH_STD::integral_constant;
using __RUKH_STD::is_arithmetic;
using __RUKH_STD::is_convertible;
using __RUKH_STD::is_floating_point;
using __RUKH_STD::is_integral;
using __RUKH_STD::is_same;
using __RUKH_STD::is_signed;
using __RUKH_STD::true_type;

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
