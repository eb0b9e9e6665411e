/* rocblas_bfloat16, the upper half of a float: bare bits for host compilers, and a number in HIP. */
#ifndef ROCBLAS_BFLOAT16_H
#define ROCBLAS_BFLOAT16_H

#include <stdint.h>

#if !defined(__cplusplus) || !defined(__HIPCC__)

typedef struct {
  uint16_t data;
} rocblas_bfloat16;

#else

#include <hip/hip_runtime.h>

#include <cmath>
#include <ostream>

struct rocblas_bfloat16 {
  uint16_t data;

  enum rocblas_truncate_t { rocblas_truncate, rocblas_round_near_zero, rocblas_round_near_even };

  rocblas_bfloat16() = default;
  explicit __host__ __device__ rocblas_bfloat16(float value, rocblas_truncate_t rounding = rocblas_round_near_even) {
    uint32_t bits = __builtin_bit_cast(uint32_t, value);
    if (__builtin_isnan(value)) {
      if (bits & 0xffff) bits |= 0x10000;  // its payload may lie wholly in the bits that are dropped
    } else if (rounding != rocblas_truncate) {
      bits += 0x7fff + (rounding == rocblas_round_near_even ? bits >> 16 & 1 : 0);
    }
    data = static_cast<uint16_t>(bits >> 16);
  }

  __host__ __device__ operator float() const { return __builtin_bit_cast(float, static_cast<uint32_t>(data) << 16); }
  explicit __host__ __device__ operator bool() const { return (data & 0x7fff) != 0; }
};

#define ROCBLAS_BFLOAT16_OPERATOR(op)                                                                       \
  inline __host__ __device__ rocblas_bfloat16 operator op(rocblas_bfloat16 a, rocblas_bfloat16 b) {         \
    return rocblas_bfloat16(static_cast<float>(a) op static_cast<float>(b));                                \
  }                                                                                                         \
  inline __host__ __device__ rocblas_bfloat16& operator op## = (rocblas_bfloat16 & a, rocblas_bfloat16 b) { \
    return a = a op b;                                                                                      \
  }
ROCBLAS_BFLOAT16_OPERATOR(+)
ROCBLAS_BFLOAT16_OPERATOR(-)
ROCBLAS_BFLOAT16_OPERATOR(*)
ROCBLAS_BFLOAT16_OPERATOR(/)
#undef ROCBLAS_BFLOAT16_OPERATOR

inline __host__ __device__ rocblas_bfloat16 operator*(float a, rocblas_bfloat16 b) {
  return rocblas_bfloat16(a * static_cast<float>(b));
}
inline __host__ __device__ rocblas_bfloat16 operator+(rocblas_bfloat16 a) { return a; }
inline __host__ __device__ rocblas_bfloat16 operator-(rocblas_bfloat16 a) {
  a.data ^= 0x8000;
  return a;
}
inline __host__ __device__ rocblas_bfloat16& operator++(rocblas_bfloat16& a) { return a += rocblas_bfloat16(1.0F); }
inline __host__ __device__ rocblas_bfloat16& operator--(rocblas_bfloat16& a) { return a -= rocblas_bfloat16(1.0F); }
inline __host__ __device__ rocblas_bfloat16 operator++(rocblas_bfloat16& a, int) {
  const rocblas_bfloat16 before = a;
  ++a;
  return before;
}
inline __host__ __device__ rocblas_bfloat16 operator--(rocblas_bfloat16& a, int) {
  const rocblas_bfloat16 before = a;
  --a;
  return before;
}
inline std::ostream& operator<<(std::ostream& out, rocblas_bfloat16 a) { return out << static_cast<float>(a); }

// NOLINTBEGIN(bugprone-std-namespace-modification): ROCm's programs call these by these names.
namespace std {
constexpr __host__ __device__ bool isinf(rocblas_bfloat16 a) { return (a.data & 0x7fff) == 0x7f80; }
constexpr __host__ __device__ bool isnan(rocblas_bfloat16 a) { return (a.data & 0x7fff) > 0x7f80; }
constexpr __host__ __device__ bool iszero(rocblas_bfloat16 a) { return (a.data & 0x7fff) == 0; }
inline rocblas_bfloat16 sin(rocblas_bfloat16 a) { return rocblas_bfloat16(sinf(a)); }
inline rocblas_bfloat16 cos(rocblas_bfloat16 a) { return rocblas_bfloat16(cosf(a)); }
constexpr __host__ __device__ rocblas_bfloat16 real(const rocblas_bfloat16& a) { return a; }
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

#endif
#endif
