// The order that fences and atomic operations make between threads.
//
// A launch has too many threads for vector clocks, and few of them take part. So the order is kept as a graph: an
// atomic write after a fence adds a node to the chain of its address, and a thread that reads that address then knows
// the node and all that led to it. The graph is searched only for accesses that nothing else orders.
#pragma once

#include <atomic>
#include <mutex>

#include "runtime/check/operation.hpp"

namespace rukh::check::hand_offs {

/// A node, which stands for all that a thread knows to have happened. 0 is nothing.
using Knowledge = std::uint32_t;

/// The accesses that a fence has behind it: its wave's and its block's, each up to a time.
struct Fence {
  Time wave = 0;
  Time block = 0;

  bool operator==(const Fence&) const = default;
};

struct Release {
  Time block_start;
  std::uint32_t thread;
  Fence for_block;
  Fence for_device;

  bool operator==(const Release&) const = default;
};

struct Access {
  Time block_start;
  Time time;
  std::uint32_t thread;
  std::uint32_t wave_size;
  const void* word;  ///< if it is atomic, and so may be a release itself
};

/// Set before the first release becomes visible.
inline constinit std::atomic<bool> in_use = false;

/// Held for all that follows but `clear`, and from before a releasing write until its node is added.
std::mutex& mutex();

void release(const void* address, const Release& release, Time now, Knowledge known);
Knowledge latest(const void* address);
Knowledge combine(Knowledge a, Knowledge b);

/// `same_block` tells whether the one who knows is in the block that made the access.
bool knows_of(Knowledge known, const Access& access, bool same_block);

/// A quick test that may fail to see it: among the latest releases at one address, as when a lock changes hands.
bool comes_just_after(Knowledge acquired, const Access& access, bool same_block);

/// No kernel is running.
void clear();

}  // namespace rukh::check::hand_offs
