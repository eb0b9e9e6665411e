// Device memory for the benchmark, and random matrices in it that the host can read back to check a result.
#pragma once

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace rukh::bench {

using Index = std::int64_t;
using Exact = std::complex<double>;

/// HIP, CUDA and their libraries all say success with 0.
inline void require(int status) {
  if (status != 0) throw std::runtime_error("a call failed with status " + std::to_string(status));
}

template <class T>
struct Element {
  using Real = T;
  static Exact exact(T x) { return x; }
  static T of(Exact x) { return x.real(); }
};
template <class T>
  requires std::is_class_v<T>
struct Element<T> {
  using Real = decltype(T::x);
  static Exact exact(T z) { return {z.x, z.y}; }
  static T of(Exact z) { return {static_cast<Real>(z.real()), static_cast<Real>(z.imag())}; }
};

struct Bfloat16 {
  std::uint16_t bits;
};
template <>
struct Element<Bfloat16> {
  static Exact exact(Bfloat16 x) { return std::bit_cast<float>(std::uint32_t{x.bits} << 16); }
  static Bfloat16 of(Exact x) {
    return {static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(x.real())) >> 16)};
  }
};
template <>
struct Element<std::int8_t> {
  static Exact exact(std::int8_t x) { return x; }
  static std::int8_t of(Exact x) { return static_cast<std::int8_t>(127 * x.real()); }
};

/// Uniform in [-1, 1), the same on every run.
inline double uniform() {
  static std::mt19937_64 generator(1);
  return static_cast<std::int64_t>(generator()) * 0x1p-63;
}

template <class T>
class Buffer {
 public:
  explicit Buffer(Index size) : size_(size) {
    constexpr Index kLeastBytes = 1 << 16;  // smaller allocations are managed memory, which is slower
    require(hipMalloc(&data_, std::max<Index>(size * sizeof(T), kLeastBytes)));
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { (void)hipFree(data_); }

  T* data() const { return data_; }
  Index size() const { return size_; }

  std::vector<T> read(Index first, Index count) const {
    std::vector<T> values(count);
    require(hipMemcpy(values.data(), data_ + first, count * sizeof(T), hipMemcpyDefault));
    return values;
  }
  void write(const T* from, Index first, Index count) {
    require(hipMemcpy(data_ + first, from, count * sizeof(T), hipMemcpyDefault));
  }
  /// Fills the buffer with copies of its first elements.
  void repeat(Index period) {
    for (Index done = period; done < size_; done *= 2) write(data_, done, std::min(done, size_ - done));
  }
  void poison() { require(hipMemset(data_, 0xff, size_ * sizeof(T))); }

 private:
  T* data_ = nullptr;
  Index size_;
};

/// A packed batch of column-major matrices. Its entries repeat with a long prime period, so that gigabytes of them
/// are quick to make. The period is longer than any one matrix that `distinct` is asked for.
template <class T>
class RandomMatrices : public Buffer<T> {
 public:
  RandomMatrices(Index rows, Index cols, Index count, bool distinct = false)
      : Buffer<T>(rows * cols * count), rows_(rows), cols_(cols) {
    constexpr Index kPeriod = 4'000'037;
    values_.resize(std::min(this->size(), std::max(kPeriod, distinct ? rows * cols + 1 : 0)));
    for (T& value : values_) value = Element<T>::of({uniform(), std::is_class_v<T> ? uniform() : 0});
    upload();
  }

  Exact operator()(Index i, Index j, Index problem = 0) const {
    return Element<T>::exact(values_[((problem * cols_ + j) * rows_ + i) % values_.size()]);
  }

  double sum_of_squares() const {
    const Index period = values_.size();
    long double sum = 0;
    for (Index i = 0; i < period; ++i) {
      const Index repeats = this->size() / period + (i < this->size() % period);
      sum += std::norm(Element<T>::exact(values_[i])) * repeats;
    }
    return sum;
  }

  /// Makes both triangles of a single square matrix well conditioned.
  void make_dominant() {
    for (Index j = 0; j < cols_; ++j)
      for (Index i = 0; i < rows_; ++i)
        values_[j * rows_ + i] = Element<T>::of((*this)(i, j) / static_cast<double>(rows_) + (i == j ? 2.0 : 0.0));
    upload();
  }

 private:
  void upload() {
    this->write(values_.data(), 0, values_.size());
    this->repeat(values_.size());
  }

  Index rows_, cols_;
  std::vector<T> values_;
};

}  // namespace rukh::bench
