/* rocSOLVER's old names for types and functions of rocBLAS. New code uses rocBLAS's. */
#ifndef ROCSOLVER_ALIASES_H
#define ROCSOLVER_ALIASES_H

#include <rocblas/rocblas.h>
#include <rocsolver/rocsolver-export.h>
#include <rocsolver/rocsolver-extra-types.h>

typedef rocblas_int rocsolver_int;
typedef rocblas_stride rocsolver_stride;
typedef rocblas_float_complex rocsolver_float_complex;
typedef rocblas_double_complex rocsolver_double_complex;
typedef rocblas_half rocsolver_half;
typedef rocblas_handle rocsolver_handle;
typedef rocblas_operation rocsolver_operation;
typedef rocblas_fill rocsolver_fill;
typedef rocblas_diagonal rocsolver_diagonal;
typedef rocblas_side rocsolver_side;
typedef rocblas_status rocsolver_status;
typedef rocblas_layer_mode rocsolver_layer_mode;
typedef rocblas_direct rocsolver_direction;
typedef rocblas_storev rocsolver_storev;

#ifdef __cplusplus
extern "C" {
#endif

ROCSOLVER_EXPORT rocsolver_status rocsolver_create_handle(rocsolver_handle* handle);
ROCSOLVER_EXPORT rocsolver_status rocsolver_destroy_handle(rocsolver_handle handle);
ROCSOLVER_EXPORT rocsolver_status rocsolver_set_stream(rocsolver_handle handle, hipStream_t stream);
ROCSOLVER_EXPORT rocsolver_status rocsolver_get_stream(rocsolver_handle handle, hipStream_t* stream);
ROCSOLVER_EXPORT rocsolver_status rocsolver_set_vector(rocsolver_int n, rocsolver_int elem_size, const void* x,
                                                       rocsolver_int incx, void* y, rocsolver_int incy);
ROCSOLVER_EXPORT rocsolver_status rocsolver_get_vector(rocsolver_int n, rocsolver_int elem_size, const void* x,
                                                       rocsolver_int incx, void* y, rocsolver_int incy);
ROCSOLVER_EXPORT rocsolver_status rocsolver_set_matrix(rocsolver_int rows, rocsolver_int cols, rocsolver_int elem_size,
                                                       const void* a, rocsolver_int lda, void* b, rocsolver_int ldb);
ROCSOLVER_EXPORT rocsolver_status rocsolver_get_matrix(rocsolver_int rows, rocsolver_int cols, rocsolver_int elem_size,
                                                       const void* a, rocsolver_int lda, void* b, rocsolver_int ldb);

#ifdef __cplusplus
}
#endif
#endif
