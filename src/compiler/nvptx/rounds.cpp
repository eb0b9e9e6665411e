// keep_rounds_together: forbids unrolling a loop by a count that is only known at run time, if lanes could tell.
//
//   for (int round = first; round < n; ++round) x[i] = x[j] + 1;
//
// The rounds that are left over would get code of their own. Lanes with different counts would then run their first
// rounds apart, where on AMD all run round one before any runs round two. That matters only if lanes may leave the
// loop at different times, and its accesses may conflict between lanes.

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/footprints.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {

void keep_rounds_together(Module& module) {
  Footprints footprints(module);
  for (Function& function : module) {
    if (function.isDeclaration() || !has_cycle(function)) continue;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    std::optional<Branches> divergent;
    for (Loop* loop : loops.getLoopsInPreorder()) {
      Footprint touched;
      for (const BasicBlock* block : loop->blocks()) {
        for (const Instruction& instruction : *block) touched.add(footprints.of(instruction));
      }
      if (!touched.conflicts_with(touched)) continue;
      if (!divergent) divergent = divergent_branches(function);
      const auto parts_lanes = [&](const BasicBlock* block) {
        return loop->isLoopExiting(block) && divergent->contains(block->getTerminator());
      };
      if (any_of(loop->blocks(), parts_lanes)) addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
    }
  }
}

}  // namespace rukh::compiler
