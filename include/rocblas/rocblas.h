/* rocBLAS: the BLAS on device memory. Usable from C, C++ and HIP. */
#ifndef ROCBLAS_H
#define ROCBLAS_H

#include <rocblas/internal/rocblas-auxiliary.h>
#include <rocblas/internal/rocblas-beta.h>
#include <rocblas/internal/rocblas-functions.h>
#include <rocblas/internal/rocblas-memory.h>
#include <rocblas/internal/rocblas-types.h>
#include <rocblas/internal/rocblas-version.h>

#endif
