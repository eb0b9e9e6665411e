#include "runtime/check/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/check/text.hpp"
#include "runtime/device/error.hpp"

namespace rukh::check {
namespace {

using Kinds = Settings::Kinds;

constexpr Kinds kAll = (1U << kKindNames.size()) - 1;
constexpr Kinds kDefault = kAll & ~Settings::bit(Kind::lock_step) & ~Settings::bit(Kind::leak);
constexpr Kinds kAddresses = Settings::bit(Kind::race) - 1;

[[noreturn]] void refuse(const std::string& problem) {
  report("%s", problem.c_str());
  fail(hipErrorNotInitialized);
}

std::string trimmed(const std::string& text) {
  constexpr const char* kSpace = " \t\r";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

/// None if the word names no kind and no group of them.
Kinds kinds_named(std::string_view word) {
  if (word == "all") return kAll;
  if (word == "addresses") return kAddresses;
  const auto* found = std::ranges::find(kKindNames, word);
  return found == kKindNames.end() ? 0 : 1U << (found - kKindNames.begin());
}

std::string choices() {
  std::string text;
  for (const std::string_view name : kKindNames) text += join(name, ", ");
  return text + "addresses or all";
}

void read_suppressions(const std::string& path, std::vector<Settings::Suppression>& suppressions) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path);
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    line = trimmed(line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const Kinds kinds = kinds_named(trimmed(line.substr(0, colon)));
    const std::string pattern = colon == std::string::npos ? "" : trimmed(line.substr(colon + 1));
    if (kinds == 0 || pattern.empty()) {
      refuse(join(path, ':', number, ": a suppression is \"KIND: PATTERN\", where KIND is ", choices(), '.'));
    }
    suppressions.push_back({kinds, pattern});
  }
  if (!file.eof()) refuse(join("cannot read the suppressions ", path, ": ", std::strerror(errno), '.'));
}

}  // namespace

Settings Settings::read() {
  const char* setting = std::getenv("RUKH_CHECK");
  std::istringstream words(setting ? setting : "");
  Settings chosen;
  Kinds left_out = 0;
  for (std::string word; std::getline(words, word, ',');) {
    word = trimmed(word);
    const std::string value = word.substr(word.find('=') + 1);
    if (word == "stop") {
      chosen.stop = true;
    } else if (word.starts_with("sarif=")) {
      if (!std::ofstream(value)) refuse(join("cannot write the report ", value, ": ", std::strerror(errno), '.'));
      chosen.sarif = std::filesystem::absolute(value);
    } else if (word.starts_with("suppress=")) {
      read_suppressions(value, chosen.suppressions);
    } else if (word.starts_with("no-") && kinds_named(word.substr(3)) != 0) {
      left_out |= kinds_named(word.substr(3));
    } else if (kinds_named(word) != 0 || word.empty()) {
      chosen.kinds |= kinds_named(word);
    } else {
      refuse(join("RUKH_CHECK has the unknown word \"", word,
                  "\". It takes stop, sarif=FILE, suppress=FILE, and KIND or ", "no-KIND, where KIND is ", choices(),
                  '.'));
    }
  }
  chosen.kinds = (chosen.kinds != 0 ? chosen.kinds : kDefault) & ~left_out;
  return chosen;
}

const Settings& settings() {
  static const Settings& kSettings = *new Settings(Settings::read());
  return kSettings;
}

}  // namespace rukh::check
