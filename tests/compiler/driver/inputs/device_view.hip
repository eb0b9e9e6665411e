// Prints what a program sees of its GPU. With KERNELS it also fills all the shared memory that the device reports.
#include <hip/hip_runtime.h>

#include <cstdio>

#ifdef KERNELS
static __global__ void fill(int* out, int words) {
  __shared__ int fixed[KERNELS];
  extern __shared__ int rest[];
  for (int i = int(threadIdx.x); i < KERNELS; i += 64) fixed[i] = 1;
  for (int i = int(threadIdx.x); i < words; i += 64) rest[i] = 1;
  __syncthreads();
  int sum = 0;
  for (int i = 63 - int(threadIdx.x); i < KERNELS; i += 64) sum += fixed[i];
  for (int i = 63 - int(threadIdx.x); i < words; i += 64) sum += rest[i];
  atomicAdd(out, 4 * sum);
  out[1] = warpSize;
}
#endif

int main() {
  hipDeviceProp_t p;
  int images = 0;
  if (hipGetDeviceProperties(&p, 0) || hipDeviceGetAttribute(&images, hipDeviceAttributeImageSupport, 0)) return 1;
  hipArray_t array = nullptr;
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  std::printf("%s %d.%d wave %d shared %zu images %d %s\n", p.gcnArchName, p.major, p.minor, p.warpSize,
              p.sharedMemPerBlock, images, hipGetErrorName(hipMallocArray(&array, &format, 4, 4, 0)));
#ifdef KERNELS
  int* out = nullptr;
  if (hipMallocManaged(&out, 2 * sizeof(int))) return 1;
  out[0] = 0;
  const int words = int(p.sharedMemPerBlock / 4) - KERNELS;
  fill<<<1, 64, 4 * words + 4>>>(out, 0);
  if (hipGetLastError() == hipSuccess) return 1;
  fill<<<1, 64, 4 * words>>>(out, words);
  if (hipDeviceSynchronize()) return 1;
  std::printf("filled %d in waves of %d\n", out[0], out[1]);
#endif
}
