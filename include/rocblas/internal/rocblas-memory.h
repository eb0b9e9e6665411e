/* A handle's workspace, which rocBLAS and rocSOLVER share. */
#ifndef ROCBLAS_MEMORY_H
#define ROCBLAS_MEMORY_H

#include <rocblas/internal/rocblas-types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Between start and stop, calls compute nothing. Stop yields the most bytes that any of them would need. */
ROCBLAS_EXPORT rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle);
ROCBLAS_EXPORT rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t* size);
ROCBLAS_EXPORT bool rocblas_is_device_memory_size_query(rocblas_handle handle);

/** Fixes the size of the workspace. With 0, the library goes back to growing it on demand. */
ROCBLAS_EXPORT rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size);
ROCBLAS_EXPORT rocblas_status rocblas_get_device_memory_size(rocblas_handle handle, size_t* size);

/** Uses the caller's device memory, which the library never frees. With null or 0, it manages its own again. */
ROCBLAS_EXPORT rocblas_status rocblas_set_workspace(rocblas_handle handle, void* address, size_t size);

/** Whether the workspace grows on demand; and whether the library holds it at a size that the user fixed. */
ROCBLAS_EXPORT bool rocblas_is_managing_device_memory(rocblas_handle handle);
ROCBLAS_EXPORT bool rocblas_is_user_managing_device_memory(rocblas_handle handle);

/** The first size of the workspace of the next handle that this thread creates. */
ROCBLAS_EXPORT void rocblas_device_malloc_set_default_memory_size(size_t size);

/* For libraries built on rocBLAS. The variable arguments are `count` sizes of type size_t. */

struct rocblas_device_malloc_base;

/** Answers a size query with the sum of the sizes, each rounded up to 64. */
ROCBLAS_EXPORT rocblas_status rocblas_set_optimal_device_memory_size_impl(rocblas_handle handle, size_t count, ...);

/** Borrows buffers from the workspace, which cannot grow or be replaced until they are freed. */
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_alloc(rocblas_handle handle,
                                                          struct rocblas_device_malloc_base** loan, size_t count, ...);
ROCBLAS_EXPORT bool rocblas_device_malloc_success(struct rocblas_device_malloc_base* loan);
/** The address of a loan's only buffer, or of buffer `index`. An empty buffer is null. */
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_ptr(struct rocblas_device_malloc_base* loan, void** address);
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_get(struct rocblas_device_malloc_base* loan, size_t index,
                                                        void** address);
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_free(struct rocblas_device_malloc_base* loan);

#ifdef __cplusplus
}
#endif
#endif
