// Chooses a routine's template arguments from the datatype arguments of an _ex call.
#pragma once

#include <array>

#include "linalg/core/operand.hpp"
#include "linalg/core/status.hpp"

namespace rukh::linalg {

/// One combination of types that a routine supports.
template <class... T>
struct Types {
  static constexpr std::array kDatatypes{kDatatype<T>...};

  template <class Function>
  static void call(Function& function) {
    function.template operator()<T...>();
  }
};

/// Calls `function<T...>()` for the combination that `datatypes` names. Any other is not implemented.
template <class... Combinations, class Function, class... Datatypes>
void with_types(Function function, Datatypes... datatypes) {
  const bool found =
      ((Combinations::kDatatypes == std::array{datatypes...} && (Combinations::call(function), true)) || ...);
  require(found, rocblas_status_not_implemented);
}

/// BLAS's letters, for the tables of combinations.
namespace letters {
using H = Half;
using B = Bfloat16;
using S = float;
using D = double;
using C = Complex<float>;
using Z = Complex<double>;
}  // namespace letters

}  // namespace rukh::linalg
