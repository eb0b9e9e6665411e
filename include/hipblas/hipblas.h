/* hipBLAS: the BLAS and a little of LAPACK, with cuBLAS's conventions. Usable from C, C++ and HIP. */
#ifndef HIPBLAS_H
#define HIPBLAS_H

#include <hipblas/hipblas-functions.h>
#include <hipblas/hipblas-types.h>

#ifdef __cplusplus
extern "C"
#endif
    HIPBLAS_EXPORT const char* hipblasStatusToString(hipblasStatus_t status);

#endif
