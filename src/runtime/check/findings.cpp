#include "runtime/check/findings.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "runtime/check/sarif.hpp"
#include "runtime/check/text.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/device/cpu/fault.hpp"
#include "runtime/device/error.hpp"
#include "support/immortal.hpp"

namespace rukh::check {
namespace {

struct Tally {
  std::atomic<std::uint64_t> count = 0;
  bool shown = false;  ///< itself or as an equal one; otherwise it is suppressed
};

struct Findings {
  std::recursive_mutex mutex;
  std::map<Identity, Tally> tallies;
  std::set<std::tuple<Kind, const Place::Line*, const Place::Line*>> printed;
  std::vector<std::pair<Kind, Finding>> results;
};

Findings& findings() { return immortal<Findings>(); }

/// A pattern may leave out a file's folders and line, and a kernel's result and parameters.
bool matches(const std::string& pattern, const Identity& identity, const Finding& finding) {
  const auto fits = [](const std::string& glob, const std::string& text) {
    return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
  };
  for (const char* before : {"", "* "}) {
    for (const char* after : {"", "(*", "<*"}) {
      if (fits(before + pattern + after, *identity.operation)) return true;
    }
  }
  for (const Note& note : finding.notes) {
    if (!note.place) continue;
    for (const Place::Line* line : note.place->lines()) {
      for (const std::string& text : {line->file, line->text()}) {
        if (fits(pattern, text) || fits("*/" + pattern, text)) return true;
      }
    }
  }
  return false;
}

void print(Kind kind, const Finding& finding) {
  std::string text = join(name_of(kind), ": ", finding.summary);
  for (const auto& [place, note] : finding.notes) {
    const bool known = place && !place->line().file.empty();
    text += join("\n  ", known ? place->line().text() + ": " : "", note);
    for (std::size_t i = 1; known && i < place->lines().size(); ++i) {
      text += "\n    called from " + place->lines()[i]->text();
    }
  }
  report("%s", text.c_str());
}

/// A program often aborts or crashes because of what has been found.
void close_on_death() {
  device::cpu::before_fatal_fault = close_findings;
  device::cpu::watch_for_faults();
  std::at_quick_exit(close_findings);
  struct sigaction current{};
  if (sigaction(SIGABRT, nullptr, &current) != 0 || current.sa_handler != SIG_DFL) return;
  std::signal(SIGABRT, [](int) { close_findings(); });  // NOLINT(bugprone-signal-handler): abort is synchronous
}

}  // namespace

bool count(const Identity& identity) {
  // A kernel tends to repeat its mistake in every thread.
  thread_local constinit std::optional<std::pair<Identity, Tally*>> last;
  if (!last || last->first != identity) {
    const std::lock_guard lock(findings().mutex);
    last = {identity, &findings().tallies[identity]};
  }
  return last->second->count.fetch_add(1, std::memory_order_relaxed) == 0;
}

void publish(const Identity& identity, Finding finding) {
  const auto suppresses = [&](const Settings::Suppression& rule) {
    return (rule.kinds & Settings::bit(identity.kind)) != 0 && matches(rule.pattern, identity, finding);
  };
  if (std::ranges::any_of(settings().suppressions, suppresses)) return;

  Findings& all = findings();
  const std::lock_guard lock(all.mutex);
  all.tallies[identity].shown = true;
  const Place::Line* line = &identity.place->line();
  const Place::Line* other = identity.other ? &identity.other->line() : nullptr;
  if (!all.printed.emplace(identity.kind, std::min(line, other), std::max(line, other)).second) return;
  print(identity.kind, finding);
  all.results.emplace_back(identity.kind, std::move(finding));
  // Written each time, since the program may not reach its end.
  if (!settings().sarif.empty()) write_sarif(settings().sarif, all.results);
  if (settings().stop) close_findings();
  if (all.results.size() == 1) close_on_death();
}

void open_findings() {
  if (!settings().sarif.empty()) write_sarif(settings().sarif, {});
}

void close_findings() {
  Findings& all = findings();
  const std::lock_guard lock(all.mutex);
  if (all.results.empty()) return;
  std::uint64_t total = 0;
  for (const auto& [identity, tally] : all.tallies) total += tally.shown ? tally.count.load() : 0;
  report("%s", join("the checker made ", counted(total, "finding"), ", ", all.results.size(), " distinct.").c_str());
  std::fflush(nullptr);
  runtime::trace::close();
  _exit(kExitStatus);
}

}  // namespace rukh::check
