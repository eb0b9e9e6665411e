// The command line that the suites share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "harness/sweep.hpp"

namespace rukh::bench {

struct Options {
  bool gpu = false;  ///< what RUKH_DEVICE says
  std::vector<std::string> cases;
  bool list = false, quick = false;
  int rounds = 0;  ///< 0 leaves it to the suite

  Sweep sweep;

  bool alone = false;
  std::vector<std::string> peers;
  std::string baseline, baseline_program;
  std::string json, chart;
  bool serve = false;  ///< this process is a worker

  bool wants(const std::string& peer) const { return !alone && (peers.empty() || std::ranges::count(peers, peer) > 0); }
};

/// What Rukh runs beside. A suite whose rivals are fixed has no options to choose them, or to record the comparison.
enum class Rivals { chosen, fixed };

/// Exits if the command line is wrong, or asks for help. Sets RUKH_DEVICE to cpu if it is unset.
Options parse_options(int argc, char** argv, const char* description, Rivals rivals, bool sweeps = false);

}  // namespace rukh::bench
