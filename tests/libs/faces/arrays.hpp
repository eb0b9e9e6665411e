// Small arrays that both the host and the device can reach.
#pragma once

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <memory>
#include <vector>

template <class T>
class Array {
 public:
  explicit Array(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    EXPECT_EQ(hipMallocManaged(&memory, std::max<std::size_t>(size_, 1) * sizeof(T)), hipSuccess);
    data_.reset(static_cast<T*>(memory), hipFree);
    std::ranges::copy(values, data_.get());
  }
  Array(std::initializer_list<T> values) : Array(std::vector<T>(values)) {}

  operator T*() const { return data_.get(); }
  T* data() const { return data_.get(); }

  /// Once the device is done.
  std::vector<T> values() const {
    EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
    return {data(), data() + size_};
  }

 private:
  std::size_t size_;
  std::shared_ptr<T> data_;
};

template <class T>
Array<T> filled(std::size_t size, T value) {
  return Array<T>(std::vector<T>(size, value));
}

#define EXPECT_OK(call) EXPECT_EQ(static_cast<int>(call), 0)
