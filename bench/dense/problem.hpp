// What a case becomes: operands, the call that Rukh makes, the arguments that the peers pass, and the check.
#pragma once

#include <optional>
#include <string>

#include "dense/matrices.hpp"
#include "harness/race.hpp"

namespace rukh::bench {

/// A case, as its name describes it.
struct Case {
  Type type;
  std::string routine;  ///< without the type, as in "gemm"
  std::string options;  ///< the routine's letters for sides, triangles and operations, in its order
  int m, n, k, count;
  bool gpu;

  rocblas_operation operation(int i) const {
    return options[i] == 'N'   ? rocblas_operation_none
           : options[i] == 'T' ? rocblas_operation_transpose
                               : rocblas_operation_conjugate_transpose;
  }
  rocblas_fill fill(int i) const { return options[i] == 'L' ? rocblas_fill_lower : rocblas_fill_upper; }
  rocblas_side side(int i) const { return options[i] == 'L' ? rocblas_side_left : rocblas_side_right; }

  /// A matrix of the case's type for each problem of the batch.
  Matrices matrices(int rows, int cols = 1) const { return {type, rows, cols, count}; }
  Matrices random(int seed, int rows, int cols = 1) const {
    Matrices a = matrices(rows, cols);
    a.randomise(seed);
    return a;
  }
  /// The work of this many multiplications and additions for each problem.
  Work products(double number) const { return Work::flops((is_complex(type) ? 8 : 2) * number * count); }
  /// The work of moving this many elements to or from memory.
  Work traffic(double elements) const { return Work::bytes(elements * size_of(type) * count); }
};

/// A host pointer that fits any signature.
struct Pointer {
  const void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(address));
  }
};

/// An argument of a routine of BLAS or LAPACK, which each peer passes in its own way.
struct Argument {
  enum Kind {
    integer,
    option,     ///< a value of one of rocBLAS's enumerations, which have none in common
    pointer,    ///< the same for every problem
    operand,    ///< a matrix for each problem
    workspace,  ///< a matrix for each thread or stream
  };

  Argument(std::integral auto number) : kind(integer), value(number) {}
  template <class Enumeration>
    requires std::is_enum_v<Enumeration>
  Argument(Enumeration choice) : kind(option), value(choice) {}
  Argument(Pointer p) : kind(pointer), value(reinterpret_cast<Index>(p.address)) {}
  Argument(const Matrices& a, Kind use = operand) : kind(use), value(reinterpret_cast<Index>(a.at(0))), matrices(a) {}

  Kind kind;
  Index value;
  std::optional<Matrices> matrices;
};
using Arguments = std::vector<Argument>;

struct Problem {
  Work work;
  /// Queues Rukh's call, for the whole batch.
  std::function<rocblas_status(rocblas_handle)> call;
  /// What BLAS or LAPACK takes for one problem, up to its workspace and `info`.
  Arguments arguments;
  std::vector<Matrices> outputs;
  /// What the first output must hold before each run, if the routine reads it too.
  std::optional<Matrices> initial = {};

  // The check of problem b is that two vectors agree. For C = A B they are A (B x) and C x, which cost far less than
  // the product does, and yet depend on every element.
  std::function<Vector(int b)> expected;  ///< from the inputs
  std::function<Vector(int b)> found;     ///< from the outputs
  double tolerance;
};

/// Of a routine's forms in single, double, complex and double complex precision, the one for this type.
auto form_for(Type type, auto s, auto d, auto c, auto z) {
  return [=](const auto&... arguments) {
    return type == Type::s   ? s(arguments...)
           : type == Type::d ? d(arguments...)
           : type == Type::c ? c(arguments...)
                             : z(arguments...);
  };
}
#define RUKH_FORM_FOR(type, prefix, name) \
  form_for(type, prefix##s##name, prefix##d##name, prefix##c##name, prefix##z##name)

/// A call of `routine` that waits for its handle. It keeps the operands alive.
auto with_handle(auto routine, const auto&... arguments) {
  return [=](rocblas_handle handle) { return routine(handle, arguments...); };
}

/// A routine that the suite can run. Its row in blas.cpp or lapack.cpp is all that makes its cases' names valid.
struct Routine {
  enum Batches { single, batched };

  const char* name;
  Type first_type, last_type;
  std::vector<std::string> options;  ///< the letters that each may be; the first is its default
  int sizes;                         ///< how many of m, n and k it has
  Batches batches;
  Problem (*make)(const Case&);
};

std::vector<Routine> blas_routines();
std::vector<Routine> lapack_routines();

}  // namespace rukh::bench
