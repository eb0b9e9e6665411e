// hoist_divisions: takes the integer divisions that do not change out of their loops, above all out of the loop over
// strands, with what is computed from them.
//
// LLVM leaves any that a round might skip, since it could trap. Here it gets a divisor with which it cannot.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {
namespace {

bool divides(const Instruction& step) { return step.isIntDivRem() && step.getType()->isIntegerTy(); }

void hoist_division(Instruction& division, BasicBlock& preheader) {
  division.moveBefore(preheader.getTerminator()->getIterator());
  division.dropPoisonGeneratingFlags();
  division.dropLocation();
  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Value* dividend = builder.CreateFreeze(division.getOperand(0));
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* traps = builder.CreateIsNull(divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())) {
    Value* least = builder.CreateICmpEQ(dividend, builder.getInt(APInt::getSignedMinValue(type->getIntegerBitWidth())));
    traps = builder.CreateOr(traps,
                             builder.CreateAnd(least, builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  division.setOperand(0, dividend);
  division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

void hoist_divisions_from(Loop& loop, const LoopInfo& loops) {
  SmallPtrSet<const Value*, 16> hoisted;
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  for (BasicBlock* block : blocks) {
    for (Instruction& step : make_early_inc_range(*block)) {
      const bool follows = any_of(step.operand_values(), [&](const Value* v) { return hoisted.contains(v); });
      if ((!divides(step) && !follows) || !loop.hasLoopInvariantOperands(&step)) continue;
      bool changed = false;
      if (divides(step)) hoist_division(step, *loop.getLoopPreheader());
      if (loop.makeLoopInvariant(&step, changed)) hoisted.insert(&step);
    }
  }
}

}  // namespace

void hoist_divisions(Module& module) {
  for (Function& function : module) {
    if (none_of(instructions(function), divides)) continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop* loop : loops.getLoopsInPreorder()) {
      const auto holds_one = [&](const BasicBlock* block) {
        return any_of(*block, [&](const Instruction& i) { return divides(i) && loop->hasLoopInvariantOperands(&i); });
      };
      if (any_of(loop->blocks(), holds_one) &&
          (loop->getLoopPreheader() || InsertPreheaderForLoop(loop, &dominators, &loops, nullptr, false)))
        hoist_divisions_from(*loop, loops);
    }
  }
}

}  // namespace rukh::compiler
