// How an executable graph's steps are queued, so that its branches run side by side.
//
// Steps are dealt out to branches. The first is the stream of the launch, and the others are streams that belong to it.
// A step goes on in a branch whose work all comes before it anyway, and otherwise opens another. So a chain stays in
// the one stream, and costs what its queue does and no more. Only an edge between two branches, which no other edge
// implies, becomes a marker and a wait.
//
// The number of branches is limited. Beyond the limit a step shares one, if it can with no work that may wait for it.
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

  /// The steps again, with the edges that the branches give them. The first and the last are junctions.
  [[nodiscard]] std::vector<Step> steps() const;

 private:
  class Builder;

  struct Entry {
    const Action* action;
    const bool* enabled;
    std::uint32_t branch;
    std::uint32_t waits = 0;      ///< how many of `waits_` are its own
    std::uint32_t followers = 0;  ///< how many of them are for it
  };

  [[nodiscard]] std::size_t most_branches(const Device& device) const;
  void queue(std::span<Stream* const> branches) const;

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> waits_;  ///< for entries of other branches
  std::size_t branches_ = 1;
  bool may_wait_ = false;
  std::size_t most_branches_;
};

}  // namespace rukh::runtime
