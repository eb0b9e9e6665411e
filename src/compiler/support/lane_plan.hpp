// How code that runs several lanes under a mask goes through a function, and where lanes can be while a block runs.
//
// Such code visits the blocks in their BlockOrder. When lanes part at a branch, each target is noted as *pending* with
// its lanes, and control always goes on to the first block that may be pending. That is partial linearisation (Moll and
// Hack, PLDI 2018), seen as thread frontiers (Diamos et al., MICRO 2011): a uniform branch stays a branch, and lanes
// join at the earliest block they can. It also gives a divergence analysis its one rule about control: a phi mixes
// lanes exactly if its block can be pending while a predecessor runs. Loop exits need no rule of their own.
#pragma once

#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {

/// The base of an analysis, which finds the uniform values while this finds the plan.
class LanePlan {
 public:
  /// Blocks are known by their place in the order. One more place, after the last block, stands for the return.
  struct Block {
    BasicBlock* block = nullptr;
    SmallVector<unsigned, 4> pending;  ///< the later places that may have lanes waiting while it runs, in order
    bool may_be_empty = false;         ///< control can come here with no lane
    bool mixes_lanes = false;          ///< lanes can come here at different times or by different edges
    bool speculated = false;           ///< cheap and harmless enough to run with no lane
  };

  ArrayRef<Block> blocks() const { return blocks_; }
  unsigned place_of(const BasicBlock* block) const { return order_.place_of(block); }
  unsigned opening_place(unsigned place) const { return order_.opening_place(place); }
  unsigned return_place() const { return blocks_.size() - 1; }
  const LoopInfo& loops() const { return order_.loops(); }

  /// Whether the block starts with a test that skips it if it has no lane.
  bool skips_if_empty(unsigned place) const {
    const Block& facts = blocks_[place];
    return facts.may_be_empty && !facts.speculated && !facts.pending.empty();
  }

  /// The place that runs after `from` has sent lanes to `targets`.
  unsigned next_place(unsigned from, ArrayRef<unsigned> targets) const;

  /// An earlier place with the same lanes. If there is none, the lanes that are sent here must be noted.
  std::optional<unsigned> same_lanes_as(unsigned place) const;

 protected:
  /// Requires simplify_control_flow. `is_cheap` is asked about the blocks that could run with no lane.
  LanePlan(Function& function, function_ref<bool(const BasicBlock&)> is_cheap);

  /// Calls `study` for the instructions of each block, until neither it nor the plan learns more. It returns whether it
  /// has. Every fact must only ever get worse.
  void settle(function_ref<bool(const Instruction&, const Block&)> study, function_ref<bool(const Value*)> is_uniform);

 private:
  bool all_arrive(unsigned from, unsigned to) const;
  bool keeps_lanes(const Loop& loop) const;
  void follow_terminator(unsigned place, function_ref<bool(const Value*)> is_uniform);
  void follow(unsigned from, ArrayRef<unsigned> targets);
  void set(bool& fact);

  BlockOrder order_;
  SmallVector<Block, 0> blocks_;
  bool changed_ = true;
};

/// Completes a function that was written by a plan: its masks and phis, which are `variables`, become SSA values.
void finish_masked_code(Function& function, ArrayRef<AllocaInst*> variables);

}  // namespace rukh::compiler
