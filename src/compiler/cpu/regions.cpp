// cut_into_regions: makes a vector kernel resumable, so that a barrier costs a loop over strands and no stack switch.
//
//   define void @k() {                    define i32 @k(i32 %region) {
//     %x = ...                              switch %region: 0 -> %start, 1 -> %resume
//     call void @__rukh_barrier()   =>    start:  %x = ...; store %x to the frame; ret i32 (1 | kAtBarrier)
//     use %x                              resume: %x.1 = load from the frame; use %x.1; ret i32 kFinished
//
// The scheduler calls it for each strand with the region as a constant, so each region becomes a tight loop. A value
// that lives across a cut is computed again if that is cheap, or handed on once for the whole block if all strands have
// the same, and only otherwise saved in the strand's frame. Barriers need not be uniform: each strand has its own
// state.
//
// A poll is a cut too, at which a strand stays until no other has anything to do but poll.
//
// It follows plan_body. It leaves a body on fibers if a callee waits, or if a large kernel only polls.

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <map>

#include "compiler/cpu/block_uniformity.hpp"
#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/idle_strands.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/builder.hpp"

namespace rukh::compiler {
namespace {

/// In vector instructions; a scalar one counts for a quarter. A save and a restore cost about two.
constexpr unsigned kMostRecomputed = 4 * 6;
constexpr unsigned kNever = kMostRecomputed + 1;

/// Regions overlap where a barrier is conditional. Past this growth, they share one loop.
constexpr unsigned kMostGrowth = 3;

struct Cut {
  BasicBlock* suspend;
  BasicBlock* resume;
  uint32_t flag;
};

class RegionCutter {
 public:
  RegionCutter(Function& kernel, Body& body)
      : kernel_(kernel), body_(body), uniformity_(find_block_uniformity(kernel)) {}

  void run() {
    split_at_cuts();
    const IdleStrands idle(kernel_, uniformity_);
    move_variables_to_frame();
    struct Restored {
      Instruction* value;
      SmallVector<const Cut*> crossed;
      SmallVector<Value*> copies;
    };
    SmallVector<Restored, 0> restored;
    SmallVector<Instruction*> saved;
    for (Instruction* value : all(kernel_)) {
      const SmallVector<const Cut*> crossed = life_of(*value).crossed;
      if (crossed.empty()) continue;
      if (cost_to_recompute(value) != kNever || take_carried_word(*value)) {
        restored.push_back({value, crossed, {}});
      } else {
        saved.push_back(value);
      }
    }
    // Copies are made while operands are still the original instructions.
    for (auto& [value, crossed, copies] : restored) copies = restore(*value, crossed);
    find_quiet_loops();
    for (Instruction* value : saved) keep_in_frame(*value);
    rewire();
    for (const auto& [value, crossed, copies] : restored) reconnect(*value, crossed, copies);
    if (uniformity_.together && body_.layout.parts() == 1 && body_.layout.is_full()) idle.flag_returns(kernel_);

    body_.form = Form::regions;
    body_.regions = cuts_.size() + 1;
    body_.together = uniformity_.together;
    body_.loop_per_region = size_of_regions() <= kMostGrowth * kernel_.getInstructionCount();
    body_.plan.frame_bytes = alignTo(frame_bytes_, frame_alignment_);
    body_.plan.carried = carried_.size();
    body_.plan.polls = any_of(cuts_, [](const Cut& cut) { return cut.flag == schedule::kPolling; });
  }

 private:
  struct Life {
    SmallSetVector<BasicBlock*, 16> blocks;  ///< those at whose start the value is live
    SmallVector<const Cut*> crossed;
  };

  /// Strands that are apart resume at the least number first, so the numbers follow the ranks of the turns.
  void split_at_cuts() {
    std::multimap<uint64_t, CallInst*> ranked;
    for (CallInst* call : all<CallInst>(kernel_)) {
      if (is_call_to<Primitive::barrier, Primitive::poll>(*call)) ranked.emplace(0, call);
      if (is_call_to<Primitive::take_turns>(*call))
        ranked.emplace(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue(), call);
    }
    for (CallInst* call : make_second_range(ranked)) {
      const Primitive primitive = primitive_of(*call);
      BasicBlock* suspend = call->getParent()->splitBasicBlock(call, "suspend");
      BasicBlock* resume = suspend->splitBasicBlock(call->getNextNode(), "restore");
      resume->splitBasicBlock(resume->begin(), "resume");
      const uint32_t flag = primitive == Primitive::barrier ? schedule::kAtBarrier
                            : primitive == Primitive::poll  ? schedule::kPolling
                                                            : 0;
      cuts_.push_back({suspend, resume, flag});
      call->eraseFromParent();
    }
    for (const Cut& cut : cuts_) cut_at_[cut.resume] = &cut;
  }

  uint64_t allocate(uint64_t bytes, Align alignment) {
    frame_alignment_ = std::max(frame_alignment_, alignment);
    const uint64_t offset = alignTo(frame_bytes_, alignment);
    frame_bytes_ = offset + bytes;
    return offset;
  }

  static Value* in_frame(IRBuilderBase& builder, uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(call_primitive(builder, Primitive::frame), builder.getInt64(offset));
  }

  /// A variable that is a vector, such as a table of factors, never holds anything at a cut. So each region can have
  /// its own, as long as it can work out its own addresses in it.
  void move_variables_to_frame() {
    const SmallVector<AllocaInst*> moved = filter_to_vector(all<AllocaInst>(kernel_), [&](AllocaInst* variable) {
      return !variable->getAllocatedType()->isVectorTy() || must_save_address_in(*variable);
    });
    costs_.clear();
    for (AllocaInst* variable : moved) {
      IRBuilder<> builder(variable);
      replace(*variable,
              in_frame(builder, allocate(*variable->getAllocationSize(kernel_.getDataLayout()), variable->getAlign())));
    }
  }

  bool must_save_address_in(AllocaInst& variable) {
    SmallSetVector<Instruction*, 16> addresses;
    addresses.insert(&variable);
    for (size_t i = 0; i < addresses.size(); ++i) {
      Instruction* address = addresses[i];
      if (cost_to_recompute(address) == kNever && !life_of(*address).crossed.empty()) return true;
      for (User* user : address->users()) {
        if (!cast<Instruction>(user)->mayReadOrWriteMemory()) addresses.insert(cast<Instruction>(user));
      }
    }
    return false;
  }

  static BasicBlock* block_of(const Use& use) {
    auto* phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
  }

  Life life_of(Instruction& value) const {
    Life life;
    if (isa<AllocaInst>(value)) return life;
    SmallVector<BasicBlock*> work(map_range(value.uses(), block_of));
    while (!work.empty()) {
      BasicBlock* block = work.pop_back_val();
      if (block == value.getParent() || !life.blocks.insert(block)) continue;
      if (const Cut* cut = cut_at_.lookup(block)) life.crossed.push_back(cut);
      append_range(work, predecessors(block));
    }
    return life;
  }

  unsigned cost_to_recompute(Value* value, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || isa<AllocaInst>(instruction)) return 0;
    if (const auto known = costs_.find(instruction); known != costs_.end()) return known->second;
    const bool repeatable = instruction->hasMetadata(LLVMContext::MD_invariant_load) ||
                            (!isa<PHINode>(instruction) && !instruction->mayReadOrWriteMemory() &&
                             isSafeToSpeculativelyExecute(instruction));
    if (!repeatable || depth > 2 * kMostRecomputed || instruction->getOpcode() == Instruction::FDiv) return kNever;
    unsigned cost = instruction->getType()->isVectorTy() && !isa<InsertElementInst, FreezeInst>(instruction) ? 4 : 1;
    for (Value* operand : instruction->operand_values()) cost += cost_to_recompute(operand, depth + 1);
    // What is the same for the whole block is hoisted out of the loop over strands.
    if (cost < kNever && !uniformity_.differing.contains(instruction)) cost = 1;
    return costs_[instruction] = std::min(cost, kNever);
  }

  Value* recompute(Value* value, const Cut& cut) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || isa<AllocaInst>(instruction)) return value;
    if (Value* known = recomputed_.lookup({instruction, &cut})) return known;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand.set(recompute(operand.get(), cut));
    copy->insertBefore(cut.resume->getTerminator()->getIterator());
    return recomputed_[{instruction, &cut}] = copy;
  }

  /// Masks are saved with a word for each lane, which is how they are used.
  static Type* saved_type(Type* type) {
    if (!type->isVectorTy() || is_packed_element(type->getScalarType())) return type;
    return type->getWithNewBitWidth(std::max<unsigned>(32, PowerOf2Ceil(type->getScalarSizeInBits())));
  }

  Align saved_alignment(Type* type) const { return std::min(kernel_.getDataLayout().getABITypeAlign(type), Align(64)); }

  void save(IRBuilderBase& builder, Value* value, Value* address) const {
    Type* type = saved_type(value->getType());
    builder.CreateAlignedStore(type == value->getType() ? value : builder.CreateSExt(value, type), address,
                               saved_alignment(type));
  }

  Value* reload(IRBuilderBase& builder, Type* type, Value* address) const {
    Value* saved = builder.CreateAlignedLoad(saved_type(type), address, saved_alignment(saved_type(type)));
    if (saved->getType() == type) return saved;
    return type->isIntOrIntVectorTy(1) ? builder.CreateIsNeg(saved) : builder.CreateTrunc(saved, type);
  }

  bool take_carried_word(const Instruction& value) {
    Type* type = value.getType();
    const bool fits =
        (type->isIntOrPtrTy() || type->isFloatingPointTy()) && kernel_.getDataLayout().getTypeStoreSize(type) <= 8;
    return uniformity_.together && !uniformity_.differing.contains(&value) && fits &&
           carried_.size() < schedule::kCarriedWords && carried_.try_emplace(&value, carried_.size()).second;
  }

  static Value* carried_word(IRBuilderBase& builder, uint64_t word) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), call_primitive(builder, Primitive::carried), word);
  }

  SmallVector<Value*> restore(Instruction& value, ArrayRef<const Cut*> crossed) {
    return map_to_vector(crossed, [&](const Cut* cut) {
      if (!carried_.contains(&value)) return recompute(&value, *cut);
      IRBuilder<> builder(cut->resume->getTerminator());
      return reload(builder, value.getType(), carried_word(builder, carried_[&value]));
    });
  }

  /// Notes, for each block in a loop that has no cut, the block before the outermost such loop.
  void find_quiet_loops() {
    const DominatorTree dominators(kernel_);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      BasicBlock* before = loop->getLoopPredecessor();
      if (!before || any_of(cuts_, [&](const Cut& cut) { return loop->contains(cut.resume); })) continue;
      for (const BasicBlock* block : loop->blocks()) before_loop_.try_emplace(block, before);
    }
  }

  /// The frame is the value's home in all the blocks that a strand may reach from a cut. It is stored on the way into
  /// those and loaded where it is used, so a region that only passes it on does nothing.
  void keep_in_frame(Instruction& value) {
    const Life life = life_of(value);
    SmallSetVector<BasicBlock*, 16> at_home;
    for (const Cut* cut : life.crossed) at_home.insert(cut->resume);
    for (size_t i = 0; i < at_home.size(); ++i) {
      for (BasicBlock* next : successors(at_home[i])) {
        if (life.blocks.contains(next)) at_home.insert(next);
      }
    }
    Type* type = saved_type(value.getType());
    const uint64_t offset = allocate(kernel_.getDataLayout().getTypeAllocSize(type), saved_alignment(type));

    SmallMapVector<BasicBlock*, SmallVector<Use*, 2>, 4> uses;
    for (Use& use : value.uses()) {
      BasicBlock* block = block_of(use);
      BasicBlock* before = before_loop_.lookup(block);
      if (at_home.contains(block)) uses[before && at_home.contains(before) ? before : block].push_back(&use);
    }
    for (const auto& [block, served] : uses) {
      Instruction* first = block->getTerminator();
      for (const Use* use : served) {
        auto* user = cast<Instruction>(use->getUser());
        if (!isa<PHINode>(user) && user->getParent() == block && user->comesBefore(first)) first = user;
      }
      IRBuilder<> builder(first);
      Value* copy = reload(builder, value.getType(), in_frame(builder, offset));
      for (Use* use : served) use->set(copy);
    }

    SmallPtrSet<BasicBlock*, 4> storing;
    for (BasicBlock* block : at_home) {
      for (BasicBlock* before : predecessors(block)) {
        if (at_home.contains(before) || !storing.insert(before).second) continue;
        IRBuilder<> builder(before->getTerminator());
        save(builder, &value, in_frame(builder, offset));
      }
    }
  }

  /// Makes each cut a return, and the start of the function a choice among the places to resume.
  void rewire() {
    Type* word = Type::getInt32Ty(kernel_.getContext());
    const auto leave = [&](Instruction* terminator, uint32_t place) {
      IRBuilder<>(terminator).CreateRet(ConstantInt::get(word, place));
      terminator->eraseFromParent();
    };
    for (ReturnInst* exit : all<ReturnInst>(kernel_)) leave(exit, schedule::kFinished);
    BasicBlock* start = &kernel_.getEntryBlock();
    IRBuilder<> builder(BasicBlock::Create(kernel_.getContext(), "choose", &kernel_, start));
    SwitchInst* choice = builder.CreateSwitch(kernel_.getArg(0), start);
    for (AllocaInst* variable : all<AllocaInst>(kernel_)) variable->moveBefore(choice->getIterator());
    for (auto [index, cut] : enumerate(cuts_)) {
      leave(cut.suspend->getTerminator(), (index + 1) | cut.flag);
      choice->addCase(builder.getInt32(index + 1), cut.resume);
    }
  }

  void reconnect(Instruction& value, ArrayRef<const Cut*> crossed, ArrayRef<Value*> restored) {
    SSAUpdater updater;
    updater.Initialize(value.getType(), value.getName());
    updater.AddAvailableValue(value.getParent(), &value);
    for (auto [cut, copy] : zip(crossed, restored)) updater.AddAvailableValue(cut->resume, copy);
    for (Use* use : SmallVector<Use*>(make_pointer_range(value.uses()))) {
      auto* user = cast<Instruction>(use->getUser());
      if (isa<PHINode>(user) || user->getParent() != value.getParent()) updater.RewriteUse(*use);
    }
    const auto word = carried_.find(&value);
    if (word == carried_.end()) return;
    for (const Cut* cut : crossed) {
      Value* current = updater.GetValueAtEndOfBlock(cut->suspend);
      if (is_contained(restored, current)) continue;  // the word still has it
      IRBuilder<> builder(cut->suspend->getTerminator());
      save(builder, current, carried_word(builder, schedule::kCarriedWords + word->second));
    }
  }

  uint64_t size_of_regions() const {
    uint64_t size = 0;
    for (BasicBlock* start : successors(&kernel_.getEntryBlock())) {
      for (const BasicBlock* block : depth_first(start)) size += block->size();
    }
    return size;
  }

  Function& kernel_;
  Body& body_;
  const BlockUniformity uniformity_;
  SmallVector<Cut> cuts_;
  DenseMap<const BasicBlock*, const Cut*> cut_at_;
  DenseMap<const Instruction*, unsigned> costs_;
  DenseMap<std::pair<const Instruction*, const Cut*>, Value*> recomputed_;
  DenseMap<const Instruction*, unsigned> carried_;
  DenseMap<const BasicBlock*, BasicBlock*> before_loop_;
  uint64_t frame_bytes_ = sizeof(uint32_t);  // the strand's state
  Align frame_alignment_{4};
};

/// Fibers that never wait share one stack, while each strand has a frame. And a poll's region repeats its loop.
bool gains_by_regions(Function& kernel) {
  constexpr unsigned kMostInstructions = 2000;
  const auto is_private_array = [](const Instruction& variable) {
    return isa<AllocaInst>(variable) && !cast<AllocaInst>(variable).getAllocatedType()->isVectorTy();
  };
  return any_of(instructions(kernel), is_call_to<Primitive::barrier>) ||
         (any_of(instructions(kernel), is_call_to<Primitive::poll>) &&
          none_of(instructions(kernel), is_private_array) && kernel.getInstructionCount() <= kMostInstructions);
}

}  // namespace

void cut_into_regions(Module& module, Body& body) {
  Function& kernel = *module.getFunction(body.function);
  const bool waits = body.form == Form::fibers || reaches(kernel, is_call_to<Primitive::take_turns>);
  if (!waits || !waits_only_at_own_barriers(kernel)) {
    for (CallInst* call : calls_to(module, Primitive::take_turns)) call->eraseFromParent();
    const auto waits_in_callee = [&](const Instruction& call) {
      return call.getFunction() != &kernel && is_call_to<Primitive::barrier, Primitive::poll>(call);
    };
    if (!gains_by_regions(kernel) || reaches(kernel, waits_in_callee)) return;
  }
  Type* word = Type::getInt32Ty(kernel.getContext());
  Function* resumable = move_body(kernel, FunctionType::get(word, {word}, false));
  resumable->getArg(0)->setName("region");
  kernel.eraseFromParent();
  RegionCutter(*resumable, body).run();
  // A strand that sits a region out should not first compute its masks and addresses.
  if (body.layout.brevity == Brevity::none) run_llvm_passes(*resumable, "sink");
}

}  // namespace rukh::compiler
