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
// of s[t - 1] above a store to s[t]. AMD's does not do that to the programs that rely on it. Lanes that come back from
// different ways need not be together, and then one may overtake another. If all those ways end in one block, and
// nothing on them can wait, one mark at that *join* brings them together again, and it is set if an access needs that.
// Otherwise only a barrier is sure to: at a mark they may meet and stay apart.
//
// split_copies first sends a copy through a local variable, if one lane may write what another is still to read.

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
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

/// Whether the lanes that run it may let the others of their wave go ahead, as they must if they are waiting for those.
bool may_give_way(const Instruction& instruction) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    return is_barrier(*call) || is_contained({Intrinsic::nvvm_nanosleep, Intrinsic::nvvm_read_ptx_sreg_clock64,
                                              Intrinsic::nvvm_read_ptx_sreg_globaltimer},
                                             call->getIntrinsicID());
  }
  return observes_others(instruction) || instruction.isVolatile() ||
         (isa<LoadInst, StoreInst>(instruction) && instruction.isAtomic());
}

/// Threads tell each other nothing by such a sum, so it need keep its place only among the accesses to its own object.
bool is_unread_float_sum(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && update->getOperation() == AtomicRMWInst::FAdd &&
         update->getOrdering() == AtomicOrdering::Monotonic;
}

/// Whether `user` cannot run before `source`, since it needs its value.
bool depends_on(const Instruction& user, const Instruction& source, unsigned depth = 6) {
  return any_of(user.operand_values(), [&](const Value* operand) {
    const auto* step = dyn_cast<Instruction>(operand);
    return step == &source || (isa_and_nonnull<BinaryOperator, CastInst, IntrinsicInst, ExtractElementInst>(step) &&
                               depth != 0 && depends_on(*step, source, depth - 1));
  });
}

/// A footprint, with unread sums of floats set apart if the lanes run together.
struct Touched {
  Footprint plain = {};
  Footprint::Objects summed = 0;

  bool conflicts_with(const Touched& other) const {
    return plain.conflicts_with(other.plain) || sums_into(other.plain) || other.sums_into(plain);
  }
  bool sums_into(const Footprint& other) const { return (summed & (other.reads | other.writes)) != 0; }

  /// Returns whether that added anything.
  bool add(const Touched& other) {
    const bool more_sums = std::exchange(summed, summed | other.summed) != summed;
    return plain.add(other.plain) || more_sums;
  }
};

using Places = SparseBitVector<>;

/// What has been done since the last mark, and where the lanes are.
struct Backlog {
  Touched touched = {};
  Footprint by_base = {};
  Touched loose = {};     ///< the part that some lanes may have done, and others not yet
  bool apart = false;     ///< only a barrier would bring the lanes together
  Places crossings = {};  ///< where just some ways have met; the lanes are apart until the join of them all
  Places joins = {};      ///< where marks would bring them together

  bool stays_apart() const { return apart || !crossings.empty(); }
  Backlog after_mark() const { return {.apart = apart, .crossings = crossings, .joins = joins}; }

  /// Returns whether that added anything.
  bool add(const Backlog& other) {
    const bool grown[] = {touched.add(other.touched), by_base.add(other.by_base),   loose.add(other.loose),
                          other.apart && !apart,      crossings |= other.crossings, joins |= other.joins};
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
        Backlog own{{objects.of(instruction)}, bases ? bases->of(instruction) : Footprint{}};
        if (together_ && is_unread_float_sum(instruction)) {
          const Value* address = cast<AtomicRMWInst>(instruction).getPointerOperand();
          own = {{.summed = objects.behind(address)}, {.writes = bases->behind(address)}};
        }
        own.loose = own.touched;
        own.apart = may_part_lanes(instruction);
        if (own.touched.plain != Footprint{} || own.apart) facts.steps.emplace_back(&instruction, own);
        facts.gives_way |= may_give_way(instruction);
        facts.all.add(own);
      }
    }
    facts_.front().at_first.apart = !is_kernel(function) || !together_;
    for (unsigned place = 1; place < facts_.size(); ++place) note_divergence(place);
  }

  SmallVector<Instruction*> find() {
    settle();
    if (together_) move_marks_out_of_loops();
    return marked_;
  }

 private:
  struct Facts {
    SmallVector<std::pair<Instruction*, Backlog>, 4> steps;
    Backlog all;
    Backlog at_first;  ///< what is known of its start before any walk
    Backlog at_start;
    std::optional<unsigned> opening;  ///< if lanes can part between that place and this
    Backlog at_end;
    bool gives_way = false;
    bool is_join = false;
    bool ends_with_mark = false;
  };

  /// Whether all the ways from `opening` lead to `place`, or straight out of the function.
  bool gathers(unsigned opening, unsigned place) const {
    const auto stays = [&](const BasicBlock* next) {
      const unsigned to = order_.place_of(next);
      return (to > opening && to <= place) || is_dead_end(*next) ||
             isa<ReturnInst>(&*next->getFirstNonPHIOrDbgOrLifetime());
    };
    return all_of(seq(opening, place), [&](unsigned each) { return all_of(successors(order_.blocks()[each]), stays); });
  }

  void note_divergence(unsigned place) {
    const BasicBlock* block = order_.blocks()[place];
    const auto diverges = [&](const BasicBlock* each) { return divergent_.contains(each->getTerminator()); };
    Facts& facts = facts_[place];
    // Lanes that come round by different back edges meet at the header.
    const Loop* loop = order_.loops().isLoopHeader(block) ? order_.loops().getLoopFor(block) : nullptr;
    if (loop && !loop->getLoopLatch() && any_of(loop->blocks(), diverges)) {
      facts.at_first.apart = true;
      for (const BasicBlock* member : loop->blocks()) facts.at_first.add(facts_[order_.place_of(member)].all);
    }
    const unsigned opening = order_.opening_place(place);
    if (none_of(order_.blocks().slice(opening, place - opening), diverges)) return;
    facts.opening = opening;
    for (unsigned between = opening + 1; between < place; ++between) facts.at_first.add(facts_[between].all);
    if ((loop ? loop->getLoopPredecessor() : block->getSinglePredecessor()) == order_.blocks()[opening]) return;
    if (!together_ || loop || any_of(seq(opening + 1, place), [&](unsigned each) { return facts_[each].gives_way; })) {
      facts.at_first.apart = true;
    } else if (gathers(opening, place)) {
      facts.is_join = true;
      // The branches on the way to it have no bearing on the blocks beyond.
      for (const BasicBlock* closed : order_.blocks().slice(opening, place - opening))
        divergent_.erase(closed->getTerminator());
    } else {
      facts.at_first.crossings.set(place);
    }
  }

  /// A mark at a join may make others needless, so the walks then start afresh.
  void settle() {
    marked_joins_.clear();
    do {
      for (Facts& facts : facts_) facts.at_start = facts.at_first;
      while (walk()) continue;
      marked_joins_ |= needed_joins_;
    } while (!needed_joins_.empty());
  }

  /// Tries a mark before each loop that has some, and keeps it if the loop then has fewer.
  void move_marks_out_of_loops() {
    const auto marks_in = [&](const Loop* loop) {
      return count_if(marked_,
                      [&](const Instruction* mark) { return order_.loops().getLoopFor(mark->getParent()) == loop; });
    };
    const auto before = [&](const Loop* loop) -> Facts& { return facts_[order_.place_of(loop->getLoopPredecessor())]; };
    SmallVector<std::pair<const Loop*, ptrdiff_t>> tried;
    for (const Loop* loop : order_.loops().getLoopsInPreorder()) {
      if (!loop->getLoopPredecessor() || marks_in(loop) == 0) continue;
      tried.emplace_back(loop, marks_in(loop));
      before(loop).ends_with_mark = true;
    }
    if (tried.empty()) return;
    settle();
    for (const auto [loop, marks] : tried) before(loop).ends_with_mark = marks_in(loop) < marks;
    settle();
  }

  /// Returns whether a back edge has brought something new.
  bool walk() {
    marked_.clear();
    needed_joins_.clear();
    bool changed = false;
    for (auto [place, facts] : enumerate(facts_)) {
      if (facts.opening) facts.at_start.add(facts_[*facts.opening].at_end);
      facts.at_end = pass(place);
      for (const BasicBlock* next : successors(order_.blocks()[place])) {
        const bool grown = facts_[order_.place_of(next)].at_start.add(facts.at_end);
        changed |= grown && order_.place_of(next) <= place;
      }
    }
    return changed;
  }

  Backlog pass(unsigned place) {
    const Facts& facts = facts_[place];
    Backlog open = facts.at_start;
    if (facts.is_join) {
      for (const unsigned between : seq(*facts.opening + 1, place)) open.crossings.reset(between);
      open.joins.clear();
      if (marked_joins_.test(place)) {
        marked_.push_back(&*order_.blocks()[place]->getFirstInsertionPt());
        open = open.after_mark();
      } else {
        open.joins.set(place);
      }
    }
    // The block's own loads are kept apart from open.by_base, since a store may depend on them.
    SmallVector<std::pair<const Instruction*, Footprint::Objects>> loads;
    for (const auto& [instruction, own] : facts.steps) {
      const auto may_pass = [&](const auto& load) {
        return (load.second & own.by_base.writes) != 0 && !depends_on(*instruction, *load.first) &&
               getLoadStorePointerOperand(instruction) != getLoadStorePointerOperand(load.first);
      };
      const auto may_be_moved = [&] {
        return (open.by_base.writes & own.by_base.reads) != 0 || (open.by_base.reads & own.by_base.writes) != 0 ||
               any_of(loads, may_pass);
      };
      if (is_barrier(*instruction)) {
        open = {.apart = !together_};
        loads.clear();
        continue;
      }
      const bool may_overtake = open.loose.conflicts_with(own.touched);
      if (may_overlap(*instruction, own.touched.plain) || (may_overtake && open.stays_apart()) ||
          (open.touched.conflicts_with(own.touched) && may_be_moved())) {
        marked_.push_back(instruction);
        open = open.after_mark();
        loads.clear();
      } else if (may_overtake) {
        needed_joins_ |= open.joins;
      }
      open.apart |= own.apart;
      open.touched.add(own.touched);
      if (open.stays_apart() || !open.joins.empty()) open.loose.add(own.touched);
      if (!isa<LoadInst>(instruction) || own.by_base.writes != 0) {
        open.by_base.add(own.by_base);
      } else if (together_) {
        loads.emplace_back(instruction, own.by_base.reads);
      }
    }
    if (facts.ends_with_mark) {
      marked_.push_back(order_.blocks()[place]->getTerminator());
      return open.after_mark();
    }
    for (const Footprint::Objects read : make_second_range(loads)) open.by_base.reads |= read;
    return open;
  }

  const BlockOrder order_;
  Branches divergent_;
  const bool together_;
  SmallVector<Facts, 0> facts_;
  SmallVector<Instruction*> marked_;
  Places marked_joins_;
  Places needed_joins_;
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
