// Operands in device memory, and the arithmetic on the host that reads them.
//
// An element's type is a value here, and no template parameter, so a routine is compiled once for all precisions.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace rukh::bench {

using Index = std::int64_t;
using Exact = std::complex<double>;
using Vector = std::vector<Exact>;

/// The first four are BLAS's precisions.
enum class Type { s, d, c, z, fp16, bf16, int8, int32 };

Index size_of(Type type);
/// The distance from 1 to the next number, or 0 for integers.
double epsilon(Type type);
inline bool is_complex(Type type) { return type == Type::c || type == Type::z; }
inline Type real_type(Type type) { return type == Type::c ? Type::s : type == Type::z ? Type::d : type; }

/// The elements (i, j) of a matrix for which first <= i - j <= last.
struct Part {
  Index first = std::numeric_limits<int>::min(), last = std::numeric_limits<int>::max();
};
inline constexpr Part kLower{.first = 0}, kUpper{.last = 0}, kDiagonal{0, 0};
inline constexpr Part kBelowDiagonal{.first = 1}, kAboveDiagonal{.last = -1};

/// Where the elements of one matrix lie.
struct Layout {
  static Layout full(int rows, int cols, int padding = 0);
  static Layout band(int rows, int cols, Part diagonals, int padding);
  static Layout packed(int order, Part triangle);
  static Layout vector(int size, int increment);
  /// A vector that is passed without an increment.
  static Layout array(int size) { return {.rows = size, .size = size}; }

  Index offset(Index i, Index j) const { return origin + i * down + j * across + j * (j + 1) / 2 * growth; }

  int rows, cols = 1;
  Index size;    ///< in elements, with the gaps
  int step = 0;  ///< the leading dimension or increment that a call passes, if any
  Index origin = 0, down = 1, across = 0;
  Index growth = 0;  ///< by how much a column is longer than the one before
  Part part = {};    ///< the other elements count as zeros
};

/// A batch of matrices, one behind the other. Copies share their memory.
class Matrices : public Layout {
 public:
  Type type;
  int count;
  bool is_output = false;
  /// What an output must hold before each run, if the routine reads it too.
  std::shared_ptr<const Matrices> initial;

  Matrices(Type element, const Layout& layout, int batch = 1);

  std::byte* at(Index b) const { return memory_.get() + b * size * size_of(type); }
  Index bytes() const { return count * size * size_of(type); }

  /// The same memory, for a routine to write.
  Matrices written() const;
  /// New memory, for a routine to overwrite. It starts each run as a copy of this.
  Matrices updated() const;
  /// The same memory, for a routine only to read.
  Matrices kept() const;
  Matrices only(Part diagonals) const;
  /// For a full matrix or a vector.
  Matrices block(int row, int col, int m, int n) const;

  /// Fills the batch with numbers that are uniform in [-scale, scale). They repeat with a long prime period, so that
  /// gigabytes are quick to make, and yet no two columns are equal.
  Matrices randomised(std::uint64_t seed, double scale = 1) const;
  Matrices with_diagonal(double value) const;
  /// Sets every bit, which makes a NaN.
  void poison() const;

  /// The elements of matrix b, column by column.
  Vector read(Index b) const;
  /// A x or Aᴴ x, where A is matrix b.
  Vector times(Index b, const Vector& x, bool adjoint) const;
  /// A hash of the last few megabytes.
  std::size_t digest() const;

 private:
  void for_each_column(Index b, const auto& visit) const;

  std::shared_ptr<std::byte[]> memory_;
};

/// A vector of 1 and -1 in no pattern, the same on every call.
Vector signs(Index size);

}  // namespace rukh::bench
