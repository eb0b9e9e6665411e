/* Bit counting, bit fields, and integer arithmetic on halves, bytes and 24 bits. */
#ifndef HIP_AMD_DETAIL_INTEGER_INTRINSICS_H
#define HIP_AMD_DETAIL_INTEGER_INTRINSICS_H

#include <hip/amd_detail/device_library.h>
#include <hip/api/standard_types.h>
#include <hip/api/vector_types.h>

typedef unsigned char uchar;
typedef unsigned long long ullong;

__HIP_DEVICE_FN unsigned __popc(unsigned x) { return unsigned(__builtin_popcount(x)); }
__HIP_DEVICE_FN unsigned __popcll(unsigned long long x) { return unsigned(__builtin_popcountll(x)); }
__HIP_DEVICE_FN int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__HIP_DEVICE_FN int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
__HIP_DEVICE_FN unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HIP_DEVICE_FN unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

/* The position of the lowest set bit, counted from 1, or 0 if there is none. */
__HIP_DEVICE_FN int __ffs(unsigned x) { return __builtin_ctzg(x, -1) + 1; }
__HIP_DEVICE_FN int __ffs(int x) { return __ffs(unsigned(x)); }
__HIP_DEVICE_FN int __ffsll(unsigned long long x) { return __builtin_ctzg(x, -1) + 1; }
__HIP_DEVICE_FN int __ffsll(long long x) { return __ffsll(static_cast<unsigned long long>(x)); }
__HIP_DEVICE_FN int __ffsll(unsigned long x) { return __ffsll(static_cast<unsigned long long>(x)); }
__HIP_DEVICE_FN int __ffsll(long x) { return __ffsll(static_cast<unsigned long long>(x)); }
__HIP_DEVICE_FN unsigned __lastbit_u32_u64(__rukh_uint64 x) { return unsigned(__builtin_ctzg(x, -1)); }

/* The position of the |n|th set bit from `base` on, upward for a positive n and downward for a negative one, or -1. For
   n = 0 it is `base` if that bit is set. */
__HIP_DEVICE_FN int __fns64(__rukh_uint64 mask, unsigned base, int n) {
  if (n == 0) return base < 64 && (mask >> base & 1) ? int(base) : -1;
  const int step = n > 0 ? 1 : -1;
  for (unsigned bit = base; bit < 64; bit += unsigned(step)) {
    if (mask >> bit & 1) n -= step;
    if (n == 0) return int(bit);
  }
  return -1;
}
__HIP_DEVICE_FN int __fns32(__rukh_uint64 mask, unsigned base, int n) { return __fns64(mask & 0xffffffff, base, n); }
__HIP_DEVICE_FN int __fns(unsigned mask, unsigned base, int n) { return __fns64(mask, base, n); }

/* A field that ends past the word wraps its shift, as on AMD. */
#define __HIP_BIT_FIELDS(bits, T)                                                        \
  __HIP_DEVICE_FN T __bitextract_u##bits(T x, unsigned offset, unsigned width) {         \
    return width % bits == 0 ? 0 : x << -(offset + width) % bits >> -width % bits;       \
  }                                                                                      \
  __HIP_DEVICE_FN T __bitinsert_u##bits(T x, T field, unsigned offset, unsigned width) { \
    const T mask = ((T(1) << width % bits) - 1) << offset % bits;                        \
    return (x & ~mask) | ((field << offset % bits) & mask);                              \
  }
__HIP_BIT_FIELDS(32, unsigned)
__HIP_BIT_FIELDS(64, __rukh_uint64)
#undef __HIP_BIT_FIELDS

/* Shifts of the 64 bits high:low. The plain forms wrap the count at 32, and the c forms clamp it to 32. */
__HIP_DEVICE_FN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
  return __builtin_elementwise_fshl(high, low, count);
}
__HIP_DEVICE_FN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
  return __builtin_elementwise_fshr(high, low, count);
}
__HIP_DEVICE_FN unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
  return count < 32 ? __funnelshift_l(low, high, count) : low;
}
__HIP_DEVICE_FN unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
  return count < 32 ? __funnelshift_r(low, high, count) : high;
}

/* Each of the four low nibbles of `selector` picks one of the eight bytes of high:low. */
__HIP_DEVICE_FN unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned bytes = (selector & 7) | (selector & 0x70) << 4 | (selector & 0x700) << 8 | (selector & 0x7000) << 12;
  return __builtin_amdgcn_perm(high, low, bytes);
}

/* Means that cannot overflow: rounded down, or up in the r forms. */
__HIP_WRONG_ON_AMD("function returns only 0 or 1")
__HIP_DEVICE_FN int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__HIP_WRONG_ON_AMD("function returns only 0 or 1")
__HIP_DEVICE_FN int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__HIP_WRONG_ON_AMD("function loses the carry of its sum")
__HIP_DEVICE_FN unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__HIP_WRONG_ON_AMD("function loses the carry of its sum")
__HIP_DEVICE_FN unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__HIP_DEVICE_FN int __mul24(int x, int y) {
  return int(unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8));
}
__HIP_DEVICE_FN int __umul24(unsigned x, unsigned y) { return int((x & 0xffffff) * (y & 0xffffff)); }
__HIP_DEVICE_FN int __mulhi(int x, int y) { return int(__rukh_int64(x) * y >> 32); }
__HIP_DEVICE_FN unsigned __umulhi(unsigned x, unsigned y) { return unsigned(__rukh_uint64(x) * y >> 32); }
__HIP_DEVICE_FN long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(__int128_t(x) * y >> 64);
}
__HIP_DEVICE_FN unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned long long>(__uint128_t(x) * y >> 64);
}

/* Arithmetic on each of four bytes. These are templates so that only a program that uses char4 instantiates it. */
#define __HIP_PACKED(name, op)                                                                       \
  template <class __result = char4>                                                                  \
  __HIP_DEVICE_FN __result __hip_hc_##name##8pk(typename __hip::enable_if<true, __result>::type a,   \
                                                typename __hip::enable_if<true, __result>::type b) { \
    return a op b;                                                                                   \
  }
__HIP_PACKED(add, +)
__HIP_PACKED(sub, -)
__HIP_PACKED(mul, *)
#undef __HIP_PACKED

/* |x - y| + z */
__HIP_DEVICE_FN unsigned __sad(int x, int y, unsigned z) {
  return (x > y ? unsigned(x) - unsigned(y) : unsigned(y) - unsigned(x)) + z;
}
__HIP_DEVICE_FN unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

/* a . b + c, for short vectors of integers, or for the eight nibbles of a word. */
#define __HIP_MIXED_DOT(Word, Native, Sum, dot)                                            \
  __HIP_DEVICE_FN Sum amd_mixed_dot(Word a, Word b, Sum c, bool saturate) {                \
    return dot(__builtin_bit_cast(Native, a), __builtin_bit_cast(Native, b), c, saturate); \
  }
#define __HIP_NATIVE(T, n) __hip::Native<T, n>
__HIP_MIXED_DOT(short2, __HIP_NATIVE(short, 2), int, __ockl_sdot2)
__HIP_MIXED_DOT(ushort2, __HIP_NATIVE(unsigned short, 2), unsigned, __ockl_udot2)
__HIP_MIXED_DOT(char4, __HIP_NATIVE(char, 4), int, __ockl_sdot4)
__HIP_MIXED_DOT(uchar4, __HIP_NATIVE(unsigned char, 4), unsigned, __ockl_udot4)
__HIP_MIXED_DOT(int, int, int, __ockl_sdot8)
__HIP_MIXED_DOT(unsigned, unsigned, unsigned, __ockl_udot8)
#undef __HIP_NATIVE
#undef __HIP_MIXED_DOT

#endif
