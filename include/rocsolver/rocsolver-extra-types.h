/* The types that rocSOLVER adds to rocBLAS's. */
#ifndef ROCSOLVER_EXTRA_TYPES_H
#define ROCSOLVER_EXTRA_TYPES_H

#include <stdint.h>

typedef uint32_t rocblas_layer_mode_flags;
typedef struct rocsolver_rfinfo_* rocsolver_rfinfo;

/** rocSOLVER's addition to rocblas_layer_mode. */
typedef enum rocblas_layer_mode_ex_ { rocblas_layer_mode_ex_log_kernel = 16 } rocblas_layer_mode_ex;

/** The order of a product of reflectors or rotations. */
typedef enum rocblas_direct_ { rocblas_forward_direction = 171, rocblas_backward_direction = 172 } rocblas_direct;

/** How the vectors of reflectors are stored. */
typedef enum rocblas_storev_ { rocblas_column_wise = 181, rocblas_row_wise = 182 } rocblas_storev;

/** Which singular vectors to compute. */
typedef enum rocblas_svect_ {
  rocblas_svect_all = 191,
  rocblas_svect_singular = 192,
  rocblas_svect_overwrite = 193,
  rocblas_svect_none = 194
} rocblas_svect;

/** Whether the SVD may use more memory to run faster. */
typedef enum rocblas_workmode_ { rocblas_outofplace = 201, rocblas_inplace = 202 } rocblas_workmode;

/** Which eigenvectors to compute. */
typedef enum rocblas_evect_ {
  rocblas_evect_original = 211,
  rocblas_evect_tridiagonal = 212,
  rocblas_evect_none = 213
} rocblas_evect;

/** The generalised eigenproblem: A x = l B x, A B x = l x or B A x = l x. */
typedef enum rocblas_eform_ { rocblas_eform_ax = 221, rocblas_eform_abx = 222, rocblas_eform_bax = 223 } rocblas_eform;

/** Which eigenvalues to compute. */
typedef enum rocblas_erange_ {
  rocblas_erange_all = 231,
  rocblas_erange_value = 232,
  rocblas_erange_index = 233
} rocblas_erange;

/** How eigenvalues are grouped. */
typedef enum rocblas_eorder_ { rocblas_eorder_blocks = 241, rocblas_eorder_entire = 242 } rocblas_eorder;

/** Whether eigenvalues are sorted. */
typedef enum rocblas_esort_ { rocblas_esort_none = 251, rocblas_esort_ascending = 252 } rocblas_esort;

/** Which singular values to compute. */
typedef enum rocblas_srange_ {
  rocblas_srange_all = 261,
  rocblas_srange_value = 262,
  rocblas_srange_index = 263
} rocblas_srange;

/** The factorisation that a sparse refactorisation repeats. */
typedef enum rocsolver_rfinfo_mode_ {
  rocsolver_rfinfo_mode_lu = 271,
  rocsolver_rfinfo_mode_cholesky = 272
} rocsolver_rfinfo_mode;

/** The rows or columns that rotation k turns: k and k + 1, the first and k + 1, or k and the last. */
typedef enum rocblas_pivot_ {
  rocblas_pivot_variable = 281,
  rocblas_pivot_top = 282,
  rocblas_pivot_bottom = 283
} rocblas_pivot;

/** A norm of a matrix. The last is the largest magnitude of its elements. */
typedef enum rocsolver_norm_type_ {
  rocsolver_norm_type_one = 301,
  rocsolver_norm_type_frobenius = 302,
  rocsolver_norm_type_infinity = 303,
  rocsolver_norm_type_max = 304
} rocsolver_norm_type;

#endif
