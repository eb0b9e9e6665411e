/* hipBLAS 2's own complex numbers and names of types. HIPBLAS_V2 makes its functions take HIP's, as hipBLAS 3's do. */
#ifndef HIPBLAS_OWN_TYPES_H
#define HIPBLAS_OWN_TYPES_H

#include <hip/hip_complex.h>
#include <hip/library_types.h>

#if defined(ROCM_MATHLIBS_API_USE_HIP_COMPLEX)
typedef hipFloatComplex hipblasComplex;
typedef hipDoubleComplex hipblasDoubleComplex;
#elif defined(__cplusplus)
#define __HIPBLAS_COMPLEX(Name, T)                           \
  struct Name {                                              \
    Name() = default;                                        \
    Name(T real, T imaginary = 0) : x(real), y(imaginary) {} \
    T real() const { return x; }                             \
    T imag() const { return y; }                             \
    void real(T value) { x = value; }                        \
    void imag(T value) { y = value; }                        \
                                                             \
   private:                                                  \
    T x, y;                                                  \
  };
__HIPBLAS_COMPLEX(hipblasComplex, float)
__HIPBLAS_COMPLEX(hipblasDoubleComplex, double)
#undef __HIPBLAS_COMPLEX
#else
typedef struct hipblasComplex {
  float x, y;
} hipblasComplex;
typedef struct hipblasDoubleComplex {
  double x, y;
} hipblasDoubleComplex;
#endif

#ifdef HIPBLAS_V2
typedef hipDataType hipblasDatatype_t;
#define HIPBLAS_R_16F HIP_R_16F
#define HIPBLAS_R_32F HIP_R_32F
#define HIPBLAS_R_64F HIP_R_64F
#define HIPBLAS_C_16F HIP_C_16F
#define HIPBLAS_C_32F HIP_C_32F
#define HIPBLAS_C_64F HIP_C_64F
#define HIPBLAS_R_8I HIP_R_8I
#define HIPBLAS_R_8U HIP_R_8U
#define HIPBLAS_R_32I HIP_R_32I
#define HIPBLAS_R_32U HIP_R_32U
#define HIPBLAS_C_8I HIP_C_8I
#define HIPBLAS_C_8U HIP_C_8U
#define HIPBLAS_C_32I HIP_C_32I
#define HIPBLAS_C_32U HIP_C_32U
#define HIPBLAS_R_16B HIP_R_16BF
#define HIPBLAS_C_16B HIP_C_16BF
#define HIPBLAS_DATATYPE_INVALID ((hipDataType)31)
#else
typedef enum {
  HIPBLAS_R_16F = 150,
  HIPBLAS_R_32F = 151,
  HIPBLAS_R_64F = 152,
  HIPBLAS_C_16F = 153,
  HIPBLAS_C_32F = 154,
  HIPBLAS_C_64F = 155,
  HIPBLAS_R_8I = 160,
  HIPBLAS_R_8U = 161,
  HIPBLAS_R_32I = 162,
  HIPBLAS_R_32U = 163,
  HIPBLAS_C_8I = 164,
  HIPBLAS_C_8U = 165,
  HIPBLAS_C_32I = 166,
  HIPBLAS_C_32U = 167,
  HIPBLAS_R_16B = 168,
  HIPBLAS_C_16B = 169,
  HIPBLAS_DATATYPE_INVALID = 255
} hipblasDatatype_t;
#endif

#endif
