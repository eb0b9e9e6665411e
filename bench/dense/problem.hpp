// What a case becomes: operands, the arguments of a call, and the equations that check it.
#pragma once

#include <rocsolver/rocsolver.h>

#include <algorithm>

#include "dense/call.hpp"
#include "dense/maps.hpp"
#include "harness/race.hpp"

namespace rukh::bench {

struct Routine;

/// A number that a routine takes by its address.
struct Scalar {
  Exact value;
  const void* address;
};

/// A case, as its name describes it.
struct Case {
  Type type;
  const Routine* routine;
  std::string options;  ///< the routine's letters for sides, triangles and operations, in its order
  int m, n, k, count = 1;
  int padding = 0;  ///< of each leading dimension
  std::array<int, 2> increments{1, 1};
  bool scaled = false;  ///< otherwise alpha is 1 and beta is 0
  bool gpu = false;

  /// The routine's name for real types, or else its only one.
  std::string family() const;
  bool is(std::string_view name) const { return family() == name; }
  /// Whether the routine conjugates where its twin only transposes.
  bool hermitian() const;

  // The meanings of option i.
  rocblas_operation operation(int i) const;
  Map op(int i, const Map& a) const;
  rocblas_fill fill(int i) const { return options[i] == 'L' ? rocblas_fill_lower : rocblas_fill_upper; }
  Part triangle(int i) const { return options[i] == 'L' ? kLower : kUpper; }
  rocblas_diagonal unit(int i) const { return options[i] == 'U' ? rocblas_diagonal_unit : rocblas_diagonal_non_unit; }
  /// The triangular matrix that options i and `diagonal` make of A.
  Map triangular(int i, int diagonal, const Matrices& a) const;

  // A side is always the first option.
  rocblas_side side() const { return options[0] == 'L' ? rocblas_side_left : rocblas_side_right; }
  int side_order() const { return options[0] == 'L' ? m : n; }
  Map from_side(const Map& a, const Map& b) const { return options[0] == 'L' ? a * b : b * a; }

  Scalar alpha(bool real = false) const;
  Scalar beta(bool real = false) const;

  // Operands for each problem of the batch. Each call gives other random numbers.
  Matrices random(const Layout& layout, double scale = 1) const;
  Matrices random(int rows, int cols) const { return random(full(rows, cols)); }
  /// One that has this shape after the operation of option i.
  Matrices random_for(int i, int rows, int cols) const;
  /// A vector with the first or the second increment.
  Matrices vector(int which, int size) const { return random(Layout::vector(size, increments[which])); }
  /// Each of its triangles is well conditioned, with or without its diagonal, and makes a positive definite matrix.
  Matrices solvable(const Layout& layout) const;
  Matrices output(Type element, const Layout& layout) const { return Matrices(element, layout, count).written(); }
  Matrices output(Type element, int size) const { return output(element, Layout::array(size)); }
  /// The output of a routine that adds beta times `old`.
  Matrices output_over(const Matrices& old) const { return scaled ? old.updated() : output(old.type, old); }
  Layout full(int rows, int cols) const { return Layout::full(rows, cols, padding); }
  /// One of rocSOLVER's integers for each problem, such as `info`.
  Argument status() const { return {Matrices(Type::int32, Layout::array(1), count), Argument::each}; }

  mutable std::uint64_t operands_made = 0;
};

struct Problem {
  /// The argument at this position after the call, and before it.
  Matrices operand(int position) const { return arguments[position].matrices->kept(); }
  Matrices original(int position) const { return *arguments[position].matrices->initial; }

  /// What rocBLAS or rocSOLVER takes for one problem, after the handle. Peers add their workspace and `info`.
  Arguments arguments;
  std::vector<Equation> checks;
  double tolerance = 0;  ///< 0 for what is usual in the routine's library
};

/// How a routine's operands and work grow with its sizes.
struct Shape {
  std::string_view sizes;  ///< which of m, n and k it has
  double (*elements)(const Case&);
  double (*products)(const Case&) = nullptr;  ///< null if only the traffic counts
  bool (*fits)(const Case&) = nullptr;
};

/// A routine that the suite can run. Its row in a table is all that makes its cases' names valid, and has it swept.
struct Routine {
  enum Traits { batches = 1, leading = 2, one_vector = 4, two_vectors = 8, scalars = 16, iterates = 32, solver = 64 };

  std::string_view names;    ///< after a slash, the name for complex types
  std::string_view types;    ///< of "sdcz", and h, b and i for the narrow ones
  std::string_view options;  ///< a word for each, of the letters that it may be. The first letter is its default.
  const Shape& shape;
  double weight;  ///< its work, in multiples of the shape's
  int traits;
  Problem (*make)(const Case&);

  bool has(Traits trait) const { return (traits & trait) != 0; }
  bool takes(Type type) const { return types.find("sdczhbi?"[int(type)]) != std::string_view::npos; }
  std::string name(Type type) const;
};

std::vector<Routine> level1_routines();
std::vector<Routine> level2_routines();
std::vector<Routine> level3_routines();
std::vector<Routine> factor_routines();
std::vector<Routine> spectral_routines();
/// All of those.
const std::vector<Routine>& routines();

/// What the case amounts to. For a routine that iterates it is only a guess.
Work work_of(const Case& c);

/// The function's name without its library's prefix, as in "dgemm" or "izamax".
std::string function_name(Type type, const std::string& routine);

/// Has Rukh solve the problem of another routine, whose results a problem starts from.
Problem solved(Case c, std::string_view family, const std::string& options);

}  // namespace rukh::bench
