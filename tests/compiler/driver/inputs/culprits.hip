#include <hip/hip_runtime.h>

#include <cassert>

__global__ void across(int* data) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  assert(x != 406 || y != 11);
  data[y * 1024 + x] = 1;
}

__global__ void down(int* data) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  assert(x != 406 || y != 11);
  data[x * 64 + y] = 1;
}

__global__ void stray(int* data) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  data[y * 1024 + x + (x == 406 && y == 11 ? 1L << 44 : 0)] = 1;
}

__global__ void flat(int* data) {
  const int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  assert(i != 1522 || blockIdx.y != 2);
  data[i] = 1;
}

__global__ void looped(int* data) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 9000; i += gridDim.x * blockDim.x) {
    assert(i != 5 * 640 + 406 || blockIdx.y != 3 || threadIdx.y != 2);
    data[i] = i / 100;
  }
}

int main(int, char** words) {
  int* data = nullptr;
  if (hipMalloc(&data, 1024 * 64 * sizeof(int)) != hipSuccess) return 1;
  const auto kernel = words[1][0] == 'a'   ? across
                      : words[1][0] == 'd' ? down
                      : words[1][0] == 'f' ? flat
                      : words[1][0] == 'l' ? looped
                                           : stray;
  kernel<<<dim3(128, 4), dim3(atoi(words[2]), atoi(words[3]))>>>(data);
  return hipDeviceSynchronize();
}
