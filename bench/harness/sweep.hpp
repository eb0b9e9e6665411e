// A sweep: a group of cases that are drawn anew for each run, so that nothing can be tuned to them.
#pragma once

#include <cstdint>

#include "harness/report.hpp"

namespace rukh::bench {

/// The group's name.
inline const std::string kSweep = "sweep";

struct Sweep {
  std::uint64_t seed = 0;
  std::vector<std::string> only = {};  ///< empty for all families
  int draws = 400;
  double longest = 0.03, megabytes = 200;  ///< of one case
  double budget = 3600;                    ///< the seconds for all
};

/// A sweep has many cases, so each gets less time.
Method brief(Method method);

struct Family {
  std::string name;
  std::vector<Result> results;  ///< the worst first
};

/// The families of those results that take long enough to be judged by their ratio, the one with the worst first.
std::vector<Family> ranked_families(std::span<const Result> results, FamilyOf family);

/// The ranking and the statistics, if there are results of a sweep.
void print_sweep(std::span<const Result> results, const Sweep& sweep, FamilyOf family);

}  // namespace rukh::bench
