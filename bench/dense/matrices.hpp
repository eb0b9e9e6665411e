// Operands in device memory, and the arithmetic on the host that checks them.
//
// An element's type is a value here, and no template parameter, so a routine is compiled once for all precisions.
#pragma once

#include <rocblas/rocblas.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace rukh::bench {

using Index = std::int64_t;
using Exact = std::complex<double>;
using Vector = std::vector<Exact>;

void require(rocblas_status status);

/// The first four are BLAS's precisions.
enum class Type { s, d, c, z, fp16, bf16, int8, int32 };

Index size_of(Type type);
/// The distance from 1 to the next number, or 0 for integers.
double epsilon(Type type);
inline bool is_complex(Type type) { return type == Type::c || type == Type::z; }

/// The elements (i, j) of a matrix for which first <= i - j <= last.
struct Part {
  Index first = std::numeric_limits<int>::min(), last = std::numeric_limits<int>::max();
};
inline constexpr Part kLower{.first = 0}, kUpper{.last = 0}, kBelowDiagonal{.first = 1}, kAboveDiagonal{.last = -1};
inline Part triangle(rocblas_fill fill) { return fill == rocblas_fill_lower ? kLower : kUpper; }

/// A packed batch of column-major matrices. Copies share their memory.
class Matrices {
 public:
  Type type;
  int rows, cols, count;
  Index stride;  ///< in elements

  Matrices(Type element, int m, int n = 1, int batch = 1);

  /// For the libraries' calls, whose signatures name the type.
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(at(0));
  }
  std::byte* at(Index b) const { return memory_.get() + b * matrix_bytes_; }
  Index bytes() const { return count * matrix_bytes_; }

  /// Fills the batch with numbers that are uniform in [-1, 1). They repeat with a long prime period, so that gigabytes
  /// are quick to make, and yet no two columns are equal.
  void randomise(std::uint64_t seed) const;
  /// For square matrices.
  void set_diagonal(double value) const;
  /// Sets every bit, which makes a NaN.
  void poison() const;

  /// `size` elements of matrix b, from the one at `first`.
  Vector read(Index b, Index first, Index size) const;
  /// op(A) x, where A is a part of matrix b.
  Vector times(Index b, const Vector& x, rocblas_operation op = rocblas_operation_none, Part part = {}) const;
  /// S x, where S is symmetric and matrix b holds one of its triangles.
  Vector symmetric_times(Index b, const Vector& x, rocblas_fill fill) const;
  /// The sum of the products of this batch's elements with the conjugates of another's.
  Exact dot(const Matrices& other) const;
  /// A hash of the last few megabytes.
  std::size_t digest() const;

 private:
  Index matrix_bytes_;
  std::shared_ptr<std::byte[]> memory_;
};

/// A vector of 1 and -1 in no pattern, the same on every call.
Vector signs(Index size);

/// The sum has the size of x.
Vector operator+(Vector x, const Vector& y);

/// Whether |x - y| <= tolerance |y|. It is not if there is a NaN.
bool close(const Vector& x, const Vector& y, double tolerance);

}  // namespace rukh::bench
