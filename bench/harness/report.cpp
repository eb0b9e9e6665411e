#include "harness/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rukh::bench {
namespace {

/// At least three digits, and no exponent.
std::string figure(double x) {
  return fmt::format("{:.{}f}", x, static_cast<int>(std::clamp(2 - std::floor(std::log10(x)), 0.0, 9.0)));
}

}  // namespace

double Result::ratio() const {
  const Score* const peer = best_peer(scores);
  return peer ? peer->seconds / scores[0].seconds : 0;
}

double geometric_mean(std::span<const double> ratios) {
  double sum = 0;
  for (const double ratio : ratios) sum += std::log(ratio);
  return std::exp(sum / ratios.size());
}

std::vector<std::vector<Result>> compared_groups(std::span<const Result> results) {
  std::vector<std::vector<Result>> groups;
  for (const Result& result : results) {
    if (result.ratio() == 0) continue;
    auto group = std::ranges::find(groups, result.group, [](const auto& members) { return members[0].group; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(result);
  }
  return groups;
}

void print_heading() {
  fmt::print("\n| case | Rukh, ms | speed | best peer | its ms | ratio |\n|---|--:|--:|---|--:|--:|\n");
}

void print_row(const Result& result) {
  const double seconds = result.scores[0].seconds;
  const Work& work = result.work;
  fmt::print("| {} | {} | {} |", result.name, figure(seconds * 1e3),
             work.unit ? figure(work.speed(seconds)) + " " + work.unit : "");
  if (const Score* const peer = best_peer(result.scores)) {
    fmt::print(" {} | {} | {:.2f} |\n", peer->name, figure(peer->seconds * 1e3), result.ratio());
  } else {
    fmt::print(" | | |\n");
  }
  std::fflush(stdout);
}

void print_summary(std::span<const Result> results) {
  fmt::print("\n");
  for (const std::vector<Result>& group : compared_groups(results)) {
    std::vector<double> ratios, delays;
    for (const Result& result : group) {
      ratios.push_back(std::min(result.ratio(), kMostCountedRatio));
      for (const Score* score : {result.scores.data(), best_peer(result.scores)})
        delays.push_back(median(score->turns) / score->seconds);
    }
    const Result& worst = *std::ranges::min_element(group, {}, &Result::ratio);
    fmt::print("{} ({}): geometric mean {:.3f}, worst {:.2f} ({}), noise {:.0f}%\n", worst.group, group.size(),
               geometric_mean(ratios), worst.ratio(), worst.name, 100 * (geometric_mean(delays) - 1));
  }
  for (const Result& result : results) {
    const Score &ours = result.scores.front(), &last = result.scores.back();
    if (last.digest != 0 && last.digest != ours.digest)
      fmt::print("{}: the {} has other bits\n", result.name, last.name);
  }
}

std::string as_json(const std::string& device, std::span<const Result> results) {
  std::vector<std::string> records;
  for (const Result& result : results) {
    std::vector<std::string> times;
    for (const Score& score : result.scores) times.push_back(fmt::format("{:?}: {:.6g}", score.name, score.seconds));
    records.push_back(fmt::format(R"({{"group": {:?}, "name": {:?}, "seconds": {{{}}}}})", result.group, result.name,
                                  fmt::join(times, ", ")));
  }
  return fmt::format("{{\"device\": {:?}, \"cases\": [\n  {}\n]}}\n", device, fmt::join(records, ",\n  "));
}

}  // namespace rukh::bench
