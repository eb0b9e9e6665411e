// What a node of a graph costs, in small and large graphs of two shapes. Every time is for one node.
#pragma once

#include "harness/race.hpp"

namespace rukh::bench {

/// "build" captures, instantiates and destroys a graph. "replay" launches it, and waits until the stream is idle.
std::vector<std::string> graph_cases(bool quick);

/// Unless it runs alone, a replay has the same launches for its peer, queued one by one.
Race graph_race(const std::string& name, bool alone);

}  // namespace rukh::bench
