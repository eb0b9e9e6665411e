/* Solves a 2 by 2 system from C, compiled by the system's compiler. */
#include <hip/hip_runtime.h>
#include <rocsolver/rocsolver.h>

int main(void) {
  struct System {
    double a[4], b[2];
    int pivots[2], info;
  } system = {{1, 2, 2, 8}, {13, 46}, {0, 0}, -1}, *device = NULL;
  rocblas_handle handle = NULL;
  if (hipMalloc((void**)&device, sizeof system) || hipMemcpy(device, &system, sizeof system, hipMemcpyHostToDevice) ||
      rocblas_create_handle(&handle) ||
      rocsolver_dgesv(handle, 2, 1, device->a, 2, device->pivots, device->b, 2, &device->info) ||
      hipMemcpy(&system, device, sizeof system, hipMemcpyDeviceToHost) || rocblas_destroy_handle(handle) ||
      hipFree(device)) {
    return 1;
  }
  printf("x = (%g, %g), info = %d\n", system.b[0], system.b[1], system.info);
  return !(system.b[0] == 3 && system.b[1] == 5 && system.info == 0);
}
