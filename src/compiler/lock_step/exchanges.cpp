// mark_exchanges: puts `lock_step` wherever the lanes of a wave could tell that they do not run one instruction at a
// time. A back end that makes them meet at each mark may run them in any order between the marks.
//
//   store %v, ptr %mine              store %v, ptr %mine
//   %w = load ptr %other      =>     call void @__rukh_lock_step()
//   %x = load ptr %third             %w = load ptr %other
//                                    %x = load ptr %third
//
// The blocks are walked in the order in which a wave runs them, with the footprint of what some lane may not have done
// yet. An access that conflicts with that gets a mark, which empties it, as a barrier does.
//
// The hard case is a mark that some lanes go round: it says nothing to them. So a block that follows a divergent branch
// starts from the state of its dominator, with all that the blocks between the two do. A call is one access, and its
// callee starts afresh.
//
// Lanes that are together need a mark only where the back end's compiler might undo their order, as by moving a load
// of s[t - 1] above a store to s[t]. AMD's does not do that to the programs that rely on it. Once lanes have come
// back from different ways, only a barrier is sure to bring them together: at a mark they may meet and stay apart.
//
// split_copies first sends a copy through a local variable, if one lane may write what another is still to read.

#include <llvm/Transforms/Utils/Local.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// AMD's compiler makes a loop of a longer copy.
constexpr uint64_t kMostSplitBytes = 1024;

bool may_overlap(const Instruction& instruction, const Footprint& footprint) {
  return isa<MemTransferInst>(instruction) && (footprint.reads & footprint.writes) != 0;
}

/// A call, or what a code generator may turn into a loop.
bool may_part_lanes(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return !update->getType()->isIntegerTy() || update->getType()->getIntegerBitWidth() < 32 ||
           update->getOperation() == AtomicRMWInst::Nand || update->getSyncScopeID() == SyncScope::System;
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? !isa<IntrinsicInst>(call) || isa<MemIntrinsic>(call) : isa<AtomicCmpXchgInst>(instruction);
}

/// Whether `user` cannot run before `source`, since it needs its value.
bool depends_on(const Instruction& user, const Instruction& source, unsigned depth = 6) {
  return any_of(user.operand_values(), [&](const Value* operand) {
    const auto* step = dyn_cast<Instruction>(operand);
    return step == &source || (isa_and_nonnull<BinaryOperator, CastInst, IntrinsicInst>(step) && depth != 0 &&
                               depends_on(*step, source, depth - 1));
  });
}

/// What some lane may not have done yet.
struct Backlog {
  Footprint by_object;
  Footprint by_base;
  bool apart = false;  ///< the lanes may not be together

  /// Returns whether that added anything.
  bool add(const Backlog& other) {
    const bool grown[] = {by_object.add(other.by_object), by_base.add(other.by_base), other.apart && !apart};
    apart |= other.apart;
    return is_contained(grown, true);
  }
};

class Exchanges {
 public:
  /// `bases` is null if lanes run in any order.
  Exchanges(Function& function, Footprints& objects, Footprints* bases)
      : order_(function), divergent_(divergent_branches(function)), together_(bases != nullptr) {
    for (BasicBlock* block : order_.blocks()) {
      Facts& facts = facts_.emplace_back();
      for (Instruction& instruction : *block) {
        const Backlog own{objects.of(instruction), bases ? bases->of(instruction) : Footprint{},
                          may_part_lanes(instruction)};
        if (own.by_object != Footprint{} || own.apart) facts.steps.emplace_back(&instruction, own);
        facts.all.add(own);
      }
    }
    facts_.front().at_start.apart = !is_kernel(function);
    for (unsigned place = 1; place < facts_.size(); ++place) note_divergence(place);
  }

  SmallVector<Instruction*> find() {
    while (walk()) continue;
    return marked_;
  }

 private:
  struct Facts {
    SmallVector<std::pair<Instruction*, Backlog>, 4> steps;
    Backlog all;
    Backlog at_start;
    std::optional<unsigned> opening;  ///< if lanes can part between that place and this
    Backlog at_end;
  };

  void note_divergence(unsigned place) {
    const BasicBlock* block = order_.blocks()[place];
    const auto diverges = [&](const BasicBlock* each) { return divergent_.contains(each->getTerminator()); };
    Facts& facts = facts_[place];
    // Lanes that come round by different back edges meet at the header.
    const Loop* loop = order_.loops().isLoopHeader(block) ? order_.loops().getLoopFor(block) : nullptr;
    if (loop && !loop->getLoopLatch() && any_of(loop->blocks(), diverges)) {
      facts.at_start.apart = true;
      for (const BasicBlock* member : loop->blocks()) facts.at_start.add(facts_[order_.place_of(member)].all);
    }
    const unsigned opening = order_.opening_place(place);
    if (none_of(order_.blocks().slice(opening, place - opening), diverges)) return;
    facts.opening = opening;
    for (unsigned between = opening + 1; between < place; ++between) facts.at_start.add(facts_[between].all);
    facts.at_start.apart |=
        (loop ? loop->getLoopPredecessor() : block->getSinglePredecessor()) != order_.blocks()[opening];
  }

  /// Returns whether a back edge has brought something new.
  bool walk() {
    marked_.clear();
    bool changed = false;
    for (auto [place, facts] : enumerate(facts_)) {
      if (facts.opening) facts.at_start.add(facts_[*facts.opening].at_end);
      facts.at_end = pass(facts);
      for (const BasicBlock* next : successors(order_.blocks()[place])) {
        const bool grown = facts_[order_.place_of(next)].at_start.add(facts.at_end);
        changed |= grown && order_.place_of(next) <= place;
      }
    }
    return changed;
  }

  Backlog pass(const Facts& facts) {
    Backlog open = facts.at_start;
    // The block's own loads are kept apart from open.by_base, since a store may depend on them.
    SmallVector<std::pair<const Instruction*, Footprint::Objects>> loads;
    for (const auto& [instruction, own] : facts.steps) {
      const auto may_pass = [&](const auto& load) {
        return (load.second & own.by_base.writes) != 0 && !depends_on(*instruction, *load.first);
      };
      const auto may_be_moved = [&] {
        return (open.by_base.writes & own.by_base.reads) != 0 || (open.by_base.reads & own.by_base.writes) != 0 ||
               any_of(loads, may_pass);
      };
      const bool marked = !is_barrier(*instruction) &&
                          (may_overlap(*instruction, own.by_object) || (open.by_object.conflicts_with(own.by_object) &&
                                                                        (!together_ || open.apart || may_be_moved())));
      if (marked) marked_.push_back(instruction);
      if (marked || is_barrier(*instruction)) {
        open = {{}, {}, marked && open.apart};
        loads.clear();
      }
      if (isa<LoadInst>(instruction) && own.by_base.writes == 0) {
        open.by_object.add(own.by_object);
        if (together_) loads.emplace_back(instruction, own.by_base.reads);
      } else if (!is_barrier(*instruction)) {
        open.add(own);
      }
    }
    for (const Footprint::Objects read : make_second_range(loads)) open.by_base.reads |= read;
    return open;
  }

  const BlockOrder order_;
  const Branches divergent_;
  const bool together_;
  SmallVector<Facts, 0> facts_;
  SmallVector<Instruction*> marked_;
};

}  // namespace

void split_copies(Module& module, uint64_t least_bytes) {
  Footprints footprints(module);
  for (MemTransferInst* copy : all<MemTransferInst>(module)) {
    const uint64_t bytes = copy->getLengthInBytes().value_or(APInt()).getLimitedValue();
    if (bytes <= least_bytes || bytes > kMostSplitBytes || !may_overlap(*copy, footprints.of(*copy))) continue;
    IRBuilder<> builder = at_start(*copy->getFunction());
    AllocaInst* held = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
    held->setAlignment(std::max(copy->getSourceAlign().valueOrOne(), copy->getDestAlign().valueOrOne()));
    copy->setTailCall(false);  // which promises that it uses no local variable
    auto* first = cast<MemTransferInst>(copy->clone());
    first->insertBefore(copy->getIterator());
    first->setDest(held);
    copy->setSource(held);
  }
}

SmallVector<Instruction*> find_exchanges(Function& function, Footprints& footprints, Footprints* bases) {
  if (!footprints.of(function).conflicts_with(footprints.of(function))) return {};
  removeUnreachableBlocks(function);
  make_reducible(function);
  return Exchanges(function, footprints, bases).find();
}

void mark_exchanges(Module& module, LaneOrder order) {
  Footprints footprints(module);
  std::optional<Footprints> bases;
  if (order == LaneOrder::together) bases.emplace(module, Footprints::By::base);
  SmallVector<Instruction*> marked;
  for (Function& function : module) marked.append(find_exchanges(function, footprints, bases ? &*bases : nullptr));
  for (Instruction* instruction : marked) {
    IRBuilder<> builder(instruction);
    call_primitive(builder, Primitive::lock_step);
  }

  for (Function* function : functions_reaching(module, is_call_to<Primitive::lock_step>)) {
    function->setConvergent();
    function->setMemoryEffects(MemoryEffects::unknown());
  }
}

}  // namespace rukh::compiler
