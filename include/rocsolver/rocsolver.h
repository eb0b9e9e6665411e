/* rocSOLVER: LAPACK on device memory, through rocBLAS's handle. Usable from C, C++ and HIP. */
#ifndef ROCSOLVER_H
#define ROCSOLVER_H

#include <rocblas/rocblas.h>
#include <rocsolver/rocsolver-aliases.h>
#include <rocsolver/rocsolver-auxiliary.h>
#include <rocsolver/rocsolver-extra-types.h>
#include <rocsolver/rocsolver-functions.h>
#include <rocsolver/rocsolver-version.h>

#endif
