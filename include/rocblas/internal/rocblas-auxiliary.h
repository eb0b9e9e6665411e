/* The handle and its modes, transfers between host and device, and facts about the library. */
#ifndef ROCBLAS_AUXILIARY_H
#define ROCBLAS_AUXILIARY_H

#include <rocblas/internal/rocblas-types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A new handle has the current device, the null stream and host pointer mode. One thread may use it at a time. */
ROCBLAS_EXPORT rocblas_status rocblas_create_handle(rocblas_handle* handle);
ROCBLAS_EXPORT rocblas_status rocblas_destroy_handle(rocblas_handle handle);

/** A handle has one workspace, so calls that use it must not overlap on two streams. */
ROCBLAS_EXPORT rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_stream(rocblas_handle handle, hipStream_t* stream);

/** In host mode, scalars are read and results stored before a call returns; in device mode, in stream order. */
ROCBLAS_EXPORT rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_pointer_mode(rocblas_handle handle, rocblas_pointer_mode* mode);
ROCBLAS_EXPORT rocblas_pointer_mode rocblas_pointer_to_mode(void* pointer);

/* Settings that no result depends on. */
ROCBLAS_EXPORT rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_atomics_mode(rocblas_handle handle, rocblas_atomics_mode* mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_math_mode(rocblas_handle handle, rocblas_math_mode* mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_performance_metric(rocblas_handle handle, rocblas_performance_metric metric);
ROCBLAS_EXPORT rocblas_status rocblas_get_performance_metric(rocblas_handle handle, rocblas_performance_metric* metric);

/** Later calls record these events, unless null, before and after their work. */
ROCBLAS_EXPORT rocblas_status rocblas_set_start_stop_events(rocblas_handle handle, hipEvent_t start, hipEvent_t stop);

/** Rukh has no library of kernels to rate: a null `fitness` succeeds, and any other is not implemented. */
ROCBLAS_EXPORT rocblas_status rocblas_set_solution_fitness_query(rocblas_handle handle, double* fitness);

/* Copies of x to y: `set` from the host to the device, and `get` back. Increments are positive. */
ROCBLAS_EXPORT rocblas_status rocblas_set_vector(rocblas_int n, rocblas_int elem_size, const void* x, rocblas_int incx,
                                                 void* y, rocblas_int incy);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector(rocblas_int n, rocblas_int elem_size, const void* x, rocblas_int incx,
                                                 void* y, rocblas_int incy);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async(rocblas_int n, rocblas_int elem_size, const void* x,
                                                       rocblas_int incx, void* y, rocblas_int incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async(rocblas_int n, rocblas_int elem_size, const void* x,
                                                       rocblas_int incx, void* y, rocblas_int incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_64(int64_t n, int64_t elem_size, const void* x, int64_t incx, void* y,
                                                    int64_t incy);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_64(int64_t n, int64_t elem_size, const void* x, int64_t incx, void* y,
                                                    int64_t incy);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async_64(int64_t n, int64_t elem_size, const void* x, int64_t incx,
                                                          void* y, int64_t incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async_64(int64_t n, int64_t elem_size, const void* x, int64_t incx,
                                                          void* y, int64_t incy, hipStream_t stream);

/* The same for column-major matrices, from a to b. */
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                 const void* a, rocblas_int lda, void* b, rocblas_int ldb);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                 const void* a, rocblas_int lda, void* b, rocblas_int ldb);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                       const void* a, rocblas_int lda, void* b, rocblas_int ldb,
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                       const void* a, rocblas_int lda, void* b, rocblas_int ldb,
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                    int64_t lda, void* b, int64_t ldb);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                    int64_t lda, void* b, int64_t ldb);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                          int64_t lda, void* b, int64_t ldb, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                          int64_t lda, void* b, int64_t ldb, hipStream_t stream);

/** The name of the enumerator. */
ROCBLAS_EXPORT const char* rocblas_status_to_string(rocblas_status status);

/** The size counts the terminating null. */
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string_size(size_t* size);
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string(char* buffer, size_t size);

/** Starts the runtime now, so that the first call need not. */
ROCBLAS_EXPORT void rocblas_initialize(void);

/** Writes out the logs and aborts the process. */
ROCBLAS_EXPORT void rocblas_abort(void) __attribute__((noreturn));

#ifdef __cplusplus
}
#endif
#endif
