/* hipSOLVER's handles, statuses and modes. */
#ifndef HIPSOLVER_TYPES_H
#define HIPSOLVER_TYPES_H

#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include <hipblas-common/hipblas-matrix-types.h>
#include <hipsolver/internal/hipsolver-export.h>
#include <hipsolver/internal/hipsolver-version.h>
#include <stdint.h>

typedef void* hipsolverHandle_t;
typedef hipsolverHandle_t hipsolverDnHandle_t;
typedef void* hipsolverDnParams_t;
typedef void* hipsolverGesvdjInfo_t;
typedef void* hipsolverSyevjInfo_t;

typedef enum {
  HIPSOLVER_STATUS_SUCCESS = 0,
  HIPSOLVER_STATUS_NOT_INITIALIZED = 1,
  HIPSOLVER_STATUS_ALLOC_FAILED = 2,
  HIPSOLVER_STATUS_INVALID_VALUE = 3,
  HIPSOLVER_STATUS_MAPPING_ERROR = 4,
  HIPSOLVER_STATUS_EXECUTION_FAILED = 5,
  HIPSOLVER_STATUS_INTERNAL_ERROR = 6,
  HIPSOLVER_STATUS_NOT_SUPPORTED = 7,
  HIPSOLVER_STATUS_ARCH_MISMATCH = 8,
  HIPSOLVER_STATUS_HANDLE_IS_NULLPTR = 9,
  HIPSOLVER_STATUS_INVALID_ENUM = 10,
  HIPSOLVER_STATUS_UNKNOWN = 11,
  HIPSOLVER_STATUS_ZERO_PIVOT = 12,
  HIPSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED = 13
} hipsolverStatus_t;

typedef hipblasOperation_t hipsolverOperation_t;
#define HIPSOLVER_OP_N HIPBLAS_OP_N
#define HIPSOLVER_OP_T HIPBLAS_OP_T
#define HIPSOLVER_OP_C HIPBLAS_OP_C

typedef hipblasFillMode_t hipsolverFillMode_t;
#define HIPSOLVER_FILL_MODE_UPPER HIPBLAS_FILL_MODE_UPPER
#define HIPSOLVER_FILL_MODE_LOWER HIPBLAS_FILL_MODE_LOWER

typedef hipblasSideMode_t hipsolverSideMode_t;
#define HIPSOLVER_SIDE_LEFT HIPBLAS_SIDE_LEFT
#define HIPSOLVER_SIDE_RIGHT HIPBLAS_SIDE_RIGHT

typedef enum { HIPSOLVER_EIG_MODE_NOVECTOR = 201, HIPSOLVER_EIG_MODE_VECTOR = 202 } hipsolverEigMode_t;

/** The problem A x = w B x, A B x = w x or B A x = w x. */
typedef enum { HIPSOLVER_EIG_TYPE_1 = 211, HIPSOLVER_EIG_TYPE_2 = 212, HIPSOLVER_EIG_TYPE_3 = 213 } hipsolverEigType_t;

/** All eigenvalues, those in (vl, vu], or those from the il-th to the iu-th. */
typedef enum {
  HIPSOLVER_EIG_RANGE_ALL = 221,
  HIPSOLVER_EIG_RANGE_V = 222,
  HIPSOLVER_EIG_RANGE_I = 223
} hipsolverEigRange_t;

typedef enum { HIPSOLVER_ALG_0 = 231, HIPSOLVER_ALG_1 = 232 } hipsolverAlgMode_t;
typedef enum { HIPSOLVERDN_GETRF = 0 } hipsolverDnFunction_t;

/** Results are the same on every run in either mode. */
typedef enum {
  HIPSOLVER_DETERMINISTIC_RESULTS = 241,
  HIPSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS = 242
} hipsolverDeterministicMode_t;

/* For the sparse functions, which all return HIPSOLVER_STATUS_NOT_SUPPORTED. */

typedef void* hipsolverSpHandle_t;
typedef void* hipsolverRfHandle_t;
typedef void* hipsparseMatDescr_t;

typedef enum {
  HIPSOLVERRF_FACTORIZATION_ALG0,
  HIPSOLVERRF_FACTORIZATION_ALG1,
  HIPSOLVERRF_FACTORIZATION_ALG2
} hipsolverRfFactorization_t;
typedef enum { HIPSOLVERRF_MATRIX_FORMAT_CSR, HIPSOLVERRF_MATRIX_FORMAT_CSC } hipsolverRfMatrixFormat_t;
typedef enum { HIPSOLVERRF_NUMERIC_BOOST_NOT_USED, HIPSOLVERRF_NUMERIC_BOOST_USED } hipsolverRfNumericBoostReport_t;
typedef enum {
  HIPSOLVERRF_RESET_VALUES_FAST_MODE_OFF,
  HIPSOLVERRF_RESET_VALUES_FAST_MODE_ON
} hipsolverRfResetValuesFastMode_t;
typedef enum {
  HIPSOLVERRF_TRIANGULAR_SOLVE_ALG1 = 1,
  HIPSOLVERRF_TRIANGULAR_SOLVE_ALG2,
  HIPSOLVERRF_TRIANGULAR_SOLVE_ALG3
} hipsolverRfTriangularSolve_t;
typedef enum {
  HIPSOLVERRF_UNIT_DIAGONAL_STORED_L,
  HIPSOLVERRF_UNIT_DIAGONAL_STORED_U,
  HIPSOLVERRF_UNIT_DIAGONAL_ASSUMED_L,
  HIPSOLVERRF_UNIT_DIAGONAL_ASSUMED_U
} hipsolverRfUnitDiagonal_t;

#endif
