// For C++ libraries that are built on rocBLAS: loans from a handle's workspace.
#pragma once

#include <rocblas/internal/rocblas-memory.h>

#include <utility>

/// Borrows a buffer of each size, until it is destroyed. It is false if the workspace has no room.
class [[nodiscard]] rocblas_device_malloc {
 public:
  template <class... Sizes>
  explicit rocblas_device_malloc(rocblas_handle handle, Sizes... sizes) {
    if (sizeof...(sizes) != 0) rocblas_device_malloc_alloc(handle, &loan_, sizeof...(sizes), size_t(sizes)...);
  }
  rocblas_device_malloc(rocblas_device_malloc&& other) noexcept : loan_(std::exchange(other.loan_, nullptr)) {}
  rocblas_device_malloc& operator=(rocblas_device_malloc&& other) noexcept {
    if (this != &other) rocblas_device_malloc_free(std::exchange(loan_, std::exchange(other.loan_, nullptr)));
    return *this;
  }
  ~rocblas_device_malloc() { rocblas_device_malloc_free(loan_); }

  explicit operator bool() & { return rocblas_device_malloc_success(loan_); }
  operator rocblas_device_malloc_base&() & { return *loan_; }

  /// The only buffer, or null.
  template <class T>
  explicit operator T*() & {
    void* buffer = nullptr;
    rocblas_device_malloc_ptr(loan_, &buffer);
    return static_cast<T*>(buffer);
  }

  void* operator[](size_t index) & {
    void* buffer = nullptr;
    rocblas_device_malloc_get(loan_, index, &buffer);
    return buffer;
  }

 private:
  rocblas_device_malloc_base* loan_ = nullptr;
};

/// Answers a size query with the room that such a loan takes.
template <class... Sizes>
rocblas_status rocblas_set_optimal_device_memory_size(rocblas_handle handle, Sizes... sizes) {
  return rocblas_set_optimal_device_memory_size_impl(handle, sizeof...(sizes), size_t(sizes)...);
}
