// The main program of a suite: chooses the cases, races each beside the peers or a baseline, and reports.
#pragma once

#include "harness/options.hpp"
#include "harness/report.hpp"

namespace rukh::bench {

struct Suite {
  const char* description;
  std::vector<Listing> (*list)(const Options& options);
  /// Makes a case's operands, and the contenders that the options ask for. Throws if it cannot.
  Race (*prepare)(const std::string& name, const Options& options);
  /// For a suite that also runs cases that it does not list: whether this names one.
  bool (*is_case)(const std::string& name) = nullptr;
  /// The peers that --peer may name.
  std::vector<std::string> peers = {};
  /// Whether the program holds kernels, so that a baseline needs its own build of it.
  bool has_kernels = false;
  /// For a suite that has a sweep: the family by which a case is ranked.
  std::string (*family)(const std::string& name) = nullptr;
};

/// Returns the exit status: 1 if any case failed or gave a wrong result.
int run_suite(int argc, char** argv, const Suite& suite);

/// The cases that the command line asks for. Under --list it prints them, and exits.
std::vector<Listing> choose_cases(const std::vector<Listing>& listed, const Options& options,
                                  bool (*is_case)(const std::string& name) = nullptr);

}  // namespace rukh::bench
