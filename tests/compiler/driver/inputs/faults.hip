#include <hip/hip_runtime.h>

__device__ __noinline__ int deep(int n, volatile int* above) {
  volatile int here = *above;
  return n == 0 ? here : deep(n - 1, &here) + here;
}

__global__ void recurse(int* data, int n) { *data = deep(n, data); }

__global__ void allocate(int* data, int n) {
  volatile int* array = static_cast<int*>(__builtin_alloca(n * sizeof(int)));
  array[n - 1] = 1;
  *data = array[n - 1];
}

__global__ void call(int* data, int n) { *data = reinterpret_cast<int (*)()>(data + n)(); }

__global__ void overrun(int* data, int n) {
  int own[8];
  for (int i = 0; i < n / 1000000; ++i) own[i] = i + threadIdx.x;
  *data = own[n % 8];
}

int main(int, char** words) {
  int* data = nullptr;
  if (hipMalloc(&data, sizeof(int)) != hipSuccess) return 1;
  const auto kernel = words[1][0] == 'r'   ? recurse
                      : words[1][0] == 'a' ? allocate
                      : words[1][0] == 'o' ? overrun
                                           : call;
  kernel<<<1, 64>>>(data, 100000000);
  return hipDeviceSynchronize();
}
