/* hipSOLVER: LAPACK with cuSOLVER's conventions. Usable from C, C++ and HIP. */
#ifndef HIPSOLVER_H
#define HIPSOLVER_H

#include <hipsolver/internal/hipsolver-functions.h>
#include <hipsolver/internal/hipsolver-types.h>

#endif
