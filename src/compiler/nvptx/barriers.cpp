// bring_warps_to_barriers: makes all lanes of a warp come to each barrier that any of them comes to.
//
// AMD's barrier counts waves, so lanes that skip one simply stay with their wave. NVIDIA's counts threads: those lanes
// would pair up with the wrong barrier, or hang. So where a divergent branch decides on a barrier, the whole warp goes
// through the function's blocks in AMD's order, and each lane only notes where it wants to be:
//
//         br %c, wait, join                 next = %c ? wait : join
//   wait: bar.sync                 =>       if any lane's next is wait: bar.sync; if next is wait: next = join
//   join: ...                               if next is join: ...
//
// The order is cut into segments at each barrier, and at both ends of each loop that holds one. Branches within a
// segment stay as they are. A call that leads to a barrier counts as one, and tells its callee which lanes are idle.
//
// A barrier does not count threads that have exited, so a branch by which lanes only leave the kernel is no reason.

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {
namespace {

/// Leaves all values in memory, so that edges can be moved freely, and each wait in a block of its own.
Function& prepare(Function& function, InstructionTest waits) {
  simplify_control_flow(function);
  BasicBlock& entry = function.getEntryBlock();
  hoist_allocas(function);
  for (Instruction* instruction : all(function)) {
    if (!waits(*instruction)) continue;
    instruction->getParent()->splitBasicBlock(instruction);
    instruction->getParent()->splitBasicBlock(instruction->getNextNode());
  }
  const SmallPtrSet<AllocaInst*, 8> own(from_range, all<AllocaInst>(function));
  run_llvm_passes(function, "reg2mem");
  for (AllocaInst* variable : all<AllocaInst>(function)) {
    if (!own.contains(variable)) variable->setName("demoted");
  }
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  return function;
}

class WholeWarpWalk {
 public:
  WholeWarpWalk(Function& function, InstructionTest waits)
      : function_(prepare(function, waits)), order_(function), builder_(function.getEntryBlock().getTerminator()) {
    for (BasicBlock* block : order_.blocks()) {
      const auto wait = find_if(*block, waits);
      if (wait == block->end()) continue;
      waits_[block] = cast<CallInst>(&*wait);
      for (const Loop* loop = order_.loops().getLoopFor(block); loop; loop = loop->getParentLoop()) loops_.insert(loop);
    }
  }

  /// `active` is null if all lanes are.
  void form(Value* active) {
    next_ = builder_.CreateAlloca(builder_.getInt32Ty());
    if (!function_.getReturnType()->isVoidTy()) result_ = builder_.CreateAlloca(function_.getReturnType());
    builder_.CreateStore(builder_.CreateSelect(active ? active : builder_.getTrue(), builder_.getInt32(1), done()),
                         next_);
    cut_into_segments();
    forget_values_of_last_iteration();
    segments_.front().entries.insert(order_.blocks()[1]);
    function_.getEntryBlock().getTerminator()->setSuccessor(0, segments_.front().start);
    for (BasicBlock* block : drop_begin(order_.blocks())) lead_out(*block);
    for (const Segment& segment : drop_end(segments_)) write_start(segment);
    builder_.SetInsertPoint(segments_.back().start);
    result_ ? builder_.CreateRet(builder_.CreateLoad(function_.getReturnType(), result_)) : builder_.CreateRetVoid();
    run_llvm_passes(function_, "mem2reg,instsimplify");
  }

 private:
  /// The whole warp comes to its start and to its end.
  struct Segment {
    BasicBlock* start;
    BasicBlock* end = nullptr;
    SmallSetVector<BasicBlock*, 2> entries;
  };

  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "segment", &function_); }
  ConstantInt* place_of(const BasicBlock* block) { return builder_.getInt32(order_.place_of(block)); }
  ConstantInt* done() { return builder_.getInt32(order_.blocks().size()); }
  Value* next() { return builder_.CreateLoad(builder_.getInt32Ty(), next_); }
  Value* wants(const BasicBlock* block) { return builder_.CreateICmpEQ(next(), place_of(block)); }
  Value* any_lane(Value* vote) {
    return builder_.CreateIntrinsic(Intrinsic::nvvm_vote_any_sync, {builder_.getInt32(~0U), vote});
  }
  Segment& segment_of(const BasicBlock* block) { return segments_[segment_numbers_.at(block)]; }

  void cut_into_segments() {
    segments_.push_back({new_block(), nullptr, {}});
    const ArrayRef<BasicBlock*> blocks = order_.blocks();
    for (size_t place = 1; place < blocks.size(); ++place) {
      BasicBlock* block = blocks[place];
      segment_numbers_[block] = segments_.size() - 1;
      const Loop* loop = order_.loops().getLoopFor(block);
      const bool is_latch = loops_.contains(loop) && loop->getLoopLatch() == block;
      const BasicBlock* after = place + 1 < blocks.size() ? blocks[place + 1] : nullptr;
      const auto starts_loop = [&] {
        return order_.loops().isLoopHeader(after) && loops_.contains(order_.loops().getLoopFor(after));
      };
      if (after && !is_latch && !waits_.contains(block) && !waits_.contains(after) && !starts_loop()) continue;
      BasicBlock* following = new_block();
      segments_.back().end = new_block();
      builder_.SetInsertPoint(segments_.back().end);
      if (is_latch) {
        builder_.CreateCondBr(any_lane(wants(loop->getHeader())), segment_of(loop->getHeader()).start, following);
      } else {
        builder_.CreateBr(following);
      }
      segments_.push_back({following, nullptr, {}});
    }
  }

  /// Now that a block can be skipped, its values would seem to live all round their loop.
  void forget_values_of_last_iteration() {
    for (AllocaInst* variable : all<AllocaInst>(function_)) {
      if (!variable->getName().starts_with("demoted") || variable->use_empty()) continue;
      const Loop* loop = order_.loops().getLoopFor(cast<Instruction>(variable->user_back())->getParent());
      const auto inside = [&](const User* user) { return loop->contains(cast<Instruction>(user)); };
      while (loop && !(loops_.contains(loop) && all_of(variable->users(), inside))) loop = loop->getParentLoop();
      if (!loop) continue;
      builder_.SetInsertPoint(segment_of(loop->getHeader()).start);
      builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
    }
  }

  /// Sends the edges that leave the block's segment to its end.
  void lead_out(BasicBlock& block) {
    Instruction* terminator = block.getTerminator();
    const Segment& segment = segment_of(&block);
    if (auto* exit = dyn_cast<ReturnInst>(terminator)) {
      builder_.SetInsertPoint(exit);
      if (result_) builder_.CreateStore(exit->getReturnValue(), result_);
      builder_.CreateStore(done(), next_);
      builder_.CreateBr(segment.end);
      exit->eraseFromParent();
      return;
    }
    for (unsigned side = 0; side < terminator->getNumSuccessors(); ++side) {
      BasicBlock* target = terminator->getSuccessor(side);
      if (&segment_of(target) == &segment) continue;
      segment_of(target).entries.insert(target);
      builder_.SetInsertPoint(new_block());
      terminator->setSuccessor(side, builder_.GetInsertBlock());
      Value* place = place_of(target);
      builder_.CreateStore(waits_.contains(&block) ? builder_.CreateSelect(wants(&block), place, next()) : place,
                           next_);
      builder_.CreateBr(segment.end);
    }
  }

  void write_start(const Segment& segment) {
    builder_.SetInsertPoint(segment.start);
    CallInst* wait = waits_.lookup(segment.entries.front());
    if (!wait) {
      SwitchInst* choice = builder_.CreateSwitch(next(), segment.end);
      for (BasicBlock* entry : segment.entries) choice->addCase(place_of(entry), entry);
      return;
    }
    Value* active = wants(wait->getParent());
    builder_.CreateCondBr(any_lane(active), wait->getParent(), segment.end);
    if (is_barrier(*wait) && wait->getType()->isVoidTy()) return;
    // The last operand is the lane's vote in a count, or tells a callee that the lane is active.
    builder_.SetInsertPoint(wait);
    Use& last = wait->getArgOperandUse(wait->arg_size() - 1);
    last.set(builder_.CreateSelect(active, last, Constant::getNullValue(last->getType())));
  }

  Function& function_;
  const BlockOrder order_;
  IRBuilder<> builder_;
  DenseMap<const BasicBlock*, CallInst*> waits_;
  SmallPtrSet<const Loop*, 4> loops_;  ///< those that hold a wait
  SmallVector<Segment, 0> segments_;   ///< the last is empty, and returns
  DenseMap<const BasicBlock*, unsigned> segment_numbers_;
  AllocaInst* next_ = nullptr;
  AllocaInst* result_ = nullptr;
};

bool leads_to_wait(const Instruction& instruction, const FunctionSet& waiting) {
  return is_barrier(instruction) || waiting.contains(callee(instruction));
}

bool parts_only_by_exits(const Instruction* branch) {
  return count_if(successors(branch), [](const BasicBlock* next) { return !is_exit(*next); }) <= 1;
}

/// An idle lane passes and returns anything.
template <class FunctionOrCall>
void allow_any_value(FunctionOrCall& holder, unsigned parameters) {
  const AttributeMask promises = AttributeFuncs::getUBImplyingAttributes();
  holder.removeRetAttrs(promises);
  for (unsigned i = 0; i < parameters; ++i) holder.removeParamAttrs(i, promises);
}

}  // namespace

FunctionSet functions_skipping_barriers(Module& module) {
  const FunctionSet waiting = functions_reaching(module, is_barrier);
  const auto waits = [&](const Instruction& instruction) { return leads_to_wait(instruction, waiting); };
  FunctionSet skipping;
  for (Function* function : waiting) {
    if (!all_of(branches_guarding(*function, divergent_branches(*function), waits), parts_only_by_exits))
      skipping.insert(function);
  }
  return skipping;
}

void bring_warps_to_barriers(Module& module) {
  FunctionSet waiting = functions_reaching(module, is_barrier);
  const auto waits = [&](const Instruction& instruction) { return leads_to_wait(instruction, waiting); };
  FunctionSet divergent = functions_skipping_barriers(module);
  FunctionSet with_idle_lanes;
  for (size_t i = 0; i < divergent.size(); ++i) {
    for (const Instruction& instruction : instructions(*divergent[i])) {
      if (Function* called = callee(instruction); waiting.contains(called) && with_idle_lanes.insert(called))
        divergent.insert(called);
    }
  }
  SmallVector<std::pair<Function*, Value*>> walks;
  for (Function* function : divergent) {
    if (!with_idle_lanes.contains(function)) {
      walks.emplace_back(function, nullptr);
      continue;
    }
    waiting.remove(function);
    function = add_parameter(*function, [](IRBuilderBase& builder) -> Value* { return builder.getTrue(); });
    waiting.insert(function);
    allow_any_value(*function, function->arg_size());
    for (CallInst* call : calls_to(function)) allow_any_value(*call, call->arg_size());
    walks.emplace_back(function, function->getArg(function->arg_size() - 1));
  }
  for (const auto [function, active] : walks) WholeWarpWalk(*function, waits).form(active);
}

}  // namespace rukh::compiler
