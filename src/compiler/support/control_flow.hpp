// The shape of control flow that lanes and waves both need, and the order in which both run diverged threads.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Gives each cycle one entry. A function that has no other kind is left as it is.
void make_reducible(Function& function);

/// Leaves two-way branches only, one return, and reducible loops that each have a preheader, exits of their own, a phi
/// for each value that leaves them, and one latch that does nothing but jump back.
void simplify_control_flow(Function& function);

/// The blocks of such a function in a topological order of its forward edges, in which each loop is contiguous and ends
/// with its latch, and so is each subtree of the dominator tree within a loop. Where that leaves a choice, the side
/// that leads to a barrier comes last: a thread that returns early has then finished before the barrier opens. A side
/// that ends the program comes first.
SmallVector<BasicBlock*> order_blocks(Function& function, const DominatorTree& dominators, const LoopInfo& loops);

}  // namespace rukh::compiler
