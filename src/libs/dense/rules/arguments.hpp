// Turns the arguments of rocBLAS and rocSOLVER into views, and checks their sizes on the way.
#pragma once

#include <rocblas/internal/rocblas-enums.h>
#include <rocsolver/rocsolver-extra-types.h>

#include "libs/base/call.hpp"

namespace rukh::linalg {

/// The enumerations whose values the wrapper checks, under the names that the tables give them.
namespace enumerations {
inline constexpr Enumeration operation{rocblas_operation_none, "NTC"};
inline constexpr Enumeration fill{rocblas_fill_upper, "ULF", 2};
inline constexpr Enumeration side{rocblas_side_left, "LRB", 2};
inline constexpr Enumeration diagonal{rocblas_diagonal_non_unit, "NU"};
inline constexpr Enumeration direct{rocblas_forward_direction, "FB"};
inline constexpr Enumeration storev{rocblas_column_wise, "CR"};
inline constexpr Enumeration svect{rocblas_svect_all, "ASON"};
inline constexpr Enumeration evect{rocblas_evect_original, "VIN"};
inline constexpr Enumeration eform{rocblas_eform_ax, "123"};
inline constexpr Enumeration erange{rocblas_erange_all, "AVI"};
inline constexpr Enumeration eorder{rocblas_eorder_blocks, "BE"};
inline constexpr Enumeration esort{rocblas_esort_none, "NA"};
inline constexpr Enumeration srange{rocblas_srange_all, "AVI"};
inline constexpr Enumeration pivot{rocblas_pivot_variable, "VTB"};
inline constexpr Enumeration norm_type{rocsolver_norm_type_one, "1FIM"};
}  // namespace enumerations

constexpr Fill to_fill(rocblas_fill uplo) { return uplo == rocblas_fill_lower ? Fill::lower : Fill::upper; }
constexpr Diagonal to_diagonal(rocblas_diagonal diag) {
  return diag == rocblas_diagonal_unit ? Diagonal::unit : Diagonal::stored;
}

/// op(A).
template <class T>
constexpr Matrices<T> apply(rocblas_operation op, Matrices<T> a) {
  return op == rocblas_operation_none ? a : op == rocblas_operation_transpose ? a.transposed() : a.adjoint();
}

/// The lower triangle of a Hermitian matrix's transpose, where the upper one is stored.
template <class T>
constexpr Matrices<T> as_lower(rocblas_fill uplo, Matrices<T> a) {
  return uplo == rocblas_fill_lower ? a : a.transposed();
}

/// The operation on a unitary matrix, of which only the kind that gives its inverse is allowed.
template <class T>
bool is_adjoint(rocblas_operation op) {
  require_values(op != (kIsComplex<T> ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose));
  return op != rocblas_operation_none;
}

/// The type of a scalar that must be real where the matrix is Hermitian.
template <class T, bool kHermitian>
using Weight = std::conditional_t<kHermitian, Real<T>, T>;

/// No memory holds a larger square matrix, or even a triangle of one.
inline constexpr Index kMostOrder = INT32_MAX;

/// An array argument with its leading dimension or increment. Views that the sizes do not allow are refused.
template <class T>
struct Array {
  Batch<T> start;
  Index count;
  Index step;

  explicit operator bool() const { return static_cast<bool>(start); }

  /// As level 1 takes them: a negative increment starts from the far end, and any size goes.
  Vectors<T> vectors(Index n) const { return {start.shifted(step < 0 && n > 0 ? (1 - n) * step : 0), count, n, step}; }

  Vectors<T> checked_vectors(Index n) const {
    require_sizes(n >= 0 && count >= 0 && step != 0);
    return vectors(n);
  }

  Matrices<T> matrices(Index rows, Index cols) const {
    require_sizes(rows >= 0 && cols >= 0 && count >= 0 && step >= rows && std::min(rows, cols) <= kMostOrder);
    return {start, count, rows, cols, 1, step};
  }

  /// op(A), which has these rows and columns.
  Matrices<T> matrices(rocblas_operation op, Index rows, Index cols) const {
    return apply(op, op == rocblas_operation_none ? matrices(rows, cols) : matrices(cols, rows));
  }

  /// For the _ex routines, once they know the element type.
  template <class U>
  auto of() const {
    using Element = std::conditional_t<std::is_const_v<T>, const U, U>;
    return Array<Element>{batch_cast<Element>(start), count, step};
  }
};

/// An array that has a stride in the _batched form too.
template <class T>
Array<T> strided_array(const Call& call, Argument data, Argument step, Argument stride) {
  return {{data.as<T*>(), nullptr, stride.value}, call.count(), step.value};
}

template <class T>
Array<T> batched_array(const Call& call, Argument data, Argument step, Argument stride) {
  if (call.entry().form != Form::batched) return strided_array<T>(call, data, step, stride);
  return {{nullptr, data.as<T* const*>()}, call.count(), step.value};
}

/// One element for each problem.
template <class T>
Vectors<T> one_each(const Call& call, Argument data) {
  return strided_array<T>(call, data, 1, 1).vectors(1);
}

}  // namespace rukh::linalg
