// Computes b = A x with rocBLAS, and then gets x back by solving A x = b with rocSOLVER.
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>
#include <rocsolver/rocsolver.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

// Both hipSuccess and rocblas_status_success are zero.
void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "a call failed with status %d\n", status);
  std::exit(EXIT_FAILURE);
}

void print(const char* name, const double* on_device) {
  double v[3];
  check(hipMemcpy(v, on_device, sizeof v, hipMemcpyDeviceToHost));  // waits for the library's work
  std::printf("%s = %g %g %g\n", name, v[0], v[1], v[2]);
}

int main() {
  const int n = 3;
  const double host_a[n * n] = {2, 4, -2, 1, -6, 7, 1, 0, 2};  // column by column
  const double host_x[n] = {1, 2, 3};

  double *a, *x, *b;
  rocblas_int *pivots, *info;
  check(hipMalloc(&a, sizeof host_a));
  check(hipMalloc(&x, sizeof host_x));
  check(hipMalloc(&b, sizeof host_x));
  check(hipMalloc(&pivots, n * sizeof(rocblas_int)));
  check(hipMalloc(&info, sizeof(rocblas_int)));
  check(hipMemcpy(a, host_a, sizeof host_a, hipMemcpyHostToDevice));
  check(hipMemcpy(x, host_x, sizeof host_x, hipMemcpyHostToDevice));

  rocblas_handle handle;
  check(rocblas_create_handle(&handle));

  const double one = 1, zero = 0;
  check(rocblas_dgemv(handle, rocblas_operation_none, n, n, &one, a, n, x, 1, &zero, b, 1));
  print("b", b);

  // This overwrites A with its LU factors, and b with the solution.
  check(rocsolver_dgesv(handle, n, 1, a, n, pivots, b, n, info));
  rocblas_int singular;
  check(hipMemcpy(&singular, info, sizeof singular, hipMemcpyDeviceToHost));
  if (singular != 0) return EXIT_FAILURE;
  print("x", b);

  check(rocblas_destroy_handle(handle));
  for (void* memory : std::initializer_list<void*>{a, x, b, pivots, info}) check(hipFree(memory));
}
