/* The headers as C sees them. */
#include <rocsolver/rocsolver.h>

/* c := i a a */
rocblas_status scale_from_c(rocblas_handle handle, const rocblas_float_complex* a, rocblas_float_complex* c) {
  const rocblas_float_complex i = {0, 1}, zero = {0, 0};
  return rocblas_cgemm(handle, rocblas_operation_none, rocblas_operation_none, 1, 1, 1, &i, a, 1, a, 1, &zero, c, 1);
}
