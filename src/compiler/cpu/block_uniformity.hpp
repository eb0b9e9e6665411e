// Whether all strands of a block reach the same barriers, and which values are then the same in all of them.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

struct BlockUniformity {
  bool together = true;
  DenseSet<const Value*> differing;
};

BlockUniformity find_block_uniformity(Function& kernel);

}  // namespace rukh::compiler
