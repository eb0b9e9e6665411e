// What the vectoriser asks about a loop before it chooses the loop's form.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {

/// LLVM's analyses of one thread's loops.
struct LoopAnalyses {
  explicit LoopAnalyses(Function& function)
      : dominators(function),
        loops(dominators),
        assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  /// Whether a value that does not change in the loop can be computed before it.
  bool can_write_before(const Loop& nest, const SCEV* value);

  DominatorTree dominators;
  LoopInfo loops;
  AssumptionCache assumptions;
  TargetLibraryInfoImpl no_target{Triple()};
  TargetLibraryInfo library{no_target};
  ScalarEvolution evolution;
};

inline size_t instructions_in(const Loop& loop) {
  return sum_of(map_range(loop.blocks(), std::mem_fn(&BasicBlock::size)));
}

/// Whether merge_runs will make one load of several rounds of this one.
bool is_part_of_run(Instruction& load, const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution);

/// Estimates of the time that a loop takes, with all the loops within it. The unit is a simple instruction.
class LoopCosts {
 public:
  struct Cost {
    double strand = 0;  ///< as vector code
    double lane = 0;    ///< as scalar code, for each lane
  };
  /// What an inner loop costs the strand, in whichever form it would get.
  using Choice = function_ref<double(Loop& inner, Cost cost, double lanes)>;

  LoopCosts(const Shapes& shapes, LoopAnalyses& analyses, const StrandLayout& layout)
      : shapes_(shapes), analyses_(analyses), layout_(layout) {}

  /// If that many lanes enter it. A loop whose count is unknown is taken to be short, unless it `is_long`.
  Cost of(Loop& loop, double lanes, Choice choose, bool is_long = false) const;

  /// Whether the rounds of one lane's loop could run side by side in a vector.
  bool has_parallel_rounds(Loop& loop) const;

  /// The share of the lanes that take a side of a branch, and whether the others of the strand then take the other.
  struct Split {
    double share;
    bool diverges;
  };
  static constexpr double kOneLane = 1.0 / 32;
  Split split_at(const BranchInst& branch, unsigned side) const;

  /// The rounds that the strand runs, over the mean of its lanes'.
  double stretch_of(const Loop& loop) const;

 private:
  double registers_for(Type* type) const;
  double vector_cost(Instruction& instruction, Loop& loop, double lanes, bool is_long) const;
  double access_cost(Instruction& access, Loop& loop, double lanes, bool is_long) const;
  double scalar_cost(const Instruction& instruction) const;
  double recurrence_cost(const Loop& loop) const;
  std::optional<int64_t> step_of(Value* pointer, Loop& loop) const;

  const Shapes& shapes_;
  LoopAnalyses& analyses_;
  const StrandLayout& layout_;
};

/// The bytes that each access of a loop can touch in all of one lane's rounds, in terms of values from before the loop.
struct Slices {
  using Points = SmallSetVector<const SCEV*, 4>;
  struct Slice {
    Points addresses;  ///< it starts at the least of these, and ends `bytes` after the greatest
    uint64_t bytes;
    bool written;
  };
  /// The slices are right only if each such value is in [least, most].
  using Condition = std::tuple<const SCEV*, int64_t, int64_t>;

  SmallVector<Slice, 4> slices;
  SmallSetVector<Condition, 8> conditions;
};

std::optional<Slices> find_slices(const Loop& loop, LoopAnalyses& analyses);

/// Writes the question kSlicesApart before the loop.
CallInst* ask_slices_apart(const Slices& slices, const Loop& loop, ScalarEvolution& evolution);

}  // namespace rukh::compiler
