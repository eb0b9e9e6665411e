// keep_rolled: overrules `#pragma unroll` for a loop that would grow long.
//
// A GPU unrolls to hide latency and to keep arrays in its hundreds of registers. In vector code each value takes up to
// four of sixteen registers, so such arrays end up on the stack either way, and each round already has work enough.
// LLVM asks about inner loops first. So those are unrolled, and the loop that would multiply them stays a loop.

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {
namespace {

constexpr uint64_t kLengthOfAccess = 6;

/// Unrolling makes an access to a private array vanish.
uint64_t length_of_access(const Value* pointer) {
  return isa<AllocaInst>(getUnderlyingObject(pointer)) ? 0 : kLengthOfAccess;
}

/// About how many instructions of vector code it becomes.
uint64_t unrolled_length(const Instruction& instruction) {
  if (isa<GetElementPtrInst, PHINode, BranchInst>(instruction) || instruction.isLifetimeStartOrEnd()) return 0;
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) return length_of_access(pointer);
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction))
    return length_of_access(copy->getSource()) + length_of_access(copy->getDest());
  return isa<CallInst, AtomicRMWInst>(instruction) && !isa<IntrinsicInst>(instruction) ? kLengthOfAccess : 1;
}

bool counts_rounds(PHINode& phi, ScalarEvolution& evolution) {
  const auto* series =
      evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
  return series && all_of(series->operands(), IsaPred<SCEVConstant>);
}

}  // namespace

void keep_rolled(Loop& loop, LoopInfo& loops, ScalarEvolution& evolution, uint64_t longest) {
  SmallPtrSet<const Value*, 16> constants;  // in each round
  const auto is_constant = [&](const Value* value) { return isa<Constant>(value) || constants.contains(value); };
  uint64_t length = 0;
  bool folds_calls = false;
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      const bool folds = block == loop.getHeader() && isa<PHINode>(instruction)
                             ? counts_rounds(cast<PHINode>(instruction), evolution)
                             : !instruction.mayReadOrWriteMemory() && all_of(instruction.operand_values(), is_constant);
      // A call without arguments asks for a coordinate.
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (folds && !(call && (call->arg_empty() || call->isConvergent()))) {
        constants.insert(&instruction);
        folds_calls |= call && call->getType()->isFloatingPointTy();
      } else {
        length += unrolled_length(instruction);
      }
    }
  }
  if (folds_calls) longest *= 4;  // such as the twiddle factors of an FFT

  // A bound that is far off comes from the counter's type. Inlining may yet bring a better one.
  constexpr unsigned kMostRounds = 1024;
  const unsigned known = evolution.getSmallConstantTripCount(&loop);
  const unsigned rounds = known != 0 ? known : evolution.getSmallConstantMaxTripCount(&loop);
  if (rounds > 1 && (known != 0 || rounds <= kMostRounds) && rounds * length > longest) loop.setLoopAlreadyUnrolled();
}

}  // namespace rukh::compiler
