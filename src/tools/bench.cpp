// `rukh bench`: times the basic cases of the dense suite (bench/dense) on the current device, without peers.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include "dense/cases.hpp"
#include "dense/names.hpp"
#include "dense/trial.hpp"
#include "runtime/library.hpp"
#include "tools/commands.hpp"

namespace rukh::tools {
namespace {

/// The best of the runs that fit in 0.2 s, and of at least two.
constexpr bench::Method kMethod{.rounds = 2, .span = 0.1};

struct Timing {
  double seconds;
  bench::Work work;
};

Timing measure(const std::string& name, bool gpu) {
  const bench::Case c = bench::parse_case(name, gpu).value();
  const auto trial = std::make_shared<bench::Trial>(c);
  // Checking the result would take longer than timing it.
  const bench::Contender unchecked{name, trial->rukh(bench::Clock::events).run};
  return {bench::run_race({kMethod, {unchecked}})[0].seconds, bench::work_of(c)};
}

/// Runs the cases, and returns whether all of them could be.
bool run(const std::vector<std::string>& cases, bool gpu, const char* device, bool json) {
  // A terminal's progress line is rewritten in place. Elsewhere the table's own rows are the progress.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (!json) fmt::print("{}\n\n{:<26}{:>10}{:>12}\n", device, "case", "ms", "speed");
  std::vector<std::string> records;
  bool complete = true;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string& name = cases[i];
    std::fflush(stdout);
    if (terminal || json) fmt::print(stderr, "[{}/{}] {}{}", i + 1, cases.size(), name, terminal ? "" : "\n");
    std::string row;
    try {
      const auto [seconds, work] = measure(name, gpu);
      row = fmt::format("{:>10.3f}{:>12.1f} {}", seconds * 1e3, work.speed(seconds), work.unit);
      records.push_back(fmt::format(R"({{"name": {:?}, "ms": {:.6g}, "speed": {:.6g}, "unit": {:?}}})", name,
                                    seconds * 1e3, work.speed(seconds), work.unit));
    } catch (const std::runtime_error& error) {
      row = fmt::format("  failed: {}", error.what());
      records.push_back(fmt::format(R"({{"name": {:?}, "error": {:?}}})", name, error.what()));
      complete = false;
    }
    if (terminal) fmt::print(stderr, "\r\x1b[K");
    if (!json) fmt::print("{:<26}{}\n", name, row);
  }
  if (json) fmt::print("{{\"device\": {:?}, \"cases\": [\n  {}\n]}}\n", device, fmt::join(records, ",\n  "));
  return complete;
}

}  // namespace

int bench(const std::string& filter, bool json) {
  hipDeviceProp_t properties{};
  library::DeviceInfo info{};
  if (hipGetDeviceProperties(&properties, 0) != hipSuccess || library::describe_device(0, info) != 0) {
    fmt::print(stderr, "rukh: there is no device to measure\n");
    return 1;
  }
  const bool gpu = info.kind == library::DeviceKind::nvidia;
  const std::vector<std::string> all = bench::dense_cases(gpu)[0].cases;
  std::vector<std::string> chosen = all;
  std::erase_if(chosen, [&](const std::string& name) { return name.find(filter) == std::string::npos; });
  if (chosen.empty()) {
    fmt::print(stderr, "rukh: no case contains {:?}; the cases are {}\n", filter, fmt::join(all, ", "));
    return 2;
  }
  return run(chosen, gpu, properties.name, json) ? 0 : 1;
}

}  // namespace rukh::tools
