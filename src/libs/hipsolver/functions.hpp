// What hipSOLVER's exported functions call: conversions of arguments, and the functions that functions.txt names.
//
// Arrays are untyped here, since the routine that a function is given knows their precision.
#pragma once

#include <hipsolver/hipsolver.h>
#include <rocsolver/rocsolver-extra-types.h>

#include <algorithm>
#include <array>

#include "libs/hipsolver/job.hpp"

namespace rukh::linalg::hipsolver {

using face::check, face::create, face::failure, face::not_supported;

rocblas_operation native(hipsolverOperation_t op);
rocblas_fill native(hipsolverFillMode_t uplo);
rocblas_side native(hipsolverSideMode_t side);
rocblas_evect native(hipsolverEigMode_t mode);
rocblas_eform native(hipsolverEigType_t type);
rocblas_erange native(hipsolverEigRange_t range);
rocblas_atomics_mode native(hipsolverDeterministicMode_t mode);

void get_deterministic_mode(rocblas_handle handle, hipsolverDeterministicMode_t* mode);

/// For a routine whose arguments are rocSOLVER's.
void run(Job& job, const Entry& entry, auto... arguments) { job.run(entry, {arguments...}); }

void getrf(Job& job, const Entry& pivoting, const Entry& unpivoted, std::int64_t m, std::int64_t n, const void* a,
           std::int64_t lda, void* pivots, int* info);
void gesv(Job& job, const Entry& entry, int n, int nrhs, void* a, int lda, int* pivots, void* b, int ldb, void* x,
          int ldx, int* niters, int* info);
void sytrf(Job& job, const Entry& entry, rocblas_fill uplo, int n, void* a, int lda, int* pivots, int* info);
void gels(Job& job, const Entry& in_place, const Entry& out_of_place, int m, int n, int nrhs, void* a, int lda, void* b,
          int ldb, void* x, int ldx, int* niters, int* info);
void orgbr(Job& job, const Entry& entry, rocblas_side side, int m, int n, int k, const void* a, int lda,
           const void* tau);
void syevdx(Job& job, const Entry& entry, rocblas_evect vectors, rocblas_erange range, rocblas_fill uplo, int n,
            const void* a, int lda, Argument vl, Argument vu, int il, int iu, int* found, const void* w, int* info);
void sygvdx(Job& job, const Entry& entry, rocblas_eform form, rocblas_evect vectors, rocblas_erange range,
            rocblas_fill uplo, int n, const void* a, int lda, const void* b, int ldb, Argument vl, Argument vu, int il,
            int iu, int* found, const void* w, int* info);

/// For a query that does not know which vectors will be wanted. No signed char has this value.
inline constexpr int kAnyJob = 256;

void gesvd(Job& job, const Entry& entry, int left, int right, int m, int n, void* a, int lda, void* s, void* u, int ldu,
           void* v, int ldv, void* e, int* info);
void gesvda(Job& job, const Entry& entry, rocblas_evect vectors, int rank, int m, int n, const void* a, int lda,
            std::int64_t stride_a, const void* s, std::int64_t stride_s, const void* u, int ldu, std::int64_t stride_u,
            const void* v, int ldv, std::int64_t stride_v, int* info, double* norms, int count);

// The Jacobi methods, and their options.

void create_options(void** options);
void destroy_options(void* options);
void set_most_sweeps(void* options, int sweeps);
void set_sorting(void* options, int sorts);
void set_tolerance(void* options, double tolerance);
void get_residual(rocblas_handle handle, void* options, double* residual);
void get_sweeps(rocblas_handle handle, void* options, int* sweeps);

void syevj(Job& job, const Entry& entry, rocblas_evect vectors, rocblas_fill uplo, int n, const void* a, int lda,
           const void* w, int* info, void* options, int count = 1);
void sygvj(Job& job, const Entry& entry, rocblas_eform form, rocblas_evect vectors, rocblas_fill uplo, int n,
           const void* a, int lda, const void* b, int ldb, const void* w, int* info, void* options);
void gesvdj(Job& job, const Entry& entry, rocblas_evect vectors, int economical, int m, int n, const void* a, int lda,
            const void* s, const void* u, int ldu, const void* v, int ldv, int* info, void* options, int count = 1);
void gesvdj_batch(Job& job, const Entry& entry, rocblas_evect vectors, auto... rest) {
  gesvdj(job, entry, vectors, 0, rest...);
}

// The functions with 64-bit indices.

/// A routine in each of the precisions s, d, c and z.
using Entries = std::array<Entry, 4>;

void typed_getrf(Job& job, const Entries& pivoting, const Entries& unpivoted, void* options, std::int64_t m,
                 std::int64_t n, hipDataType a_type, const void* a, std::int64_t lda, std::int64_t* pivots,
                 hipDataType compute_type, int* info);
void typed_getrs(Job& job, const Entries& entries, void* options, rocblas_operation op, std::int64_t n,
                 std::int64_t nrhs, hipDataType a_type, const void* a, std::int64_t lda, const std::int64_t* pivots,
                 hipDataType b_type, void* b, std::int64_t ldb);
void typed_potrf(Job& job, const Entries& entries, void* options, rocblas_fill uplo, std::int64_t n, hipDataType a_type,
                 const void* a, std::int64_t lda, hipDataType compute_type, int* info);
void typed_potrs(Job& job, const Entries& entries, void* options, rocblas_fill uplo, std::int64_t n, std::int64_t nrhs,
                 hipDataType a_type, const void* a, std::int64_t lda, hipDataType b_type, void* b, std::int64_t ldb);
void typed_geqrf(Job& job, const Entries& entries, void* options, std::int64_t m, std::int64_t n, hipDataType a_type,
                 const void* a, std::int64_t lda, hipDataType tau_type, const void* tau, hipDataType compute_type);

}  // namespace rukh::linalg::hipsolver
