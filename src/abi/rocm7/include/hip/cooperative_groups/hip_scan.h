/* The scans over a tile or a coalesced group. */
#pragma once

#include <hip/amd_detail/group_operators.h>

#if defined(__clang__) && defined(__HIP__)

namespace __hip {

template <class T>
__HIP_DEVICE_FN T extreme(bool highest, __hip_internal::true_type /* integer */) {
  const unsigned long long most = ~0ull >> (64 - 8 * sizeof(T) + __is_signed(T));
  return T(highest ? most : __is_signed(T) ? ~most : 0);
}
template <class T>
__HIP_DEVICE_FN T extreme(bool highest, __hip_internal::false_type) {
  return T(highest ? __builtin_inff() : -__builtin_inff());
}

/* What an exclusive scan gives the first rank: the operator's identity, or zeros for an operator of the program's. */
template <class T, class Combine>
__HIP_DEVICE_FN T first_of_scan(T value, const Combine&) {
  __builtin_memset(static_cast<void*>(&value), 0, sizeof value);
  return value;
}
template <class T>
__HIP_DEVICE_FN T first_of_scan(T, cooperative_groups::bit_and<T>) {
  return T(~0ull);
}
template <class T>
__HIP_DEVICE_FN T first_of_scan(T, cooperative_groups::less<T>) {
  return extreme<T>(true, __hip_internal::bool_constant<__is_integral(T)>());
}
template <class T>
__HIP_DEVICE_FN T first_of_scan(T, cooperative_groups::greater<T>) {
  return extreme<T>(false, __hip_internal::bool_constant<__is_integral(T)>());
}

}  // namespace __hip

namespace cooperative_groups {

template <class Group, class T, class Combine = plus<T>>
__HIP_DEVICE_FN auto inclusive_scan(const Group& group, T value, Combine&& combine = {})
    -> decltype(combine(value, value)) {
  return __hip::scan_ranks(group, value, combine);
}

template <class Group, class T, class Combine = plus<T>>
__HIP_DEVICE_FN auto exclusive_scan(const Group& group, T value, Combine&& combine = {})
    -> decltype(combine(value, value)) {
  const T before = group.shfl_up(__hip::scan_ranks(group, value, combine), 1);
  return group.thread_rank() == 0 ? __hip::first_of_scan(value, combine) : before;
}

}  // namespace cooperative_groups

#endif
