// Two streams, a library call and the program's own ranges. With an argument it launches many kernels and is killed.
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>
#include <roctracer/roctx.h>

#include <csignal>
#include <vector>

__global__ void smooth(float* x, int rounds) {
  float& value = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < rounds; ++round) value = value / 2 + 1;
}

int main(int count, char**) {
  constexpr int kCount = 1 << 16;
  float* x;
  if (hipMalloc(&x, 2 * kCount * sizeof(float)) != hipSuccess) return 2;
  float* y = x + kCount;
  hipStream_t first, second;
  hipStreamCreate(&first);
  hipStreamCreate(&second);
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  rocblas_set_stream(handle, second);
  hipEvent_t smoothed;
  hipEventCreate(&smoothed);

  const roctx_range_id_t whole = roctxRangeStart("whole");
  roctxRangePush("a \"quoted\" \\ name\n\xff");
  hipMemsetAsync(x, 0, kCount * sizeof(float), first);
  smooth<<<kCount / 256, 256, 0, first>>>(x, 100);
  hipEventRecord(smoothed, first);
  hipStreamWaitEvent(second, smoothed);
  rocblas_scopy(handle, kCount, x, 1, y, 1);
  std::vector<float> host(kCount);
  hipMemcpyAsync(host.data(), y, kCount * sizeof(float), hipMemcpyDeviceToHost, second);
  roctxMark("queued");
  hipDeviceSynchronize();
  roctxRangePop();
  roctxRangeStop(whole);

  if (count > 1) {
    for (int i = 0; i < 5000; ++i) smooth<<<1, 1, 0, first>>>(x, 1);
    hipDeviceSynchronize();
    std::raise(SIGKILL);
  }
  return host.back() == 2 && roctxRangePop() < 0 ? 0 : 1;
}
