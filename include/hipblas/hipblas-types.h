/* hipBLAS's handle, numbers and modes. Macros that a program defines first choose the types of the numbers. */
#ifndef HIPBLAS_TYPES_H
#define HIPBLAS_TYPES_H

#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include <hipblas-common/hipblas-common.h>
#include <hipblas/hipblas-export.h>
#include <hipblas/hipblas-version.h>
#include <stdint.h>

typedef void* hipblasHandle_t;
typedef int8_t hipblasInt8;
typedef int64_t hipblasStride;

#if defined(__cplusplus) && defined(HIPBLAS_USE_HIP_HALF)
#include <hip/hip_fp16.h>
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif

#if defined(HIPBLAS_USE_HIP_BFLOAT16)
#include <hip/hip_bfloat16.h>
typedef hip_bfloat16 hipblasBfloat16;
#elif defined(__cplusplus) && defined(HIPBLAS_BFLOAT16_CLASS)
class hipblasBfloat16 {
 public:
  uint16_t data;

  hipblasBfloat16() = default;
  explicit hipblasBfloat16(float value) {
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof bits);
    if (!__builtin_isnan(value)) {
      bits += 0x7fff + (bits >> 16 & 1);
    } else if (bits & 0xffff) {
      bits |= 0x10000;  // its payload may lie wholly in the bits that are dropped
    }
    data = static_cast<uint16_t>(bits >> 16);
  }

  operator float() const {
    const uint32_t bits = static_cast<uint32_t>(data) << 16;
    float value = 0;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
  }
  explicit operator bool() const { return (data & 0x7fff) != 0; }
  hipblasBfloat16& operator+=(const hipblasBfloat16& other) {
    return *this = hipblasBfloat16(static_cast<float>(*this) + static_cast<float>(other));
  }

  static float bfloat16_to_float(hipblasBfloat16 value) { return value; }
  static hipblasBfloat16 float_to_bfloat16(float value) { return hipblasBfloat16(value); }
};
#else
typedef struct hipblasBfloat16 {
  uint16_t data;
} hipblasBfloat16;
#endif

typedef enum { HIPBLAS_POINTER_MODE_HOST, HIPBLAS_POINTER_MODE_DEVICE } hipblasPointerMode_t;
typedef enum { HIPBLAS_ATOMICS_NOT_ALLOWED, HIPBLAS_ATOMICS_ALLOWED } hipblasAtomicsMode_t;
typedef enum { HIPBLAS_GEMM_DEFAULT = 160 } hipblasGemmAlgo_t;

/** Only the first two are supported. */
typedef enum {
  HIPBLAS_DEFAULT_MATH,
  HIPBLAS_XF32_XDL_MATH,
  HIPBLAS_PEDANTIC_MATH,
  HIPBLAS_TF32_TENSOR_OP_MATH,
  HIPBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
  HIPBLAS_TENSOR_OP_MATH
} hipblasMath_t;

typedef enum {
  HIPBLAS_GEMM_FLAGS_NONE = 0x0,
  HIPBLAS_GEMM_FLAGS_USE_CU_EFFICIENCY = 0x2,
  HIPBLAS_GEMM_FLAGS_FP16_ALT_IMPL = 0x4,
  HIPBLAS_GEMM_FLAGS_CHECK_SOLUTION_INDEX = 0x8,
  HIPBLAS_GEMM_FLAGS_FP16_ALT_IMPL_RNZ = 0x10
} hipblasGemmFlags_t;

#if hipblasVersionMajor < 3
#include <hipblas/hipblas-own-types.h>
#endif

#endif
