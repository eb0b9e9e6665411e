/* IEEE half precision: __half and the pair __half2. In C there are only the raw types. */
#ifndef HIP_INCLUDE_HIP_HIP_FP16_H
#define HIP_INCLUDE_HIP_HIP_FP16_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H

#ifndef __cplusplus

typedef struct {
  unsigned short x;
} __half_raw;
typedef struct __attribute__((aligned(4))) {
  unsigned short x, y;
} __half2_raw;

#else

#include <hip/amd_detail/narrow_float.h>

#if defined(__clang__) && defined(__HIP__)
/* ROCm's header says so, and its libraries rely on that. */
template <>  // NOLINTNEXTLINE(bugprone-std-namespace-modification)
struct __RUKH_STD::is_floating_point<_Float16> : __RUKH_STD::true_type {};
#endif

#ifdef __clang__
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
#else
typedef _Float16 _Float16_2 __attribute__((vector_size(4)));
#endif

struct __half_raw {
  union {
    _Float16 data;
    unsigned short x;
  };
};

struct __half2_raw {
  __extension__ union {
    struct {
      __half_raw x, y;
    };
    _Float16_2 data;
  };
};

struct __half {
  _Float16 data;

  __half() = default;
  __HIP_FN constexpr __half(const __half_raw& raw) : data(raw.data) {}
  __HIP_FN operator __half_raw() const { return {{data}}; }
  __HIP_FN operator __half_raw() const volatile { return {{data}}; }
  __HIP_FN __half& operator=(const __half_raw& raw) { return data = raw.data, *this; }
  __HIP_FN void operator=(const volatile __half_raw& raw) volatile { data = raw.data; }
  __HIP_FN void operator=(__half_raw&& raw) volatile { data = raw.data; }
  __HIP_FN void operator=(volatile __half_raw&& raw) volatile { data = raw.data; }
  __HIP_FN __half& operator=(__half_raw&& raw) { return data = raw.data, *this; }

#ifndef __HIP_NO_HALF_CONVERSIONS__
  __HIP_FN constexpr __half(_Float16 x) : data(x) {}
  template <class T, class = __hip::if_number<T> >
  __HIP_FN constexpr __half(T x) : data(static_cast<_Float16>(x)) {}
  template <class T, class = __hip::if_number<T> >
  __HIP_FN __half& operator=(T x) {
    return data = static_cast<_Float16>(x), *this;
  }
  template <class T, class = __hip::if_number<T> >
  __HIP_FN operator T() const {
    return static_cast<T>(data);
  }
#endif
};

struct alignas(4) __half2 {
#ifdef __clang__
  __extension__ union {
    struct {
      __half x, y;
    };
    _Float16_2 data;
  };
#else
  __half x, y;
#endif

  __half2() = default;
  __HIP_FN constexpr __half2(const __half& low, const __half& high) : x(low), y(high) {}
  __HIP_FN __half2(const __half2_raw& raw) : x(raw.x), y(raw.y) {}
  __HIP_FN __half2(_Float16_2 both) : __half2(__hip::bit_cast<__half2_raw>(both)) {}
  __HIP_FN operator __half2_raw() const { return __hip::bit_cast<__half2_raw>(*this); }
  __HIP_FN operator _Float16_2() const { return __hip::bit_cast<_Float16_2>(*this); }
};

using half = __half;
using half2 = __half2;

namespace __hip {
__HIP_FN float widen(__half a) { return a.data; }
template <>
__HIP_FN __half narrow<__half>(float x) {
  return __half_raw{{static_cast<_Float16>(x)}};
}
/* On the host, AMD's rounds to nearest whatever the direction. */
__HIP_FN __half round_to_half(float x, Round direction) {
#ifdef __HIP_DEVICE_COMPILE__
  return __half_raw{{round_to<_Float16, unsigned short>(x, direction)}};
#else
  return static_cast<void>(direction), narrow<__half>(x);
#endif
}
}  // namespace __hip

__HIP_FN __half2 make_half2(__half low, __half high) { return {low, high}; }
__HIP_FN __half2 __halves2half2(__half low, __half high) { return {low, high}; }
__HIP_FN __half2 __half2half2(__half a) { return {a, a}; }
__HIP_FN __half __low2half(__half2 a) { return a.x; }
__HIP_FN __half __high2half(__half2 a) { return a.y; }
__HIP_FN __half2 __low2half2(__half2 a) { return {a.x, a.x}; }
__HIP_FN __half2 __high2half2(__half2 a) { return {a.y, a.y}; }
__HIP_FN __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
__HIP_FN __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }

__HIP_FN short __half_as_short(__half a) { return __hip::bit_cast<short>(a); }
__HIP_FN unsigned short __half_as_ushort(__half a) { return __hip::bit_cast<unsigned short>(a); }
__HIP_FN __half __short_as_half(short bits) { return __hip::bit_cast<__half>(bits); }
__HIP_FN __half __ushort_as_half(unsigned short bits) { return __hip::bit_cast<__half>(bits); }

__HIP_FN float __half2float(__half a) { return a.data; }
__HIP_FN float2 __half22float2(__half2 a) { return make_float2(a.x.data, a.y.data); }
__HIP_FN __half __float2half(float x) { return __hip::narrow<__half>(x); }
__HIP_FN __half2 __floats2half2_rn(float low, float high) { return {__float2half(low), __float2half(high)}; }
__HIP_FN __half2 __float2half2_rn(float x) { return __floats2half2_rn(x, x); }
__HIP_FN __half2 __float22half2_rn(float2 x) { return __floats2half2_rn(x.x, x.y); }

__HIP_FN __half __float2half_rd(float x) { return __hip::round_to_half(x, __hip::Round::kDown); }
__HIP_FN __half __float2half_rn(float x) { return __float2half(x); }
__HIP_FN __half __float2half_ru(float x) { return __hip::round_to_half(x, __hip::Round::kUp); }
__HIP_FN __half __float2half_rz(float x) { return __hip::round_to_half(x, __hip::Round::kTowardZero); }

/* As on AMD, these are plain casts whatever their suffix: they round to the nearest half, and truncate to an integer.
 */
#define __HIP_CASTS(name, T, suffix)                                               \
  __HIP_FN __half __##name##2half_##suffix(T x) { return __float2half(float(x)); } \
  __HIP_FN T __half2##name##_##suffix(__half a) { return static_cast<T>(a.data); }
#define __HIP_HALF_AND_INTEGER(name, T) \
  __HIP_CASTS(name, T, rd) __HIP_CASTS(name, T, rn) __HIP_CASTS(name, T, ru) __HIP_CASTS(name, T, rz)
__HIP_HALF_AND_INTEGER(short, short)
__HIP_HALF_AND_INTEGER(ushort, unsigned short)
__HIP_HALF_AND_INTEGER(int, int)
__HIP_HALF_AND_INTEGER(uint, unsigned)
__HIP_HALF_AND_INTEGER(ll, long long)
__HIP_HALF_AND_INTEGER(ull, unsigned long long)
#undef __HIP_HALF_AND_INTEGER
#undef __HIP_CASTS

__HIP_FN bool __hisinf(__half a) { return (__half_as_ushort(a) & 0x7fff) == 0x7c00; }

#if defined(__clang__) && defined(__HIP__)
__HIP_DEVICE_FN __half __hfma(__half a, __half b, __half c) {
  return __half_raw{{__builtin_elementwise_fma(a.data, b.data, c.data)}};
}
__HIP_DEVICE_FN float amd_mixed_dot(__half2 a, __half2 b, float c, bool saturate) {
  const float sum = fmaf(a.y.data, b.y.data, fmaf(a.x.data, b.x.data, c));
  return saturate ? __saturatef(sum) : sum;
}
#endif

#define __HIP_ONE __half
#define __HIP_TWO __half2
#define __HIP_RANK
#define __HIP_FROM_OCML(name) __ocml_##name##_f16
#ifndef __HIP_NO_HALF_OPERATORS__
#define __HIP_WITH_OPERATORS
#endif
#include <hip/amd_detail/float16_functions.h>

/* As on AMD, these give -1 for true. */
__HIP_FN __half2 __hisinf2(__half2 a) {
  return {__int2half_rn(-int(__hisinf(a.x))), __int2half_rn(-int(__hisinf(a.y)))};
}
__HIP_FN __half2 __hisnan2(__half2 a) {
  return {__int2half_rn(-int(__hisnan(a.x))), __int2half_rn(-int(__hisnan(a.y)))};
}

/* As on AMD, a u changes nothing in these. */
__HIP_FN bool __hbequ2(__half2 a, __half2 b) { return __hbeq2(a, b); }
__HIP_FN bool __hbneu2(__half2 a, __half2 b) { return __hbne2(a, b); }
__HIP_FN bool __hbltu2(__half2 a, __half2 b) { return __hblt2(a, b); }
__HIP_FN bool __hbleu2(__half2 a, __half2 b) { return __hble2(a, b); }
__HIP_FN bool __hbgtu2(__half2 a, __half2 b) { return __hbgt2(a, b); }
__HIP_FN bool __hbgeu2(__half2 a, __half2 b) { return __hbge2(a, b); }

#ifndef __HIP_NO_HALF_OPERATORS__
/* As on AMD, <= is the negation of >, and >= of <. So they hold for NaN, and for pairs if they do in either half. */
#define __HIP_RELATION(op, result, one, two)                      \
  template <class = void>                                         \
  __HIP_FN bool operator op(const __half& a, const __half& b) {   \
    return one(a, b) == result;                                   \
  }                                                               \
  template <class = void>                                         \
  __HIP_FN bool operator op(const __half2& a, const __half2& b) { \
    return two(a, b) == result;                                   \
  }
__HIP_RELATION(<, true, __hlt, __hblt2)
__HIP_RELATION(>, true, __hgt, __hbgt2)
__HIP_RELATION(<=, false, __hgt, __hbgt2)
__HIP_RELATION(>=, false, __hlt, __hblt2)
#undef __HIP_RELATION
#endif

#endif

#endif
