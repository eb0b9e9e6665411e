// Draws the ratios of a run as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/sweep.hpp"

namespace rukh::bench {
namespace {

constexpr int kWidth = 760, kLeft = 200, kRight = 50, kTop = 44, kRow = 24, kDottedRow = 14;
constexpr const char *kInk = "#24292f", *kGrid = "#d8dee4";

const char* colour(double ratio) { return ratio >= 1 ? "#2a7ab0" : "#c8643c"; }

std::string text(int x, int y, const char* anchor, const std::string& words) {
  return fmt::format("<text x='{}' y='{}' text-anchor='{}'><![CDATA[{}]]></text>\n", x, y, anchor, words);
}

}  // namespace

std::string as_chart(const std::string& device, std::span<const Result> results, FamilyOf family) {
  int low = -1, high = 1;  // the axis, in powers of two
  for (const Result& result : results) {
    if (result.ratio() == 0) continue;
    low = std::min<int>(low, std::floor(std::log2(result.ratio())));
    high = std::max<int>(high, std::ceil(std::log2(result.ratio())));
  }
  const auto x = [&](double ratio) -> int {
    return kLeft + std::lround((std::log2(ratio) - low) / (high - low) * (kWidth - kLeft - kRight));
  };

  std::string marks;
  int bottom = kTop;
  const auto add_row = [&](const std::string& label, int height) {
    const int middle = bottom + height / 2;
    marks += text(kLeft - 10, middle + 4, "end", label);
    bottom += height;
    return middle;
  };
  for (const std::vector<Result>& group : compared_groups(results)) {
    if (group[0].group == kSweep) {
      for (const Family& ranked : ranked_families(group, family)) {
        const int y = add_row(ranked.name, kDottedRow);
        for (const Result& result : ranked.results) {
          marks += fmt::format("<circle cx='{}' cy='{}' r='3' fill='{}' fill-opacity='0.7'/>\n", x(result.ratio()), y,
                               colour(result.ratio()));
        }
      }
      continue;
    }
    for (const Result& result : group) {
      const double ratio = result.ratio();
      const int y = add_row(result.name, kRow);
      marks += fmt::format("<path d='M{} {}H{}' stroke='{}' stroke-width='14'/>\n", x(1), y, x(ratio), colour(ratio));
      marks += text(x(std::max(ratio, 1.0)) + 6, y + 4, "start", fmt::format("{:.2f}", ratio));
    }
  }

  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' font-family='sans-serif' "
      "font-size='13' fill='{2}'>\n<rect width='100%' height='100%' fill='white'/>\n",
      kWidth, bottom + 30, kInk);
  svg += text(kWidth / 2, 24, "middle", "The best peer's time over Rukh's, on " + device);
  for (int power = low; power <= high; ++power) {
    const double ratio = std::exp2(power);
    svg += fmt::format("<path d='M{} {}V{}' stroke='{}'/>\n", x(ratio), kTop, bottom, power == 0 ? kInk : kGrid);
    svg += text(x(ratio), bottom + 18, "middle", fmt::format("{:g}", ratio));
  }
  return svg + marks + "</svg>\n";
}

}  // namespace rukh::bench
