#include "harness/suite.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "harness/clock.hpp"
#include "harness/worker.hpp"

namespace rukh::bench {
namespace {

/// This build and the baseline. Both run in workers, so that neither has an advantage.
class TwoBuilds {
 public:
  explicit TwoBuilds(const Options& options)
      : ours_("Rukh", this_program(), options),
        baseline_("baseline", options.baseline_program.empty() ? this_program().string() : options.baseline_program,
                  options, {{"LD_LIBRARY_PATH", library_path(options.baseline)}}) {
    if (!std::filesystem::equivalent(baseline_.prefix(), options.baseline))
      throw std::runtime_error(options.baseline + " is no prefix of Rukh");
    fmt::print("Rukh is {}, and the baseline {}\n", ours_.prefix(), baseline_.prefix());
  }

  std::string device_name() const { return ours_.device_name(); }

  /// Two builds differ by little, so they get twice the rounds.
  Race prepare(const std::string& name) const {
    Race race = Worker::race(name, {&ours_, &baseline_});
    race.method.rounds *= 2;
    return race;
  }

 private:
  static std::string library_path(const std::string& prefix) {
    const char* const inherited = std::getenv("LD_LIBRARY_PATH");
    return prefix + "/lib" + (inherited ? std::string(":") + inherited : "");
  }

  Worker ours_, baseline_;
};

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

void check_options(const Suite& suite, const Options& options) {
  for (const std::string& peer : options.peers) {
    if (std::ranges::count(suite.peers, peer) == 0)
      throw std::runtime_error(fmt::format("no peer {:?}; the peers are: {}", peer, fmt::join(suite.peers, ", ")));
  }
  if (suite.has_kernels && !options.baseline.empty() && options.baseline_program.empty())
    throw std::runtime_error("the baseline must compile its own kernels, so --baseline needs --baseline-program");
}

/// Returns whether every case ran, and was right.
bool run_cases(const Suite& suite, const Options& options) {
  const std::vector<Listing> cases = choose_cases(suite.list(options), options, suite.is_case);
  std::optional<TwoBuilds> builds;
  if (!options.baseline.empty()) builds.emplace(options);
  const std::string device = builds ? builds->device_name() : device_name();
  fmt::print("{}\n", device);
  if (std::ranges::count(cases, kSweep, &Listing::group) > 0)
    fmt::print("The sweep's seed is {}\n", options.sweep.seed);

  print_heading();
  std::vector<Result> results;
  std::size_t tried = 0;
  std::optional<double> deadline;
  for (const Listing& listing : cases) {
    const bool drawn = listing.group == kSweep;
    if (drawn && !deadline) deadline = now() + options.sweep.budget;
    if (drawn && now() > *deadline) continue;
    ++tried;
    try {
      Race race = builds ? builds->prepare(listing.name) : suite.prepare(listing.name, options);
      if (drawn) race.method = brief(race.method);
      if (options.rounds > 0) race.method.rounds = options.rounds;
      print_row(results.emplace_back(Result{listing, race.work, run_race(race)}));
    } catch (const std::exception& error) {
      fmt::print(stderr, "{} failed: {}\n", listing.name, error.what());
    }
  }
  print_summary(results);
  print_sweep(results, options.sweep, suite.family);
  if (tried < cases.size()) fmt::print("{} cases did not fit in the budget\n", cases.size() - tried);
  if (results.size() < tried) fmt::print("{} of {} cases failed\n", tried - results.size(), tried);
  if (!options.json.empty()) write_file(options.json, as_json(device, results));
  if (!options.chart.empty()) write_file(options.chart, as_chart(device, results, suite.family));
  return results.size() == tried;
}

}  // namespace

std::vector<Listing> choose_cases(const std::vector<Listing>& listed, const Options& options,
                                  bool (*is_case)(const std::string&)) {
  std::vector<Listing> chosen = options.cases.empty() ? listed : std::vector<Listing>();
  for (const std::string& word : options.cases) {
    const auto choose = [&](const auto& matches) {
      const std::size_t before = chosen.size();
      std::ranges::copy_if(listed, std::back_inserter(chosen), matches);
      return chosen.size() > before;
    };
    if (choose([&](const Listing& c) { return c.group == word || c.name == word; })) continue;
    if (is_case && is_case(word)) {
      chosen.push_back({"unlisted", word});
    } else if (!choose([&](const Listing& c) { return c.name.find(word) != std::string::npos; })) {
      throw std::runtime_error(fmt::format("{:?} matches no case; see --list and --help", word));
    }
  }
  if (!options.list) return chosen;
  for (const Listing& c : chosen) fmt::print("{:<10}{}\n", c.group, c.name);
  std::exit(EXIT_SUCCESS);
}

int run_suite(int argc, char** argv, const Suite& suite) try {
  const Options options = parse_options(argc, argv, suite.description, Rivals::chosen, suite.family != nullptr);
  if (options.serve) {
    serve([&](const std::string& name) { return suite.prepare(name, options); });
    return EXIT_SUCCESS;
  }
  check_options(suite, options);
  return run_cases(suite, options) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", argv[0], error.what());
  return EXIT_FAILURE;
}

}  // namespace rukh::bench
