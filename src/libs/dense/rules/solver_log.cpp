// Formats rocSOLVER's calls from the table's descriptions of their parameters.
#include "libs/dense/rules/solver_log.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "libs/dense/rules/spelling.hpp"

namespace rukh::linalg::solver_log {
namespace {

struct Log {
  struct Profile {
    std::size_t calls = 0;
    double milliseconds = 0;
  };
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::map<std::string, std::unique_ptr<std::FILE, Close>> files;
  std::FILE *trace = stderr, *bench = stderr, *profile = stderr;
  std::map<std::string, Profile> profiles;

  std::FILE* open(const char* variable, std::string_view heading) {
    const char* path = std::getenv(variable);
    if (!path) path = std::getenv("ROCSOLVER_LOG_PATH");
    if (!path) return stderr;
    auto& file = files[path];
    if (!file) {
      file.reset(std::fopen(path, "we"));
      require(file != nullptr, Status::internal_error);
      write(file.get(), heading);
    }
    return file.get();
  }

  static void write(std::FILE* file, std::string_view text) {
    fmt::print(file, "{}", text);
    std::fflush(file);
  }
};

std::mutex mutex;
Log* current = nullptr;  // not destroyed at exit, when other threads may still call
std::atomic<unsigned> current_layers = 0;

[[nodiscard]] std::unique_lock<std::mutex> lock_log(bool exists = true) {
  std::unique_lock lock(mutex);
  require((current != nullptr) == exists, Status::internal_error);
  return lock;
}

long setting(const char* variable, long least) {
  const char* const text = std::getenv(variable);
  const long value = text ? std::strtol(text, nullptr, 0) : least;
  require(value >= least && value <= UINT32_MAX, Status::internal_error);
  return value;
}

void write_profile_locked() {
  if (!(current_layers & rocblas_layer_mode_log_profile) || current->profiles.empty()) return;
  std::string text = "------- PROFILE -------\n";
  for (const auto& [name, profile] : current->profiles) {
    text += fmt::format("{}: Calls: {}, Total Time: {:.3f} ms (in nested functions: 0.000 ms)\n", name, profile.calls,
                        profile.milliseconds);
  }
  Log::write(current->profile, text + "\n");
}

}  // namespace

void begin(const char* solver_version, const char* blas_version) {
  const auto lock = lock_log(false);
  current = new Log;  // as in ROCm, a log that fails to begin must still be ended
  const long layers = setting("ROCSOLVER_LAYER", 0);
  setting("ROCSOLVER_LEVELS", 1);
  const std::string heading =
      fmt::format("ROCSOLVER LOG FILE\nrocSOLVER Version: {}\nrocBLAS Version: {}\n", solver_version, blas_version);
  current->trace = current->open("ROCSOLVER_LOG_TRACE_PATH", heading);
  current->bench = current->open("ROCSOLVER_LOG_BENCH_PATH", heading);
  current->profile = current->open("ROCSOLVER_LOG_PROFILE_PATH", heading);
  current_layers = layers;
}

void end() {
  const auto lock = lock_log();
  write_profile_locked();
  delete current;
  current = nullptr, current_layers = 0;
}

void set_layers(unsigned layers) {
  const auto lock = lock_log();
  current_layers = layers;
}

// The log has the user's calls alone, which every number of levels includes.
void set_levels(int levels) {
  const auto lock = lock_log();
  require_values(levels >= 1);
}

void write_profile(bool restart) {
  const auto lock = lock_log();
  write_profile_locked();
  if (restart) current->profiles.clear();
}

bool active() { return current_layers != 0; }

void around(const Handle& handle, const Entry& entry, std::span<const Argument> arguments,
            const std::function<void()>& call) {
  const std::string_view name = entry.name;
  const auto [precision, function] = solver_function(entry);
  std::string listed, command = fmt::format("./rocsolver-bench -f {} -r {}", function, precision);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = entry.routine.parameters[i];
    if (!is_solver_option(parameter, entry.form)) continue;
    const std::string text = solver_text(entry, parameter, arguments[i]);
    listed += fmt::format("{}{}: {}", listed.empty() ? "" : ", ", solver_option(parameter), text);
    command += fmt::format(" {} {}", solver_flag(parameter), text);
  }

  const unsigned layers = current_layers;
  if (const std::lock_guard lock(mutex); current) {
    if (layers & rocblas_layer_mode_log_bench) Log::write(current->bench, command + "\n");
    if (layers & rocblas_layer_mode_log_trace) {
      Log::write(current->trace,
                 fmt::format("------- ENTER {0} trace tree -------\n{0} ({1})\n------- EXIT {0} trace tree -------\n\n",
                             name, listed));
    }
  }
  if (!(layers & rocblas_layer_mode_log_profile) || handle.capturing()) return call();

  handle.synchronize();
  const auto start = std::chrono::steady_clock::now();
  call();
  handle.synchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (const std::lock_guard lock(mutex); current) {
    Log::Profile& profile = current->profiles[entry.name];
    ++profile.calls, profile.milliseconds += time.count();
  }
}

}  // namespace rukh::linalg::solver_log
