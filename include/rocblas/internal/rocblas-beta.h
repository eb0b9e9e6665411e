/* Functions that programs may link to, and that return rocblas_status_not_implemented. */
#ifndef ROCBLAS_BETA_H
#define ROCBLAS_BETA_H

#include <rocblas/internal/rocblas-types.h>

#ifdef __cplusplus
extern "C" {
#endif

#if ROCBLAS_VERSION_MAJOR < 5
/* ROCm does not implement these either. */
ROCBLAS_EXPORT rocblas_status rocblas_hgemm_kernel_name(rocblas_handle handle, rocblas_operation transA,
                                                        rocblas_operation transB, rocblas_int m, rocblas_int n,
                                                        rocblas_int k, const rocblas_half* alpha, const rocblas_half* A,
                                                        rocblas_int lda, rocblas_stride stride_a, const rocblas_half* B,
                                                        rocblas_int ldb, rocblas_stride stride_b,
                                                        const rocblas_half* beta, rocblas_half* C, rocblas_int ldc,
                                                        rocblas_stride stride_c, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_sgemm_kernel_name(rocblas_handle handle, rocblas_operation transA,
                                                        rocblas_operation transB, rocblas_int m, rocblas_int n,
                                                        rocblas_int k, const float* alpha, const float* A,
                                                        rocblas_int lda, rocblas_stride stride_a, const float* B,
                                                        rocblas_int ldb, rocblas_stride stride_b, const float* beta,
                                                        float* C, rocblas_int ldc, rocblas_stride stride_c,
                                                        rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_dgemm_kernel_name(rocblas_handle handle, rocblas_operation transA,
                                                        rocblas_operation transB, rocblas_int m, rocblas_int n,
                                                        rocblas_int k, const double* alpha, const double* A,
                                                        rocblas_int lda, rocblas_stride stride_a, const double* B,
                                                        rocblas_int ldb, rocblas_stride stride_b, const double* beta,
                                                        double* C, rocblas_int ldc, rocblas_stride stride_c,
                                                        rocblas_int batch_count);
#endif

/* gemm on 8-bit floats, and the lists of AMD's gemm kernels. */
#ifdef ROCBLAS_BETA_FEATURES_API
#if ROCBLAS_VERSION_MAJOR < 5
ROCBLAS_EXPORT rocblas_status rocblas_gemm_ex3(rocblas_handle handle, rocblas_operation transA,
                                               rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k,
                                               const void* alpha, const void* A, rocblas_datatype a_type,
                                               rocblas_int lda, const void* B, rocblas_datatype b_type, rocblas_int ldb,
                                               const void* beta, const void* C, rocblas_datatype c_type,
                                               rocblas_int ldc, void* D, rocblas_datatype d_type, rocblas_int ldd,
                                               rocblas_computetype compute_type, rocblas_gemm_algo algo,
                                               int32_t solution_index, uint32_t flags);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_batched_ex3(
    rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n,
    rocblas_int k, const void* alpha, const void* A, rocblas_datatype a_type, rocblas_int lda, const void* B,
    rocblas_datatype b_type, rocblas_int ldb, const void* beta, const void* C, rocblas_datatype c_type, rocblas_int ldc,
    void* D, rocblas_datatype d_type, rocblas_int ldd, rocblas_int batch_count, rocblas_computetype compute_type,
    rocblas_gemm_algo algo, int32_t solution_index, uint32_t flags);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_strided_batched_ex3(
    rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n,
    rocblas_int k, const void* alpha, const void* A, rocblas_datatype a_type, rocblas_int lda, rocblas_stride stride_a,
    const void* B, rocblas_datatype b_type, rocblas_int ldb, rocblas_stride stride_b, const void* beta, const void* C,
    rocblas_datatype c_type, rocblas_int ldc, rocblas_stride stride_c, void* D, rocblas_datatype d_type,
    rocblas_int ldd, rocblas_stride stride_d, rocblas_int batch_count, rocblas_computetype compute_type,
    rocblas_gemm_algo algo, int32_t solution_index, uint32_t flags);
#endif
ROCBLAS_EXPORT rocblas_status rocblas_gemm_ex_get_solutions(
    rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n,
    rocblas_int k, const void* alpha, const void* A, rocblas_datatype a_type, rocblas_int lda, const void* B,
    rocblas_datatype b_type, rocblas_int ldb, const void* beta, const void* C, rocblas_datatype c_type, rocblas_int ldc,
    void* D, rocblas_datatype d_type, rocblas_int ldd, rocblas_datatype compute_type, rocblas_gemm_algo algo,
    uint32_t flags, rocblas_int* list, rocblas_int* list_size);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_ex_get_solutions_by_type(rocblas_handle handle, rocblas_datatype input_type,
                                                                    rocblas_datatype output_type,
                                                                    rocblas_datatype compute_type, uint32_t flags,
                                                                    rocblas_int* list, rocblas_int* list_size);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_batched_ex_get_solutions(
    rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n,
    rocblas_int k, const void* alpha, const void* A, rocblas_datatype a_type, rocblas_int lda, const void* B,
    rocblas_datatype b_type, rocblas_int ldb, const void* beta, const void* C, rocblas_datatype c_type, rocblas_int ldc,
    void* D, rocblas_datatype d_type, rocblas_int ldd, rocblas_int batch_count, rocblas_datatype compute_type,
    rocblas_gemm_algo algo, uint32_t flags, rocblas_int* list, rocblas_int* list_size);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_batched_ex_get_solutions_by_type(
    rocblas_handle handle, rocblas_datatype input_type, rocblas_datatype output_type, rocblas_datatype compute_type,
    uint32_t flags, rocblas_int* list, rocblas_int* list_size);
ROCBLAS_EXPORT rocblas_status rocblas_gemm_strided_batched_ex_get_solutions(
    rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n,
    rocblas_int k, const void* alpha, const void* A, rocblas_datatype a_type, rocblas_int lda, rocblas_stride stride_a,
    const void* B, rocblas_datatype b_type, rocblas_int ldb, rocblas_stride stride_b, const void* beta, const void* C,
    rocblas_datatype c_type, rocblas_int ldc, rocblas_stride stride_c, void* D, rocblas_datatype d_type,
    rocblas_int ldd, rocblas_stride stride_d, rocblas_int batch_count, rocblas_datatype compute_type,
    rocblas_gemm_algo algo, uint32_t flags, rocblas_int* list, rocblas_int* list_size);
#endif

#ifdef __cplusplus
}
#endif
#endif
