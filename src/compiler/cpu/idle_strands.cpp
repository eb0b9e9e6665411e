// Most strands sit out most steps of a tree reduction, and visiting them would take longer than the sums:
//
//   __syncthreads(); if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step]; __syncthreads();
//
// A strand is idle if it passes through a region without any effect, and only along edges that each strand with a
// greater threadIdx.x would take too. The scheduler then skips the rest of the row.

#include "compiler/cpu/idle_strands.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/devicelib/cpu/plan.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/axes.hpp"

namespace rukh::compiler {
namespace {

/// Whether it is a number from 0 to 2^30 that never falls as threadIdx.x rises.
bool rises(const Value* value, unsigned depth = 4) {
  using namespace PatternMatch;
  if (is_value_of(value, Primitive::thread_x)) return true;
  if (depth == 0 || !value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() < 32) return false;
  const Value* operand = nullptr;
  const APInt* number = nullptr;
  const bool keeps_order =
      match(value, m_CombineOr(m_ZExtOrSExt(m_Value(operand)), m_Freeze(m_Value(operand)))) ||
      (match(value, m_AddLike(m_Value(operand), m_APInt(number))) && number->ult(1 << 20)) ||
      (match(value, m_Or(m_Value(operand), m_APInt(number))) && number->isMask() && number->ult(1024)) ||
      (match(value, m_Shl(m_Value(operand), m_APInt(number))) && number->ult(4));
  if (keeps_order) return rises(operand, depth - 1);
  // Only low bits are cleared, since threadIdx.x is less than 1024.
  return match(value, m_And(m_Value(operand), m_APInt(number))) && is_value_of(operand, Primitive::thread_x) &&
         number->trunc(10).isNegatedPowerOf2();
}

/// Whether a condition that has this outcome for one strand has it for all later ones.
bool lasts(const Value* condition, bool outcome, const BlockUniformity& uniformity, unsigned depth = 6) {
  using namespace PatternMatch;
  const auto is_fixed = [&](const Value* v) {
    return !isa<Instruction>(v) || !uniformity.differing.contains(cast<Instruction>(v));
  };
  if (is_fixed(condition)) return true;
  if (depth == 0) return false;
  const Value* a = nullptr;
  const Value* b = nullptr;
  if (match(condition, m_Not(m_Value(a)))) return lasts(a, !outcome, uniformity, depth - 1);
  if (match(condition, m_Freeze(m_Value(a)))) return lasts(a, outcome, uniformity, depth - 1);
  if (match(condition, m_LogicalOp(m_Value(a), m_Value(b))))
    return lasts(a, outcome, uniformity, depth - 1) && lasts(b, outcome, uniformity, depth - 1);
  CmpPredicate written;
  if (!match(condition, m_ICmp(written, m_Value(a), m_Value(b)))) return false;
  CmpInst::Predicate holds = outcome ? CmpInst::Predicate(written) : CmpInst::getInversePredicate(written);
  if (is_fixed(a)) {
    std::swap(a, b);
    holds = CmpInst::getSwappedPredicate(holds);
  }
  // A freeze of a fixed value counts as differing if it lies behind a branch on the thread.
  match(b, m_Freeze(m_Value(b)));
  return rises(a) && is_fixed(b) &&
         (ICmpInst::isGT(holds) || ICmpInst::isGE(holds) || (holds == CmpInst::ICMP_NE && match(b, m_Zero())));
}

/// All strands store the same in the carried words.
bool has_effect(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return !is_value_of(getUnderlyingObject(store->getPointerOperand()), Primitive::carried);
  return !isa<FenceInst>(instruction) && instruction.mayHaveSideEffects();
}

}  // namespace

IdleStrands::IdleStrands(Function& kernel, const BlockUniformity& uniformity) {
  for (const BasicBlock& block : kernel) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    for (const auto [side, next] : enumerate(successors(&block))) {
      if (!branch || (branch->isConditional() && !lasts(branch->getCondition(), side == 0, uniformity)))
        fickle_.insert({&block, next});
    }
  }
}

void IdleStrands::flag_returns(Function& kernel) const {
  // The blocks that an idle strand may pass, each with whether the strand is one.
  MapVector<BasicBlock*, PHINode*> idle;
  const auto enter = [&](BasicBlock* block) {
    if (!idle.contains(block) && none_of(*block, has_effect))
      idle[block] = IRBuilder<>(block, block->begin()).CreatePHI(Type::getInt32Ty(kernel.getContext()), 2, "idle");
  };
  BasicBlock* const entry = &kernel.getEntryBlock();
  for_each(successors(entry), enter);
  for (size_t i = 0; i < idle.size(); ++i) {
    BasicBlock* block = (idle.begin() + i)->first;
    for (BasicBlock* next : successors(block)) {
      if (!fickle_.contains({block, next})) enter(next);
    }
  }
  for (const auto& [block, flag] : idle) {
    IRBuilder<> builder(block->getTerminator());
    for (BasicBlock* before : predecessors(block)) {
      Value* passed = fickle_.contains({before, block}) ? nullptr : idle.lookup(before);
      flag->addIncoming(passed ? passed : builder.getInt32(before == entry ? schedule::kRestIdle : 0), before);
    }
    if (auto* exit = dyn_cast<ReturnInst>(block->getTerminator()))
      exit->setOperand(0, builder.CreateOr(flag, exit->getReturnValue()));
  }
}

}  // namespace rukh::compiler
