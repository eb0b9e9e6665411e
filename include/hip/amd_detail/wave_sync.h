/* The wave operations that name their lanes in a mask. All are templates, so a program's own versions win. */
#ifndef HIP_AMD_DETAIL_WAVE_SYNC_H
#define HIP_AMD_DETAIL_WAVE_SYNC_H

#include <hip/amd_detail/wave.h>

#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS

#ifdef __RUKH_CHECK__
/* Lets the checker see whether all of these lanes are here. */
extern "C" __device__ __attribute__((convergent)) void __rukh_name_lanes(unsigned long long mask);
#else
__HIP_DEVICE_FN void __rukh_name_lanes(unsigned long long) {}
#endif

/* As in ROCm, whatever the size of a wave. This is no assertion, so that a program's own 32-bit versions are found. */
#define __HIP_MASK_OF_64_BITS \
  __attribute__((enable_if(__is_integral(Mask) && sizeof(Mask) == 8, "the mask must be a 64-bit integer")))

namespace __hip {

/* The lanes that `mask` names in this wave. */
template <class Mask>
__HIP_DEVICE_FN unsigned long long lanes(Mask mask) {
  const unsigned long long named = static_cast<unsigned long long>(mask) & (~0ull >> (64 - warpSize));
  __rukh_name_lanes(named);
  return named;
}

/* What a match compares: the value's bits, but with one zero for both signs. */
template <class T>
__HIP_DEVICE_FN unsigned long long bits(T value) {
  static_assert(sizeof(T) <= 8, "a match takes a value of at most 64 bits");
  unsigned long long result = 0;
  __builtin_memcpy(&result, &value, sizeof(T));
  if (__is_floating_point(T) && result == 1ull << (8 * sizeof(T) - 1)) return 0;
  return result;
}

template <class T>
__HIP_DEVICE_FN bool is_nan(const T&) {
  return false;
}
__HIP_DEVICE_FN bool is_nan(float value) { return __builtin_isnan(value); }
__HIP_DEVICE_FN bool is_nan(double value) { return __builtin_isnan(value); }

/* Folds the values of the lanes in `mask`. Lanes that name different masks may arrive together, so all of them walk
   over every active lane. */
template <class T, class Combine>
__HIP_DEVICE_FN T reduce_lanes(unsigned long long mask, T value, Combine combine) {
  T result = value;
  for (unsigned long long rest = __activemask(); rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctzll(rest);
    const T other = from_lane(value, lane);
    if (mask >> lane & 1) result = lane == __builtin_ctzll(mask) ? other : combine(result, other);
  }
  return result;
}

}  // namespace __hip

template <class = void>
__HIP_DEVICE_FN void __syncwarp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
template <class Mask>
__HIP_DEVICE_FN void __syncwarp(Mask mask) __HIP_MASK_OF_64_BITS {
  __rukh_name_lanes(static_cast<unsigned long long>(mask));
  __syncwarp();
}

template <class Mask>
__HIP_DEVICE_FN unsigned long long __ballot_sync(Mask mask, int predicate) __HIP_MASK_OF_64_BITS {
  return __ballot(predicate) & __hip::lanes(mask);
}
template <class Mask>
__HIP_DEVICE_FN int __any_sync(Mask mask, int predicate) __HIP_MASK_OF_64_BITS {
  return __ballot_sync(mask, predicate) != 0;
}
template <class Mask>
__HIP_DEVICE_FN int __all_sync(Mask mask, int predicate) __HIP_MASK_OF_64_BITS {
  return __ballot_sync(mask, !predicate) == 0;
}

/* The active lanes that hold the same value as this one. NaNs, for which AMD's never returns, match by their bits. */
template <class T>
__HIP_DEVICE_FN unsigned long long __match_any(T value) {
  const unsigned long long mine = __hip::bits(value);
  unsigned long long result = 0;
  for (unsigned long long rest = __activemask(); rest != 0;) {
    const bool equal = mine == __hip::from_lane(mine, __builtin_ctzll(rest));
    const unsigned long long group = __ballot(equal);
    if (equal) result = group;
    rest &= ~group;
  }
  return result;
}
template <class Mask, class T>
__HIP_DEVICE_FN unsigned long long __match_any_sync(Mask mask, T value) __HIP_MASK_OF_64_BITS {
  return __match_any(value) & __hip::lanes(mask);
}
/* The lanes of `mask` if all of them hold the same value and it is not a NaN, and otherwise 0. */
template <class Mask, class T>
__HIP_DEVICE_FN unsigned long long __match_all_sync(Mask mask, T value, int* all_equal) __HIP_MASK_OF_64_BITS {
  const unsigned long long group = __ballot_sync(mask, 1), mine = __hip::bits(value);
  *all_equal = __all_sync(mask, mine == __hip::from_lane(mine, __builtin_ctzll(group)) && !__hip::is_nan(value));
  return *all_equal ? group : 0;
}
template <class T>
__HIP_DEVICE_FN unsigned long long __match_all(T value, int* all_equal) {
  return __match_all_sync(__activemask(), value, all_equal);
}

#define __HIP_SHUFFLE_SYNC(name, Selector)                                                                           \
  template <class Mask, class T>                                                                                     \
  __HIP_DEVICE_FN T name##_sync(Mask mask, T value, Selector selector, int width = warpSize) __HIP_MASK_OF_64_BITS { \
    static_cast<void>(__hip::lanes(mask));                                                                           \
    return name(value, selector, width);                                                                             \
  }
__HIP_SHUFFLE_SYNC(__shfl, int)
__HIP_SHUFFLE_SYNC(__shfl_up, unsigned)
__HIP_SHUFFLE_SYNC(__shfl_down, unsigned)
__HIP_SHUFFLE_SYNC(__shfl_xor, int)
#undef __HIP_SHUFFLE_SYNC

#if HIP_VERSION_MAJOR >= 7 && !defined(HIP_ENABLE_EXTRA_WARP_SYNC_TYPES)
#define __HIP_REDUCES(T) (__is_same(T, int) || __is_same(T, unsigned))
#else
#define __HIP_REDUCES(T) true
#endif
/* Small integers are promoted, as ROCm has no overloads for them. */
#define __HIP_REDUCE_SYNC(name, expression)                                                                 \
  template <class Mask, class Given, class T = decltype(+Given())>                                          \
  __HIP_DEVICE_FN T __reduce_##name##_sync(Mask mask, Given value) __HIP_MASK_OF_64_BITS {                  \
    static_assert(__HIP_REDUCES(T), "define HIP_ENABLE_EXTRA_WARP_SYNC_TYPES to reduce this type");         \
    return __hip::reduce_lanes<T>(__ballot_sync(mask, 1), value, [](T a, T b) -> T { return expression; }); \
  }
__HIP_REDUCE_SYNC(add, (a + b))
__HIP_REDUCE_SYNC(min, (b < a ? b : a))
__HIP_REDUCE_SYNC(max, (a < b ? b : a))
__HIP_REDUCE_SYNC(and, (a & b))
__HIP_REDUCE_SYNC(or, (a | b))
__HIP_REDUCE_SYNC(xor, (a ^ b))
#undef __HIP_REDUCE_SYNC
#undef __HIP_REDUCES
#undef __HIP_MASK_OF_64_BITS

#endif

#endif
