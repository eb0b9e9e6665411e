// Formats calls for ROCBLAS_LAYER, from the tables' descriptions of their parameters.
#include "libs/dense/rules/log.hpp"

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "libs/base/half.hpp"
#include "libs/dense/rules/spelling.hpp"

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

const char* atomics_name(const RocblasHandle& handle) {
  return handle.atomics_mode == rocblas_atomics_allowed ? "atomics_allowed" : "atomics_not_allowed";
}

/// A scalar as text. One that is null, or in device memory under capture, is NaN.
struct Number {
  std::string re = "nan", im;
};

template <class T>
Number read_number(const RocblasHandle& handle, const void* pointer) {
  T value;
  if (handle.scalars_on_host) {
    std::memcpy(&value, pointer, sizeof value);
  } else {
    if (handle.capturing()) return {};
    check(hipMemcpyAsync(&value, pointer, sizeof value, hipMemcpyDefault, handle.stream));
    handle.synchronize();
  }
  const Wide<T> wide = value;
  return {fmt::to_string(real(wide)), kIsComplex<T> ? fmt::to_string(imag(wide)) : ""};
}

Number read_number(const RocblasHandle& handle, rocblas_datatype type, const void* pointer) {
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

std::string bench_command(const Entry& entry) {
  const Routine& routine = entry.routine;
  std::string command = fmt::format("./rocblas-bench{} -f {}", entry.wide ? " --api 1" : "", bench_function(entry));
  if (routine.precision != rocblas_datatype_invalid) command += fmt::format(" -r {}", datatype_name(routine.precision));
  if (routine.second_precision != routine.precision) {
    const auto [first, second] = bench_type_flags(routine);
    command += fmt::format(" {} {} {} {}", first, datatype_name(routine.precision), second,
                           datatype_name(routine.second_precision));
  }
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

void trace(const RocblasHandle& handle, std::string_view text) {
  if (handle.layers & rocblas_layer_mode_log_trace)
    write_line(&Logs::trace, fmt::format("{},{}", text, atomics_name(handle)));
}

void trace(const RocblasHandle& handle, const char* function, int mode) {
  if (handle.layers != 0) trace(handle, fmt::format("{},{}", function, mode));
}

void trace(const RocblasHandle& handle, const char* function, const void* pointer) {
  if (handle.layers != 0) trace(handle, fmt::format("{},{}", function, pointer));
}

void log_call(const RocblasHandle& handle, const Entry& entry, std::span<const Argument> arguments) {
  const std::span<const Parameter> parameters = entry.routine.parameters;
  const bool wants_scalars = (handle.layers & (rocblas_layer_mode_log_trace | rocblas_layer_mode_log_bench)) != 0;
  std::string traced = entry.name;
  std::string command = bench_command(entry);
  std::string profiled = fmt::format(R"(rocblas_function: "{}", atomics_mode: {})", entry.name, atomics_name(handle));

  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto [kind, name, type, enumeration] = parameters[i];
    const Index value = arguments[i].value;
    if (!present(kind, entry.form)) continue;
    if (kind == Parameter::array || kind == Parameter::pointer) {
      traced += fmt::format(",{:#x}", value);
    } else if (kind == Parameter::scalar) {
      if (!wants_scalars) continue;
      const Number number = read_number(handle, element_type(parameters, arguments, i), arguments[i].as<void*>());
      traced += number.im.empty() ? "," + number.re : fmt::format(",({},{})", number.re, number.im);
      if (std::strlen(name) == 1) continue;  // rocblas-bench takes no rotation
      command += fmt::format(" --{} {}", name, number.re);
      if (!number.im.empty() && number.im != "0") command += fmt::format(" --{}i {}", name, number.im);
    } else {
      const std::string text = argument_text(parameters[i], value);
      traced += "," + text;
      command += fmt::format(" {} {}", bench_flag(parameters, i), text);
      const char* quote = enumeration ? "'" : kind == Parameter::datatype ? "\"" : "";
      profiled += fmt::format(", {0}: {1}{2}{1}", column_name(name), quote, text);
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
