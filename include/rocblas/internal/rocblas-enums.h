/* rocBLAS's enumerations, index types and handle. */
#ifndef ROCBLAS_ENUMS_H
#define ROCBLAS_ENUMS_H

#include <stdint.h>

#include <rocblas/internal/rocblas-version.h>

typedef struct _rocblas_handle* rocblas_handle;
typedef int32_t rocblas_int;
typedef int64_t rocblas_stride;

/** Which form of a matrix a routine uses. */
typedef enum rocblas_operation_ {
  rocblas_operation_none = 111,
  rocblas_operation_transpose = 112,
  rocblas_operation_conjugate_transpose = 113
} rocblas_operation;

/** Which triangle is stored. */
typedef enum rocblas_fill_ { rocblas_fill_upper = 121, rocblas_fill_lower = 122, rocblas_fill_full = 123 } rocblas_fill;

/** Whether a triangular matrix has implied ones on its diagonal. */
typedef enum rocblas_diagonal_ { rocblas_diagonal_non_unit = 131, rocblas_diagonal_unit = 132 } rocblas_diagonal;

/** The side from which the special matrix acts. */
typedef enum rocblas_side_ { rocblas_side_left = 141, rocblas_side_right = 142, rocblas_side_both = 143 } rocblas_side;

/** Element types: _r is real and _c complex. */
typedef enum rocblas_datatype_ {
  rocblas_datatype_f16_r = 150,
  rocblas_datatype_f32_r = 151,
  rocblas_datatype_f64_r = 152,
  rocblas_datatype_f16_c = 153,
  rocblas_datatype_f32_c = 154,
  rocblas_datatype_f64_c = 155,
  rocblas_datatype_i8_r = 160,
  rocblas_datatype_u8_r = 161,
  rocblas_datatype_i32_r = 162,
  rocblas_datatype_u32_r = 163,
  rocblas_datatype_i8_c = 164,
  rocblas_datatype_u8_c = 165,
  rocblas_datatype_i32_c = 166,
  rocblas_datatype_u32_c = 167,
  rocblas_datatype_bf16_r = 168,
  rocblas_datatype_bf16_c = 169,
#if ROCBLAS_VERSION_MAJOR < 5
  rocblas_datatype_f8_r = 170,
  rocblas_datatype_bf8_r = 171,
#endif
  rocblas_datatype_invalid = 255
} rocblas_datatype;

#if ROCBLAS_VERSION_MAJOR < 5
/** Compute types of the 8-bit gemm_ex3 family. */
typedef enum rocblas_computetype_ {
  rocblas_compute_type_f32 = 300,
  rocblas_compute_type_f8_f8_f32 = 301,
  rocblas_compute_type_f8_bf8_f32 = 302,
  rocblas_compute_type_bf8_f8_f32 = 303,
  rocblas_compute_type_bf8_bf8_f32 = 304,
  rocblas_compute_type_invalid = 455
} rocblas_computetype;
#endif

/** What every call returns. */
typedef enum rocblas_status_ {
  rocblas_status_success = 0,
  rocblas_status_invalid_handle = 1,
  rocblas_status_not_implemented = 2,
  rocblas_status_invalid_pointer = 3,
  rocblas_status_invalid_size = 4,
  rocblas_status_memory_error = 5,
  rocblas_status_internal_error = 6,
  rocblas_status_perf_degraded = 7,
  rocblas_status_size_query_mismatch = 8,
  rocblas_status_size_increased = 9,
  rocblas_status_size_unchanged = 10,
  rocblas_status_invalid_value = 11,
  rocblas_status_continue = 12,
  rocblas_status_check_numerics_fail = 13,
  rocblas_status_excluded_from_build = 14,
  rocblas_status_arch_mismatch = 15
} rocblas_status;

/** Where scalar arguments and results live. */
typedef enum rocblas_pointer_mode_ {
  rocblas_pointer_mode_host = 0,
  rocblas_pointer_mode_device = 1
} rocblas_pointer_mode;

/** Kept for compatibility: Rukh's results are reproducible in both modes. */
typedef enum rocblas_atomics_mode_ {
  rocblas_atomics_not_allowed = 0,
  rocblas_atomics_allowed = 1
} rocblas_atomics_mode;

/** Kept for compatibility: it does not change which code runs. */
typedef enum rocblas_performance_metric_ {
  rocblas_default_performance_metric = 0,
  rocblas_device_efficiency_performance_metric = 1,
  rocblas_cu_efficiency_performance_metric = 2
} rocblas_performance_metric;

/** The bits of ROCBLAS_LAYER. */
typedef enum rocblas_layer_mode_ {
  rocblas_layer_mode_none = 0,
  rocblas_layer_mode_log_trace = 1,
  rocblas_layer_mode_log_bench = 2,
#if ROCBLAS_VERSION_MAJOR >= 5
  rocblas_layer_mode_log_internal = 8,
#endif
  rocblas_layer_mode_log_profile = 4
} rocblas_layer_mode;

/** How gemm_ex chooses its kernel. */
typedef enum rocblas_gemm_algo_ {
  rocblas_gemm_algo_standard = 0,
  rocblas_gemm_algo_solution_index = 1
} rocblas_gemm_algo;

/** The semiring of rocblas_geam_ex. */
typedef enum rocblas_geam_ex_operation_ {
  rocblas_geam_ex_operation_min_plus = 0,
  rocblas_geam_ex_operation_plus_min = 1
} rocblas_geam_ex_operation;

/** Hints to gemm_ex. */
typedef enum rocblas_gemm_flags_ {
  rocblas_gemm_flags_none = 0,
  rocblas_gemm_flags_use_cu_efficiency = 2,
  rocblas_gemm_flags_fp16_alt_impl = 4,
  rocblas_gemm_flags_check_solution_index = 8,
  rocblas_gemm_flags_fp16_alt_impl_rnz = 16,
  rocblas_gemm_flags_stochastic_rounding = 32
} rocblas_gemm_flags;

/** The bits of ROCBLAS_CHECK_NUMERICS. */
typedef enum rocblas_check_numerics_mode_ {
  rocblas_check_numerics_mode_no_check = 0,
  rocblas_check_numerics_mode_info = 1,
  rocblas_check_numerics_mode_warn = 2,
  rocblas_check_numerics_mode_fail = 4,
  rocblas_check_numerics_mode_only_nan_inf = 8
} rocblas_check_numerics_mode;

/** Whether single precision may be computed with fewer bits. */
typedef enum rocblas_math_mode_ { rocblas_default_math = 0, rocblas_xf32_xdl_math_op = 1 } rocblas_math_mode;

#endif
