// for_each_wait: finds the loops that may be waiting for another thread.
//
// A wait can take any form, so this looks for the loops that are none. Those are the loops whose end no read
// decides, the retries of a compare-and-swap, and the loops that count their way through memory. Any other may wait.

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

const Value* strip_conversions(const Value* value) {
  while (isa<BitCastInst, ExtractValueInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

/// Calls `visit` for each test that is enough to give `condition` that value, with the value that the test then has.
void for_each_cause(const Value* condition, bool value, function_ref<void(const Value*, bool)> visit) {
  using namespace PatternMatch;
  const Value* first = nullptr;
  const Value* second = nullptr;
  if (match(condition, m_Not(m_Value(first)))) return for_each_cause(first, !value, visit);
  if (value ? !match(condition, m_LogicalOr(m_Value(first), m_Value(second)))
            : !match(condition, m_LogicalAnd(m_Value(first), m_Value(second))))
    return visit(condition, value);
  for_each_cause(first, value, visit);
  for_each_cause(second, value, visit);
}

/// Whether the test has that value if the exchange succeeds.
bool tests_success(const Value* test, bool value, const AtomicCmpXchgInst& exchange) {
  if (strip_conversions(test) == &exchange) return value;
  const auto* comparison = dyn_cast<CmpInst>(test);
  const auto has = [&](const Value* wanted) {
    return any_of(comparison->operand_values(), [&](const Value* side) { return strip_conversions(side) == wanted; });
  };
  if (!comparison || !comparison->isEquality()) return false;
  const bool equal = is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ}, comparison->getPredicate());
  return equal == value && has(&exchange) && has(strip_conversions(exchange.getCompareOperand()));
}

/// A compare-and-swap that expects what the last attempt found fails only when another thread has made progress. So a
/// loop that ends with its success waits for nobody.
bool is_lock_free_retry(const Instruction& instruction, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!exchange) return false;
  const auto* phi = dyn_cast<PHINode>(strip_conversions(exchange->getCompareOperand()));
  const auto is_found = [&](const Value* next) { return strip_conversions(next) == exchange; };
  const auto ends_on_success = [&](const BasicBlock* block) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !loop.isLoopExiting(block)) return false;
    bool ends = false;
    for_each_cause(branch->getCondition(), !loop.contains(branch->getSuccessor(0)),
                   [&](const Value* test, bool value) { ends |= tests_success(test, value, *exchange); });
    return ends;
  };
  return phi && phi->getParent() == loop.getHeader() && any_of(phi->incoming_values(), is_found) &&
         any_of(loop.blocks(), ends_on_success);
}

/// The value without its conversions, and without what is added to it from outside the loop.
const Value* strip_steps(const Value* value, const Loop& loop) {
  for (const Instruction* step; (step = dyn_cast<Instruction>(value)) && loop.contains(step);
       value = step->getOperand(0)) {
    const auto is_fixed = [&](const Value* operand) { return loop.isLoopInvariant(operand); };
    const bool adds =
        step->getOpcode() == Instruction::Add || step->getOpcode() == Instruction::Sub || isa<GetElementPtrInst>(step);
    if (step->getOpcode() == Instruction::Add && is_fixed(step->getOperand(0)))
      return strip_steps(step->getOperand(1), loop);
    if (!isa<SExtInst, ZExtInst>(step) && !(adds && all_of(drop_begin(step->operand_values()), is_fixed))) break;
  }
  return value;
}

bool is_counter(const Value* value, const Loop& loop) {
  const auto* phi = dyn_cast<PHINode>(strip_steps(value, loop));
  if (!phi || phi->getParent() != loop.getHeader() || !loop.getLoopLatch()) return false;
  const Value* next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  return next != phi && strip_steps(next, loop) == phi;
}

class WaitFinder {
 public:
  WaitFinder(const Loop& loop, const DominatorTree& dominators, Footprints& footprints, const FunctionSet& observers)
      : loop_(loop), footprints_(footprints), observers_(observers) {
    for (const BasicBlock* block : loop.blocks()) {
      append_range(body_, make_pointer_range(*block));
      if (!loop.isLoopExiting(block)) continue;
      const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (branch && loop.getLoopLatch() && dominators.dominates(block, loop.getLoopLatch())) {
        for_each_cause(branch->getCondition(), !loop.contains(branch->getSuccessor(0)),
                       [&](const Value* test, bool) { add_exit(test); });
      } else {
        others_.push_back(block->getTerminator());
      }
    }
  }

  std::optional<Wait> find() {
    if (bounds_.empty() && others_.empty()) return Wait{loop_, true, {}};
    const auto is_observer = [&](const Instruction* read) {
      return observes_others(*read) || observers_.contains(callee(*read));
    };
    if (auto reads = reads_behind(to_vector(concat<const Value*>(bounds_, others_))); any_of(reads, is_observer))
      return Wait{loop_, true, std::move(reads)};
    SmallVector<const Instruction*> reads = reads_behind(others_);
    const auto may_repeat = [&](const Instruction* read) {
      return !isa<LoadInst>(read) || !moves_on(getLoadStorePointerOperand(read));
    };
    if (!reads.empty() && any_of(body_, is_observer)) return Wait{loop_, true, std::move(reads)};
    // A loop may also pass the time, or look again and again, for a set number of rounds.
    const auto lingers = [&](const Instruction* instruction) {
      const auto* load = dyn_cast<LoadInst>(instruction);
      return load ? observes_others(*load) && loop_.isLoopInvariant(load->getPointerOperand())
                  : primitive_of(*instruction) == Primitive::sleep;
    };
    if (none_of(reads, may_repeat) && none_of(body_, lingers)) return std::nullopt;
    return Wait{loop_, false, std::move(reads)};
  }

 private:
  void add_exit(const Value* condition) {
    const auto* test = dyn_cast<ICmpInst>(condition);
    const auto counts = [&](unsigned side) {
      return is_counter(test->getOperand(side), loop_) &&
             (test->isRelational() || loop_.isLoopInvariant(test->getOperand(1 - side)));
    };
    (test && (counts(0) || counts(1)) ? bounds_ : others_).push_back(condition);
  }

  /// Whether the address follows a counter, directly or through a table, and never comes round again.
  bool moves_on(const Value* address, unsigned depth = 8) const {
    using namespace PatternMatch;
    if (is_counter(address, loop_)) return true;
    const auto* step = dyn_cast<Instruction>(address);
    if (!step || !loop_.contains(step) || depth == 0 || isa<PHINode, CallInst>(step)) return false;
    const bool keeps_apart = isa<GetElementPtrInst, SExtInst, ZExtInst, LoadInst>(step) ||
                             match(step, m_AddLike(m_Value(), m_Value())) ||
                             is_contained({Instruction::Sub, Instruction::Mul, Instruction::Shl}, step->getOpcode());
    if (bounds_.empty() ? !keeps_apart : !keeps_apart && !isa<BinaryOperator, CastInst, SelectInst>(step)) return false;
    return any_of(step->operand_values(), [&](const Value* operand) { return moves_on(operand, depth - 1); });
  }

  bool is_read(const Instruction& instruction) {
    if (primitive_of(instruction) == Primitive::clock) return true;
    return !isa<FenceInst>(instruction) && !is_barrier(instruction) && footprints_.of(instruction).reads != 0 &&
           (callee(instruction) || !instruction.use_empty()) && !is_lock_free_retry(instruction, loop_);
  }

  bool reads_own_memory(const Instruction& instruction) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) return footprints_.is_private(load->getPointerOperand());
    return callee(instruction) && !callee(instruction)->isDeclaration() && instruction.mayReadFromMemory();
  }

  /// The reads in the loop that these values depend on, through operands, branches or the thread's own memory.
  SmallVector<const Instruction*> reads_behind(ArrayRef<const Value*> values) {
    SmallSetVector<const Instruction*, 16> slice;
    const auto add = [&](const Value* value) {
      const auto* instruction = dyn_cast<Instruction>(value);
      if (instruction && loop_.contains(instruction)) slice.insert(instruction);
    };
    for_each(values, add);
    bool has_branches = false;
    for (size_t i = 0; i < slice.size() && slice.size() < body_.size(); ++i) {
      const Instruction& instruction = *slice[i];
      for_each(instruction.operand_values(), add);
      if (reads_own_memory(instruction)) slice.insert_range(body_);
      const bool merges = isa<PHINode>(instruction) && instruction.getParent() != loop_.getHeader();
      const bool controlled =
          merges || instruction.isTerminator() || (isa<PHINode>(instruction) && !loop_.getLoopLatch());
      if (!controlled || std::exchange(has_branches, true)) continue;
      for (const BasicBlock* block : loop_.blocks()) add(block->getTerminator());
    }
    return to_vector(make_filter_range(slice, [&](const Instruction* member) { return is_read(*member); }));
  }

  const Loop& loop_;
  Footprints& footprints_;
  const FunctionSet& observers_;
  SmallVector<const Instruction*> body_;
  SmallVector<const Value*> bounds_;  ///< the exits' comparisons of a counter, which every iteration makes
  SmallVector<const Value*> others_;
};

}  // namespace

void for_each_wait(Module& module, function_ref<void(const Wait&)> visit) {
  SmallVector<Function*> looping;
  for (Function& function : module) {
    if (has_cycle(function)) make_reducible(*looping.emplace_back(&function));
  }
  Footprints footprints(module);
  const FunctionSet observers = functions_reaching(module, observes_others);
  for (Function* function : looping) {
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      if (const std::optional<Wait> wait = WaitFinder(*loop, dominators, footprints, observers).find()) visit(*wait);
    }
  }
}

}  // namespace rukh::compiler
