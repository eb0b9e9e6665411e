// The timing loop of every benchmark.
//
// In a race, several contenders do the same job. Each runs once to warm up, and that result is checked. Then they take
// turns, round after round, so that a slow spell of the machine falls on all of them. Each keeps its best time.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace rukh::bench {

/// One way to do the job.
struct Contender {
  std::string name;
  /// Does the job once, and returns the seconds that count.
  std::function<double()> run;
  /// Does the job once, and says whether the result is right. If there is no check, `run` warms up.
  std::function<bool()> check = {};
  /// A hash of the latest result, for a contender that promises the same bits on every run.
  std::function<std::size_t()> digest = {};
};

struct Method {
  int rounds = 5;
  /// The seconds of sleep before a turn, in which the previous contender's threads stop spinning.
  double pause = 0;
  /// A turn repeats the run, so that threads are awake and caches warm. It ends after `runs` runs or `span` seconds.
  int runs = std::numeric_limits<int>::max();
  double span = std::numeric_limits<double>::infinity();
  /// Whether a turn's time is the median of its runs. Otherwise it is the least.
  bool median = false;
  /// Whether a peer is out after two rounds if it takes half as long again as another peer.
  bool drops_slow_peers = false;
};

/// What a job amounts to, where that gives it a speed.
struct Work {
  static Work flops(double count) { return {count, "GFLOP/s"}; }
  static Work bytes(double count) { return {count, "GB/s"}; }
  double speed(double seconds) const { return amount / seconds / 1e9; }

  double amount = 0;
  const char* unit = nullptr;  ///< of the speed
};

struct Race {
  Method method;
  std::vector<Contender> contenders;  ///< Rukh, and then its peers
  Work work = {};
};

/// How a contender did.
struct Score {
  std::string name;
  double seconds;      ///< of its best turn
  std::size_t digest;  ///< 0 if it has none
  std::vector<double> turns = {};
};

// The steps of a race, which a worker takes one at a time.
bool warm_up(const Contender& contender);
double take_turn(const Contender& contender, const Method& method);
std::size_t digest_of(const Contender& contender);

/// The scores, in the contenders' order. Throws if a result is wrong, or if promised bits change.
std::vector<Score> run_race(const Race& race);

double median(std::vector<double> values);

/// The fastest after the first, or null if Rukh ran alone.
const Score* best_peer(const std::vector<Score>& scores);

}  // namespace rukh::bench
