// How an executable graph's steps are queued, so that its branches run side by side.
//
// Steps are dealt out to lanes. The first lane is the stream of the launch, and the others are that stream's branches.
// A step goes on in a lane whose work all comes before it anyway, and otherwise opens another. So a chain stays in the
// one stream, and costs what its queue does and no more. Only an edge that crosses lanes, and that no other edge
// implies, becomes a marker and a wait.
//
// The number of lanes is limited. Beyond the limit a step shares a lane, if it can with no work that may wait for it.
#pragma once

#include <vector>

#include "runtime/core/graph/action.hpp"

namespace rukh::runtime {

class Schedule {
 public:
  struct Step {
    const Action* action;  ///< null for a mere junction
    const bool* enabled;
    std::vector<std::size_t> dependencies;  ///< earlier steps
  };

  /// Every step comes after the first, which is a junction. It refers to the actions, whose parameters may change for
  /// as long as `may_wait` and `pageable` do not.
  Schedule(std::vector<Step> steps, const Device& device);

  /// Whether it is still the one that would be made for a launch there.
  [[nodiscard]] bool suits(const Device& device) const;

  void run(Stream& stream) const;

 private:
  class Dealer;

  struct Entry {
    const Action* action;
    const bool* enabled;
    std::uint32_t lane;
    std::uint32_t waits = 0;      ///< how many of `waits_` are its own
    std::uint32_t followers = 0;  ///< how many of them are for it
  };

  [[nodiscard]] std::size_t most_lanes(const Device& device) const;
  void queue(std::span<Stream* const> lanes) const;

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> waits_;  ///< for entries of other lanes
  std::size_t lanes_ = 1;
  bool may_wait_ = false;
  std::size_t most_lanes_;
};

}  // namespace rukh::runtime
