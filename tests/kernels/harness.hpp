// Runs a function in every thread of a grid, and compares the results with the host's.
#pragma once

#include <hip/hip_runtime.h>

#include <memory>
#include <type_traits>

#include "kernels/report.hpp"

namespace rukh::test {

/// An array in device memory.
template <class T>
class Buffer {
 public:
  explicit Buffer(size_t size) : size_(size) {
    check(hipMalloc(&data_, size * sizeof(T)));
    check(hipMemset(data_, 0, size * sizeof(T)));
  }
  /// Element i is `value(i)`.
  template <class F>
  Buffer(size_t size, F value) : Buffer(size) {
    const auto host = std::make_unique<T[]>(size);
    for (size_t i = 0; i < size; ++i) host[i] = value(int(i));
    check(hipMemcpy(data_, host.get(), size * sizeof(T), hipMemcpyHostToDevice));
  }
  Buffer(Buffer&& other) noexcept : data_(other.data_), size_(other.size_) { other.data_ = nullptr; }
  ~Buffer() { expect(hipFree(data_) == hipSuccess, "hipFree succeeds"); }

  T* data() const { return data_; }
  size_t size() const { return size_; }

  std::unique_ptr<T[]> read(Where where = Where::current()) const {
    finish(where);
    auto host = std::make_unique<T[]>(size_);
    check(hipMemcpy(host.get(), data_, size_ * sizeof(T), hipMemcpyDeviceToHost), where);
    return host;
  }

  /// Element i must have the bits of `value(i)`.
  template <class F>
  void is(F value, Where where = Where::current()) const {
    const auto wanted = std::make_unique<T[]>(size_);
    for (size_t i = 0; i < size_; ++i) wanted[i] = value(int(i));
    expect_bits(read(where).get(), wanted.get(), size_, sizeof(T), where);
  }
  void is_all(T value, Where where = Where::current()) const {
    is([value](int) { return value; }, where);
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

/// Several results of one thread.
template <int N, class T = int>
struct Row {
  T at[N];
};

__device__ inline int thread_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

template <class T, class F>
__global__ void each_thread(T* out, F function) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int i = block * blockDim.x * blockDim.y * blockDim.z + thread_in_block();
  out[i] = function(i);
}

/// Element i is `function(i)`, as computed by the grid's thread number i.
template <class T = int, class F>
Buffer<T> on_device(dim3 grid, dim3 block, F function, size_t shared_bytes = 0) {
  Buffer<T> out(size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z);
  each_thread<<<grid, block, shared_bytes>>>(out.data(), function);
  return out;
}

/// `function` must give the same in every thread as it does when compiled for the host. The last wave is not full.
template <class F>
void expect_as_on_host(F function, int blocks = 3, Where where = Where::current()) {
  on_device<decltype(function(0))>(blocks, 200, function).is(function, where);
}

/// A number that looks random.
__host__ __device__ inline unsigned mix(unsigned x) {
  x = (x + 0x9e3779b9) * 0x2c1b3c6d;
  x = (x ^ x >> 15) * 0x297a2d39;
  return x ^ x >> 14;
}

/// Hides a value from the optimiser.
template <class T>
__host__ __device__ T opaque(T value) {
  const volatile T hidden = value;
  return hidden;
}

}  // namespace rukh::test
