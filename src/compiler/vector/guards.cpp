// copy_guarded_code: gives the code behind a bounds test a copy for the strands whose lanes all agree about it.
//
//   br i1 %inside, label %body, label %done    =>    if %inside is true in all lanes: goto %body.full
//                                                    if it is false in all: goto %done
//                                                    br i1 %inside, label %body, label %done
//
// The new branches are uniform, and take a scalar comparison each. So the copy runs with no mask at all, and only the
// strands at the edges of the domain run the original. A further test within the copy needs no third version: a strand
// that disagrees about it leaves for the same test in the original. That is impossible within a loop, which would get a
// second entry, except at its end: the copy of a strided loop runs while all lanes stay, and the original does the
// rest.
//
// A test is only taken up where all the strand's lanes are present. So no lane waits in one version for lanes that have
// gone into the other.

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

// These bound the growth of a kernel, in instructions, and the rounds of analysis.
constexpr size_t kMostCopied = 500, kLargestKernel = 2000;
constexpr unsigned kMostTests = 24;

/// Whether only the thread's position decides the condition, and all lanes may well find it to be `outcome`.
std::optional<bool> may_agree_on(const Value* condition, bool outcome, const Shapes& shapes,
                                 unsigned depth = kMostLogicDepth) {
  using namespace PatternMatch;
  if (shapes.of(condition).within_part().is_uniform()) return true;
  const Value* a = nullptr;
  const Value* b = nullptr;
  if (const auto* compare = dyn_cast<ICmpInst>(condition)) {
    if (!compares_position(*compare, [&](const Value* value) { return shapes.of(value); })) return std::nullopt;
    const bool moves = any_of(compare->operand_values(), [&](const Value* v) { return shapes.of(v).stride != 0; });
    return !moves || compare->getPredicate() != (outcome ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE);
  }
  if (depth == 0 || !match(condition, m_LogicalOp(m_Value(a), m_Value(b)))) return std::nullopt;
  const auto first = may_agree_on(a, outcome, shapes, depth - 1), second = may_agree_on(b, outcome, shapes, depth - 1);
  if (!first || !second) return std::nullopt;
  return match(condition, m_LogicalAnd()) == outcome ? *first && *second : *first || *second;
}

bool is_bounds_test(const BranchInst* test, const Shapes& shapes) {
  return test && test->isConditional() && test->getSuccessor(0) != test->getSuccessor(1) &&
         !shapes.of(test->getCondition()).is_uniform() && may_agree_on(test->getCondition(), true, shapes);
}

/// The bounds test at the end of a loop that has no other way out.
BranchInst* test_at_end(const Loop& loop, const Shapes& shapes) {
  BasicBlock* exiting = loop.getExitingBlock();
  auto* test = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
  return is_bounds_test(test, shapes) && loop.getLoopLatch()->getSinglePredecessor() == exiting ? test : nullptr;
}

/// Lanes that have left a loop at this very test do not count, as none will once it is uniform.
bool has_all_lanes(const BranchInst& test, const Shapes& shapes) {
  const auto waiting = [&](const BasicBlock* block) { return shapes.blocks()[shapes.place_of(block)].pending.size(); };
  const Loop* loop = shapes.loops().getLoopFor(test.getParent());
  if (!loop || test_at_end(*loop, shapes) != &test) return waiting(test.getParent()) == 0;
  return waiting(test.getParent()) == 1 && loop->getLoopPredecessor() && waiting(loop->getLoopPredecessor()) == 0;
}

/// Repeats the test at a loop's end in a block outside it, from which lanes go into the next round or leave.
BasicBlock* add_way_in(BranchInst& test, BasicBlock* latch) {
  BasicBlock* way = BasicBlock::Create(test.getContext(), "rest", test.getFunction());
  auto* copy = cast<BranchInst>(test.clone());
  copy->insertInto(way, way->end());
  copy->replaceSuccessorWith(latch, latch->getSingleSuccessor());
  for (BasicBlock* next : successors(way)) {
    BasicBlock* from = next == latch->getSingleSuccessor() ? latch : test.getParent();
    for (PHINode& phi : next->phis()) phi.addIncoming(phi.getIncomingValueForBlock(from), way);
  }
  return way;
}

/// A mask that was computed before the lanes are asked about it would cost the full strands too.
Value* repeat_comparisons(Value* condition, Instruction& before, const Shapes& shapes,
                          unsigned depth = kMostLogicDepth) {
  using namespace PatternMatch;
  if (depth == 0 || !shapes.of(condition).is_varying() ||
      (!isa<ICmpInst>(condition) && !match(condition, m_LogicalOp())))
    return condition;
  const auto* compare = dyn_cast<ICmpInst>(condition);
  if (compare && !compares_position(*compare, [&](const Value* value) { return shapes.of(value); })) return condition;
  Instruction* copy = cast<Instruction>(condition)->clone();
  if (!compare) {
    for (Use& operand : copy->operands()) operand.set(repeat_comparisons(operand, before, shapes, depth - 1));
  }
  copy->insertBefore(before.getIterator());
  return copy;
}

class GuardCopier {
 public:
  GuardCopier(Function& kernel, const StrandLayout& layout) : kernel_(kernel), layout_(layout) {}

  /// Takes up the next test. Returns whether there was one.
  bool step() {
    const Shapes shapes(kernel_, layout_);
    for (const Shapes::Block& facts : drop_end(shapes.blocks())) {
      auto* test = dyn_cast<BranchInst>(facts.block->getTerminator());
      if (!is_bounds_test(test, shapes) || !has_all_lanes(*test, shapes) || !settled_.insert(test).second) continue;
      if (const auto original = originals_.find(test); original != originals_.end()) {
        divert(*test, original->second);
        return true;
      }
      if (!facts.pending.empty()) continue;
      if (const SmallVector<BasicBlock*> region = region_behind(*test, shapes); is_worth_copying(region, shapes)) {
        copy(*test, region, shapes);
        return true;
      }
    }
    return false;
  }

  /// Gives each use of a value that has been copied whichever version reaches it.
  void repair_uses() {
    for (const auto& family : families_) {
      SSAUpdater updater;
      updater.Initialize(family.front()->getType(), family.front()->getName());
      SmallVector<Use*> uses;
      for (Instruction* version : family) {
        updater.AddAvailableValue(version->getParent(), version);
        for (Use& use : version->uses()) {
          const auto* user = cast<Instruction>(use.getUser());
          if (isa<PHINode>(user) || user->getParent() != version->getParent()) uses.push_back(&use);
        }
      }
      for (Use* use : uses) updater.RewriteUse(*use);
    }
    // Some of the new phis have one value only, and would be varying all the same where lanes meet.
    for (bool changed = true; std::exchange(changed, false);) {
      for (PHINode* phi : all<PHINode>(kernel_)) {
        Value* value = phi->hasConstantValue();
        if (value) replace(*phi, value);
        changed |= value != nullptr;
      }
    }
  }

 private:
  /// Where a strand goes that disagrees about a test in a copy.
  struct Original {
    BranchInst* test;
    BasicBlock* latch = nullptr;  ///< if the test ends a loop; otherwise it starts its block
  };

  /// The blocks that only lanes from the test reach, until all have joined again. Empty if only a side that some lanes
  /// must leave out is among them, as with threadIdx.x == 0.
  SmallVector<BasicBlock*> region_behind(BranchInst& test, const Shapes& shapes) const {
    const DominatorTree dominators(kernel_);
    SmallVector<BasicBlock*> region;
    for (const Shapes::Block& facts : shapes.blocks().drop_front(shapes.place_of(test.getParent()) + 1)) {
      if (facts.pending.empty()) break;
      if (dominators.dominates(test.getParent(), facts.block)) region.push_back(facts.block);
    }
    const auto gains = [&](unsigned side) {
      return is_contained(region, test.getSuccessor(side)) && *may_agree_on(test.getCondition(), side == 0, shapes);
    };
    return gains(0) || gains(1) ? region : SmallVector<BasicBlock*>{};
  }

  /// A mask costs most at an access. A loop that lanes leave at any time keeps its mask in the copy too.
  bool is_worth_copying(ArrayRef<BasicBlock*> region, const Shapes& shapes) {
    const auto is_ragged = [&](const Loop* loop) {
      SmallVector<BasicBlock*> exiting;
      loop->getExitingBlocks(exiting);
      return !test_at_end(*loop, shapes) && any_of(exiting, [&](const BasicBlock* block) {
        return !shapes.of(cast<BranchInst>(block->getTerminator())->getCondition()).is_uniform();
      });
    };
    size_t size = 0;
    bool gains = false;
    for (const BasicBlock* block : region) {
      const Loop* loop = shapes.loops().getLoopFor(block);
      const bool masked = loop && is_ragged(loop);
      size += block->size();
      for (const Instruction& instruction : *block) {
        if (is_call_to<Primitive::barrier, Primitive::grid_barrier, Primitive::poll>(instruction)) return false;
        gains |= !masked && isa<LoadInst, StoreInst, AtomicRMWInst>(instruction) &&
                 !instruction.hasMetadata(LLVMContext::MD_invariant_load);
      }
    }
    if (!gains || copied_ + size > kMostCopied) return false;
    copied_ += size;
    return true;
  }

  void note_twin(Instruction* value, Instruction* twin) {
    if (value->getType()->isVoidTy()) return;
    const auto [known, is_new] = family_of_.try_emplace(value, families_.size());
    if (is_new) families_.push_back({value});
    const size_t family = known->second;
    families_[family].push_back(twin);
    family_of_[twin] = family;
  }

  void copy(BranchInst& test, SmallVector<BasicBlock*> region, const Shapes& shapes) {
    BasicBlock* const before = test.getParent();
    const Loop* const outer = shapes.loops().getLoopFor(before);
    SmallVector<Original> entries{{&test}};
    for (BasicBlock* block : region) {
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch || !branch->isConditional()) continue;
      settled_.insert(branch);
      const Loop* loop = shapes.loops().getLoopFor(block);
      if (loop == outer) {
        entries.push_back({branch});
      } else if (loop->getParentLoop() == outer && test_at_end(*loop, shapes) == branch) {
        entries.push_back({branch, loop->getLoopLatch()});
      }
    }
    for (const Original& entry : entries) {
      if (entry.latch) continue;
      region.push_back(entry.test->getParent()->splitBasicBlock(entry.test, "some"));
      entry.test->setCondition(repeat_comparisons(entry.test->getCondition(), *entry.test, shapes));
    }

    ValueToValueMapTy clones;
    const auto copies = map_to_vector(region, [&](BasicBlock* block) {
      BasicBlock* clone = CloneBasicBlock(block, clones, ".full", &kernel_);
      clones[block] = clone;
      return clone;
    });
    remapInstructionsInBlocks(copies, clones);
    for (auto [block, clone] : zip(region, copies)) {
      for (BasicBlock* next : successors(block)) {
        if (clones.count(next) != 0) continue;
        for (PHINode& phi : next->phis()) phi.addIncoming(phi.getIncomingValueForBlock(block), clone);
      }
      for (Instruction& instruction : *block) note_twin(&instruction, cast<Instruction>(clones[&instruction]));
    }
    for (const Original& entry : entries) originals_[cast<BranchInst>(clones[entry.test])] = entry;
    auto* full_test = cast<BranchInst>(clones[&test]);
    before->getTerminator()->setSuccessor(0, full_test->getParent());
    divert(*full_test, entries.front());
  }

  /// Makes the test of a copy uniform.
  void divert(BranchInst& test, Original original) {
    BasicBlock* second = BasicBlock::Create(kernel_.getContext(), "not_all", &kernel_);
    IRBuilder<> builder(&test);
    const auto ask = [&](unsigned side, BasicBlock* otherwise) {
      Value* agree =
          call_by_name(builder, kLanesAgree, builder.getInt1Ty(), {test.getCondition(), builder.getInt1(side == 0)});
      builder.CreateCondBr(agree, test.getSuccessor(side), otherwise,
                           MDBuilder(kernel_.getContext()).createBranchWeights(8, 1));
    };
    const unsigned usual = original.test->getSuccessor(1) == original.latch ? 1 : 0;
    ask(usual, second);
    builder.SetInsertPoint(second);
    BasicBlock* mixed = original.latch ? add_way_in(*original.test, original.latch) : original.test->getParent();
    settled_.insert(cast<BranchInst>(mixed->getTerminator()));
    ask(1 - usual, mixed);
    test.getSuccessor(1 - usual)->replacePhiUsesWith(test.getParent(), second);
    originals_.erase(&test);
    settled_.erase(&test);
    test.eraseFromParent();
  }

  Function& kernel_;
  const StrandLayout& layout_;
  size_t copied_ = 0;
  SmallPtrSet<const BranchInst*, 16> settled_;
  DenseMap<const BranchInst*, Original> originals_;
  SmallVector<SmallVector<Instruction*, 2>> families_;  ///< the versions of each instruction that has been copied
  DenseMap<const Instruction*, size_t> family_of_;
};

}  // namespace

void copy_guarded_code(Function& kernel, const StrandLayout& layout) {
  if (kernel.getInstructionCount() > kLargestKernel) return;
  GuardCopier copier(kernel, layout);
  unsigned tests = 0;
  while (tests < kMostTests && copier.step()) ++tests;
  if (tests == 0) return;
  copier.repair_uses();
  simplify_control_flow(kernel);
}

}  // namespace rukh::compiler
