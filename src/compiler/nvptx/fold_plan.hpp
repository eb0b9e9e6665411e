// What folding must know of a function: how its values differ between the lanes of a wave, and which instructions only
// active lanes may run.
#pragma once

#include "compiler/lock_step/footprints.hpp"
#include "compiler/support/lane_plan.hpp"

namespace rukh::compiler {

/// Marks the copy of a kernel for blocks whose rows are whole waves. There the questions about a thread's place, but
/// not about its lane, stand for the first thread of the wave.
inline constexpr StringLiteral kInRowsAttribute = "rukh-in-rows";
inline bool is_in_rows(const Function& function) { return function.hasFnAttribute(kInRowsAttribute); }

/// Whether nothing comes of running it with any operands.
bool is_harmless(const Instruction& instruction);

/// Whether it asks for the thread's lane or place in its block, or for the block's shape.
bool asks_for_place(const Instruction& instruction);

/// A barrier, a mark, or another operation that the lanes of a wave do together.
bool is_joint_operation(const Instruction& instruction);

class FoldPlan : public LanePlan {
 public:
  /// Requires simplify_control_flow. `folded` has the callees that take both of a thread's lanes.
  FoldPlan(Function& function, const FunctionSet& folded, Footprints& footprints);

  bool is_uniform(const Value* value) const { return !traits_of(value).varies; }

  /// Whether it follows from the launch and the lane's place alone, whenever it is computed. So the threads of a warp
  /// surely agree on it if it is uniform. And a lane past the block's end has it right, as it has the last one's place.
  bool is_steady(const Value* value) const { return !traits_of(value).unsteady; }

  /// Of an instruction that each lane runs for itself.
  bool needs_guard(const Instruction& instruction) const;

 private:
  struct Traits {
    bool varies = false;
    bool unsteady = false;

    Traits operator|(Traits other) const { return {varies || other.varies, unsteady || other.unsteady}; }
    bool operator==(const Traits&) const = default;
  };
  static constexpr Traits kAnything{true, true};

  Traits traits_of(const Value* value) const { return traits_.lookup(value); }
  Traits traits_of_operands(const Instruction& instruction) const;
  Traits find_traits(const Instruction& instruction, const Block& block) const;

  const FunctionSet& folded_;
  Footprints& footprints_;
  DenseMap<const Value*, Traits> traits_;
};

// In fold_steps.cpp.

/// Makes the copy that has kInRowsAttribute, in which `threadIdx.x / 64` is uniform.
Function& copy_for_rows(Function& kernel);

/// ptxas cannot unroll a loop that ends by a vote, so each round would wait for its loads. This gives a short loop that
/// lanes may leave at different times a copy of four rounds, for when they all have that many left. Returns whether
/// it has changed the function, which then needs a new plan.
bool unroll_masked_loops(const FoldPlan& plan);

}  // namespace rukh::compiler
