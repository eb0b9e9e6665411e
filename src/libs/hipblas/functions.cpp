#include "libs/hipblas/functions.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace rukh::linalg::hipblas {
namespace {

using face::not_supported, face::require_enum;

/// In the order of hipDataType.
constexpr std::array kTypes = {
    rocblas_datatype_f32_r, rocblas_datatype_f64_r, rocblas_datatype_f16_r,  rocblas_datatype_i8_r,
    rocblas_datatype_f32_c, rocblas_datatype_f64_c, rocblas_datatype_f16_c,  rocblas_datatype_i8_c,
    rocblas_datatype_u8_r,  rocblas_datatype_u8_c,  rocblas_datatype_i32_r,  rocblas_datatype_i32_c,
    rocblas_datatype_u32_r, rocblas_datatype_u32_c, rocblas_datatype_bf16_r, rocblas_datatype_bf16_c};

bool are_hips(TypeNames names) { return names == kHipTypes || front.hipblas_takes_hip_types; }

/// Whether a parameter's argument is bad, or nothing for a stride.
using Verdict = std::optional<bool>;
constexpr Verdict kStride;

/// Sets `info` to 0, or to minus the place of the first bad argument among those of the entry's form.
void report_arguments(const Entry& entry, int* info, std::initializer_list<Verdict> verdicts) {
  require_pointers(info != nullptr);
  *info = 0;
  for (int place = 0; const Verdict& verdict : verdicts) {
    place += verdict != kStride || entry.form == Form::strided;
    if (verdict == true && *info == 0) *info = -place;
  }
}

/// In the batched form, each problem's pivots follow the last one's.
hipblasStride pivot_stride(const Entry& entry, int n, hipblasStride stride) {
  return entry.form == Form::batched ? n : stride;
}

}  // namespace

rocblas_pointer_mode native(hipblasPointerMode_t mode) {
  require_enum(mode == HIPBLAS_POINTER_MODE_HOST || mode == HIPBLAS_POINTER_MODE_DEVICE);
  return static_cast<rocblas_pointer_mode>(mode);
}

rocblas_math_mode native(hipblasMath_t mode) {
  if (mode != HIPBLAS_DEFAULT_MATH && mode != HIPBLAS_XF32_XDL_MATH) not_supported();
  return static_cast<rocblas_math_mode>(mode);
}

rocblas_atomics_mode native(hipblasAtomicsMode_t mode) {
  require_enum(mode == HIPBLAS_ATOMICS_NOT_ALLOWED || mode == HIPBLAS_ATOMICS_ALLOWED);
  return static_cast<rocblas_atomics_mode>(mode);
}

rocblas_gemm_algo native(hipblasGemmAlgo_t algorithm) {
  require_enum(algorithm == HIPBLAS_GEMM_DEFAULT);
  return rocblas_gemm_algo_standard;
}

rocblas_gemm_flags native(hipblasGemmFlags_t flags) {
  const auto bits = static_cast<unsigned>(flags);
  require_enum(bits == 0 || (bits != 1 && std::has_single_bit(bits) && bits <= HIPBLAS_GEMM_FLAGS_FP16_ALT_IMPL_RNZ));
  return static_cast<rocblas_gemm_flags>(flags);
}

rocblas_datatype type_of(int type, TypeNames names) {
  if (are_hips(names)) {
    require_enum(static_cast<unsigned>(type) < kTypes.size());
    return kTypes[type];
  }
  require_enum(std::ranges::count(kTypes, type) != 0);
  return static_cast<rocblas_datatype>(type);
}

rocblas_datatype gemm_type_of(int type, TypeNames names) {
  if (are_hips(names) && static_cast<unsigned>(type) >= kTypes.size()) not_supported();
  return type_of(type, names);
}

rocblas_datatype compute_type_of(int compute_type, int c_type, TypeNames names) {
  if (!are_hips(names)) return type_of(compute_type, names);
  switch (compute_type) {
    case HIPBLAS_COMPUTE_16F: return rocblas_datatype_f16_r;
    case HIPBLAS_COMPUTE_32F: return c_type == HIP_C_32F ? rocblas_datatype_f32_c : rocblas_datatype_f32_r;
    case HIPBLAS_COMPUTE_64F: return c_type == HIP_C_64F ? rocblas_datatype_f64_c : rocblas_datatype_f64_r;
    case HIPBLAS_COMPUTE_32I: return rocblas_datatype_i32_r;
    default: not_supported();
  }
}

void getrf(const Entry& pivoting, const Entry& unpivoted, void* handle, int n, const void* a, int lda,
           hipblasStride stride_a, int* pivots, hipblasStride stride_p, int* info, int count) {
  if (!pivots) return serve(unpivoted, handle, {n, n, a, lda, stride_a, info, count});
  serve(pivoting, handle, {n, n, a, lda, stride_a, pivots, pivot_stride(pivoting, n, stride_p), info, count});
}

void getri(const Entry& pivoting, const Entry& unpivoted, void* handle, int n, const void* a, int lda, int* pivots,
           const void* c, int ldc, int* info, int count) {
  if (!pivots) return serve(unpivoted, handle, {n, a, lda, c, ldc, info, count});
  serve(pivoting, handle, {n, a, lda, pivots, n, c, ldc, info, count});
}

void getrs(const Entry& entry, void* handle, hipblasOperation_t op, int n, int nrhs, const void* a, int lda,
           hipblasStride stride_a, const int* pivots, hipblasStride stride_p, const void* b, int ldb,
           hipblasStride stride_b, int* info, int count) {
  const bool is_named = op == HIPBLAS_OP_N || op == HIPBLAS_OP_T || op == HIPBLAS_OP_C;
  report_arguments(entry, info,
                   {!is_named, n < 0, nrhs < 0, !a && n != 0, lda < std::max(1, n), kStride, !pivots && n != 0, kStride,
                    !b && n != 0 && nrhs != 0, ldb < std::max(1, n), kStride, false, count < 0});
  serve(entry, handle,
        {op, n, nrhs, a, lda, stride_a, pivots, pivot_stride(entry, n, stride_p), b, ldb, stride_b, count});
}

void geqrf(const Entry& entry, void* handle, int m, int n, const void* a, int lda, hipblasStride stride_a,
           const void* tau, hipblasStride stride_t, int* info, int count) {
  const bool has_work = m != 0 && n != 0;
  report_arguments(
      entry, info,
      {m < 0, n < 0, !a && has_work, lda < std::max(1, m), kStride, !tau && has_work, kStride, false, count < 0});
  serve(entry, handle, {m, n, a, lda, stride_a, tau, stride_t, count});
}

void gels(const Entry& entry, void* handle, hipblasOperation_t op, int m, int n, int nrhs, const void* a, int lda,
          hipblasStride stride_a, const void* b, int ldb, hipblasStride stride_b, int* info, int* device_info,
          int count) {
  const TypeCode type = entry.routine.precision;
  const auto adjoint = type == rocblas_datatype_f32_c || type == rocblas_datatype_f64_c ? HIPBLAS_OP_C : HIPBLAS_OP_T;
  const int rows = std::max(m, n);
  report_arguments(
      entry, info,
      {op != HIPBLAS_OP_N && op != adjoint, m < 0, n < 0, nrhs < 0, !a && m != 0 && n != 0, lda < m, kStride,
       !b && rows != 0 && nrhs != 0, ldb < rows, kStride, false, !device_info && count != 0, count < 0});
  serve(entry, handle, {op, m, n, nrhs, a, lda, stride_a, b, ldb, stride_b, device_info, count});
}

}  // namespace rukh::linalg::hipblas

const char* hipblasStatusToString(hipblasStatus_t status) {
  static constexpr std::array kNames = {
      "HIPBLAS_STATUS_SUCCESS",           "HIPBLAS_STATUS_NOT_INITIALIZED", "HIPBLAS_STATUS_ALLOC_FAILED",
      "HIPBLAS_STATUS_INVALID_VALUE",     "HIPBLAS_STATUS_MAPPING_ERROR",   "HIPBLAS_STATUS_EXECUTION_FAILED",
      "HIPBLAS_STATUS_INTERNAL_ERROR",    "HIPBLAS_STATUS_NOT_SUPPORTED",   "HIPBLAS_STATUS_ARCH_MISMATCH",
      "HIPBLAS_STATUS_HANDLE_IS_NULLPTR", "HIPBLAS_STATUS_INVALID_ENUM",    "HIPBLAS_STATUS_UNKNOWN"};
  return static_cast<unsigned>(status) < kNames.size() ? kNames[status] : "<undefined hipblasStatus_t value>";
}
