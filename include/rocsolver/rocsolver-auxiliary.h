/* Facts about the library. */
#ifndef ROCSOLVER_AUXILIARY_H
#define ROCSOLVER_AUXILIARY_H

#include <rocblas/rocblas.h>
#include <rocsolver/rocsolver-export.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The size counts the terminating null. */
ROCSOLVER_EXPORT rocblas_status rocsolver_get_version_string_size(size_t* size);
ROCSOLVER_EXPORT rocblas_status rocsolver_get_version_string(char* buffer, size_t size);

#ifdef __cplusplus
}
#endif
#endif
