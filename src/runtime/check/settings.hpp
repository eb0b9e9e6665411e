// RUKH_CHECK: the kinds of finding, and what to do with them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rukh::check {

enum class Kind {
  out_of_bounds,
  use_after_free,
  misaligned,
  host_pointer,
  race,
  stream_race,
  uninitialised,
  barrier,
  lock_step,
  leak
};

inline constexpr std::array<std::string_view, 10> kKindNames{
    "out-of-bounds", "use-after-free", "misaligned", "host-pointer", "race",
    "stream-race",   "uninitialised",  "barrier",    "lock-step",    "leak"};

constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

struct Settings {
  using Kinds = std::uint32_t;

  static constexpr Kinds bit(Kind kind) { return 1U << static_cast<int>(kind); }

  struct Suppression {
    Kinds kinds;
    std::string pattern;
  };

  /// A mistake is reported, and thrown as hipErrorNotInitialized.
  static Settings read();

  [[nodiscard]] bool wants(Kind kind) const { return (kinds & bit(kind)) != 0; }
  [[nodiscard]] bool wants_races() const {
    return wants(Kind::race) || wants(Kind::stream_race) || wants(Kind::lock_step);
  }
  [[nodiscard]] bool wants_more_than_addresses() const {
    return wants_races() || wants(Kind::uninitialised) || wants(Kind::barrier);
  }

  Kinds kinds = 0;
  bool stop = false;
  std::string sarif;
  std::vector<Suppression> suppressions;
};

/// Read on the first call.
const Settings& settings();

}  // namespace rukh::check
