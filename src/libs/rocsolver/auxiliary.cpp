// The exported functions that are no routines: the version, the log, and the old names for functions of rocBLAS.
#include <rocsolver/rocsolver.h>

#include "libs/dense/rules/handle.hpp"
#include "libs/dense/rules/solver_log.hpp"
#include "libs/dense/rules/version.hpp"

using namespace rukh::linalg;

rocblas_status rocsolver_get_version_string_size(size_t* size) {
  return version_size(rukh::front.rocsolver_version, size);
}

rocblas_status rocsolver_get_version_string(char* buffer, size_t size) {
  return copy_version(rukh::front.rocsolver_version, buffer, size);
}

rocblas_status rocsolver_log_begin() {
  return serve([] { solver_log::begin(rukh::front.rocsolver_version, rukh::front.rocblas_version); });
}

rocblas_status rocsolver_log_end() { return serve(solver_log::end); }

rocblas_status rocsolver_log_set_layer_mode(rocblas_layer_mode_flags layer_mode) {
  return serve([=] { solver_log::set_layers(layer_mode); });
}

rocblas_status rocsolver_log_set_max_levels(rocblas_int max_levels) {
  return serve([=] { solver_log::set_levels(max_levels); });
}

rocblas_status rocsolver_log_restore_defaults() { return rocsolver_log_set_layer_mode(rocblas_layer_mode_none); }

rocblas_status rocsolver_log_write_profile() {
  return serve([] { solver_log::write_profile(false); });
}

rocblas_status rocsolver_log_flush_profile() {
  return serve([] { solver_log::write_profile(true); });
}

rocblas_status rocsolver_create_rfinfo(rocsolver_rfinfo*, rocblas_handle) { return rocblas_status_not_implemented; }

rocblas_status rocsolver_destroy_rfinfo(rocsolver_rfinfo) { return rocblas_status_not_implemented; }

rocblas_status rocsolver_set_rfinfo_mode(rocsolver_rfinfo, rocsolver_rfinfo_mode) {
  return rocblas_status_not_implemented;
}

rocblas_status rocsolver_get_rfinfo_mode(rocsolver_rfinfo, rocsolver_rfinfo_mode*) {
  return rocblas_status_not_implemented;
}

rocsolver_status rocsolver_create_handle(rocsolver_handle* handle) { return rocblas_create_handle(handle); }

rocsolver_status rocsolver_destroy_handle(rocsolver_handle handle) { return rocblas_destroy_handle(handle); }

rocsolver_status rocsolver_set_stream(rocsolver_handle handle, hipStream_t stream) {
  return rocblas_set_stream(handle, stream);
}

rocsolver_status rocsolver_get_stream(rocsolver_handle handle, hipStream_t* stream) {
  return rocblas_get_stream(handle, stream);
}

rocsolver_status rocsolver_set_vector(rocsolver_int n, rocsolver_int elem_size, const void* x, rocsolver_int incx,
                                      void* y, rocsolver_int incy) {
  return rocblas_set_vector(n, elem_size, x, incx, y, incy);
}

rocsolver_status rocsolver_get_vector(rocsolver_int n, rocsolver_int elem_size, const void* x, rocsolver_int incx,
                                      void* y, rocsolver_int incy) {
  return rocblas_get_vector(n, elem_size, x, incx, y, incy);
}

rocsolver_status rocsolver_set_matrix(rocsolver_int rows, rocsolver_int cols, rocsolver_int elem_size, const void* a,
                                      rocsolver_int lda, void* b, rocsolver_int ldb) {
  return rocblas_set_matrix(rows, cols, elem_size, a, lda, b, ldb);
}

rocsolver_status rocsolver_get_matrix(rocsolver_int rows, rocsolver_int cols, rocsolver_int elem_size, const void* a,
                                      rocsolver_int lda, void* b, rocsolver_int ldb) {
  return rocblas_get_matrix(rows, cols, elem_size, a, lda, b, ldb);
}
