// Finds when a strand has had nothing to do in a region, and the strands after it in its row would have nothing either.
#pragma once

#include "compiler/cpu/block_uniformity.hpp"

namespace rukh::compiler {

class IdleStrands {
 public:
  /// Looks at the branches of vector code whose strands stay together, before any value is restored.
  IdleStrands(Function& kernel, const BlockUniformity& uniformity);

  /// Adds schedule::kRestIdle to what the regions return. They start at the successors of the entry block.
  void flag_returns(Function& kernel) const;

 private:
  /// The edges that one strand may take and a later one not.
  DenseSet<std::pair<const BasicBlock*, const BasicBlock*>> fickle_;
};

}  // namespace rukh::compiler
