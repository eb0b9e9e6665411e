// The exported functions that are not implemented.
#define ROCBLAS_BETA_FEATURES_API
#include <rocblas/rocblas.h>

rocblas_status rocblas_hgemm_kernel_name(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int, rocblas_int,
                                         rocblas_int, const rocblas_half*, const rocblas_half*, rocblas_int,
                                         rocblas_stride, const rocblas_half*, rocblas_int, rocblas_stride,
                                         const rocblas_half*, rocblas_half*, rocblas_int, rocblas_stride, rocblas_int) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_sgemm_kernel_name(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int, rocblas_int,
                                         rocblas_int, const float*, const float*, rocblas_int, rocblas_stride,
                                         const float*, rocblas_int, rocblas_stride, const float*, float*, rocblas_int,
                                         rocblas_stride, rocblas_int) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_dgemm_kernel_name(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int, rocblas_int,
                                         rocblas_int, const double*, const double*, rocblas_int, rocblas_stride,
                                         const double*, rocblas_int, rocblas_stride, const double*, double*,
                                         rocblas_int, rocblas_stride, rocblas_int) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_ex3(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int, rocblas_int,
                                rocblas_int, const void*, const void*, rocblas_datatype, rocblas_int, const void*,
                                rocblas_datatype, rocblas_int, const void*, const void*, rocblas_datatype, rocblas_int,
                                void*, rocblas_datatype, rocblas_int, rocblas_computetype, rocblas_gemm_algo, int32_t,
                                uint32_t) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_ex_get_solutions(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int,
                                             rocblas_int, rocblas_int, const void*, const void*, rocblas_datatype,
                                             rocblas_int, const void*, rocblas_datatype, rocblas_int, const void*,
                                             const void*, rocblas_datatype, rocblas_int, void*, rocblas_datatype,
                                             rocblas_int, rocblas_datatype, rocblas_gemm_algo, uint32_t, rocblas_int*,
                                             rocblas_int*) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_ex_get_solutions_by_type(rocblas_handle, rocblas_datatype, rocblas_datatype,
                                                     rocblas_datatype, uint32_t, rocblas_int*, rocblas_int*) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_batched_ex3(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int, rocblas_int,
                                        rocblas_int, const void*, const void*, rocblas_datatype, rocblas_int,
                                        const void*, rocblas_datatype, rocblas_int, const void*, const void*,
                                        rocblas_datatype, rocblas_int, void*, rocblas_datatype, rocblas_int,
                                        rocblas_int, rocblas_computetype, rocblas_gemm_algo, int32_t, uint32_t) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_batched_ex_get_solutions(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int,
                                                     rocblas_int, rocblas_int, const void*, const void*,
                                                     rocblas_datatype, rocblas_int, const void*, rocblas_datatype,
                                                     rocblas_int, const void*, const void*, rocblas_datatype,
                                                     rocblas_int, void*, rocblas_datatype, rocblas_int, rocblas_int,
                                                     rocblas_datatype, rocblas_gemm_algo, uint32_t, rocblas_int*,
                                                     rocblas_int*) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_batched_ex_get_solutions_by_type(rocblas_handle, rocblas_datatype, rocblas_datatype,
                                                             rocblas_datatype, uint32_t, rocblas_int*, rocblas_int*) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_strided_batched_ex3(rocblas_handle, rocblas_operation, rocblas_operation, rocblas_int,
                                                rocblas_int, rocblas_int, const void*, const void*, rocblas_datatype,
                                                rocblas_int, rocblas_stride, const void*, rocblas_datatype, rocblas_int,
                                                rocblas_stride, const void*, const void*, rocblas_datatype, rocblas_int,
                                                rocblas_stride, void*, rocblas_datatype, rocblas_int, rocblas_stride,
                                                rocblas_int, rocblas_computetype, rocblas_gemm_algo, int32_t,
                                                uint32_t) {
  return rocblas_status_not_implemented;
}

rocblas_status rocblas_gemm_strided_batched_ex_get_solutions(rocblas_handle, rocblas_operation, rocblas_operation,
                                                             rocblas_int, rocblas_int, rocblas_int, const void*,
                                                             const void*, rocblas_datatype, rocblas_int, rocblas_stride,
                                                             const void*, rocblas_datatype, rocblas_int, rocblas_stride,
                                                             const void*, const void*, rocblas_datatype, rocblas_int,
                                                             rocblas_stride, void*, rocblas_datatype, rocblas_int,
                                                             rocblas_stride, rocblas_int, rocblas_datatype,
                                                             rocblas_gemm_algo, uint32_t, rocblas_int*, rocblas_int*) {
  return rocblas_status_not_implemented;
}
