// Three files in one, by PART: kernels, the device code that they need from elsewhere, and a main for any compiler.
#include <hip/hip_runtime.h>

extern __device__ int total;
__device__ int next(int x);
void report();

#if PART != 3
static __device__ int own = PART;
template <class T>
__global__ void add(T value) {
  total += value;
}
#endif

#if PART == 1
extern __device__ int (*step)(int);
void add_elsewhere();

__global__ void count() { total += next(step(own)); }

void report() {
  count<<<1, 1>>>();
  add<<<1, 1>>>(1000);
  add_elsewhere();
  int result = 0;
  if (hipMemcpyFromSymbol(&result, HIP_SYMBOL(total), sizeof result) == hipSuccess) printf("total %d\n", result);
}
#elif PART == 2
__device__ int total = 100;
__device__ int next(int x) { return x + own; }
__device__ int (*step)(int) = next;
void add_elsewhere() { add<<<1, 1>>>(10000); }
#else
int main() { report(); }
#endif
