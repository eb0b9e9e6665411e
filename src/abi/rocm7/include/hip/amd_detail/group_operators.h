/* The operators that the reductions and scans of a cooperative group take, and the scan that all of them are made of.
 */
#pragma once

#include <hip/hip_cooperative_groups.h>

#if defined(__clang__) && defined(__HIP__)

namespace cooperative_groups {

#define __HIP_GROUP_OPERATOR(name, expression)                          \
  template <class T>                                                    \
  struct name {                                                         \
    __HIP_DEVICE_FN T operator()(T a, T b) const { return expression; } \
  };
__HIP_GROUP_OPERATOR(plus, (a + b))
/* These two choose a value, unlike their namesakes in std. */
__HIP_GROUP_OPERATOR(less, (b < a ? b : a))
__HIP_GROUP_OPERATOR(greater, (a < b ? b : a))
__HIP_GROUP_OPERATOR(bit_and, (a & b))
__HIP_GROUP_OPERATOR(bit_or, (a | b))
__HIP_GROUP_OPERATOR(bit_xor, (a ^ b))
#undef __HIP_GROUP_OPERATOR

}  // namespace cooperative_groups

namespace __hip {

/* Combines the values of the ranks up to this thread's. The lower ranks are always the first operand. */
template <class Group, class T, class Combine>
__HIP_DEVICE_FN T scan_ranks(const Group& group, T value, Combine& combine) {
  static_assert(__is_base_of(cooperative_groups::coalesced_group, Group),
                "the group must be a tile or a coalesced group");
  static_assert(__is_trivially_copyable(T) && sizeof(T) <= 32, "the value must be plain data of at most 32 bytes");
  for (unsigned covered = 1; covered < group.size(); covered *= 2) {
    const T before = group.shfl_up(value, covered);
    if (group.thread_rank() >= covered) value = combine(before, value);
  }
  return value;
}

}  // namespace __hip

#endif
