// The conversions, and the routines that have no options.
#include "libs/hipsolver/functions.hpp"

#include <string_view>

namespace rukh::linalg::hipsolver {
namespace {

using face::require_enum;

/// `natives` are rocSOLVER's values for `first` and those that follow it.
template <class Native>
Native choose(int value, int first, std::initializer_list<Native> natives) {
  require_enum(value >= first && value - first < std::ssize(natives));
  return natives.begin()[value - first];
}

/// In the order of rocblas_svect.
constexpr std::string_view kJobs = "ASON";

rocblas_svect vectors_for(int letter) {
  const std::size_t place = kJobs.find(static_cast<char>(letter));
  require_values(place != std::string_view::npos);
  return static_cast<rocblas_svect>(rocblas_svect_all + place);
}

const Entry& pick(const Entries& entries, const void* options, std::initializer_list<hipDataType> types) {
  require_pointers(options != nullptr);
  constexpr std::array kPrecisions = {HIP_R_32F, HIP_R_64F, HIP_C_32F, HIP_C_64F};
  const auto* found = std::ranges::find(kPrecisions, *types.begin());
  require_enum(found != kPrecisions.end() && std::ranges::count(types, *found) == std::ssize(types));
  return entries[found - kPrecisions.begin()];
}

}  // namespace

rocblas_operation native(hipsolverOperation_t op) {
  return choose(op, HIPSOLVER_OP_N,
                {rocblas_operation_none, rocblas_operation_transpose, rocblas_operation_conjugate_transpose});
}

rocblas_fill native(hipsolverFillMode_t uplo) {
  return choose(uplo, HIPSOLVER_FILL_MODE_UPPER, {rocblas_fill_upper, rocblas_fill_lower});
}

rocblas_side native(hipsolverSideMode_t side) {
  return choose(side, HIPSOLVER_SIDE_LEFT, {rocblas_side_left, rocblas_side_right});
}

rocblas_evect native(hipsolverEigMode_t mode) {
  return choose(mode, HIPSOLVER_EIG_MODE_NOVECTOR, {rocblas_evect_none, rocblas_evect_original});
}

rocblas_eform native(hipsolverEigType_t type) {
  return choose(type, HIPSOLVER_EIG_TYPE_1, {rocblas_eform_ax, rocblas_eform_abx, rocblas_eform_bax});
}

rocblas_erange native(hipsolverEigRange_t range) {
  return choose(range, HIPSOLVER_EIG_RANGE_ALL, {rocblas_erange_all, rocblas_erange_value, rocblas_erange_index});
}

rocblas_atomics_mode native(hipsolverDeterministicMode_t mode) {
  return choose(mode, HIPSOLVER_DETERMINISTIC_RESULTS, {rocblas_atomics_not_allowed, rocblas_atomics_allowed});
}

void get_deterministic_mode(rocblas_handle handle, hipsolverDeterministicMode_t* mode) {
  rocblas_atomics_mode atomics{};
  check(rocblas_get_atomics_mode(handle, &atomics));
  require_pointers(mode != nullptr);
  *mode =
      atomics == rocblas_atomics_allowed ? HIPSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS : HIPSOLVER_DETERMINISTIC_RESULTS;
}

void getrf(Job& job, const Entry& pivoting, const Entry& unpivoted, std::int64_t m, std::int64_t n, const void* a,
           std::int64_t lda, void* pivots, int* info) {
  if (pivots || job.measures()) job.run(pivoting, {m, n, a, lda, pivots, info});
  if (!pivots) job.run(unpivoted, {m, n, a, lda, info});
}

void gesv(Job& job, const Entry& entry, int n, int nrhs, void* a, int lda, int* pivots, void* b, int ldb, void* x,
          int ldx, int*, int* info) {
  job.run(entry, {n, nrhs, a, lda, pivots, b, ldb, x, x && x == b ? ldb : ldx, info});
}

void sytrf(Job& job, const Entry& entry, rocblas_fill uplo, int n, void* a, int lda, int* pivots, int* info) {
  job.run(entry, {uplo, n, a, lda, pivots, info});
  job.measure_too(entry, {rocblas_fill_upper, n, a, lda, pivots, info});
}

void gels(Job& job, const Entry& in_place, const Entry& out_of_place, int m, int n, int nrhs, void* a, int lda, void* b,
          int ldb, void* x, int ldx, int*, int* info) {
  const std::initializer_list<Argument> in_b{rocblas_operation_none, m, n, nrhs, a, lda, b, ldb, info};
  if (x == b && !job.measures()) return job.run(in_place, in_b);
  job.run(out_of_place, {rocblas_operation_none, m, n, nrhs, a, lda, b, ldb, x, ldx, info});
  job.measure_too(in_place, in_b);
}

void orgbr(Job& job, const Entry& entry, rocblas_side side, int m, int n, int k, const void* a, int lda,
           const void* tau) {
  job.run(entry, {side == rocblas_side_left ? rocblas_column_wise : rocblas_row_wise, m, n, k, a, lda, tau});
}

void syevdx(Job& job, const Entry& entry, rocblas_evect vectors, rocblas_erange range, rocblas_fill uplo, int n,
            const void* a, int lda, Argument vl, Argument vu, int il, int iu, int* found, const void* w, int* info) {
  job.run(entry, {vectors, range, uplo, n, a, lda, vl, vu, il, iu, 0.0, found, w, info});
}

void sygvdx(Job& job, const Entry& entry, rocblas_eform form, rocblas_evect vectors, rocblas_erange range,
            rocblas_fill uplo, int n, const void* a, int lda, const void* b, int ldb, Argument vl, Argument vu, int il,
            int iu, int* found, const void* w, int* info) {
  job.run(entry, {form, vectors, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, 0.0, found, w, info});
}

void gesvd(Job& job, const Entry& entry, int left, int right, int m, int n, void* a, int lda, void* s, void* u, int ldu,
           void* v, int ldv, void* e, int* info) {
  if (left == kAnyJob) {
    for (const char for_u : kJobs) {
      for (const char for_v : kJobs) {
        if (for_u != 'O' || for_v != 'O') gesvd(job, entry, for_u, for_v, m, n, a, lda, s, u, ldu, v, ldv, e, info);
      }
    }
    return;
  }
  if (!e) e = job.scratch(std::max(0, std::min(m, n)) * sizeof(double));
  job.run(entry, {vectors_for(left), vectors_for(right), m, n, a, lda, s, u, ldu, v, ldv, e, rocblas_outofplace, info});
}

void gesvda(Job& job, const Entry& entry, rocblas_evect vectors, int rank, int m, int n, const void* a, int lda,
            std::int64_t stride_a, const void* s, std::int64_t stride_s, const void* u, int ldu, std::int64_t stride_u,
            const void* v, int ldv, std::int64_t stride_v, int* info, double*, int count) {
  require_sizes(m >= 0 && n >= 0 && count >= 0);
  const rocblas_svect wanted = vectors == rocblas_evect_none ? rocblas_svect_none : rocblas_svect_singular;
  const std::size_t most = std::min(m, n);
  int* const found = static_cast<int*>(job.scratch((1 + most) * count * sizeof(int)));
  int* const failed = found ? found + count : nullptr;
  job.run(entry, {wanted, wanted,   rocblas_srange_index,
                  m,      n,        a,
                  lda,    stride_a, 0.0,
                  0.0,    1,        rank,
                  found,  s,        stride_s,
                  u,      ldu,      stride_u,
                  v,      ldv,      stride_v,
                  failed, most,     info,
                  count});
}

void typed_getrf(Job& job, const Entries& pivoting, const Entries& unpivoted, void* options, std::int64_t m,
                 std::int64_t n, hipDataType a_type, const void* a, std::int64_t lda, std::int64_t* pivots,
                 hipDataType compute_type, int* info) {
  const auto of = [&](const Entries& entries) { return pick(entries, options, {a_type, compute_type}); };
  getrf(job, of(pivoting), of(unpivoted), m, n, a, lda, pivots, info);
}

void typed_getrs(Job& job, const Entries& entries, void* options, rocblas_operation op, std::int64_t n,
                 std::int64_t nrhs, hipDataType a_type, const void* a, std::int64_t lda, const std::int64_t* pivots,
                 hipDataType b_type, void* b, std::int64_t ldb) {
  job.run(pick(entries, options, {a_type, b_type}), {op, n, nrhs, a, lda, pivots, b, ldb});
}

void typed_potrf(Job& job, const Entries& entries, void* options, rocblas_fill uplo, std::int64_t n, hipDataType a_type,
                 const void* a, std::int64_t lda, hipDataType compute_type, int* info) {
  job.run(pick(entries, options, {a_type, compute_type}), {uplo, n, a, lda, info});
}

void typed_potrs(Job& job, const Entries& entries, void* options, rocblas_fill uplo, std::int64_t n, std::int64_t nrhs,
                 hipDataType a_type, const void* a, std::int64_t lda, hipDataType b_type, void* b, std::int64_t ldb) {
  job.run(pick(entries, options, {a_type, b_type}), {uplo, n, nrhs, a, lda, b, ldb});
}

void typed_geqrf(Job& job, const Entries& entries, void* options, std::int64_t m, std::int64_t n, hipDataType a_type,
                 const void* a, std::int64_t lda, hipDataType tau_type, const void* tau, hipDataType compute_type) {
  job.run(pick(entries, options, {a_type, tau_type, compute_type}), {m, n, a, lda, tau});
}

}  // namespace rukh::linalg::hipsolver
