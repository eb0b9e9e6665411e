// The checker's suite: what checks cost in time and memory, over the kernel suite's kernels. Three builds of that suite
// are its workers. Any finding or wrong result is a failure.
#include <fmt/format.h>

#include <array>

#include "harness/suite.hpp"
#include "harness/worker.hpp"
#include "kernels/cases.hpp"

namespace rukh::bench {
namespace {

constexpr std::array kHeadings{"addresses over vector code", "addresses over scalar code",
                               "all checks over scalar code", "their memory over scalar code's"};
using Costs = std::array<double, kHeadings.size()>;

/// Each case gets new processes, so that their peaks of memory are its own.
Costs measure(const std::string& name, const Options& options) {
  const auto start = [&](const char* label, const char* program, const char* checks) {
    return Worker(label, this_program().replace_filename(program), options,
                  {{"RUKH_DEVICE", "cpu"}, {"RUKH_CHECK", checks}});
  };
  Worker vector = start("vector code", "bench_kernels", ""), scalar = start("scalar code", "bench_kernels_scalar", "");
  Worker addresses = start("addresses", "bench_kernels_checked", "addresses");
  Worker all = start("all checks", "bench_kernels_checked", "");

  Race race = Worker::race(name, {&vector, &scalar, &addresses, &all});
  race.method.rounds = std::max(options.rounds, 1);
  const std::vector<Score> scores = run_race(race);
  const Exit unchecked = scalar.finish(), checked = all.finish();
  if (!checked.succeeded || !addresses.finish().succeeded) throw std::runtime_error(name + " has findings");

  const auto over = [&](int a, int b) { return scores[a].seconds / scores[b].seconds; };
  return {over(2, 0), over(2, 1), over(3, 1), 1.0 * checked.peak_kilobytes / unchecked.peak_kilobytes};
}

void print_costs(const std::string& label, const Costs& costs) {
  fmt::print("| {} | {:.2f} |\n", label, fmt::join(costs, " | "));
  std::fflush(stdout);
}

void run(const Options& options) {
  std::vector<Listing> listed;
  for (const CaseMaker& maker : kernel_cases()) listed.push_back({"kernels", maker.name});
  const std::vector<Listing> cases = choose_cases(listed, options);

  fmt::print("| case | {} |\n|---|--:|--:|--:|--:|\n", fmt::join(kHeadings, " | "));
  std::array<std::vector<double>, kHeadings.size()> columns;
  for (const Listing& c : cases) {
    const Costs costs = measure(c.name, options);
    print_costs(c.name, costs);
    for (std::size_t i = 0; i < costs.size(); ++i) columns[i].push_back(costs[i]);
  }
  Costs means, worst;
  std::ranges::transform(columns, means.begin(), geometric_mean);
  std::ranges::transform(columns, worst.begin(), std::ranges::max);
  print_costs("**geometric mean**", means);
  print_costs("**worst**", worst);
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) try {
  using namespace rukh::bench;
  run(parse_options(argc, argv, "Measures the checker's cost in time and memory, over the kernel suite's kernels.",
                    Rivals::fixed));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", argv[0], error.what());
  return 1;
}
