/* Brain floating point, the upper half of a float: __hip_bfloat16 and the pair __hip_bfloat162. */
#ifndef HIP_INCLUDE_HIP_HIP_BF16_H
#define HIP_INCLUDE_HIP_HIP_BF16_H
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_

typedef struct {
  unsigned short x;
} __hip_bfloat16_raw;
typedef struct __attribute__((aligned(4))) {
  unsigned short x, y;
} __hip_bfloat162_raw;

#ifdef __cplusplus

#include <hip/amd_detail/narrow_float.h>

struct __hip_bfloat16 {
  unsigned short __x;

  __hip_bfloat16() = default;
  __HIP_FN constexpr __hip_bfloat16(const __hip_bfloat16_raw& raw) : __x(raw.x) {}
  __HIP_FN __hip_bfloat16(float x) : __x(__hip::bfloat16_bits(x)) {}
  template <class T, class = __hip::if_number<T>>
  __HIP_FN __hip_bfloat16(T x) : __x(__hip::bfloat16_bits(double(x))) {}

  template <class T, class = __hip::if_number<T>>
  __HIP_FN __hip_bfloat16& operator=(T x) {
    return __x = __hip::bfloat16_bits(float(x)), *this;
  }
  __HIP_FN __hip_bfloat16& operator=(const __hip_bfloat16_raw& raw) { return __x = raw.x, *this; }
  __HIP_FN void operator=(const __hip_bfloat16_raw& raw) volatile { __x = raw.x; }

  __HIP_FN operator __hip_bfloat16_raw() const { return {__x}; }
  __HIP_FN operator __hip_bfloat16_raw() const volatile { return {__x}; }
  template <class T, class = __hip::if_number<T>>
  __HIP_FN operator T() const {
    return static_cast<T>(__hip::bit_cast<float>(unsigned(__x) << 16));
  }
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;

  __hip_bfloat162() = default;
  __HIP_FN constexpr __hip_bfloat162(const __hip_bfloat16& low, const __hip_bfloat16& high) : x(low), y(high) {}
  __HIP_FN __hip_bfloat162(const __hip_bfloat162_raw& raw)
      : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
  __HIP_FN operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
  __HIP_FN operator float2() const { return make_float2(x, y); }
};

namespace __hip {
__HIP_FN float widen(__hip_bfloat16 a) { return a; }
template <>
__HIP_FN __hip_bfloat16 narrow<__hip_bfloat16>(float x) {
  return x;
}
}  // namespace __hip

__HIP_FN __hip_bfloat162 __halves2bfloat162(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }
__HIP_FN __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 a) { return {a, a}; }
__HIP_FN __hip_bfloat16 __low2bfloat16(__hip_bfloat162 a) { return a.x; }
__HIP_FN __hip_bfloat16 __high2bfloat16(__hip_bfloat162 a) { return a.y; }
__HIP_FN __hip_bfloat162 __low2bfloat162(__hip_bfloat162 a) { return {a.x, a.x}; }
__HIP_FN __hip_bfloat162 __high2bfloat162(__hip_bfloat162 a) { return {a.y, a.y}; }
__HIP_FN __hip_bfloat162 __lows2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) { return {a.x, b.x}; }
__HIP_FN __hip_bfloat162 __highs2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) { return {a.y, b.y}; }

__HIP_FN short __bfloat16_as_short(__hip_bfloat16 a) { return short(a.__x); }
__HIP_FN unsigned short __bfloat16_as_ushort(__hip_bfloat16 a) { return a.__x; }
__HIP_FN __hip_bfloat16 __short_as_bfloat16(short bits) { return __hip::bit_cast<__hip_bfloat16>(bits); }
__HIP_FN __hip_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return __hip_bfloat16_raw{bits}; }

__HIP_FN float __bfloat162float(__hip_bfloat16 a) { return a; }
__HIP_FN float2 __bfloat1622float2(__hip_bfloat162 a) { return make_float2(a.x, a.y); }
__HIP_FN __hip_bfloat16 __float2bfloat16(float x) { return x; }
__HIP_FN __hip_bfloat16 __double2bfloat16(double x) { return x; }
__HIP_FN __hip_bfloat162 __float22bfloat162_rn(float2 x) { return {x.x, x.y}; }

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)

/* A template loses a tie, so a call with plain numbers means half. hipRTC declares both types unasked. */
#define __HIP_RANK template <class = void>

__HIP_RANK __HIP_FN int __hisinf(__hip_bfloat16 a) { return (a.__x & 0x7fff) == 0x7f80; }

template <class>
__HIP_WRONG_ON_AMD("function always gives 1 in the high half")
__HIP_FN __hip_bfloat162 __hgt2(__hip_bfloat162, __hip_bfloat162);

#if defined(__clang__) && defined(__HIP__)
__HIP_RANK __HIP_DEVICE_FN __hip_bfloat16 __hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
  return fmaf(a, b, c);
}
#endif

#define __HIP_ONE __hip_bfloat16
#define __HIP_TWO __hip_bfloat162
#define __HIP_FROM_OCML(name) name##f
#define __HIP_WITH_OPERATORS
#include <hip/amd_detail/float16_functions.h>

template <class = void>
__HIP_WRONG_ON_AMD("function always gives 1 in the high half")
__HIP_FN __hip_bfloat162 __hisnan2(__hip_bfloat162 a) {
  return {__hisnan(a.x), __hisnan(a.y)};
}

/* Whether a comparison holds in both halves, or as on AMD for __hbneu2, in either. */
#define __HIP_OF_PAIRS(name, join)                                    \
  template <class = void>                                             \
  __HIP_FN bool __hb##name##2(__hip_bfloat162 a, __hip_bfloat162 b) { \
    return __h##name(a.x, b.x) join __h##name(a.y, b.y);              \
  }
#define __HIP_RELATION(op, name)                                                  \
  __HIP_OF_PAIRS(name##u, &&)                                                     \
  template <class = void>                                                         \
  __HIP_FN bool operator op(const __hip_bfloat16& a, const __hip_bfloat16& b) {   \
    return __h##name(a, b);                                                       \
  }                                                                               \
  template <class = void>                                                         \
  __HIP_WRONG_ON_AMD("operator ignores the high half of its left operand")        \
  __HIP_FN bool operator op(const __hip_bfloat162& a, const __hip_bfloat162& b) { \
    return __hb##name##2(a, b);                                                   \
  }
__HIP_OF_PAIRS(equ, &&)
__HIP_OF_PAIRS(neu, ||)
__HIP_RELATION(<, lt)
__HIP_RELATION(<=, le)
__HIP_RELATION(>, gt)
__HIP_RELATION(>=, ge)
#undef __HIP_RELATION
#undef __HIP_OF_PAIRS

#endif

#endif
