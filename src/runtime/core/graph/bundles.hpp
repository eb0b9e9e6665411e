// Hands stretches of an executable graph to a device that can queue many nodes at once.
//
// A *waist* is a step that every other step comes before or after. The waists cut the graph into pieces: the waists
// themselves, and the groups of steps between them. A stretch is a run of pieces in which the device can bundle all the
// work. So making one step of it adds no order that the graph does not have.
//
// A device may put a bundle's branches in any order, so a step that may wait for another is bundled only as a waist.
#pragma once

#include <list>
#include <vector>

#include "runtime/core/graph/schedule.hpp"

namespace rukh::runtime {

/// The bundles have their own copies of the steps' parameters, and of whether they are enabled.
class Bundles {
 public:
  /// Replaces each stretch of `steps` with a step that refers to this object.
  Bundles(std::vector<Schedule::Step>& steps, Device& device);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] bool empty() const { return actions_.empty(); }

  /// If not, the device has refused a stretch that it may take later.
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  const Action* bundle(std::span<const Schedule::Step> stretch, std::size_t first);

  Device& device_;
  std::list<Action> actions_;
  bool complete_ = true;
};

}  // namespace rukh::runtime
