// The shape of control flow that every back end needs, and the order in which a wave runs the sides of its branches.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Whether it is a block's barrier, as a primitive or as NVIDIA's instruction.
bool is_barrier(const Instruction& instruction);

bool has_cycle(const Function& function);

/// Gives each cycle one entry. A function that has no other kind is left as it is.
void make_reducible(Function& function);

/// Leaves two-way branches only, one return, and reducible loops that each have a preheader, exits of their own, a phi
/// for each value that leaves them, and one latch that does nothing but jump back.
void simplify_control_flow(Function& function);

/// A function's blocks in a topological order of its forward edges, in which each loop is contiguous and ends with its
/// latch, and so is each subtree of the dominator tree within a loop. Where that leaves a choice, the side that leads
/// to a barrier comes last: a thread that returns early has then finished before the barrier opens. A side that ends
/// the program comes first.
///
/// Each block is known by its place in the order. Requires a reducible function, all of whose blocks can be reached.
class BlockOrder {
 public:
  explicit BlockOrder(Function& function);

  ArrayRef<BasicBlock*> blocks() const { return blocks_; }
  unsigned place_of(const BasicBlock* block) const { return places_.lookup(block); }
  /// That of the closest dominator that runs once each time before the block does, so not one inside a loop that it
  /// follows. All that can run between the two lies between them in the order.
  unsigned opening_place(unsigned place) const;
  const LoopInfo& loops() const { return loops_; }

 private:
  DominatorTree dominators_;
  LoopInfo loops_;
  SmallVector<BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, unsigned> places_;
};

}  // namespace rukh::compiler
