// rocsolver-bench: times one routine of rocSOLVER, with the flags of ROCm's client of that name.
#include <fmt/ranges.h>
#include <rocsolver/rocsolver.h>

#include <CLI/CLI.hpp>
#include <set>

#include "harness/clock.hpp"
#include "libs/dense/rules/spelling.hpp"
#include "libs/rocsolver/bench/operands.hpp"
#include "rocsolver/catalog.inc"

namespace rukh::bench {
namespace {

using linalg::Entry;
using linalg::table::kCatalog;

struct Settings {
  std::string function, precision = "s";
  Options options;
  int iterations = 10, cold_iterations = 2, only_time = 0, only_memory = 0, device = 0;
};

void add_options(CLI::App& app, Settings& s) {
  app.add_option("-f,--function", s.function, "The routine, as in getrf_strided_batched")->required();
  app.add_option("-r,--precision", s.precision, "Its precision")->check(CLI::IsMember({"s", "d", "c", "z"}));
  app.add_option("-i,--iters", s.iterations, "Calls that are timed")->check(CLI::PositiveNumber);
  app.add_option("--cold_iters", s.cold_iterations, "Calls before those")->check(CLI::NonNegativeNumber);
  app.add_option("--perf", s.only_time, "1 to print only the time")->check(CLI::Range(0, 1));
  app.add_option("--mem_query", s.only_memory, "1 to print only the bytes of workspace")->check(CLI::Range(0, 1));
  app.add_option("--device", s.device, "The device's number");
  app.add_option("-v,--verify", "Must be 0: there is no other LAPACK to compare with")->check(CLI::IsMember({"0"}));
  app.set_version_flag("--version", "rocSOLVER version " + version(rocsolver_get_version_string));

  std::set<std::string> flags;
  for (const Entry& entry : kCatalog) {
    for (const linalg::Parameter& parameter : entry.routine.parameters) {
      const bool sparse = std::string_view(entry.routine.family).starts_with("csrrf");
      if (!sparse && linalg::is_solver_option(parameter, entry.form)) flags.insert(linalg::solver_flag(parameter));
    }
  }
  for (const std::string& flag : flags)
    app.add_option_function<std::string>(flag, [&s, flag](const std::string& value) { s.options[flag] = value; });
}

const Entry& choose(const Settings& s) {
  std::set<std::string_view> plain;
  std::string precisions;
  for (const Entry& entry : kCatalog) {
    const auto [precision, function] = linalg::solver_function(entry);
    if (function == s.function && precision == s.precision[0]) return entry;
    if (function == s.function) precisions += precision;
    if (entry.form == linalg::Form::plain && !entry.wide) plain.insert(function);
  }
  if (!precisions.empty())
    throw std::runtime_error(fmt::format("{} has only the precisions {}", s.function, fmt::join(precisions, ", ")));
  throw std::runtime_error(fmt::format("unknown function {:?}; choose from {}, or a batched or 64-bit form of one",
                                       s.function, fmt::join(plain, ", ")));
}

void print_table(std::string_view title, const std::vector<std::pair<std::string, std::string>>& columns) {
  std::string names, values;
  for (const auto& [name, value] : columns)
    names += fmt::format("{:<15} ", name), values += fmt::format("{:<15} ", value);
  fmt::print("\n{0:=<44}\n{1}:\n{0:=<44}\n{2}\n{3}\n", "", title, names, values);
}

void run(const Settings& s) {
  Operands operands(choose(s), s.options);
  require(hipSetDevice(s.device));
  rocblas_handle handle = nullptr;
  check(rocblas_create_handle(&handle));
  const std::shared_ptr<_rocblas_handle> owned(handle, rocblas_destroy_handle);

  // The size query also refuses bad sizes, before any array is made for them.
  std::size_t bytes = 0;
  check(rocblas_start_device_memory_size_query(handle));
  const rocblas_status answer = operands.call(handle);
  check(rocblas_stop_device_memory_size_query(handle, &bytes));
  if (answer != rocblas_status_size_increased && answer != rocblas_status_size_unchanged) check(answer);
  if (s.only_memory) return fmt::print("{} bytes of device memory are required\n", bytes);

  operands.allocate(handle);
  check(rocsolver_log_begin());
  double seconds = 0;
  for (int i = -s.cold_iterations; i < s.iterations; ++i) {
    operands.restore();
    wait_for_device();
    const double time = time_queued(1, [&] { check(operands.call(handle)); }, wait_for_device);
    if (i >= 0) seconds += time;
  }
  check(rocsolver_log_end());
  const std::string microseconds = fmt::format("{:.1f}", 1e6 * seconds / s.iterations);
  if (s.only_time) return fmt::print("{}\n", microseconds);
  print_table("Arguments", operands.columns());
  print_table("Results", {{"gpu_time_us", microseconds}});
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  CLI::App app("Times one routine of rocSOLVER. Flags without a description give its arguments.", "rocsolver-bench");
  rukh::bench::Settings settings;
  rukh::bench::add_options(app, settings);
  CLI11_PARSE(app, argc, argv);
  try {
    rukh::bench::run(settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rocsolver-bench: {}\n", error.what());
    return 1;
  }
}
