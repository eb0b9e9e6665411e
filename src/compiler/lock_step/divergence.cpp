#include "compiler/lock_step/divergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "compiler/lock_step/lock_step.hpp"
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

using Values = SmallPtrSet<const Value*, 32>;

/// Unlike private memory, which each lane has at the same addresses.
bool is_common(const Value* object) {
  const auto* argument = dyn_cast<Argument>(object);
  return argument ? is_kernel(*argument->getParent()) && !argument->hasPointeeInMemoryValueAttr()
                  : isa<GlobalVariable>(object);
}

/// Of a common object. NVIDIA reads it through a cache that sees no change while the kernel runs.
bool is_read_only(const Value* object) {
  if (const auto* argument = dyn_cast<Argument>(object))
    return argument->hasNoAliasAttr() && argument->onlyReadsMemory();
  const auto& variable = cast<GlobalVariable>(*object);
  return variable.isConstant() || variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST;
}

/// A call, or what a code generator may turn into a loop.
bool may_hide_join(const Instruction& step) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(step) ||
         (isa<CallInst>(step) && !isa<IntrinsicInst>(step));
}

/// The blocks whose lanes have all come straight from a barrier, whichever way they took.
SmallPtrSet<const BasicBlock*, 16> blocks_after_barriers(const Function& function) {
  SmallPtrSet<const BasicBlock*, 16> found;
  const auto ends_after_barrier = [&](const BasicBlock* block) {
    for (const Instruction& step : reverse(*block)) {
      if (is_barrier(step) || may_hide_join(step)) return is_barrier(step);
    }
    // Lanes that have parted since the barrier need not be together where their ways meet.
    const auto has_one_way_on = [](const BasicBlock* each) { return each->getSingleSuccessor() != nullptr; };
    return found.contains(block) && has_one_way_on(block) && all_of(predecessors(block), has_one_way_on);
  };
  // One round for the ways forward, and one for those that lead back round a loop.
  const ReversePostOrderTraversal order(&function);
  for (int round = 0; round < 2; ++round) {
    for (const BasicBlock* block : drop_begin(order)) {
      if (all_of(predecessors(block), ends_after_barrier)) found.insert(block);
    }
  }
  return found;
}

/// The further loads that give all lanes of a warp one value for one address: those of what is read-only, and those
/// that the lanes make together. They are together at a kernel's start and at a barrier, and so until two ways join.
Values steady_loads(const Function& function) {
  Values loads;
  if (!function.getParent()->getTargetTriple().isNVPTX()) return loads;
  const auto after_barriers = blocks_after_barriers(function);
  SmallPtrSet<const BasicBlock*, 16> end_together;
  for (const BasicBlock* block : ReversePostOrderTraversal(&function)) {
    bool together = block->isEntryBlock()
                        ? is_kernel(function)
                        : after_barriers.contains(block) || end_together.contains(block->getSinglePredecessor());
    for (const Instruction& step : *block) {
      together = is_barrier(step) || (together && !may_hide_join(step));
      const auto* load = dyn_cast<LoadInst>(&step);
      if (!load || load->isAtomic()) continue;
      SmallVector<const Value*> objects;
      getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
      if (all_of(objects, is_common) && (together || (!load->isVolatile() && all_of(objects, is_read_only))))
        loads.insert(load);
    }
    if (together) end_together.insert(block);
  }
  return loads;
}

/// NVPTX's own description takes every call for divergent, even that which reads blockIdx.
class Wave final : public TargetTransformInfoImplCRTPBase<Wave> {
 public:
  explicit Wave(const Function& function)
      : TargetTransformInfoImplCRTPBase(function.getDataLayout()), steady_loads_(steady_loads(function)) {}

  bool hasBranchDivergence(const Function*) const override { return true; }
  InstructionUniformity getInstructionUniformity(const Value* value) const override {
    const auto* call = dyn_cast<IntrinsicInst>(value);
    if (call && (is_contained({Intrinsic::nvvm_vote_any_sync, Intrinsic::nvvm_activemask}, call->getIntrinsicID()) ||
                 is_barrier(*call)))
      return InstructionUniformity::AlwaysUniform;
    if (steady_loads_.contains(value)) return InstructionUniformity::Default;
    return differs_by_lane(value) ? InstructionUniformity::NeverUniform : InstructionUniformity::Default;
  }

 private:
  Values steady_loads_;
};

/// As if no branch led to a dead end. Otherwise nothing after an assertion would post-dominate what comes before it.
PostDominatorTree live_post_dominators(Function& function) {
  SmallVector<std::pair<Use*, BasicBlock*>> diverted;
  for (BasicBlock& block : function) {
    const auto live = find_if(successors(&block), [](const BasicBlock* next) { return !is_dead_end(*next); });
    if (live == succ_end(&block)) continue;
    for (Use& edge : block.getTerminator()->operands()) {
      auto* next = dyn_cast<BasicBlock>(edge);
      if (!next || !is_dead_end(*next)) continue;
      diverted.emplace_back(&edge, next);
      edge.set(*live);
    }
  }
  PostDominatorTree tree(function);
  for (const auto [edge, next] : diverted) edge->set(next);
  return tree;
}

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
    return TargetIRAnalysis([](const Function& asked) { return TargetTransformInfo(std::make_unique<Wave>(asked)); });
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
  const PostDominatorTree post_dominators = live_post_dominators(function);
  DenseMap<const BasicBlock*, SmallVector<const BasicBlock*, 2>> deciders;
  SmallSetVector<const BasicBlock*, 16> decided;
  for (const BasicBlock& block : function) {
    if (any_of(block, matches)) decided.insert(&block);
    if (count_if(successors(&block), [](const BasicBlock* next) { return !is_dead_end(*next); }) < 2) continue;
    const DomTreeNode* end = post_dominators.getNode(&block)->getIDom();
    for (const BasicBlock* next : successors(&block)) {
      if (is_dead_end(*next)) continue;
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
