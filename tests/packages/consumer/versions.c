/* The headers and the libraries of a root agree on their versions. Prints ROCm's, and where it is. */
#include <hipblas/hipblas.h>
#include <hipsolver/hipsolver.h>
#include <rocm-core/rocm_getpath.h>
#include <rocm-core/rocm_version.h>
#include <rocsolver/rocsolver.h>
#include <stdio.h>
#include <stdlib.h>

static int minor_of(rocblas_status (*get)(char*, size_t)) {
  char text[64];
  return get(text, sizeof text) ? -1 : (int)strtol(strchr(text, '.') + 1, NULL, 10);
}

int main(void) {
  unsigned major = 0, minor = 0, patch = 0, length = 0;
  int hip = 0;
  char* path = NULL;
  void *blas = NULL, *solver = NULL;
  if (getROCmVersion(&major, &minor, &patch) || hipRuntimeGetVersion(&hip) || hipblasCreate(&blas) ||
      hipblasDestroy(blas) || hipsolverDnCreate(&solver) || hipsolverDnDestroy(solver) ||
      getROCmInstallPath(&path, &length)) {
    return 1;
  }
  printf("%u.%u %s\n", major, minor, path);
  free(path);
  return !(major == ROCM_VERSION_MAJOR && hip == HIP_VERSION &&
           minor_of(rocblas_get_version_string) == ROCBLAS_VERSION_MINOR &&
           minor_of(rocsolver_get_version_string) == ROCSOLVER_VERSION_MINOR);
}
