// The oracle: Netlib's reference BLAS and LAPACK, linked statically. rocBLAS's enumerators have CBLAS's values.
#pragma once

#include <cblas-netlib.h>

#include "linalg/trial.hpp"

namespace rukh::test {

inline CBLAS_TRANSPOSE cblas(rocblas_operation op) { return static_cast<CBLAS_TRANSPOSE>(op); }
inline CBLAS_UPLO cblas(rocblas_fill uplo) { return static_cast<CBLAS_UPLO>(uplo); }
inline CBLAS_SIDE cblas(rocblas_side side) { return static_cast<CBLAS_SIDE>(side); }
inline CBLAS_DIAG cblas(rocblas_diagonal diag) { return static_cast<CBLAS_DIAG>(diag); }

extern "C" {
void zgetrf_(const int* m, const int* n, Z* a, const int* lda, int* ipiv, int* info);
}

/// Scales a triangle so that solving with it loses few digits, even with a unit diagonal.
inline Array& well_conditioned(Array& a) {
  return a.transform([&](Index i, Index j, Z value) { return i == j ? value + 2.0 : value / std::sqrt(2.0 * a.cols); });
}

/// The roundings that a sum of k terms of size 1 and random sign may be off by.
inline double sum_roundings(Index k) { return 8 + 4 * std::sqrt(static_cast<double>(k)); }

}  // namespace rukh::test
