// The steps that make a function fold better, while it is still the code of one lane.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/nvptx/fold_plan.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// AMD's compiler makes a loop of a longer copy.
constexpr uint64_t kMostLoadedBytes = 1024;

/// LLVM's code generator would make a loop again of a load and a store of twice as much, past any mark between them.
constexpr uint64_t kPieceBytes = 64;

constexpr unsigned kWaveBits = 6;

constexpr unsigned kRoundsAtOnce = 4;
constexpr unsigned kLongestRound = 48;

/// Loads all, and then stores all.
void open_copy(MemTransferInst& copy, uint64_t bytes) {
  const Align alignment =
      std::min({copy.getSourceAlign().valueOrOne(), copy.getDestAlign().valueOrOne(), Align(kPieceBytes)});
  const uint64_t unit = std::min<uint64_t>(commonAlignment(alignment, bytes).value(), sizeof(uint32_t));
  IRBuilder<> builder(&copy);
  const auto at = [&](Value* base, uint64_t offset) { return builder.CreatePtrAdd(base, builder.getInt64(offset)); };
  SmallVector<Value*> pieces;
  for (uint64_t offset = 0; offset < bytes; offset += kPieceBytes) {
    Type* type = FixedVectorType::get(builder.getIntNTy(8 * unit), std::min(kPieceBytes, bytes - offset) / unit);
    pieces.push_back(builder.CreateAlignedLoad(type, at(copy.getSource(), offset), alignment, copy.isVolatile()));
  }
  for (const auto [index, piece] : enumerate(pieces))
    builder.CreateAlignedStore(piece, at(copy.getDest(), index * kPieceBytes), alignment, copy.isVolatile());
  copy.eraseFromParent();
}

/// Keeps a vector of more than kPieceBytes from going straight from its load to the store.
void hold_long_vector(StoreInst& store) {
  auto* load = dyn_cast<LoadInst>(store.getValueOperand());
  if (!load || store.getDataLayout().getTypeStoreSize(load->getType()) <= kPieceBytes) return;
  load->setMetadata(LLVMContext::MD_noundef, nullptr);
  store.setOperand(0, IRBuilder<>(&store).CreateFreeze(load));
}

/// LLVM merges loads with a gap into a masked one, which the analyses know nothing of.
void fill_gaps(IntrinsicInst& masked) {
  const Align alignment = masked.getParamAlign(0).valueOrOne();
  if (!isa<Constant>(masked.getArgOperand(1)) || !isa<UndefValue>(masked.getArgOperand(2)) ||
      alignment < masked.getDataLayout().getTypeStoreSize(masked.getType()))
    return;
  LoadInst* load = IRBuilder<>(&masked).CreateAlignedLoad(masked.getType(), masked.getArgOperand(0), alignment);
  load->copyMetadata(masked, LLVMContext::MD_invariant_load);
  replace(masked, load);
}

/// Rewrites `value`, which is `first` in a wave's first lane and a multiple of 64 there, as `first | lane`. It does the
/// same to those of its users that are of that kind too.
void set_lane_apart(Instruction& value, Value* first, Value* lane) {
  using namespace PatternMatch;
  IRBuilder<> builder(&value);
  Value* own = builder.CreateOr(first, builder.CreateZExt(lane, first->getType()), "", true);
  const SmallSetVector<User*, 8> users(from_range, value.users());
  value.replaceAllUsesWith(own);
  for (User* user : users) {
    auto* step = cast<Instruction>(user);
    builder.SetInsertPoint(step);
    Value* other = nullptr;
    if (isa<ZExtInst, SExtInst>(step) && step->getOperand(0) == own) {
      set_lane_apart(*step, builder.CreateCast(cast<CastInst>(step)->getOpcode(), first, step->getType()), lane);
    } else if (match(step, m_c_Add(m_Specific(own), m_Value(other))) &&
               computeKnownBits(other, step->getDataLayout()).countMinTrailingZeros() >= kWaveBits) {
      set_lane_apart(*step, builder.CreateAdd(first, other), lane);
    }
  }
}

/// Writes copies of the rounds of a loop whose work is all in its header.
class RoundWriter {
 public:
  RoundWriter(const Loop& loop, IRBuilderBase& builder) : loop_(loop), builder_(builder) {}

  /// In the last round that was written.
  Value* of(Value* value) const { return copies_.lookup_or(value, value); }

  void write(ArrayRef<Instruction*> steps) {
    SmallVector<std::pair<Value*, Value*>> carried;
    for (PHINode& phi : loop_.getHeader()->phis()) {
      if (!copies_.empty()) carried.emplace_back(&phi, of(phi.getIncomingValueForBlock(loop_.getLoopLatch())));
    }
    for (const auto [phi, value] : carried) copies_[phi] = value;
    for (Instruction* step : steps) {
      Instruction* copy = builder_.Insert(step->clone());
      for (Use& operand : copy->operands()) operand = of(operand);
      copies_[step] = copy;
    }
  }

 private:
  const Loop& loop_;
  IRBuilderBase& builder_;
  DenseMap<Value*, Value*> copies_;
};

/// The steps that decide when the loop ends. Empty unless they are arithmetic alone.
SmallVector<Instruction*> counting_steps(BasicBlock& header, ArrayRef<Instruction*> steps) {
  SmallSetVector<Value*, 8> needed;
  needed.insert(cast<BranchInst>(header.getTerminator())->getCondition());
  for (size_t i = 0; i < needed.size(); ++i) {
    auto* step = dyn_cast<Instruction>(needed[i]);
    if (!step || step->getParent() != &header) continue;
    if (!isa<PHINode>(step) && !is_harmless(*step)) return {};
    needed.insert_range(step->operand_values());
  }
  return filter_to_vector(steps, [&](Instruction* step) { return needed.contains(step); });
}

void run_rounds_at_once(const Loop& loop, ArrayRef<Instruction*> steps, ArrayRef<Instruction*> counting) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  auto* end = cast<BranchInst>(header->getTerminator());
  const bool stays_if = end->getSuccessor(0) == latch;
  BasicBlock* exit = end->getSuccessor(stays_if ? 1 : 0);
  BasicBlock* single = header->splitBasicBlock(header->getFirstNonPHIIt());
  BasicBlock* several = BasicBlock::Create(header->getContext(), "", header->getParent(), single);

  header->getTerminator()->eraseFromParent();
  IRBuilder<> builder(header);
  RoundWriter ahead(loop, builder);
  Value* leaves = builder.getFalse();
  for (unsigned round = 1; round < kRoundsAtOnce; ++round) {
    ahead.write(counting);
    Value* test = ahead.of(end->getCondition());
    leaves = builder.CreateLogicalOr(leaves, stays_if ? builder.CreateNot(test) : test);
  }
  builder.CreateCondBr(builder.CreateIsNull(call_primitive(builder, Primitive::ballot, leaves)), several, single);

  builder.SetInsertPoint(several);
  RoundWriter rounds(loop, builder);
  for (unsigned round = 0; round < kRoundsAtOnce; ++round) rounds.write(steps);
  builder.CreateCondBr(rounds.of(end->getCondition()), end->getSuccessor(0), end->getSuccessor(1));
  for (PHINode& phi : exit->phis()) phi.addIncoming(rounds.of(phi.getIncomingValueForBlock(single)), several);
  for (PHINode& phi : header->phis()) {
    PHINode* either = PHINode::Create(phi.getType(), 2, "", latch->begin());
    either->addIncoming(phi.getIncomingValueForBlock(latch), single);
    either->addIncoming(rounds.of(phi.getIncomingValueForBlock(latch)), several);
    phi.setIncomingValueForBlock(latch, either);
  }
}

}  // namespace

// LLVM's code generator would move a float4 in two halves, and wait for the first.
void open_aligned_copies(Module& module) {
  for (MemTransferInst* copy : all<MemTransferInst>(module)) {
    const uint64_t bytes = copy->getLengthInBytes().value_or(APInt()).getLimitedValue();
    const Align alignment = std::min(copy->getSourceAlign().valueOrOne(), copy->getDestAlign().valueOrOne());
    if (bytes != 0 && bytes <= kPieceBytes && commonAlignment(alignment, bytes) >= 16) open_copy(*copy, bytes);
  }
}

// A copy becomes loads and stores if one lane may write what another is still to read. So does a short one, so that
// both halves of a wave load before either waits.
void prepare_to_fold(Module& module) {
  if (any_of(module, [](const Function& function) { return function.isVarArg() && !function.isDeclaration(); })) {
    ModuleAnalysisManager none;
    ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(module, none);
  }
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) {
    if (call->getIntrinsicID() == Intrinsic::masked_load) fill_gaps(*call);
  }
  for (StoreInst* store : all<StoreInst>(module)) hold_long_vector(*store);
  Footprints footprints(module);
  for (MemTransferInst* copy : all<MemTransferInst>(module)) {
    const uint64_t bytes = copy->getLengthInBytes().value_or(APInt()).getLimitedValue();
    const Footprint touched = footprints.of(*copy);
    if (bytes != 0 && bytes <= ((touched.reads & touched.writes) != 0 ? kMostLoadedBytes : kPieceBytes))
      open_copy(*copy, bytes);
  }
}

Function& copy_for_rows(Function& kernel) {
  ValueToValueMapTy copies;
  Function& copy = *CloneFunction(&kernel, copies);
  copy.setName(name_in_rows(kernel.getName()));
  copy.addFnAttr(kInRowsAttribute);
  IRBuilder<> builder = at_start(copy);
  Value* lane = call_primitive(builder, Primitive::lane);
  const auto rounded = [&](CallInst& question) {
    builder.SetInsertPoint(&question);
    return builder.CreateAnd(builder.Insert(question.clone()), ~0U << kWaveBits);
  };
  for (CallInst* question : all<CallInst>(copy)) {
    if (question->getIntrinsicID() == Intrinsic::nvvm_read_ptx_sreg_ntid_x) replace(*question, rounded(*question));
  }
  for (CallInst* question : all<CallInst>(copy)) {
    if (question->getIntrinsicID() == Intrinsic::nvvm_read_ptx_sreg_tid_x ||
        is_call_to<Primitive::thread_index>(*question))
      set_lane_apart(*question, rounded(*question), lane);
  }
  run_llvm_passes(copy, "adce,early-cse,instcombine<no-verify-fixpoint>");
  return copy;
}

bool unroll_masked_loops(const FoldPlan& plan) {
  bool changed = false;
  for (const Loop* loop : plan.loops().getLoopsInPreorder()) {
    BasicBlock& header = *loop->getHeader();
    const auto* end = dyn_cast<BranchInst>(header.getTerminator());
    if (loop->getNumBlocks() != 2 || end->isUnconditional() || plan.is_uniform(end->getCondition()) ||
        header.size() > kLongestRound || (hasUnrollTransformation(loop) & TM_Disable) != 0)
      continue;
    const SmallVector<Instruction*> steps(make_pointer_range(make_range(header.getFirstNonPHIIt(), --header.end())));
    const auto is_plain_load = [](const Instruction* step) { return isa<LoadInst>(step) && !step->isVolatile(); };
    const SmallVector<Instruction*> counting = counting_steps(header, steps);
    if (counting.empty() || none_of(steps, is_plain_load)) continue;
    run_rounds_at_once(*loop, steps, counting);
    changed = true;
  }
  return changed;
}

}  // namespace rukh::compiler
