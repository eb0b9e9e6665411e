#include "compiler/support/lane_plan.hpp"

#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace rukh::compiler {
namespace {

/// Skipping a block can take a definition off some paths to its uses, though only paths where no lane needs it.
void restore_dominance(Function& function, const DominatorTree& dominators) {
  for (Instruction* definition : all(function)) {
    SSAUpdater updater;
    bool started = false;
    for (Use& use : make_early_inc_range(definition->uses())) {
      if (dominators.dominates(definition, use)) continue;
      if (!std::exchange(started, true)) {
        updater.Initialize(definition->getType(), "");
        updater.AddAvailableValue(definition->getParent(), definition);
      }
      updater.RewriteUse(use);
    }
  }
}

/// PromoteMemToReg walks much of the function for each variable. SSAUpdater walks only where the variable is live.
void promote(ArrayRef<AllocaInst*> variables, const Function& function, DominatorTree& dominators) {
  constexpr size_t kManyBlocks = 500;
  if (function.size() < kManyBlocks) return PromoteMemToReg(variables, dominators);
  for (AllocaInst* variable : variables) {
    const auto accesses = map_to_vector(variable->users(), [](User* user) { return cast<Instruction>(user); });
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
    variable->eraseFromParent();
  }
}

}  // namespace

LanePlan::LanePlan(Function& function, function_ref<bool(const BasicBlock&)> is_cheap) : order_(function) {
  for (BasicBlock* block : order_.blocks()) {
    const BasicBlock* next = block->getSingleSuccessor();
    blocks_.push_back(
        {.block = block, .pending = {}, .speculated = next && !loops().isLoopHeader(next) && is_cheap(*block)});
  }
  blocks_.emplace_back();
}

// In practice it ends after a few more rounds than loops are deep.
void LanePlan::settle(function_ref<bool(const Instruction&, const Block&)> study,
                      function_ref<bool(const Value*)> is_uniform) {
  while (std::exchange(changed_, false)) {
    for (unsigned place = 0; place < return_place(); ++place) {
      for (const Instruction& instruction : *blocks_[place].block) {
        if (!instruction.getType()->isVoidTy()) changed_ |= study(instruction, blocks_[place]);
      }
      follow_terminator(place, is_uniform);
    }
  }
}

void LanePlan::set(bool& fact) { changed_ |= !std::exchange(fact, true); }

unsigned LanePlan::next_place(unsigned from, ArrayRef<unsigned> targets) const {
  unsigned next = blocks_[from].pending.empty() ? return_place() : blocks_[from].pending.front();
  for (const unsigned target : targets) next = std::min(next, target);
  return next;
}

void LanePlan::follow(unsigned from, ArrayRef<unsigned> targets) {
  const SmallVector<unsigned, 4> waiting = blocks_[from].pending;
  const unsigned next = next_place(from, targets);
  const bool surely_taken = targets.size() == 1 && !(blocks_[from].may_be_empty && blocks_[from].speculated);
  for (const unsigned target : targets) {
    if (binary_search(waiting, target)) set(blocks_[target].mixes_lanes);
  }
  if (!surely_taken || targets.front() != next) set(blocks_[next].may_be_empty);

  SmallVector<unsigned, 4>& pending = blocks_[next].pending;
  for (const unsigned place : concat<const unsigned>(waiting, targets)) {
    auto* position = lower_bound(pending, place);
    if (place == next || (position != pending.end() && *position == place)) continue;
    pending.insert(position, place);
    changed_ = true;
  }
}

void LanePlan::follow_terminator(unsigned place, function_ref<bool(const Value*)> is_uniform) {
  if (skips_if_empty(place)) follow(place, {});
  const Instruction* terminator = blocks_[place].block->getTerminator();
  if (isa<ReturnInst>(terminator)) return follow(place, return_place());
  const auto targets =
      map_to_vector<2>(successors(terminator), [&](const BasicBlock* block) { return place_of(block); });
  if (targets.size() == 2 && !is_uniform(cast<BranchInst>(terminator)->getCondition())) return follow(place, targets);
  for (const unsigned target : targets) follow(place, target);
}

/// Whether every lane of `from` comes to `to`. `from` dominates it, so the blocks between are all that it can pass.
bool LanePlan::all_arrive(unsigned from, unsigned to) const {
  return all_of(blocks().slice(from, to - from), [&](const Block& between) {
    return !isa<ReturnInst>(between.block->getTerminator()) &&
           all_of(successors(between.block), [&](const BasicBlock* next) { return place_of(next) <= to; });
  });
}

/// A loop keeps its lanes if nothing is pending at its header that was not before.
bool LanePlan::keeps_lanes(const Loop& loop) const {
  SmallVector<BasicBlock*> exits;
  loop.getExitBlocks(exits);
  const auto& pending = blocks()[place_of(loop.getHeader())].pending;
  return none_of(exits, [&](const BasicBlock* exit) { return binary_search(pending, place_of(exit)); });
}

std::optional<unsigned> LanePlan::same_lanes_as(unsigned place) const {
  if (blocks_[place].pending.empty()) return 0;
  const BasicBlock* block = blocks_[place].block;
  const unsigned opening = opening_place(place);
  const bool same = loops().isLoopHeader(block) ? keeps_lanes(*loops().getLoopFor(block)) : all_arrive(opening, place);
  return same ? std::optional(opening) : std::nullopt;
}

void finish_masked_code(Function& function, ArrayRef<AllocaInst*> variables) {
  removeUnreachableBlocks(function);
  DominatorTree dominators(function);
  restore_dominance(function, dominators);
  promote(variables, function, dominators);
}

}  // namespace rukh::compiler
