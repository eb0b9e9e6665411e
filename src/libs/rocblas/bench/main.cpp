// rocblas-bench: times one routine of rocBLAS, with the flags of ROCm's client of that name.
#include <fmt/format.h>
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <CLI/CLI.hpp>
#include <ranges>
#include <set>

#include "harness/clock.hpp"
#include "libs/dense/rules/spelling.hpp"
#include "libs/rocblas/bench/problem.hpp"
#include "rocblas/catalog.inc"

namespace rukh::bench {
namespace {

using linalg::Entry;
using linalg::Parameter;
using linalg::table::kCatalog;

struct Settings {
  std::string function, initialization = "hpl";
  Options options;
  int api = 0, verify = 0, device = 0, math_mode = rocblas_default_math;
  Index iterations = 10, cold_iterations = 2, copies = 1, rotating_bytes = 0, workspace_bytes = 0;
  bool atomics = true, any_stride = false, logs_function = false, logs_types = false;
};

void add_options(CLI::App& app, Settings& s) {
  app.add_option("-f,--function", s.function, "The routine, as in gemm_strided_batched")->required();
  app.add_option("--api", s.api, "1 for the _64 form")->check(CLI::Range(0, 1));
  app.add_option("-v,--verify", s.verify, "1 to report the error against plain loops")->check(CLI::Range(0, 1));
  app.add_option("-i,--iters", s.iterations, "Calls that are timed")->check(CLI::PositiveNumber);
  app.add_option("-j,--cold_iters", s.cold_iterations, "Calls before those")->check(CLI::NonNegativeNumber);
  app.add_option("--flush_batch_count", s.copies, "Copies of the operands to rotate through")
      ->check(CLI::PositiveNumber);
  app.add_option("--flush_memory_size", s.rotating_bytes, "The same in bytes")
      ->check(CLI::Range(Index{0}, Index{1} << 40));
  app.add_option("--device", s.device, "The device's number");
  app.add_flag("--atomics_allowed,!--atomics_not_allowed", s.atomics, "The handle's atomics mode");
  app.add_option("--math_mode", s.math_mode, "The handle's math mode")->check(CLI::Range(0, 1));
  app.add_option("--workspace", s.workspace_bytes, "Bytes of a fixed workspace; 0 for a managed one")
      ->check(CLI::Range(Index{0}, Index{1} << 40));
  app.add_flag("--outofplace")->description("Changes nothing: gemm_ex and trmm always run out of place");
  app.add_flag("--log_function_name", s.logs_function, "Adds the column function");
  app.add_flag("--log_datatype", s.logs_types, "Adds the columns a_type to d_type, and compute_type");
  app.add_option("--any_stride", s.any_stride, "1 to keep strides that make problems overlap")
      ->expected(0, 1)
      ->default_str("1");
  app.add_option("--initialization", s.initialization, "The elements: uniform in (-0.5, 0.5), integers, or sines")
      ->check(CLI::IsMember({"hpl", "rand_int", "trig_float"}));
  app.set_version_flag("--version", "rocBLAS version: " + version(rocblas_get_version_string));

  const auto add = [&](const std::string& flag, const std::string& names, const char* help) {
    app.add_option_function<std::string>(
        names, [&s, flag](const std::string& value) { s.options[flag] = value; }, help);
  };
  add("-r", "-r,--precision", "h, s, d, c, z, or a name such as f32_r; the default of every type");
  std::set<std::string> flags{"--alpha", "--alphai", "--beta", "--betai"};
  for (const Entry& entry : kCatalog) {
    const std::span<const Parameter> parameters = entry.routine.parameters;
    for (std::size_t i = 0; entry.form == linalg::Form::plain && !entry.wide && i < parameters.size(); ++i) {
      const Parameter::Kind kind = parameters[i].kind;
      if (kind < Parameter::scalar || kind > Parameter::array) flags.insert(linalg::bench_flag(parameters, i));
    }
  }
  for (const std::string& flag : flags) add(flag, flag.size() == 2 ? flag + ",--size" + flag[1] : flag, "");
}

const Entry& choose(const Settings& s) {
  std::set<std::string> functions;
  std::vector<const char*> variants;
  for (const Entry& entry : kCatalog) {
    functions.insert(linalg::bench_function(entry));
    if (linalg::bench_function(entry) != s.function) continue;
    variants.push_back(entry.name);
    if (entry.wide != (s.api == 1)) continue;
    if (entry.routine.precision == rocblas_datatype_invalid) return entry;
    const auto [first, second] = linalg::bench_type_flags(entry.routine);
    const rocblas_datatype precision = datatype_option(s.options, first);
    const rocblas_datatype other = s.options.contains(second) ? datatype_option(s.options, second) : precision;
    if (precision == entry.routine.precision && other == entry.routine.second_precision) return entry;
  }
  if (variants.empty())
    throw std::runtime_error(
        fmt::format("unknown function {:?}; choose from {}", s.function, fmt::join(functions, ", ")));
  throw std::runtime_error(
      fmt::format("{} has no form with these types; its forms are {}", s.function, fmt::join(variants, ", ")));
}

/// The columns that describe the call.
Columns leading_columns(const Settings& s, const Problem& problem) {
  const Columns arguments = problem.columns();
  Columns columns;
  if (s.logs_function) columns.emplace_back("function", s.function);
  for (const std::string name : {"a_type", "b_type", "c_type", "d_type", "compute_type"}) {
    if (s.logs_types && !problem.has(name))
      columns.emplace_back(name, linalg::datatype_name(datatype_option(s.options, "--" + name)));
  }
  columns.insert(columns.end(), arguments.begin(), arguments.end());
  columns.emplace_back("cold_iters", std::to_string(s.cold_iterations));
  columns.emplace_back("hot_iters", std::to_string(s.iterations));
  return columns;
}

void run(const Settings& s) {
  Problem problem(choose(s), s.options, s.any_stride);
  describe(problem);
  require(hipSetDevice(s.device));
  rocblas_handle handle = nullptr;
  check(rocblas_create_handle(&handle));
  const std::shared_ptr<_rocblas_handle> owned(handle, rocblas_destroy_handle);
  check(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device));
  check(rocblas_set_atomics_mode(handle, s.atomics ? rocblas_atomics_allowed : rocblas_atomics_not_allowed));
  check(rocblas_set_math_mode(handle, static_cast<rocblas_math_mode>(s.math_mode)));
  if (s.workspace_bytes > 0) check(rocblas_set_device_memory_size(handle, s.workspace_bytes));
  problem.allocate(s.copies, s.rotating_bytes, s.initialization);
  const Verdict verdict = s.verify ? problem.verify(handle) : Verdict{};

  const auto call = [&] { problem.call(handle); };
  for (Index i = 0; i < s.cold_iterations; ++i) call();
  wait_for_device();
  const double time = 1e6 * time_queued(s.iterations, call, wait_for_device);

  Columns columns = leading_columns(s, problem);
  const auto add = [&](const char* name, double value) { columns.emplace_back(name, fmt::format("{:g}", value)); };
  add("rocblas-Gflops", problem.total_flops() / time / 1e3);
  add("rocblas-GB/s", problem.total_bytes() / time / 1e3);
  add("us", time);
  if (s.verify) {
    add("CPU-Gflops", verdict.microseconds > 0 ? problem.total_flops() / verdict.microseconds / 1e3 : 0);
    add("CPU-us", verdict.microseconds);
    add("norm_error_1", verdict.error);
    add("norm_error", verdict.error);
  }
  fmt::print("{}\n{}\n", fmt::join(std::views::keys(columns), ","), fmt::join(std::views::values(columns), ","));
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  CLI::App app("Times one routine of rocBLAS. Flags without a description give its arguments.", "rocblas-bench");
  app.failure_message(CLI::FailureMessage::help);
  rukh::bench::Settings settings;
  rukh::bench::add_options(app, settings);
  CLI11_PARSE(app, argc, argv);
  try {
    rukh::bench::run(settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rocblas-bench: {}\n", error.what());
    return 1;
  }
}
