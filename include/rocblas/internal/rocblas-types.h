/* All the types of rocBLAS's interface. */
#ifndef ROCBLAS_TYPES_H
#define ROCBLAS_TYPES_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <rocblas/internal/rocblas-complex-types.h>
#include <rocblas/internal/rocblas-enums.h>
#include <rocblas/internal/rocblas-export.h>
#include <rocblas/internal/rocblas_bfloat16.h>

typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;

typedef float rocblas_float;
typedef double rocblas_double;

#ifdef ROCM_USE_FLOAT16
typedef _Float16 rocblas_half;
#else
/** The bits of an IEEE binary16 number. */
typedef struct rocblas_half {
  uint16_t data;
} rocblas_half;
#endif

#if defined(__cplusplus) && __cplusplus >= 201402L && defined(__HIPCC__)
// NOLINTBEGIN(bugprone-std-namespace-modification): ROCm's programs call it by this name.
namespace std {
constexpr rocblas_half real(const rocblas_half& a) { return a; }
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
#endif

#if ROCBLAS_VERSION_MAJOR < 5
/** The bits of 8-bit floats with 4 and with 5 exponent bits. */
typedef struct rocblas_f8 {
  uint8_t data;
} rocblas_f8;
typedef struct rocblas_bf8 {
  uint8_t data;
} rocblas_bf8;
#endif

/** Room for a scalar of any compute type. */
typedef union rocblas_union_u {
  rocblas_half h;
  float s;
  double d;
  int32_t i;
  rocblas_float_complex c;
  rocblas_double_complex z;
} rocblas_union_t;

#endif
