/* A copy that the members of a group share. Each has done its part on return, and the group's sync() shows the rest. */
#pragma once

#include <hip/hip_cooperative_groups.h>

#if defined(__clang__) && defined(__HIP__)

namespace cooperative_groups {

template <class Group, class T>
__HIP_DEVICE_FN void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
  const size_t whole = bytes / sizeof(T);
  for (size_t i = group.thread_rank(); i < whole; i += group.size())
    __builtin_memcpy(static_cast<void*>(to + i), static_cast<const void*>(from + i), sizeof(T));
  for (size_t i = whole * sizeof(T) + group.thread_rank(); i < bytes; i += group.size())
    reinterpret_cast<char*>(to)[i] = reinterpret_cast<const char*>(from)[i];
}
template <class Group>
__HIP_DEVICE_FN void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  cooperative_groups::memcpy_async(group, static_cast<char*>(to), static_cast<const char*>(from), bytes);
}

/* Copies as many elements as the shorter side has. */
template <class Group, class T>
__HIP_DEVICE_FN void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
  cooperative_groups::memcpy_async(group, to, from, (room < count ? room : count) * sizeof(T));
}

}  // namespace cooperative_groups

#endif
