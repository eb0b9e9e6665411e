// How the CPU device finds the checker for a launch of a checked kernel.
#pragma once

#include <memory>

#include "abi/image.hpp"

namespace rukh::device {

class Inspector {
 public:
  virtual ~Inspector() = default;

  /// For each thread that runs some of the launch's blocks.
  virtual std::shared_ptr<image::Checks> join(const image::Context& context) = 0;
};

}  // namespace rukh::device
