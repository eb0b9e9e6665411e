/* The 8-bit floating types, alone and in twos and fours: the OCP formats, and AMD's FNUZ formats, which have no
   infinity and whose one NaN takes the place of -0. The host has all four. So has a GPU, unless it converts 8-bit
   floats in hardware: then it has only the two that its hardware knows. */
#ifndef HIP_INCLUDE_HIP_HIP_FP8_H
#define HIP_INCLUDE_HIP_HIP_FP8_H
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP8_H_

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

typedef enum __hip_fp8_interpretation_t {
  __HIP_E4M3 = 0,
  __HIP_E5M2 = 1,
  __HIP_E4M3_FNUZ = 2,
  __HIP_E5M2_FNUZ = 3
} __hip_fp8_interpretation_t;

typedef enum __hip_saturation_t { __HIP_NOSAT = 0, __HIP_SATFINITE = 1 } __hip_saturation_t;

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned int __hip_fp8x4_storage_t;

#if defined(__gfx942__)
#define HIP_FP8_TYPE_OCP 0
#else
#define HIP_FP8_TYPE_OCP 1
#endif
#if defined(__gfx950__) || defined(__gfx1200__) || defined(__gfx1201__)
#define HIP_FP8_TYPE_FNUZ 0
#else
#define HIP_FP8_TYPE_FNUZ 1
#endif

#ifdef __cplusplus

namespace __hip {

/* The exponent and fraction fields of the number nearest to |x|, ties to even, in a format whose exponent has no upper
   limit. The caller deals with overflow and NaN. */
__HIP_FN unsigned nearest_fields(double x, int fraction_bits, int bias) {
  const unsigned long long bits = bit_cast<unsigned long long>(x), one = 1ull << 52;
  const int exponent = int(bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) return 0;
  const unsigned long long significand = (bits & (one - 1)) | one;
  const unsigned long long nudge = (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1);
  return unsigned((significand + nudge) >> dropped) + (exponent < 1 ? 0 : unsigned(exponent - 1) << fraction_bits);
}

/* A float as any arithmetic type. An integer saturates, on the host as well, and NaN becomes 0. */
template <class T>
__HIP_FN T saturate(float x, __RUKH_STD::true_type /* integer */) {
  const T most = T(~0ull >> (64 - 8 * sizeof(T) + __RUKH_STD::is_signed<T>::value)), least = T(~most);
  return x >= float(most) ? most : x <= float(least) ? least : x == x ? T(x) : T(0);
}
template <class T>
__HIP_FN T saturate(float x, __RUKH_STD::false_type) {
  return T(x);
}
template <class T>
__HIP_FN T saturate(float x) {
  return saturate<T>(
      x,
      __RUKH_STD::integral_constant<bool, __RUKH_STD::is_integral<T>::value && !__RUKH_STD::is_same<T, bool>::value>());
}

struct Fp8Format {
  bool fnuz;
  int fraction_bits, bias;
  unsigned largest; /* The code of the largest finite number. */

  __HIP_FN constexpr explicit Fp8Format(__hip_fp8_interpretation_t kind)
      : fnuz(kind == __HIP_E4M3_FNUZ || kind == __HIP_E5M2_FNUZ),
        fraction_bits(kind == __HIP_E4M3 || kind == __HIP_E4M3_FNUZ ? 3 : 2),
        bias((fraction_bits == 3 ? 7 : 15) + fnuz),
        largest(kind == __HIP_E4M3   ? 0x7e
                : kind == __HIP_E5M2 ? 0x7b
                                     : 0x7f) {}
};

__HIP_FN float decode_fp8(unsigned bits, __hip_fp8_interpretation_t kind) {
  const Fp8Format format(kind);
  const unsigned code = bits & 0x7f, sign = (bits & 0x80) << 24;
  if (kind == __HIP_E5M2 && code == 0x7c) return bit_cast<float>(sign | 0x7f800000);
  if (code > format.largest || (format.fnuz && sign && code == 0)) return __builtin_nanf("");
  /* Laid out as a float, subnormals included, the number is too small by the difference of the biases. */
  return bit_cast<float>(sign | code << (23 - format.fraction_bits)) *
         bit_cast<float>(unsigned(254 - format.bias) << 23);
}

__HIP_FN __hip_fp8_storage_t encode_fp8(double x, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  const Fp8Format format(kind);
  const unsigned sign = unsigned(bit_cast<unsigned long long>(x) >> 63) << 7;
  if (__builtin_isnan(x) && !format.fnuz) return __hip_fp8_storage_t(sign | 0x7f);
  /* The code after the largest is infinity in E5M2, and NaN in the others. As on AMD, a number overflows even if it
     would round to the largest, and so does a NaN in the FNUZ formats. */
  const bool overflows = !(__builtin_fabs(x) <= double(decode_fp8(format.largest, kind)));
  const unsigned code =
      overflows ? format.largest + (saturation == __HIP_NOSAT) : nearest_fields(x, format.fraction_bits, format.bias);
  return __hip_fp8_storage_t(format.fnuz && code == 0 ? 0 : sign | code);
}

__HIP_FN __hip_fp8x2_storage_t encode_fp8x2(double low, double high, __hip_saturation_t saturation,
                                            __hip_fp8_interpretation_t kind) {
  return __hip_fp8x2_storage_t(encode_fp8(low, saturation, kind) | encode_fp8(high, saturation, kind) << 8);
}

/* Apart from the functions, which must not be found for a program's calls that pass these types. */
namespace fp8 {

/* Clang names the second of these, if a kernel converts a type that its GPU lacks. */
__HIP_FN void this_gpu_lacks_this_fp8_format(__RUKH_STD::false_type) {}
inline void this_gpu_lacks_this_fp8_format(__RUKH_STD::true_type) {}

template <__hip_fp8_interpretation_t Kind>
__HIP_FN __hip_fp8_interpretation_t usable() {
  this_gpu_lacks_this_fp8_format(
      __RUKH_STD::integral_constant<bool, (Fp8Format(Kind).fnuz && !HIP_FP8_TYPE_FNUZ) ||
                                              (!Fp8Format(Kind).fnuz && !HIP_FP8_TYPE_OCP)>());
  return Kind;
}

/* The constructors saturate, and as on AMD so do the conversions to all but half. */
template <__hip_fp8_interpretation_t Kind, class Storage>
struct Fp8Storage {
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
  static constexpr __hip_fp8_interpretation_t __default_interpret = Kind;
  static constexpr unsigned __wm = Fp8Format(Kind).fraction_bits, __we = 7 - __wm;

  Storage __x;

  Fp8Storage() = default;
  __HIP_FN Fp8Storage(double a, double b, double c, double d)
      : __x(Storage(encode_fp8x2(a, b, __HIP_SATFINITE, usable<Kind>()) |
                    unsigned(encode_fp8x2(c, d, __HIP_SATFINITE, Kind)) << 16)) {}
  __HIP_FN __half __get_half(int i) const { return __float2half(decode_fp8(__x >> 8 * i, usable<Kind>())); }
  __HIP_FN float __get(int i) const {
    const unsigned bits = __x >> 8 * i;
    const bool infinite = Kind == __HIP_E5M2 && (bits & 0x7f) == 0x7c;
    return decode_fp8(bits - infinite, usable<Kind>());
  }
};

template <__hip_fp8_interpretation_t Kind, class Base = Fp8Storage<Kind, __hip_fp8_storage_t>>
struct Fp8 : Base {
  Fp8() = default;
  template <class T, class = if_number<T>>
  __HIP_FN Fp8(T x) : Base(double(x), 0, 0, 0) {}
  __HIP_FN Fp8(__half x) : Fp8(widen(x)) {}
  __HIP_FN Fp8(__hip_bfloat16 x) : Fp8(widen(x)) {}

  template <class T, class = if_number<T>>
  __HIP_FN operator T() const {
    return saturate<T>(this->__get(0));
  }
  __HIP_FN operator __half() const { return this->__get_half(0); }
  __HIP_FN operator __hip_bfloat16() const { return this->__get(0); }
};

template <__hip_fp8_interpretation_t Kind, class Base = Fp8Storage<Kind, __hip_fp8x2_storage_t>>
struct Fp8x2 : Base {
  Fp8x2() = default;
  __HIP_FN Fp8x2(double2 x) : Base(x.x, x.y, 0, 0) {}
  __HIP_FN Fp8x2(float2 x) : Base(x.x, x.y, 0, 0) {}
  __HIP_FN Fp8x2(__half2 x) : Fp8x2(__half22float2(x)) {}
  __HIP_FN Fp8x2(__hip_bfloat162 x) : Fp8x2(__bfloat1622float2(x)) {}

  __HIP_FN operator float2() const { return make_float2(this->__get(0), this->__get(1)); }
  __HIP_FN operator __half2() const { return {this->__get_half(0), this->__get_half(1)}; }
};

template <__hip_fp8_interpretation_t Kind, class Base = Fp8Storage<Kind, __hip_fp8x4_storage_t>>
struct Fp8x4 : Base {
  Fp8x4() = default;
  __HIP_FN Fp8x4(double4 x) : Base(x.x, x.y, x.z, x.w) {}
  __HIP_FN Fp8x4(float4 x) : Base(x.x, x.y, x.z, x.w) {}
  __HIP_WRONG_ON_AMD("constructor swaps its low and high pairs")
  __HIP_FN Fp8x4(__half2 low, __half2 high) : Base(widen(low.x), widen(low.y), widen(high.x), widen(high.y)) {}
  __HIP_WRONG_ON_AMD("constructor swaps its low and high pairs")
  __HIP_FN Fp8x4(__hip_bfloat162 low, __hip_bfloat162 high)
      : Base(widen(low.x), widen(low.y), widen(high.x), widen(high.y)) {}

  __HIP_FN operator float4() const {
    return make_float4(this->__get(0), this->__get(1), this->__get(2), this->__get(3));
  }
};

}  // namespace fp8
}  // namespace __hip

/* Structs and not aliases, since programs declare them forward. */
#define __HIP_FP8_TYPE(name, Template, kind) \
  struct name : __hip::fp8::Template<kind> { \
    using Template::Template;                \
  };
#define __HIP_FP8_TYPES(name, kind)               \
  __HIP_FP8_TYPE(__hip_fp8_##name, Fp8, kind)     \
  __HIP_FP8_TYPE(__hip_fp8x2_##name, Fp8x2, kind) \
  __HIP_FP8_TYPE(__hip_fp8x4_##name, Fp8x4, kind)
__HIP_FP8_TYPES(e4m3, __HIP_E4M3)
__HIP_FP8_TYPES(e5m2, __HIP_E5M2)
__HIP_FP8_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
__HIP_FP8_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef __HIP_FP8_TYPES
#undef __HIP_FP8_TYPE

#define __HIP_TO_FP8(name, One, Two, Number, Pair, widen)                                           \
  __HIP_FN __hip_fp8_storage_t __hip_cvt_##name##_to_fp8(One x, __hip_saturation_t saturation,      \
                                                         __hip_fp8_interpretation_t kind) {         \
    return __hip::encode_fp8(widen(Number(x)), saturation, kind);                                   \
  }                                                                                                 \
  __HIP_FN __hip_fp8x2_storage_t __hip_cvt_##name##2_to_fp8x2(Two x, __hip_saturation_t saturation, \
                                                              __hip_fp8_interpretation_t kind) {    \
    return __hip::encode_fp8x2(widen(Pair(x).x), widen(Pair(x).y), saturation, kind);               \
  }
__HIP_TO_FP8(float, float, float2, float, float2, double)
__HIP_TO_FP8(double, double, double2, double, double2, double)
__HIP_TO_FP8(halfraw, __half_raw, __half2_raw, __half, __half2, __half2float)
__HIP_TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, __hip_bfloat16, __hip_bfloat162, __bfloat162float)
#undef __HIP_TO_FP8

__HIP_FN __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t x, __hip_fp8_interpretation_t kind) {
  return {{static_cast<_Float16>(__hip::decode_fp8(x, kind))}};
}
__HIP_FN __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t x, __hip_fp8_interpretation_t kind) {
  return __floats2half2_rn(__hip::decode_fp8(x, kind), __hip::decode_fp8(x >> 8, kind));
}

#endif

#endif
