// The oracle: Netlib's reference BLAS and LAPACK, linked statically. rocBLAS's enumerators have CBLAS's values.
#pragma once

#include <cblas-netlib.h>

#include "libs/rocblas/trial.hpp"

namespace rukh::test {

inline CBLAS_TRANSPOSE cblas(rocblas_operation op) { return static_cast<CBLAS_TRANSPOSE>(op); }
inline CBLAS_UPLO cblas(rocblas_fill uplo) { return static_cast<CBLAS_UPLO>(uplo); }
inline CBLAS_SIDE cblas(rocblas_side side) { return static_cast<CBLAS_SIDE>(side); }
inline CBLAS_DIAG cblas(rocblas_diagonal diag) { return static_cast<CBLAS_DIAG>(diag); }

extern "C" {
void zgetrf_(const int* m, const int* n, Z* a, const int* lda, int* ipiv, int* info);
void zrot_(const int* n, Z* x, const int* incx, Z* y, const int* incy, const double* c, const Z* s);
void zrotg_(Z* a, const Z* b, double* c, Z* s);
}

/// Scales a triangle so that solving with it loses few digits, even with a unit diagonal.
inline Array& well_conditioned(Array& a) {
  return a.transform([&](Index i, Index j, Z value) { return i == j ? value + 2.0 : value / std::sqrt(2.0 * a.cols); });
}

/// Completes the symmetric or Hermitian matrices that this triangle stands for.
inline Array& mirror(Array& a, rocblas_fill uplo, bool hermitian) {
  for (Index b = 0; b < a.count; ++b) {
    for (Index j = 0; j < a.cols; ++j) {
      if (hermitian) a.at(b, j, j).imag(0);
      for (Index i = j + 1; i < a.rows; ++i) {
        const Z stored = uplo == kLower ? a.at(b, i, j) : a.at(b, j, i);
        (uplo == kLower ? a.at(b, j, i) : a.at(b, i, j)) = hermitian ? std::conj(stored) : stored;
      }
    }
  }
  return a;
}

/// The roundings that a sum of k terms of size 1 and random sign may be off by.
inline double sum_roundings(Index k) { return 8 + 4 * std::sqrt(static_cast<double>(k)); }

}  // namespace rukh::test
