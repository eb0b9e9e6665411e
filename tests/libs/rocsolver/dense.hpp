// What the tests of rocSOLVER share: matrices with which to write residuals as formulas, hard matrices, and calls that
// check the rules of every routine on the way.
#pragma once

#include <algorithm>

#include "libs/rocblas/trial.hpp"

namespace rukh::test {

#define ASSERT_STATUS(call, status) ASSERT_STREQ(rocblas_status_to_string(call), "rocblas_status_" #status)

struct Dense {
  Index rows, cols;
  std::vector<Z> values;

  Dense() : Dense(0, 0) {}
  Dense(Index m, Index n) : rows(m), cols(n), values(m * n + 1) {}
  static Dense of(Index m, Index n, const std::function<Z(Index i, Index j)>& element);
  static Dense identity(Index n);

  Z& operator()(Index i, Index j) { return values[i + j * rows]; }
  Z operator()(Index i, Index j) const { return values[i + j * rows]; }
  Index ld() const { return std::max<Index>(rows, 1); }

  Dense block(Index i, Index j, Index m, Index n) const;
  Dense transposed() const;
  Dense adjoint() const;
  /// With zeros outside this triangle.
  Dense triangle(rocblas_fill uplo, rocblas_diagonal diag = rocblas_diagonal_non_unit) const;
  /// The Hermitian matrix that this triangle stands for.
  Dense hermitian(rocblas_fill uplo) const;
  /// An m by n matrix with this row on its diagonal, and the row `beside` next to it in these triangles.
  Dense on_diagonal(Index m, Index n, const Dense& beside = {}, rocblas_fill uplo = rocblas_fill_full) const;
  /// The largest sum of a column's magnitudes, or NaN.
  double norm() const;
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator+(const Dense& a, const Dense& b);
Dense operator-(const Dense& a, const Dense& b);
Dense operator/(const Dense& a, double divisor);

/// Problem b as it is before the call. A vector is a row.
Dense input(Array& a, Index b);
void store(Array& a, Index b, const Dense& x);
/// Problem b as the call left it: its first `cols` columns if that is not negative. This part of it counts as right, so
/// that Trial::expect checks only the rest of the array.
Dense output(Array& a, Index b, Index cols = -1, rocblas_fill part = rocblas_fill_full);
/// The same for an array of one element for each problem.
double number(Array& a, Index b);

/// Expects |error| <= 30 n epsilon size, which is LAPACK's threshold.
void expect_small(const char* what, const Dense& error, double size, double epsilon);
void expect_orthonormal(const char* what, const Dense& columns, char type);

/// How a trial's matrices are hard. Trials go through all the kinds.
struct Hardness {
  enum Kind { random, graded, one_large, one_small, rank_deficient, huge, tiny, subnormal, zero, identity, kKinds };
  Kind kind;
  char type;
  double scale;    ///< a power of two by which they are multiplied
  double epsilon;  ///< the type's, or more if they are subnormal

  explicit Hardness(const Trial& t);
  Hardness(const Trial& t, Kind own);
  /// Fills A, with LAPACK's latms where the singular values matter. `symmetry` is N, H (Hermitian) or P (definite).
  Array& fill(Array& a, char symmetry = 'N') const;
};

// Arrays that are not pointer arrays in the batched form, and outputs of one element for each problem.
Array& strided(Trial& t, Index n, char element = 0);
Array& strided(Array& matrix);
Array& each(Trial& t, char element = 'i');

/// A size up to `most`. It is 0 in one trial of each type, and `most` in another.
Index size_of(Trial& t, Index most);

/// Runs `body` on trials in the forms that a routine has, which by default are all three without 64-bit indices.
enum Forms { kPlainOnly = 1, kBatches = 2, kWide = 4 };
void trials(std::string_view types, int count, int forms, const std::function<void(Trial&)>& body);

/// The name of a rocSOLVER routine, with "or" and "sy" as "un" and "he" if `renamed` and the type is complex.
std::string routine(const Trial& t, std::string name, bool renamed = true);

/// Makes the call in a workspace of exactly the size that it asks for, full of NaN. In the first trials it also checks
/// that each array is refused if null, and each positive integer if -1.
void run(Trial& t, const std::string& name, const std::vector<Argument>& arguments);

/// Calls reference LAPACK, which takes everything by address. Integers become ints, and a matrix brings no leading
/// dimension.
struct Reference {
  Reference(Index value) : integer(value) {}
  Reference(int value) : integer(value) {}
  Reference(char value) : letter(value) {}
  Reference(const void* data) : pointer(data) {}
  Reference(Dense& a) : pointer(a.values.data()) {}
  template <class T>
  Reference(std::vector<T>& x) : pointer(x.data()) {}

  int integer = 0;
  char letter = 0;
  const void* pointer = nullptr;
};
/// Stands for the arguments `work, lwork`, and then `info`, which is returned.
inline constexpr bool kWithWork = true;
int lapack(void (*function)(), std::vector<Reference> arguments, bool with_work = false);

inline char letter(rocblas_fill uplo) { return uplo == kLower ? 'L' : 'U'; }
/// The operation that inverts a unitary matrix of this type.
inline rocblas_operation adjoint_of(char type) { return is_complex(type) ? kAdjoint : kTranspose; }

/// Reference LAPACK's eigenvalues of a Hermitian matrix, and singular values of any, as a row.
Dense eigenvalues(Dense a);
Dense singular_values(Dense a);

/// A range of the sorted row `all`, scaled, whose ends lie well clear of its values.
struct Part {
  Index kind;  ///< 0 for all, 1 by value, 2 by index
  Index first = 0, count;
  double low = 0, high = 0;
  Index il = 0, iu = 0;

  Part(Trial& t, const Dense& all, double scale, bool descending, bool by_value_allowed);
};

}  // namespace rukh::test
