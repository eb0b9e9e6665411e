// The rules of rocBLAS's level 3: products of matrices.
#include "linalg/routines/level3.hpp"

#include "rocblas/level3.inc"
