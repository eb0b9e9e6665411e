/* The little of the standard library that ROCm's hipRTC declares. Sources define the rest themselves, so a name that is
   added here breaks some of them. */
#ifndef HIP_AMD_DETAIL_RTC_STANDARD_H
#define HIP_AMD_DETAIL_RTC_STANDARD_H

#include <hip/api/standard_types.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;

// NOLINTBEGIN(bugprone-std-namespace-modification)
#if !__HIP_NO_STD_DEFS__
#if __HIPRTC_PTRDIFF_T_IS_LONG_LONG__
typedef long long ptrdiff_t;
#else
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
typedef long clock_t;
namespace __RUKH_STD {
using ::clock_t;
using ::ptrdiff_t;
}  // namespace __RUKH_STD
#endif

namespace __RUKH_STD {

using ::size_t;

template <class T, T Value>
struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <class T, T Value>
constexpr T integral_constant<T, Value>::value;

template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <bool Condition, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};

template <class T>
struct is_integral : bool_constant<__is_integral(T)> {};
template <class T>
struct is_floating_point : bool_constant<__is_floating_point(T)> {};
template <class T>
struct is_arithmetic : bool_constant<__is_arithmetic(T) && !__is_same(T, _Float16) && !__is_same(T, __bf16)> {};
template <class T>
struct is_signed : bool_constant<__is_signed(T)> {};
template <class T>
struct is_scalar : bool_constant<__is_scalar(T)> {};
template <class T, class U>
struct is_same : bool_constant<__is_same(T, U)> {};
template <class From, class To>
struct is_convertible : bool_constant<__is_convertible_to(From, To)> {};

template <class Character>
struct char_traits;
template <class Character, class Traits = char_traits<Character>>
class basic_istream;
template <class Character, class Traits = char_traits<Character>>
class basic_ostream;
using istream = basic_istream<char>;
using ostream = basic_ostream<char>;

}  // namespace __RUKH_STD
// NOLINTEND(bugprone-std-namespace-modification)

#endif
