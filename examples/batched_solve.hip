// Solves eight dense systems of order 1500 with rocSOLVER, and prints the speed and the residual.
#include <hip/hip_runtime.h>
#include <rocsolver/rocsolver.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kOrder = 1500;
constexpr int kSystems = 8;
constexpr int kRuns = 3;
constexpr size_t kMatrixSize = size_t{kOrder} * kOrder;

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "HIP: %s\n", hipGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

void check(rocblas_status status) {
  if (status == rocblas_status_success) return;
  std::fprintf(stderr, "rocSOLVER: %s\n", rocblas_status_to_string(status));
  std::exit(EXIT_FAILURE);
}

// Entry (i, j) of a system's matrix, in [-1, 1). Column kOrder is its right-hand side.
__host__ __device__ double entry(int system, int i, int j) {
  uint64_t x = ((uint64_t(system) * (kOrder + 1) + j) * kOrder + i + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return int32_t(x >> 32) * 0x1p-31;
}

__global__ void fill(double* a, double* b) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y, system = blockIdx.z;
  if (i >= kOrder) return;
  a[system * kMatrixSize + j * kOrder + i] = entry(system, i, j);
  if (j == 0) b[system * kOrder + i] = entry(system, i, kOrder);
}

// |b - A x| / (|A| |x|) in the 1-norm.
double residual(int system, const double* x) {
  std::vector<double> r(kOrder);
  for (int i = 0; i < kOrder; ++i) r[i] = entry(system, i, kOrder);
  double norm_a = 0, norm_x = 0, norm_r = 0;
  for (int j = 0; j < kOrder; ++j) {
    double column = 0;
    for (int i = 0; i < kOrder; ++i) {
      const double a = entry(system, i, j);
      r[i] -= a * x[j];
      column += std::abs(a);
    }
    norm_a = std::max(norm_a, column);
    norm_x += std::abs(x[j]);
  }
  for (const double value : r) norm_r += std::abs(value);
  return norm_r / (norm_a * norm_x);
}

int main() {
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));

  double *a, *b;
  rocblas_int *pivots, *info;
  check(hipMalloc(&a, kSystems * kMatrixSize * sizeof(double)));
  check(hipMalloc(&b, kSystems * kOrder * sizeof(double)));
  check(hipMalloc(&pivots, kSystems * kOrder * sizeof(rocblas_int)));
  check(hipMalloc(&info, kSystems * sizeof(rocblas_int)));
  rocblas_handle handle;
  check(rocblas_create_handle(&handle));
  hipEvent_t start, stop;
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));

  float best_ms = FLT_MAX;
  for (int run = 0; run < kRuns; ++run) {
    fill<<<dim3((kOrder + 255) / 256, kOrder, kSystems), 256>>>(a, b);
    check(hipGetLastError());
    check(hipEventRecord(start));
    check(rocsolver_dgesv_strided_batched(handle, kOrder, 1, a, kOrder, kMatrixSize, pivots, kOrder, b, kOrder, kOrder,
                                          info, kSystems));
    check(hipEventRecord(stop));
    check(hipEventSynchronize(stop));
    float ms;
    check(hipEventElapsedTime(&ms, start, stop));
    best_ms = std::min(best_ms, ms);
  }

  std::vector<double> x(kSystems * kOrder);
  std::vector<rocblas_int> singular(kSystems);
  check(hipMemcpy(x.data(), b, x.size() * sizeof(double), hipMemcpyDeviceToHost));
  check(hipMemcpy(singular.data(), info, singular.size() * sizeof(rocblas_int), hipMemcpyDeviceToHost));
  double worst = 0;
  bool solved = true;
  for (int system = 0; system < kSystems; ++system) {
    const double error = residual(system, &x[system * kOrder]);
    worst = std::max(worst, error);
    solved = solved && singular[system] == 0 && error < kOrder * DBL_EPSILON;
  }

  const double flops = kSystems * (2.0 / 3 * kOrder + 2) * kMatrixSize;
  std::printf("device    %s\n", device.name);
  std::printf("problem   %d systems of order %d, in double precision\n", kSystems, kOrder);
  std::printf("time      %.1f ms (best of %d)\n", best_ms, kRuns);
  std::printf("speed     %.1f GFLOP/s\n", flops / best_ms / 1e6);
  std::printf("residual  %.1e (%s)\n", worst, solved ? "ok" : "FAILED");

  check(hipEventDestroy(start));
  check(hipEventDestroy(stop));
  check(rocblas_destroy_handle(handle));
  check(hipFree(a));
  check(hipFree(b));
  check(hipFree(pivots));
  check(hipFree(info));
  return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
