// What a run of a suite prints and writes. A ratio is the best peer's time over Rukh's, so above 1 Rukh is faster.
#pragma once

#include <span>

#include "harness/race.hpp"

namespace rukh::bench {

/// A case of a suite. Each group has its own geometric mean.
struct Listing {
  std::string group, name;
};

using FamilyOf = std::string (*)(const std::string& case_name);

struct Result : Listing {
  Work work;
  std::vector<Score> scores;

  /// 0 if Rukh ran alone.
  double ratio() const;
};

/// In a mean, no ratio counts as more, so that one great win cannot hide losses.
inline constexpr double kMostCountedRatio = 4;

double geometric_mean(std::span<const double> ratios);

// A Markdown table, which grows as the results come.
void print_heading();
void print_row(const Result& result);

/// Each group's geometric mean, its worst ratio, and its noise: how much longer a typical turn took than the best one.
/// Then the cases in which two builds of Rukh gave different bits.
void print_summary(std::span<const Result> results);

std::string as_json(const std::string& device, std::span<const Result> results);

/// An SVG picture of the ratios, on a logarithmic axis: a bar for each case, or for a sweep a row of dots for
/// each family.
std::string as_chart(const std::string& device, std::span<const Result> results, FamilyOf family);

/// The results that have a ratio, by group.
std::vector<std::vector<Result>> compared_groups(std::span<const Result> results);

}  // namespace rukh::bench
