/* hip_bfloat16, the older of HIP's two bfloat16 types. hip_bf16.h has the newer. In C it is bare bits. */
#ifndef _HIP_BFLOAT16_H_
#define _HIP_BFLOAT16_H_
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BFLOAT16_H_

#include <hip/api/standard_types.h>

#ifndef __cplusplus

typedef struct {
  uint16_t data;
} hip_bfloat16;

#else

#include <hip/amd_detail/rounding.h>

#ifndef __HIPCC_RTC__
#include <ostream>
#endif

struct hip_bfloat16 {
  enum truncate_t { truncate };

  unsigned short data;

  hip_bfloat16() = default;
  __HIP_FN explicit hip_bfloat16(float x) : data(__hip::bfloat16_bits(x)) {}
  __HIP_FN explicit hip_bfloat16(float x, truncate_t)
      : data(__builtin_isnan(x) ? __hip::bfloat16_bits(x) : (unsigned short)(__hip::bit_cast<unsigned>(x) >> 16)) {}
  __HIP_FN hip_bfloat16& operator=(const float& x) { return *this = hip_bfloat16(x); }
  __HIP_FN operator float() const { return __hip::bit_cast<float>(unsigned(data) << 16); }

  static __HIP_FN hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static __HIP_FN hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
};

#define __HIP_ARITHMETIC(op, assign)                                                                               \
  __HIP_FN hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { return hip_bfloat16(float(a) op float(b)); } \
  __HIP_FN hip_bfloat16& operator assign(hip_bfloat16& a, hip_bfloat16 b) { return a = a op b; }
__HIP_ARITHMETIC(+, +=)
__HIP_ARITHMETIC(-, -=)
__HIP_ARITHMETIC(*, *=)
__HIP_ARITHMETIC(/, /=)
#undef __HIP_ARITHMETIC

#define __HIP_RELATION(op) \
  __HIP_FN bool operator op(hip_bfloat16 a, hip_bfloat16 b) { return float(a) op float(b); }
__HIP_RELATION(==)
__HIP_RELATION(!=)
__HIP_RELATION(<)
__HIP_RELATION(>)
#undef __HIP_RELATION
/* As on AMD, these hold for NaN. */
__HIP_FN bool operator<=(hip_bfloat16 a, hip_bfloat16 b) { return !(b < a); }
__HIP_FN bool operator>=(hip_bfloat16 a, hip_bfloat16 b) { return !(a < b); }

__HIP_FN hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
__HIP_FN hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= 0x8000, a; }
__HIP_FN hip_bfloat16& operator++(hip_bfloat16& a) { return a += hip_bfloat16(1); }
__HIP_FN hip_bfloat16& operator--(hip_bfloat16& a) { return a -= hip_bfloat16(1); }
__HIP_FN hip_bfloat16 operator++(hip_bfloat16& a, int) {
  const hip_bfloat16 old = a;
  return ++a, old;
}
__HIP_FN hip_bfloat16 operator--(hip_bfloat16& a, int) {
  const hip_bfloat16 old = a;
  return --a, old;
}

#ifndef __HIPCC_RTC__
inline std::ostream& operator<<(std::ostream& stream, const hip_bfloat16& a) { return stream << float(a); }
#endif

/* ROCm puts these in std, so programs look for them there. */
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {
__HIP_FN constexpr bool isinf(hip_bfloat16 a) { return (a.data & 0x7fff) == 0x7f80; }
__HIP_FN constexpr bool isnan(hip_bfloat16 a) { return (a.data & 0x7fff) > 0x7f80; }
__HIP_FN constexpr bool iszero(hip_bfloat16 a) { return (a.data & 0x7fff) == 0; }
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

#endif

#endif
