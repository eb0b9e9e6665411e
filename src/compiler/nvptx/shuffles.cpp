// copy_shuffles_for_whole_warps: gives each run of shuffles a plainer copy, for when all 32 lanes are there.
//
// On AMD, a shuffle reads zero from a lane that is absent, so each one needs its source's number, a test and a choice.
// In the copy none is absent. And where the source depends on the lane alone, as in a reduction or a scan, the
// instruction may be able to find it by itself:
//
//   %source = lane + 4 < 32 ? lane + 4 : lane               if activemask == ~0:
//   %moved = shfl.idx(activemask, %v, %source)       =>       %w = shfl.down(~0, %v, 4)
//   %w = activemask has %source ? %moved : 0                else:
//   ...                                                       as before
//
// compute_wave_masks follows, and makes `activemask` the lanes that AMD's hardware would bring.

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

// A copy earns its test and its code only if the shuffles are several, and close together.
constexpr size_t kLeastShuffles = 3;
constexpr unsigned kLongestGap = 64;

Intrinsic::ID intrinsic_of(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// Null unless it depends on the lane alone.
Constant* value_in_lane(Value* value, unsigned lane, unsigned depth = 10) {
  auto* step = dyn_cast<Instruction>(value);
  if (intrinsic_of(value) == Intrinsic::nvvm_read_ptx_sreg_laneid || (step && is_call_to<Primitive::lane>(*step)))
    return ConstantInt::get(value->getType(), lane);
  if (!step || isa<PHINode>(step) || step->mayReadOrWriteMemory() || depth == 0) return dyn_cast<Constant>(value);
  SmallVector<Constant*, 4> operands;
  for (Value* operand : step->operand_values()) {
    if (!operands.emplace_back(value_in_lane(operand, lane, depth - 1))) return nullptr;
  }
  return ConstantFoldInstOperands(step, operands, step->getDataLayout());
}

/// Shuffles of one block, and the instructions from the first one's mask to the last one's choice.
struct ShuffleRun {
  Instruction* first = nullptr;
  Instruction* last = nullptr;
  size_t shuffles = 0;
};

SmallVector<ShuffleRun> runs_in(BasicBlock& block) {
  SmallVector<ShuffleRun> runs(1);
  unsigned gap = 0;
  for (Instruction& step : block) {
    const bool stays_single =
        is_barrier(step) || isa<AllocaInst>(step) || (isa<CallInst>(step) && !isa<IntrinsicInst>(step));
    if (runs.back().first && (stays_single || ++gap > kLongestGap)) runs.emplace_back();
    ShuffleRun& run = runs.back();
    const auto is_shuffle = [](const Value* value) { return intrinsic_of(value) == Intrinsic::nvvm_shfl_sync_idx_i32; };
    if (intrinsic_of(&step) == Intrinsic::nvvm_activemask && any_of(step.users(), is_shuffle)) {
      if (run.shuffles++ == 0) run.first = &step;
      gap = 0;
    }
    if (is_shuffle(&step) || (isa<SelectInst>(step) && any_of(step.operand_values(), is_shuffle))) run.last = &step;
  }
  erase_if(runs, [](const ShuffleRun& run) { return run.shuffles < kLeastShuffles || !run.last; });
  return runs;
}

/// Lets a block that seldom runs compute its own functions of the lane, so that they hold no registers outside it.
void recompute_in(BasicBlock& block, Instruction& user, DenseMap<Value*, Instruction*>& copies) {
  for (Use& operand : user.operands()) {
    auto* step = dyn_cast<Instruction>(operand);
    if (!step || step->getParent() == &block || !value_in_lane(step, 0)) continue;
    if (!copies.contains(step)) {
      Instruction* copy = copies[step] = step->clone();
      copy->insertBefore(user.getIterator());
      recompute_in(block, *copy, copies);
    }
    operand.set(copies[step]);
  }
}

void copy_for_whole_warps(const ShuffleRun& run) {
  BasicBlock* before = run.first->getParent();
  BasicBlock* general = before->splitBasicBlock(run.first);
  BasicBlock* after = general->splitBasicBlock(run.last->getNextNode());
  ValueToValueMapTy copies;
  BasicBlock* whole = CloneBasicBlock(general, copies, "", before->getParent());
  whole->moveAfter(before);
  remapInstructionsInBlocks(whole, copies);
  for (Instruction& step : *general) {
    if (!step.isUsedOutsideOfBlock(general)) continue;
    PHINode* either = PHINode::Create(step.getType(), 2, "", after->begin());
    step.replaceUsesOutsideBlock(either, general);
    either->addIncoming(&step, general);
    either->addIncoming(copies[&step], whole);
  }

  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  Value* all_lanes = builder.getInt32(~0U);
  builder.CreateCondBr(builder.CreateICmpEQ(builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}), all_lanes), whole,
                       general, MDBuilder(builder.getContext()).createLikelyBranchWeights());
  for (Instruction& step : make_early_inc_range(*whole)) {
    if (intrinsic_of(&step) == Intrinsic::nvvm_shfl_sync_idx_i32)
      use_own_mode(cast<CallInst>(step), values_in_lanes(step.getOperand(2), kWarpLanes));
    if (intrinsic_of(&step) == Intrinsic::nvvm_activemask) replace(step, all_lanes);
  }
  SimplifyInstructionsInBlock(whole);
  DenseMap<Value*, Instruction*> recomputed;
  for (Instruction& step : *general) recompute_in(*general, step, recomputed);
}

}  // namespace

SmallVector<unsigned> values_in_lanes(Value* value, unsigned lanes) {
  SmallVector<unsigned> values;
  for (const unsigned lane : seq(lanes)) {
    const auto* known = dyn_cast_or_null<ConstantInt>(value_in_lane(value, lane));
    if (!known) return {};
    values.push_back(known->getZExtValue());
  }
  return values;
}

void use_own_mode(CallInst& shuffle, ArrayRef<unsigned> sources) {
  if (sources.empty()) return;
  // The last operand has the bits that tell groups of lanes apart, and the lane that bounds a group.
  const auto use_if = [&](Intrinsic::ID mode, unsigned distance, unsigned bounds, auto source_of) {
    if (!all_of(seq(kWarpLanes), [&](unsigned lane) { return sources[lane] == source_of(lane); })) return;
    IRBuilder<> builder(&shuffle);
    shuffle.setCalledFunction(Intrinsic::getOrInsertDeclaration(shuffle.getModule(), mode));
    shuffle.setArgOperand(2, builder.getInt32(distance));
    shuffle.setArgOperand(3, builder.getInt32(bounds));
  };
  const unsigned ahead = sources.front();
  const unsigned behind = kWarpLanes - 1 - sources.back();
  for (unsigned width = 2; width <= kWarpLanes; width *= 2) {
    const unsigned groups = (kWarpLanes - width) << 8;
    use_if(Intrinsic::nvvm_shfl_sync_down_i32, ahead, groups | 31,
           [&](unsigned lane) { return lane % width + ahead < width ? lane + ahead : lane; });
    use_if(Intrinsic::nvvm_shfl_sync_up_i32, behind, groups,
           [&](unsigned lane) { return lane % width >= behind ? lane - behind : lane; });
  }
  use_if(Intrinsic::nvvm_shfl_sync_bfly_i32, ahead, 31, [&](unsigned lane) { return lane ^ ahead; });
}

void copy_shuffles_for_whole_warps(Module& module) {
  SmallVector<ShuffleRun> runs;
  for (Function& function : module) {
    for (BasicBlock& block : function) runs.append(runs_in(block));
  }
  for_each(runs, copy_for_whole_warps);
}

}  // namespace rukh::compiler
