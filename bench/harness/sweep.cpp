#include "harness/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rukh::bench {
namespace {

/// A call that takes less than this many seconds is judged by its excess over the peer's time.
constexpr double kShort = 20e-6, kAllowedExcess = 2e-6;
constexpr double kLevel = 0.85, kFarBehind = 0.6;

bool is_short(const Result& result) { return result.scores[0].seconds < kShort; }
double excess(const Result& result) { return result.scores[0].seconds - best_peer(result.scores)->seconds; }

double capped_mean(std::span<const Result> results) {
  std::vector<double> ratios;
  for (const Result& result : results) ratios.push_back(std::min(result.ratio(), kMostCountedRatio));
  return geometric_mean(ratios);
}

void print_long_calls(const std::vector<Family>& families) {
  if (families.empty()) return;
  fmt::print("\n| family | cases | mean | worst | its case |\n|---|--:|--:|--:|---|\n");
  std::vector<Result> all;
  for (const auto& [name, results] : families) {
    fmt::print("| {} | {} | {:.2f} | {:.2f} | {} |\n", name, results.size(), capped_mean(results), results[0].ratio(),
               results[0].name);
    std::ranges::copy(results, std::back_inserter(all));
  }
  const auto below = [&](double ratio) {
    return std::ranges::count_if(all, [&](const Result& result) { return result.ratio() < ratio; });
  };
  fmt::print(
      "\n{} calls over {:g} us: geometric mean {:.2f} with ratios capped at {}, {:.1f}% at {} or more, {} under {}, "
      "worst {:.2f} ({})\n",
      all.size(), kShort * 1e6, capped_mean(all), kMostCountedRatio, 100 - 100.0 * below(kLevel) / all.size(), kLevel,
      below(kFarBehind), kFarBehind, all[0].ratio(), all[0].name);
}

void print_short_calls(std::vector<Result> results) {
  std::erase_if(results, std::not_fn(is_short));
  if (results.empty()) return;
  std::ranges::sort(results, std::greater(), excess);
  const auto late = std::ranges::count_if(results, [](const Result& r) { return excess(r) > kAllowedExcess; });
  fmt::print("{} shorter calls: median excess {:.2f} us, {} with more than {:g} us\n", results.size(),
             excess(results[results.size() / 2]) * 1e6, late, kAllowedExcess * 1e6);
  for (const Result& result : std::span(results).first(std::max<std::size_t>(late, 1)))
    fmt::print("  {:+.2f} us  {}\n", excess(result) * 1e6, result.name);
}

}  // namespace

Method brief(Method method) {
  method.rounds = std::min(method.rounds, 3);
  method.span /= 4;
  return method;
}

std::vector<Family> ranked_families(std::span<const Result> results, FamilyOf family) {
  std::vector<Result> sorted(results.begin(), results.end());
  std::erase_if(sorted, is_short);
  std::ranges::sort(sorted, {}, &Result::ratio);
  std::vector<Family> families;
  for (const Result& result : sorted) {
    const std::string name = family(result.name);
    const auto known = std::ranges::find(families, name, &Family::name);
    (known == families.end() ? families.emplace_back(Family{name, {}}) : *known).results.push_back(result);
  }
  return families;
}

void print_sweep(std::span<const Result> results, const Sweep& sweep, FamilyOf family) {
  for (const std::vector<Result>& group : compared_groups(results)) {
    if (group[0].group != kSweep) continue;
    print_long_calls(ranked_families(group, family));
    print_short_calls(group);
    fmt::print("--seed {} draws these cases again\n", sweep.seed);
  }
}

}  // namespace rukh::bench
