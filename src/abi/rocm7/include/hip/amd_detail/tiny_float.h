/* What the 4-bit and 6-bit floating types are built on. Every code is a finite number. As on AMD, a conversion goes
   through a float and rounds to nearest in every mode, and what is too large or NaN becomes the largest of its sign. */
#pragma once

#include <hip/hip_fp8.h>

enum hipRoundMode { hipRoundNearest = 0, hipRoundZero = 1, hipRoundPosInf = 2, hipRoundMinInf = 3 };

#ifdef __cplusplus

namespace __hip {

struct TinyFormat {
  int exponent_bits, fraction_bits;

  __HIP_FN constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  __HIP_FN constexpr unsigned sign() const { return 1u << (exponent_bits + fraction_bits); }
  /* The distance between the codes of a pair. */
  __HIP_FN constexpr int stride() const { return sign() == 8 ? 4 : 8; }

  /* The number at `index`, among those that `codes` holds. */
  __HIP_FN float decode(unsigned codes, int index = 0) const {
    const unsigned code = codes >> index * stride(), fields = code & (sign() - 1), one = 1u << fraction_bits;
    const unsigned steps = fields < one ? fields : (one + fields % one) << (fields / one - 1);
    const float size = float(steps) / float(one << (bias() - 1));
    return code & sign() ? -size : size;
  }
  __HIP_FN unsigned encode(float x) const {
    const unsigned largest = sign() - 1;
    const unsigned fields = __builtin_fabsf(x) < decode(largest) ? nearest_fields(x, fraction_bits, bias()) : largest;
    return bit_cast<unsigned>(x) >> 31 ? sign() | fields : fields;
  }
  __HIP_FN unsigned encode(float2 x) const { return encode(x.x) | encode(x.y) << stride(); }
};

/* Apart from the functions, which must not be found for a program's calls that pass these types. */
namespace tiny {

__HIP_FN float to_float(double x) { return float(x); }
__HIP_FN float to_float(float x) { return x; }
__HIP_FN float to_float(__half x) { return widen(x); }
__HIP_FN float to_float(__hip_bfloat16 x) { return widen(x); }
template <class Pair>
__HIP_FN float2 to_floats(Pair x) {
  return make_float2(to_float(x.x), to_float(x.y));
}
__HIP_FN float2 to_floats(__half2 x) { return __half22float2(x); }
__HIP_FN float2 to_floats(__hip_bfloat162 x) { return __bfloat1622float2(x); }

template <int ExponentBits, int FractionBits, class Storage>
struct Codes {
  Storage __x;

  static __HIP_FN constexpr TinyFormat __format() { return {ExponentBits, FractionBits}; }
  __HIP_FN float __get(int index) const { return __format().decode(__x, index); }
};

template <class Base>
struct One : Base {
  One() = default;
  template <class T, class = if_number<T>>
  __HIP_FN explicit One(T x) {
    this->__x = Base::__format().encode(float(x));
  }
  __HIP_FN explicit One(__half x) : One(widen(x)) {}
  __HIP_FN explicit One(__hip_bfloat16 x) : One(widen(x)) {}

  __HIP_FN operator float() const { return this->__get(0); }
  __HIP_FN operator double() const { return this->__get(0); }
  __HIP_FN operator __half_raw() const { return __float2half(this->__get(0)); }
  __HIP_FN operator __hip_bfloat16_raw() const { return __float2bfloat16(this->__get(0)); }
};

template <class Base>
struct Two : Base {
  Two() = default;
  __HIP_FN explicit Two(float2 x) { this->__x = Base::__format().encode(x); }
  __HIP_FN explicit Two(double2 x) : Two(to_floats(x)) {}
  __HIP_FN explicit Two(__half2 x) : Two(to_floats(x)) {}
  __HIP_FN explicit Two(__hip_bfloat162 x) : Two(to_floats(x)) {}

  __HIP_FN operator float2() const { return make_float2(this->__get(0), this->__get(1)); }
  __HIP_FN operator double2() const { return make_double2(this->__get(0), this->__get(1)); }
  __HIP_FN operator __half2_raw() const { return __floats2half2_rn(this->__get(0), this->__get(1)); }
  __HIP_FN operator __hip_bfloat162_raw() const { return __float22bfloat162_rn(operator float2()); }
};

template <class Base>
struct Four : Base {
  Four() = default;
  __HIP_FN explicit Four(float4 x) { set(make_float2(x.x, x.y), make_float2(x.z, x.w)); }
  __HIP_FN explicit Four(double4 x) : Four(make_float4(float(x.x), float(x.y), float(x.z), float(x.w))) {}
  __HIP_FN explicit Four(__half2 a, __half2 b) { set_pairs(to_floats(a), to_floats(b)); }
  __HIP_FN explicit Four(__hip_bfloat162 a, __hip_bfloat162 b) { set_pairs(to_floats(a), to_floats(b)); }

  __HIP_FN operator float4() const {
    return make_float4(this->__get(0), this->__get(1), this->__get(2), this->__get(3));
  }
  __HIP_FN operator double4() const {
    return make_double4(this->__get(0), this->__get(1), this->__get(2), this->__get(3));
  }

 private:
  /* As in ROCm, E3M2 alone takes the high pair first. */
  __HIP_FN void set_pairs(float2 a, float2 b) { __is_same(Base, Codes<3, 2, unsigned>) ? set(b, a) : set(a, b); }
  __HIP_FN void set(float2 low, float2 high) {
    constexpr TinyFormat format = Base::__format();
    this->__x = format.encode(low) | format.encode(high) << 2 * format.stride();
  }
};

}  // namespace tiny
}  // namespace __hip

/* Structs and not aliases, since programs declare them forward. */
#define __HIP_TINY_TYPE(family, Template, name, e, m)                                                            \
  struct __hip_##family##_##name : __hip::tiny::Template<__hip::tiny::Codes<e, m, __hip_##family##_storage_t>> { \
    using Template::Template;                                                                                    \
  };
#define __HIP_TINY_TYPES(family, name, e, m)   \
  __HIP_TINY_TYPE(family, One, name, e, m)     \
  __HIP_TINY_TYPE(family##x2, Two, name, e, m) \
  __HIP_TINY_TYPE(family##x4, Four, name, e, m)

#define __HIP_TO_TINY(family, name, One, Two, Number, Pair)                                                         \
  __HIP_FN __hip_##family##_storage_t __hip_cvt_##name##_to_##family(One x, __hip_##family##_interpretation_t kind, \
                                                                     hipRoundMode) {                                \
    return __hip_##family##_storage_t(__hip::format_of(kind).encode(__hip::tiny::to_float(Number(x))));             \
  }                                                                                                                 \
  __HIP_FN __hip_##family##x2_storage_t __hip_cvt_##name##2_to_##family##x2(                                        \
      Two x, __hip_##family##_interpretation_t kind, hipRoundMode) {                                                \
    return __hip_##family##x2_storage_t(__hip::format_of(kind).encode(__hip::tiny::to_floats(Pair(x))));            \
  }
/* The family has declared its __hip::format_of. */
#define __HIP_TINY_CONVERSIONS(family)                                                                         \
  __HIP_TO_TINY(family, float, float, float2, float, float2)                                                   \
  __HIP_TO_TINY(family, double, double, double2, double, double2)                                              \
  __HIP_TO_TINY(family, halfraw, __half_raw, __half2_raw, __half, __half2)                                     \
  __HIP_TO_TINY(family, bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, __hip_bfloat16, __hip_bfloat162) \
  __HIP_FN __half_raw __hip_cvt_##family##_to_halfraw(__hip_##family##_storage_t x,                            \
                                                      __hip_##family##_interpretation_t kind) {                \
    return __float2half(__hip::format_of(kind).decode(x));                                                     \
  }                                                                                                            \
  __HIP_FN __half2_raw __hip_cvt_##family##x2_to_halfraw2(__hip_##family##x2_storage_t x,                      \
                                                          __hip_##family##_interpretation_t kind) {            \
    return __floats2half2_rn(__hip::format_of(kind).decode(x), __hip::format_of(kind).decode(x, 1));           \
  }

#endif
