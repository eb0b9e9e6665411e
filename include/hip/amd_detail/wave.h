/* What the lanes of a wave do together: votes, shuffles and permutations. Lane masks have 64 bits. */
#ifndef HIP_AMD_DETAIL_WAVE_H
#define HIP_AMD_DETAIL_WAVE_H

#include <hip/amd_detail/coordinates.h>
#include <hip/amd_detail/rounding.h>

extern "C" __device__ __attribute__((const)) unsigned __ockl_lane_u32();

__HIP_DEVICE_FN unsigned __lane_id() { return __ockl_lane_u32(); }
__HIP_DEVICE_FN unsigned __mbcnt_lo(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_lo(mask, base); }
__HIP_DEVICE_FN unsigned __mbcnt_hi(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_hi(mask, base); }

__HIP_DEVICE_FN unsigned long long __ballot(int predicate) {
#if __RUKH_MOST_LANES == 32
  return __builtin_amdgcn_ballot_w32(predicate != 0);
#else
  return __builtin_amdgcn_ballot_w64(predicate != 0);
#endif
}
__HIP_DEVICE_FN unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__HIP_DEVICE_FN unsigned long long __activemask() { return __ballot(1); }
__HIP_DEVICE_FN int __any(int predicate) { return __ballot(predicate) != 0; }
__HIP_DEVICE_FN int __all(int predicate) { return __ballot(!predicate) == 0; }

/* This lane, and the active lanes below it and above it. */
__HIP_DEVICE_FN __rukh_uint64 __lanemask_eq() { return __rukh_uint64(1) << __lane_id(); }
__HIP_DEVICE_FN __rukh_uint64 __lanemask_lt() { return __activemask() & (__lanemask_eq() - 1); }
__HIP_DEVICE_FN __rukh_uint64 __lanemask_gt() { return __activemask() & ~__rukh_uint64(1) << __lane_id(); }

namespace __hip {

/* The `value` of another lane, moved in 32-bit words. */
template <class T>
__HIP_DEVICE_FN T from_lane(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
#pragma unroll
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(lane << 2, word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}
__HIP_DEVICE_FN int from_lane(int value, int lane) { return __builtin_amdgcn_ds_bpermute(lane << 2, value); }
__HIP_DEVICE_FN unsigned from_lane(unsigned value, int lane) { return unsigned(from_lane(int(value), lane)); }
__HIP_DEVICE_FN float from_lane(float value, int lane) {
  return bit_cast<float>(from_lane(__builtin_bit_cast(int, value), lane));
}
__HIP_DEVICE_FN unsigned long long from_lane(unsigned long long value, int lane) {
  const unsigned long long low = from_lane(unsigned(value), lane), high = from_lane(unsigned(value >> 32), lane);
  return high << 32 | low;
}
__HIP_DEVICE_FN double from_lane(double value, int lane) {
  return bit_cast<double>(from_lane(__builtin_bit_cast(unsigned long long, value), lane));
}

/* The lane that each shuffle reads. A wave is cut into groups of `width` lanes, a power of two. A lane that would read
   past the edge of its group reads itself, except that xor may reach into an earlier group. A distance counts as
   signed: a negative one reads the other way, across groups and round the wave. */
__HIP_DEVICE_FN int group_start(unsigned lane, int width) { return int(lane) & ~(width - 1); }
__HIP_DEVICE_FN int lane_at(int lane, int width) { return group_start(__lane_id(), width) + (lane & (width - 1)); }
__HIP_DEVICE_FN int lane_up(unsigned delta, int width) {
  const unsigned self = __lane_id();
  return int(int(self - delta) >= group_start(self, width) ? self - delta : self);
}
__HIP_DEVICE_FN int lane_down(unsigned delta, int width) {
  const unsigned self = __lane_id(), column = self & unsigned(width - 1);
  return int(int(column + delta) < width ? self + delta : self);
}
__HIP_DEVICE_FN int lane_xor(int mask, int width) {
  const int self = int(__lane_id()), other = self ^ mask;
  return other < group_start(unsigned(self + width), width) ? other : self;
}

}  // namespace __hip

#define __HIP_SHUFFLES(T)                                                        \
  __HIP_DEVICE_FN T __shfl(T value, int lane, int width = warpSize) {            \
    return __hip::from_lane(value, __hip::lane_at(lane, width));                 \
  }                                                                              \
  __HIP_DEVICE_FN T __shfl_up(T value, unsigned delta, int width = warpSize) {   \
    return __hip::from_lane(value, __hip::lane_up(delta, width));                \
  }                                                                              \
  __HIP_DEVICE_FN T __shfl_down(T value, unsigned delta, int width = warpSize) { \
    return __hip::from_lane(value, __hip::lane_down(delta, width));              \
  }                                                                              \
  __HIP_DEVICE_FN T __shfl_xor(T value, int mask, int width = warpSize) {        \
    return __hip::from_lane(value, __hip::lane_xor(mask, width));                \
  }
__HIP_SHUFFLES(int)
__HIP_SHUFFLES(unsigned)
__HIP_SHUFFLES(long)
__HIP_SHUFFLES(unsigned long)
__HIP_SHUFFLES(long long)
__HIP_SHUFFLES(unsigned long long)
__HIP_SHUFFLES(float)
__HIP_SHUFFLES(double)

/* The hardware's permutations. `address` is four times a lane's number. */
__HIP_DEVICE_FN unsigned __hip_ds_bpermute(int address, unsigned value) {
  return unsigned(__builtin_amdgcn_ds_bpermute(address, int(value)));
}
__HIP_DEVICE_FN unsigned __hip_ds_permute(int address, unsigned value) {
  return unsigned(__builtin_amdgcn_ds_permute(address, int(value)));
}
__HIP_DEVICE_FN float __hip_ds_bpermutef(int address, float value) {
  return __hip::bit_cast<float>(__hip_ds_bpermute(address, __builtin_bit_cast(unsigned, value)));
}
__HIP_DEVICE_FN float __hip_ds_permutef(int address, float value) {
  return __hip::bit_cast<float>(__hip_ds_permute(address, __builtin_bit_cast(unsigned, value)));
}
template <int Pattern>
__HIP_DEVICE_FN unsigned __hip_ds_swizzle_N(unsigned value) {
  return unsigned(__builtin_amdgcn_ds_swizzle(int(value), Pattern));
}
template <int Pattern>
__HIP_DEVICE_FN float __hip_ds_swizzlef_N(float value) {
  return __hip::bit_cast<float>(__hip_ds_swizzle_N<Pattern>(__builtin_bit_cast(unsigned, value)));
}
template <int Control, int RowMask, int BankMask, bool BoundControl>
__HIP_DEVICE_FN int __hip_move_dpp_N(int value) {
  return __builtin_amdgcn_mov_dpp(value, Control, RowMask, BankMask, BoundControl);
}
#define __hip_ds_swizzle(value, pattern) __hip_ds_swizzle_N<(pattern)>(value)
#define __hip_ds_swizzlef(value, pattern) __hip_ds_swizzlef_N<(pattern)>(value)
#define __hip_move_dpp(value, control, row_mask, bank_mask, bound_control) \
  __hip_move_dpp_N<(control), (row_mask), (bank_mask), (bound_control)>(value)

#endif
