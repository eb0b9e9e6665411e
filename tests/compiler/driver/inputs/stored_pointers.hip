// Pointers to shared memory in structs and arrays, where they have four bytes.
#include <hip/hip_runtime.h>

#include <cstdio>

using Pointer = __attribute__((address_space(3))) int*;

struct Place {
  Pointer pointer;
  int value;
};

__device__ __noinline__ Place make_place(int* pointer, int value) { return {(Pointer)pointer, value}; }

__device__ __noinline__ void fill(const Place& place) {
  if (place.pointer) *place.pointer = place.value;
}

__global__ void kernel(int* out) {
  __shared__ int first[64], second[64];
  const int i = threadIdx.x;
  const Place places[3] = {make_place(first + i, i), make_place(second + i, 100), make_place(nullptr, 1)};
  for (const Place& place : places) fill(place);
  __syncthreads();
  const Pointer both[2] = {(Pointer)first + 63 - i, (Pointer)second + 63 - i};
  Pointer copy[2];
  __builtin_memcpy(copy, both, sizeof both);
  out[i] = *copy[i % 2] + *copy[1 - i % 2];
}

int main() {
  int* out;
  if (hipMallocManaged(&out, 64 * sizeof(int)) != hipSuccess) return 1;
  kernel<<<1, 64>>>(out);
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("%d %d %d\n", out[0], out[1], out[63]);
}
