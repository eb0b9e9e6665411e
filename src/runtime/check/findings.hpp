// Findings: each distinct one is printed once, all are counted, and any of them decides the exit status.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runtime/check/place.hpp"
#include "runtime/check/settings.hpp"

namespace rukh::check {

inline constexpr int kExitStatus = 66;

struct Note {
  const Place* place;  ///< null for none
  std::string text;
};

struct Finding {
  std::string summary;
  std::vector<Note> notes;  ///< the first is the access itself
};

/// What makes a finding the same as another.
struct Identity {
  Kind kind;
  const std::string* operation;  ///< the interned name of the kernel or the call
  const Place* place;
  const Place* other = nullptr;

  auto operator<=>(const Identity&) const = default;
};

/// Counts one more, and returns false unless it is the first.
bool count(const Identity& identity);
void publish(const Identity& identity, Finding finding);

/// `describe` returns the Finding, and is called only for the first of its kind.
template <class Describe>
void record_finding(const Identity& identity, const Describe& describe) {
  if (settings().wants(identity.kind) && count(identity)) publish(identity, describe());
}

/// Starts with an empty SARIF report, if one is wanted.
void open_findings();

/// If there were findings, this says how many and ends the process.
void close_findings();

}  // namespace rukh::check
