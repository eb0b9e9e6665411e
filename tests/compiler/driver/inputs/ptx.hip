#include <hip/hip_runtime.h>

struct Total {
  float* sum;
};

__global__ __launch_bounds__(256) void kernel(Total total, const int* __restrict__ in) {
  __shared__ int count;
  atomicAdd(&count, __shfl_down(in[threadIdx.x], 1));
  __syncthreads();
  atomicAdd(total.sum, count);
}

__global__ void low_word(int* out, double x) { *out = __double2loint(x * x); }

__global__ void whole_system(long long* cells, float* sum) {
  cells[1] = __atomic_exchange_n(cells, 1, __ATOMIC_RELAXED);
  cells[2] = __atomic_fetch_min(cells, cells[3], __ATOMIC_ACQUIRE);
  atomicAdd_system(sum, 2.0F);
}
