// Clang 18 compiles this without a warning, and Clang 22 by default does not.
#include <hip/hip_runtime.h>

#include <array>
#include <cstring>

struct Doubler {
  template <class T>
  __host__ __device__ T apply(T value) {
    return 2 * value;
  }
};

template <class Tool>
__host__ __device__ int use(int value) {
  return Tool().template apply(value);
}

struct [[nodiscard]] Counter {
  Counter() = default;
  Counter(const Counter& other) : count(other.count) {}
  int count = 1;
};

constexpr unsigned long long operator"" _pairs(unsigned long long count) { return 2 * count; }

__global__ void __launch_bounds__(2048) pick(int* p) {
  const std::array<int, 3> primes{2, 3, 5};
  *p = use<Doubler>(primes[*p]);
}

template <class T>
bool rounds_once(T one) {
  const T half_way = one + one / 256;
  return static_cast<__bf16>(half_way) == 1 && static_cast<__bf16>(half_way + one / (1 << 23)) == 1.0078125f &&
         static_cast<__bf16>(-half_way - one / (1LL << 8 * sizeof(T) / 3)) == -1.0078125f;
}

int main(int count, char**) {
  Counter counter;
  [&] { return counter; }();
  std::memset(&counter, 0, sizeof counter);
  int* p = nullptr;
  hipFuncAttributes attributes{};
  if (hipMallocManaged(&p, sizeof *p) || hipFuncGetAttributes(&attributes, reinterpret_cast<void*>(pick))) return 1;
  *p = 1_pairs + counter.count;
  pick<<<1, 1>>>(p);
  hipDeviceSynchronize();
  return *p != 10 || attributes.maxThreadsPerBlock != 1024 || !rounds_once<double>(count) ||
         !rounds_once<long double>(count) || static_cast<__bf16>(float(count) + 0.001f) != 1;
}
