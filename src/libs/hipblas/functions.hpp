// What hipBLAS's exported functions call: conversions of arguments, and the functions that functions.txt names.
#pragma once

#include <hipblas/hipblas.h>
#include <rocblas/internal/rocblas-memory.h>

#include "libs/hipblas/face.hpp"

namespace rukh::linalg::hipblas {

using face::check, face::create, face::failure, face::serve;

rocblas_pointer_mode native(hipblasPointerMode_t mode);
rocblas_math_mode native(hipblasMath_t mode);
rocblas_atomics_mode native(hipblasAtomicsMode_t mode);
rocblas_gemm_algo native(hipblasGemmAlgo_t algorithm);
rocblas_gemm_flags native(hipblasGemmFlags_t flags);
inline rocblas_pointer_mode* native(hipblasPointerMode_t* mode) {
  return reinterpret_cast<rocblas_pointer_mode*>(mode);
}
inline rocblas_math_mode* native(hipblasMath_t* mode) { return reinterpret_cast<rocblas_math_mode*>(mode); }
inline rocblas_atomics_mode* native(hipblasAtomicsMode_t* mode) {
  return reinterpret_cast<rocblas_atomics_mode*>(mode);
}

/// Whose names of types a function takes: HIP's if it ends in _v2, and else those that ROCm's version says.
enum TypeNames { kPlainTypes, kHipTypes };

rocblas_datatype type_of(int type, TypeNames names);
rocblas_datatype gemm_type_of(int type, TypeNames names);
rocblas_datatype compute_type_of(int compute_type, int c_type, TypeNames names);

void getrf(const Entry& pivoting, const Entry& unpivoted, void* handle, int n, const void* a, int lda,
           hipblasStride stride_a, int* pivots, hipblasStride stride_p, int* info, int count);
void getri(const Entry& pivoting, const Entry& unpivoted, void* handle, int n, const void* a, int lda, int* pivots,
           const void* c, int ldc, int* info, int count);
void getrs(const Entry& entry, void* handle, hipblasOperation_t op, int n, int nrhs, const void* a, int lda,
           hipblasStride stride_a, const int* pivots, hipblasStride stride_p, const void* b, int ldb,
           hipblasStride stride_b, int* info, int count);
void geqrf(const Entry& entry, void* handle, int m, int n, const void* a, int lda, hipblasStride stride_a,
           const void* tau, hipblasStride stride_t, int* info, int count);
void gels(const Entry& entry, void* handle, hipblasOperation_t op, int m, int n, int nrhs, const void* a, int lda,
          hipblasStride stride_a, const void* b, int ldb, hipblasStride stride_b, int* info, int* device_info,
          int count);

}  // namespace rukh::linalg::hipblas
