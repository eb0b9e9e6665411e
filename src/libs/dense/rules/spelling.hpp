// How calls are spelled as text, for the logs that write them and for the bench programs, which read them.
#pragma once

#include <fmt/format.h>
#include <rocblas/internal/rocblas-enums.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

#include "libs/base/entry.hpp"

namespace rukh::linalg {

inline const char* datatype_name(std::int64_t type) {
  static constexpr const char* kFloats[] = {"f16_r", "f32_r", "f64_r", "f16_c", "f32_c", "f64_c"};
  static constexpr const char* kOthers[] = {"i8_r",  "u8_r",  "i32_r",  "u32_r",  "i8_c", "u8_c",
                                            "i32_c", "u32_c", "bf16_r", "bf16_c", "f8_r", "bf8_r"};
  if (type >= rocblas_datatype_f16_r && type <= rocblas_datatype_f64_c) return kFloats[type - rocblas_datatype_f16_r];
  if (type >= rocblas_datatype_i8_r && type <= rocblas_datatype_bf8_r) return kOthers[type - rocblas_datatype_i8_r];
  return "invalid";
}

/// An integer or an enumerator. One that is out of range is shown as its number.
inline std::string argument_text(const Parameter& parameter, std::int64_t value) {
  if (parameter.kind == Parameter::datatype) return datatype_name(value);
  const Enumeration* const known = parameter.enumeration;
  const bool has_letter = known && value >= known->first && value < known->first + std::ssize(known->letters);
  return has_letter ? std::string(1, known->letters[value - known->first]) : std::to_string(value);
}

constexpr bool present(Parameter::Kind kind, Form form) {
  return kind == Parameter::stride ? form == Form::strided : kind != Parameter::count || form != Form::plain;
}

/// The type behind pointer i. In the _ex routines it is the argument after it, or else the last one: the compute type.
inline rocblas_datatype element_type(std::span<const Parameter> parameters, std::span<const Argument> arguments,
                                     std::size_t i) {
  if (parameters[i].type != rocblas_datatype_invalid) return static_cast<rocblas_datatype>(parameters[i].type);
  ++i;
  while (parameters[i].kind == Parameter::scalar) ++i;
  if (parameters[i].kind != Parameter::datatype) i = parameters.size() - 1;
  while (parameters[i].kind != Parameter::datatype) --i;
  return arguments[i].as<rocblas_datatype>();
}

/// A parameter's name in the profile and in rocblas-bench's header.
inline std::string column_name(std::string name) {
  if (name.size() == 1) name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

/// The value of rocblas-bench's -f.
inline std::string bench_function(const Entry& entry) {
  std::string function = entry.routine.family;
  const char* form = entry.form == Form::plain ? "" : entry.form == Form::batched ? "_batched" : "_strided_batched";
  return function.insert(function.size() - (function.ends_with("_ex") ? 3 : 0), form);
}

/// The flag for parameter i. Datatypes are --a_type, --b_type and so on, in their order.
inline std::string bench_flag(std::span<const Parameter> parameters, std::size_t i) {
  const std::string name = parameters[i].name;
  if (name == "execution_type" || name == "compute_type") return "--compute_type";
  if (name.starts_with("trans")) return name == "transB" ? "--transposeB" : "--transposeA";
  if (parameters[i].kind != Parameter::datatype) return (name.size() == 1 ? "-" : "--") + name;
  const auto earlier = std::ranges::count(parameters.first(i), Parameter::datatype, &Parameter::kind);
  return std::string("--") + static_cast<char>('a' + earlier) + "_type";
}

/// The flags that give a routine's first and second precision.
inline std::array<const char*, 2> bench_type_flags(const Routine& routine) {
  if (std::string_view(routine.family) == "scal") return {"--b_type", "--a_type"};
  return {"--a_type", "--c_type"};
}

/// The values of rocsolver-bench's -r and -f.
inline std::pair<char, std::string_view> solver_function(const Entry& entry) {
  const std::string_view name = std::string_view(entry.name).substr(std::string_view("rocsolver_").size());
  return {name[0], name.substr(1)};
}

/// Whether rocSOLVER's logs and rocsolver-bench have this parameter of that form.
constexpr bool is_solver_option(const Parameter& parameter, Form form) {
  const Parameter::Kind kind = parameter.kind;
  return kind == Parameter::pivot_stride
             ? form != Form::plain
             : present(kind, form) && kind != Parameter::array && kind != Parameter::pointer;
}

/// rocSOLVER spells stride_a as strideA.
inline std::string solver_option(const Parameter& parameter) {
  std::string name = parameter.name;
  if (name.starts_with("stride_")) name.replace(6, 2, 1, static_cast<char>(std::toupper(name[7])));
  return name;
}

inline std::string solver_flag(const Parameter& parameter) {
  return (parameter.name[1] == '\0' ? "-" : "--") + solver_option(parameter);
}

inline std::string solver_text(const Entry& entry, const Parameter& parameter, Argument argument) {
  if (parameter.kind != Parameter::real) return argument_text(parameter, argument.value);
  const char precision = solver_function(entry).first;
  return precision == 's' || precision == 'c' ? fmt::to_string(argument.as<float>())
                                              : fmt::to_string(argument.as<double>());
}

}  // namespace rukh::linalg
