#include "compiler/lock_step/divergence.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Passes/PassBuilder.h>

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

bool is_block_constant(StringRef intrinsic) {
  return intrinsic.consume_front("llvm.nvvm.read.ptx.sreg.") &&
         is_contained({"ctaid", "nctaid", "ntid"}, intrinsic.split('.').first);
}

bool differs_by_lane(const Value* value) {
  if (const auto* argument = dyn_cast<Argument>(value)) return !is_kernel(*argument->getParent());
  if (const auto* load = dyn_cast<LoadInst>(value)) {
    if (!load->isSimple()) return true;
    if (load->hasMetadata(LLVMContext::MD_invariant_load)) return false;
    // Lanes that have drifted apart may load at different times, so only what never changes is uniform.
    const auto* argument = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    return !argument || !is_kernel(*argument->getParent()) || !argument->hasPointeeInMemoryValueAttr() ||
           !argument->onlyReadsMemory();
  }
  if (const auto* call = dyn_cast<CallInst>(value)) {
    const Function* function = call->getCalledFunction();
    if (const Primitive primitive = primitive_of(function); primitive != Primitive::none)
      return primitive != Primitive::arguments && (primitive < Primitive::block_x || primitive > Primitive::grid_dim_z);
    if (!function || !function->isIntrinsic() || call->mayReadFromMemory()) return true;
    return function->isTargetIntrinsic() && !is_block_constant(function->getName());
  }
  return isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(value);
}

/// NVPTX's own description takes every call for divergent, even that which reads blockIdx.
class Wave final : public TargetTransformInfoImplCRTPBase<Wave> {
 public:
  explicit Wave(const DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  bool hasBranchDivergence(const Function*) const override { return true; }
  InstructionUniformity getInstructionUniformity(const Value* value) const override {
    const auto* call = dyn_cast<IntrinsicInst>(value);
    if (call && call->getIntrinsicID() == Intrinsic::nvvm_vote_any_sync) return InstructionUniformity::AlwaysUniform;
    return differs_by_lane(value) ? InstructionUniformity::NeverUniform : InstructionUniformity::Default;
  }
};

}  // namespace

bool is_dead_end(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return isa<UnreachableInst>(instruction) || (call && call->doesNotReturn());
  });
}

Branches divergent_branches(Function& function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] {
    return TargetIRAnalysis(
        [](const Function& asked) { return TargetTransformInfo(std::make_unique<Wave>(asked.getDataLayout())); });
  });
  PassBuilder().registerFunctionAnalyses(analyses);
  UniformityInfo& uniformity = analyses.getResult<UniformityInfoAnalysis>(function);
  Branches found;
  for (const BasicBlock& block : function) {
    if (uniformity.hasDivergentTerminator(block)) found.insert(block.getTerminator());
  }
  return found;
}

Branches branches_guarding(Function& function, const Branches& branches, InstructionTest matches) {
  // The closure of control dependence: a branch decides on the blocks between it and its post-dominator.
  const PostDominatorTree post_dominators(function);
  DenseMap<const BasicBlock*, SmallVector<const BasicBlock*, 2>> deciders;
  SmallSetVector<const BasicBlock*, 16> decided;
  for (const BasicBlock& block : function) {
    if (any_of(block, matches)) decided.insert(&block);
    if (count_if(successors(&block), [](const BasicBlock* next) { return !is_dead_end(*next); }) < 2) continue;
    const DomTreeNode* end = post_dominators.getNode(&block)->getIDom();
    for (const BasicBlock* next : successors(&block)) {
      for (const DomTreeNode* node = post_dominators.getNode(next); node != end; node = node->getIDom())
        deciders[node->getBlock()].push_back(&block);
    }
  }
  Branches found;
  for (size_t i = 0; i < decided.size(); ++i) {
    for (const BasicBlock* decider : deciders.lookup(decided[i])) {
      decided.insert(decider);
      if (branches.contains(decider->getTerminator())) found.insert(decider->getTerminator());
    }
  }
  return found;
}

}  // namespace rukh::compiler
