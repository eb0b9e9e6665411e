/* The reduction over a tile or a coalesced group. */
#pragma once

#include <hip/amd_detail/group_operators.h>

#if defined(__clang__) && defined(__HIP__)

namespace cooperative_groups {

/* Every member gets the same bits. */
template <class Group, class T, class Combine>
__HIP_DEVICE_FN auto reduce(const Group& group, T value, Combine&& combine) -> decltype(combine(value, value)) {
  return group.shfl(__hip::scan_ranks(group, value, combine), group.__last_rank());
}

}  // namespace cooperative_groups

#endif
