// Chooses a routine's template arguments from the datatype arguments of an _ex call.
#pragma once

#include <rocblas/internal/rocblas-enums.h>

#include <array>

#include "libs/base/half.hpp"
#include "libs/base/status.hpp"

namespace rukh::linalg {

template <class T>
inline constexpr rocblas_datatype kDatatype = rocblas_datatype_invalid;
template <>
inline constexpr rocblas_datatype kDatatype<Half> = rocblas_datatype_f16_r;
template <>
inline constexpr rocblas_datatype kDatatype<Bfloat16> = rocblas_datatype_bf16_r;
template <>
inline constexpr rocblas_datatype kDatatype<float> = rocblas_datatype_f32_r;
template <>
inline constexpr rocblas_datatype kDatatype<double> = rocblas_datatype_f64_r;
template <>
inline constexpr rocblas_datatype kDatatype<Complex<float>> = rocblas_datatype_f32_c;
template <>
inline constexpr rocblas_datatype kDatatype<Complex<double>> = rocblas_datatype_f64_c;
template <>
inline constexpr rocblas_datatype kDatatype<std::int8_t> = rocblas_datatype_i8_r;
template <>
inline constexpr rocblas_datatype kDatatype<std::int32_t> = rocblas_datatype_i32_r;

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
  require(found, Status::not_implemented);
}

}  // namespace rukh::linalg
