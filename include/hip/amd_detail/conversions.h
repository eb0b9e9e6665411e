/* Reinterpreting casts, and conversions that round down (rd), to nearest (rn), up (ru) or toward zero (rz). */
#ifndef HIP_AMD_DETAIL_CONVERSIONS_H
#define HIP_AMD_DETAIL_CONVERSIONS_H

#include <hip/amd_detail/rounding.h>

#define __HIP_REINTERPRET(name, To, From) \
  __HIP_DEVICE_FN To name(From x) { return __builtin_bit_cast(To, x); }
__HIP_REINTERPRET(__float_as_int, int, float)
__HIP_REINTERPRET(__float_as_uint, unsigned, float)
__HIP_REINTERPRET(__int_as_float, float, int)
__HIP_REINTERPRET(__uint_as_float, float, unsigned)
__HIP_REINTERPRET(__double_as_longlong, long long, double)
__HIP_REINTERPRET(__longlong_as_double, double, long long)
#undef __HIP_REINTERPRET

__HIP_DEVICE_FN int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
__HIP_DEVICE_FN int __double2loint(double x) { return int(__double_as_longlong(x)); }
__HIP_DEVICE_FN double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | unsigned(low));
}

/* In device code a cast to an integer gives what AMD's does, even out of range, and turns NaN into 0. */
#define __HIP_TO_INTEGER(name, To, From)                                                           \
  __HIP_DEVICE_FN To name##_rd(From x) { return static_cast<To>(__builtin_elementwise_floor(x)); } \
  __HIP_DEVICE_FN To name##_rn(From x) { return static_cast<To>(__builtin_elementwise_rint(x)); }  \
  __HIP_DEVICE_FN To name##_ru(From x) { return static_cast<To>(__builtin_elementwise_ceil(x)); }  \
  __HIP_DEVICE_FN To name##_rz(From x) { return static_cast<To>(x); }
__HIP_TO_INTEGER(__float2int, int, float)
__HIP_TO_INTEGER(__float2uint, unsigned, float)
__HIP_TO_INTEGER(__float2ll, long long, float)
__HIP_TO_INTEGER(__float2ull, unsigned long long, float)
__HIP_TO_INTEGER(__double2int, int, double)
__HIP_TO_INTEGER(__double2uint, unsigned, double)
__HIP_TO_INTEGER(__double2ll, long long, double)
__HIP_TO_INTEGER(__double2ull, unsigned long long, double)
#undef __HIP_TO_INTEGER

#define __HIP_TO_FLOATING(name, To, Bits, From)                                                      \
  __HIP_DEVICE_FN To name##_rd(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kDown); } \
  __HIP_DEVICE_FN To name##_rn(From x) { return static_cast<To>(x); }                                \
  __HIP_DEVICE_FN To name##_ru(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kUp); }   \
  __HIP_DEVICE_FN To name##_rz(From x) { return __hip::round_to<To, Bits>(x, __hip::Round::kTowardZero); }
__HIP_TO_FLOATING(__double2float, float, int, double)
__HIP_TO_FLOATING(__int2float, float, int, int)
__HIP_TO_FLOATING(__uint2float, float, int, unsigned)
__HIP_TO_FLOATING(__ll2float, float, int, long long)
__HIP_TO_FLOATING(__ull2float, float, int, unsigned long long)
__HIP_TO_FLOATING(__ll2double, double, long long, long long)
__HIP_TO_FLOATING(__ull2double, double, long long, unsigned long long)
#undef __HIP_TO_FLOATING

__HIP_DEVICE_FN double __int2double_rn(int x) { return x; }
__HIP_DEVICE_FN double __uint2double_rn(unsigned x) { return x; }

#endif
