// Formats calls for ROCBLAS_LAYER, from the tables' descriptions of their parameters.
#include "linalg/core/log.hpp"

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "linalg/core/operand.hpp"
#include "linalg/primitives.hpp"

namespace rukh::linalg {
namespace {

/// The process's logs. Each file is truncated once, and then shared by all the handles and layers that name it.
struct Logs {
  std::mutex mutex;
  std::map<std::string, std::FILE*> files;
  std::FILE* trace = stderr;
  std::FILE* bench = stderr;
  std::FILE* profile = stderr;
  std::map<std::string, std::size_t> call_counts;

  std::FILE* open(const char* variable) {
    const char* path = std::getenv(variable);
    if (!path) path = std::getenv("ROCBLAS_LOG_PATH");
    if (!path) return stderr;
    std::FILE*& file = files[path];
    if (!file) file = std::fopen(path, "we");
    if (file) return file;
    fmt::print(stderr, "rocBLAS: cannot write the log {:?} ({}); logging to stderr\n", path, std::strerror(errno));
    return stderr;
  }
};

Logs& logs() {
  static Logs* const instance = [] {
    std::atexit(write_profile);
    return new Logs;
  }();
  return *instance;
}

void write_line(std::FILE* Logs::* layer, std::string_view line) {
  const std::lock_guard lock(logs().mutex);
  fmt::print(logs().*layer, "{}\n", line);
  std::fflush(logs().*layer);
}

const char* atomics_name(const Handle& handle) {
  return handle.atomics_mode == rocblas_atomics_allowed ? "atomics_allowed" : "atomics_not_allowed";
}

const char* datatype_name(Index type) {
  static constexpr const char* kFloats[] = {"f16_r", "f32_r", "f64_r", "f16_c", "f32_c", "f64_c"};
  static constexpr const char* kOthers[] = {"i8_r",  "u8_r",  "i32_r",  "u32_r",  "i8_c", "u8_c",
                                            "i32_c", "u32_c", "bf16_r", "bf16_c", "f8_r", "bf8_r"};
  if (type >= rocblas_datatype_f16_r && type <= rocblas_datatype_f64_c) return kFloats[type - rocblas_datatype_f16_r];
  if (type >= rocblas_datatype_i8_r && type <= rocblas_datatype_bf8_r) return kOthers[type - rocblas_datatype_i8_r];
  return "invalid";
}

/// BLAS's letter for an enumerator, or the number itself if it is none.
std::string letter(Index value, Index first, std::string_view letters) {
  const bool known = value >= first && value < first + std::ssize(letters);
  return known ? std::string(1, letters[value - first]) : std::to_string(value);
}

/// A scalar as text. One that is null, or in device memory under capture, is NaN.
struct Number {
  std::string re = "nan", im;
};

template <class T>
Number read_number(const Handle& handle, const void* pointer) {
  T value;
  if (handle.pointer_mode == rocblas_pointer_mode_host) {
    std::memcpy(&value, pointer, sizeof value);
  } else {
    if (handle.capturing()) return {};
    check(hipMemcpyAsync(&value, pointer, sizeof value, hipMemcpyDefault, handle.stream));
    handle.synchronize();
  }
  const Wide<T> wide = value;
  return {fmt::to_string(real(wide)), kIsComplex<T> ? fmt::to_string(imag(wide)) : ""};
}

Number read_number(const Handle& handle, rocblas_datatype type, const void* pointer) {
  if (!pointer) return {};
  switch (type) {
    case rocblas_datatype_f16_r: return read_number<Half>(handle, pointer);
    case rocblas_datatype_bf16_r: return read_number<Bfloat16>(handle, pointer);
    case rocblas_datatype_f32_r: return read_number<float>(handle, pointer);
    case rocblas_datatype_f64_r: return read_number<double>(handle, pointer);
    case rocblas_datatype_f32_c: return read_number<Complex<float>>(handle, pointer);
    case rocblas_datatype_f64_c: return read_number<Complex<double>>(handle, pointer);
    case rocblas_datatype_i32_r: return read_number<std::int32_t>(handle, pointer);
    default: return {};
  }
}

/// In the _ex routines a scalar's type is the argument after it, or else the compute type, which is the last type.
rocblas_datatype scalar_type(std::span<const Parameter> parameters, std::span<const Argument> arguments,
                             std::size_t i) {
  if (parameters[i].type != rocblas_datatype_invalid) return parameters[i].type;
  while (parameters[i].kind == Parameter::scalar) ++i;
  if (parameters[i].kind != Parameter::datatype) i = parameters.size() - 1;
  while (parameters[i].kind != Parameter::datatype) --i;
  return arguments[i].as<rocblas_datatype>();
}

bool present(Parameter::Kind kind, Form form) {
  return kind == Parameter::stride ? form == Form::strided : kind != Parameter::count || form != Form::plain;
}

std::string bench_flag(std::string_view name, int datatypes_before) {
  if (name == "execution_type" || name == "compute_type") return "--compute_type";
  if (name.ends_with("_type")) return fmt::format("--{:c}_type", 'a' + datatypes_before);
  if (name.starts_with("trans")) return name == "transB" ? "--transposeB" : "--transposeA";
  return fmt::format("{}{}", name.size() == 1 ? "-" : "--", name);
}

std::string bench_command(const Entry& entry) {
  std::string function = entry.routine.family;
  const char* form = entry.form == Form::plain ? "" : entry.form == Form::batched ? "_batched" : "_strided_batched";
  function.insert(function.size() - (function.ends_with("_ex") ? 3 : 0), form);
  std::string command = fmt::format("./rocblas-bench{} -f {}", entry.wide ? " --api 1" : "", function);
  if (entry.routine.precision != rocblas_datatype_invalid)
    command += fmt::format(" -r {}", datatype_name(entry.routine.precision));
  return command;
}

}  // namespace

void open_logs(unsigned layers) {
  if (layers == 0) return;
  const std::lock_guard lock(logs().mutex);
  if (layers & rocblas_layer_mode_log_trace) logs().trace = logs().open("ROCBLAS_LOG_TRACE_PATH");
  if (layers & rocblas_layer_mode_log_bench) logs().bench = logs().open("ROCBLAS_LOG_BENCH_PATH");
  if (layers & rocblas_layer_mode_log_profile) logs().profile = logs().open("ROCBLAS_LOG_PROFILE_PATH");
}

void trace(const Handle& handle, std::string_view text) {
  if (handle.layers & rocblas_layer_mode_log_trace)
    write_line(&Logs::trace, fmt::format("{},{}", text, atomics_name(handle)));
}

void trace(const Handle& handle, const char* function, int mode) {
  if (handle.layers != 0) trace(handle, fmt::format("{},{}", function, mode));
}

void trace(const Handle& handle, const char* function, const void* pointer) {
  if (handle.layers != 0) trace(handle, fmt::format("{},{}", function, pointer));
}

void log_call(const Handle& handle, const Entry& entry, std::span<const Argument> arguments) {
  const std::span<const Parameter> parameters = entry.routine.parameters;
  const bool wants_scalars = (handle.layers & (rocblas_layer_mode_log_trace | rocblas_layer_mode_log_bench)) != 0;
  std::string traced = entry.name;
  std::string command = bench_command(entry);
  std::string profiled = fmt::format(R"(rocblas_function: "{}", atomics_mode: {})", entry.name, atomics_name(handle));
  int datatypes = 0;

  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto [kind, name, type] = parameters[i];
    const Index value = arguments[i].value;
    if (!present(kind, entry.form)) continue;
    if (kind == Parameter::array || kind == Parameter::pointer) {
      traced += fmt::format(",{:#x}", value);
    } else if (kind == Parameter::scalar) {
      if (!wants_scalars) continue;
      const Number number = read_number(handle, scalar_type(parameters, arguments, i), arguments[i].as<void*>());
      traced += number.im.empty() ? "," + number.re : fmt::format(",({},{})", number.re, number.im);
      if (std::strlen(name) == 1) continue;  // rocblas-bench takes no rotation
      command += fmt::format(" --{} {}", name, number.re);
      if (!number.im.empty() && number.im != "0") command += fmt::format(" --{}i {}", name, number.im);
    } else {
      const std::string text = kind == Parameter::operation  ? letter(value, rocblas_operation_none, "NTC")
                               : kind == Parameter::fill     ? letter(value, rocblas_fill_upper, "ULF")
                               : kind == Parameter::side     ? letter(value, rocblas_side_left, "LRB")
                               : kind == Parameter::diagonal ? letter(value, rocblas_diagonal_non_unit, "NU")
                               : kind == Parameter::datatype ? datatype_name(value)
                                                             : std::to_string(value);
      traced += "," + text;
      command += fmt::format(" {} {}", bench_flag(name, datatypes), text);
      const std::string key = std::strlen(name) == 1 ? std::string(1, static_cast<char>(std::toupper(*name))) : name;
      const char* quote = kind <= Parameter::diagonal ? "'" : kind == Parameter::datatype ? "\"" : "";
      profiled += fmt::format(", {0}: {1}{2}{1}", key, quote, text);
      datatypes += kind == Parameter::datatype;
    }
  }

  trace(handle, traced);
  if (handle.atomics_mode != rocblas_atomics_allowed) command += " --atomics_not_allowed";
  if (handle.layers & rocblas_layer_mode_log_bench) write_line(&Logs::bench, command);
  if (handle.layers & rocblas_layer_mode_log_profile) {
    const std::lock_guard lock(logs().mutex);
    ++logs().call_counts[profiled];
  }
}

void write_profile() {
  const std::lock_guard lock(logs().mutex);
  for (const auto& [call, count] : logs().call_counts)
    fmt::print(logs().profile, "- {{ {}, call_count: {} }}\n", call, count);
  logs().call_counts.clear();
  std::fflush(logs().profile);
}

}  // namespace rukh::linalg
