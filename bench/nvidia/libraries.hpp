// The routines under test and their peers, by precision. CUDA's are declared here because its headers and HIP's
// define the same types.
#pragma once

#include <rocsolver/rocsolver.h>

#include <complex>
#include <cstddef>

extern "C" {
int cudaDeviceSynchronize();
int cudaStreamCreate(void** stream);
int cudaEventCreate(void** event);
int cudaEventRecord(void* event, void* stream);
int cudaEventElapsedTime(float* milliseconds, void* start, void* stop);
int cublasCreate_v2(void** handle);
int cublasDaxpy_v2(void*, int, const double*, const double*, int, double*, int);
int cublasDdot_v2(void*, int, const double*, int, const double*, int, double*);
int cublasDnrm2_v2(void*, int, const double*, int, double*);
int cublasDgemv_v2(void*, int, int, int, const double*, const double*, int, const double*, int, const double*, double*,
                   int);
int cublasDsymv_v2(void*, int, int, const double*, const double*, int, const double*, int, const double*, double*, int);
int cublasDger_v2(void*, int, int, const double*, const double*, int, const double*, int, double*, int);
int cublasDtrsv_v2(void*, int, int, int, int, const double*, int, double*, int);
int cublasDsyrk_v2(void*, int, int, int, int, const double*, const double*, int, const double*, double*, int);
int cublasDsymm_v2(void*, int, int, int, int, const double*, const double*, int, const double*, int, const double*,
                   double*, int);
int cublasDtrmm_v2(void*, int, int, int, int, int, int, const double*, const double*, int, const double*, int, double*,
                   int);
int cublasGemmEx(void*, int, int, int, int, int, const void*, const void*, int, int, const void*, int, int, const void*,
                 void*, int, int, int, int);
int cublasSetPointerMode_v2(void* handle, int on_device);
int cusolverDnCreate(void** handle);
int cusolverDnSetStream(void* handle, void* stream);
}

// clang-format off
#define RUKH_DECLARE_PRECISION(T, p, P)                                                                               \
  extern "C" {                                                                                                        \
  int cublas##P##copy_v2(void*, int, const void*, int, void*, int);                                                   \
  int cublas##P##gemm_v2(void*, int, int, int, int, int, const void*, const void*, int, const void*, int, const void*,\
                         void*, int);                                                                                 \
  int cublas##P##gemmStridedBatched(void*, int, int, int, int, int, const void*, const void*, int, long long,         \
                                    const void*, int, long long, const void*, void*, int, long long, int);            \
  int cublas##P##trsm_v2(void*, int, int, int, int, int, int, const void*, const void*, int, void*, int);             \
  int cublas##P##getrfBatched(void*, int, void*, int, int*, int*, int);                                               \
  int cusolverDn##P##getrf_bufferSize(void*, int, int, void*, int, int*);                                             \
  int cusolverDn##P##getrf(void*, int, int, void*, int, void*, int*, int*);                                           \
  }                                                                                                                   \
  template <>                                                                                                         \
  struct Routines<T> {                                                                                                \
    static constexpr const char* kLetter = #p;                                                                        \
    static constexpr auto copy = rocblas_##p##copy;                                                                   \
    static constexpr auto gemm = rocblas_##p##gemm_strided_batched;                                                   \
    static constexpr auto trsm = rocblas_##p##trsm;                                                                   \
    static constexpr auto getrf = rocsolver_##p##getrf_strided_batched;                                               \
    static constexpr auto cublas_copy = cublas##P##copy_v2;                                                           \
    static constexpr auto cublas_gemm = cublas##P##gemm_v2;                                                           \
    static constexpr auto cublas_gemm_batched = cublas##P##gemmStridedBatched;                                        \
    static constexpr auto cublas_trsm = cublas##P##trsm_v2;                                                           \
    static constexpr auto cublas_getrf_batched = cublas##P##getrfBatched;                                             \
    static constexpr auto cusolver_getrf_size = cusolverDn##P##getrf_bufferSize;                                      \
    static constexpr auto cusolver_getrf = cusolverDn##P##getrf;                                                      \
  };
// clang-format on

template <class T>
struct Routines;

RUKH_DECLARE_PRECISION(float, s, S)
RUKH_DECLARE_PRECISION(double, d, D)
RUKH_DECLARE_PRECISION(rocblas_float_complex, c, C)
RUKH_DECLARE_PRECISION(rocblas_double_complex, z, Z)
