// The benchmark's matrices, and the products with a vector by which it checks results.
#pragma once

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace rukh::bench {

using Index = std::int64_t;
using Exact = std::complex<double>;
using ExactVector = std::vector<Exact>;

template <class T>
inline constexpr bool kIsComplex = std::is_class_v<T>;
template <class T>
using Real = decltype(std::real(T()));

template <class Status>
void require(Status status) {
  if (status != Status(0)) throw std::runtime_error("a call failed with status " + std::to_string(status));
}

/// In [-1, 1), from a generator quick enough to fill gigabytes.
inline double uniform() {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::int32_t>(state >> 32) * 0x1p-31;
}

inline ExactVector random_vector(Index size) {
  ExactVector x(size);
  for (Exact& entry : x) entry = uniform() < 0 ? -1 : 1;
  return x;
}

/// Dense column-major matrices in the CPU device's memory, which the peers use too.
template <class T>
struct Matrices {
  int rows, cols, count;
  Index stride;
  std::shared_ptr<T[]> memory;

  Matrices(int m, int n, int batch) : rows(m), cols(n), count(batch), stride(Index{m} * n) {
    void* data = nullptr;
    require(hipMalloc(&data, size() * sizeof(T)));
    memory.reset(static_cast<T*>(data), [](T* p) { static_cast<void>(hipFree(p)); });
  }
  static Matrices random(int m, int n, int batch) {
    const Matrices a(m, n, batch);
    auto* const reals = reinterpret_cast<Real<T>*>(a[0]);
    for (Index i = 0, end = a.size() * (kIsComplex<T> ? 2 : 1); i < end; ++i) reals[i] = uniform();
    return a;
  }

  Index size() const { return stride * count; }
  T* operator[](Index b) const { return memory.get() + b * stride; }
  void assign(const Matrices& from) const { std::copy_n(from[0], size(), (*this)[0]); }

  /// op(A) x for matrix b. `part` is L or U for a triangle, or l for the lower one with ones on its diagonal.
  ExactVector times(Index b, const ExactVector& x, char op = 'N', char part = ' ') const {
    using Wide = std::conditional_t<kIsComplex<T>, Exact, double>;
    ExactVector y(op == 'N' ? rows : cols);
    for (Index j = 0; j < cols; ++j) {
      const T* const column = (*this)[b] + j * rows;
      const Index first = part == 'L' ? j : part == 'l' ? j + 1 : 0;
      const Index end = part == 'U' ? std::min<Index>(j + 1, rows) : rows;
      if (part == 'l' && j < rows) y[j] += x[j];
      for (Index i = first; i < end; ++i) {
        const Wide entry = column[i];
        if (op == 'N')
          y[i] += entry * x[j];
        else
          y[j] += op == 'T' ? entry * x[i] : std::conj(entry * std::conj(x[i]));
      }
    }
    return y;
  }
};

/// Whether x is y but for the rounding of sums of `terms` terms in the precision of T. NaN is not.
template <class T>
bool close(const ExactVector& x, const ExactVector& y, double terms) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    error += std::norm(x[i] - y[i]);
    size += std::norm(y[i]);
  }
  return std::sqrt(error) <= 64 * std::sqrt(terms * size) * std::numeric_limits<Real<T>>::epsilon();
}

}  // namespace rukh::bench
