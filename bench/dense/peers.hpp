// The other libraries' ways to solve a problem. They are loaded at run time, so the build needs none of them.
#pragma once

#include "dense/trial.hpp"
#include "harness/process.hpp"

namespace rukh::bench {

struct Way {
  std::string name;
  std::function<void()> solve;
};

bool has_cpu_peer(const Case& c);
/// For the peer "MKL" or "OpenBLAS", from the folder that RUKH_PEERS names. Each has finished when it returns.
std::vector<Way> cpu_ways(const std::string& peer, const Case& c, const Problem& problem);

bool has_nvidia_peer(const Case& c);
/// Those of cuBLAS and cuSOLVER. Each only queues its work.
std::vector<Way> nvidia_ways(const Case& c, const Problem& problem);
/// Times a way of theirs by CUDA's own events, or until CUDA's own wait returns.
double time_with_cuda(const Way& way, Clock clock);

}  // namespace rukh::bench
