// test_items_at_once: gives a thread that tests each of its items a way on which all pass, so that merge_stores can
// make a record of them.
//
//   if (i < n) out[i] = a[i];                      if (i < n && i + 1 < n) { out[i] = a[i]; out[i + 1] = a[i + 1]; }
//   if (i + 1 < n) out[i + 1] = a[i + 1];    =>    else the original
//
// A test that fails may also skip the later items. Lanes that take different ways no longer come to each access
// together, so this is only for the accesses of a launch that is apart.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

constexpr size_t kLongestItem = 40;

/// The blocks that a thread goes through after `head`, if each test lets it in.
struct Trace {
  BasicBlock* head;
  SmallVector<BasicBlock*> blocks = {};
  SmallVector<std::pair<Value*, bool>> tests = {};
  SmallVector<StoreInst*> stores = {};  ///< the last of each item

  bool holds(const Value* value) const {
    return isa<Instruction>(value) && is_contained(blocks, cast<Instruction>(value)->getParent());
  }
};

bool can_be_copied(const BasicBlock& block, Footprints& footprints) {
  return block.size() <= kLongestItem && isa<BranchInst>(block.getTerminator()) &&
         all_of(block, [&](const Instruction& step) {
           return !isa<PHINode>(step) && (!isa<CallInst>(step) || isa<IntrinsicInst>(step)) &&
                  footprints.of(step) == Footprint{};
         });
}

bool can_come_first(const Value* value, const Trace& trace, unsigned depth = 6) {
  if (!trace.holds(value)) return true;
  const auto* step = cast<Instruction>(value);
  return depth != 0 && !step->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(step) &&
         all_of(step->operand_values(), [&](const Value* v) { return can_come_first(v, trace, depth - 1); });
}

/// Adds the item that `tester` guards, if it follows the last one in memory.
bool add_item(Trace& trace, BasicBlock& tester, Footprints& footprints) {
  const auto* test = dyn_cast<BranchInst>(tester.getTerminator());
  if (!test || !test->isConditional() || trace.stores.size() == kLongestRecord) return false;
  for (const bool outcome : {true, false}) {
    BasicBlock* item = test->getSuccessor(outcome ? 0 : 1);
    auto stores = map_to_vector(make_filter_range(*item, IsaPred<StoreInst>),
                                [](Instruction& store) { return cast<StoreInst>(&store); });
    if (stores.empty() || !item->getSinglePredecessor() || !can_be_copied(*item, footprints) ||
        !stores.back()->hasMetadata(kApart) || !can_come_first(test->getCondition(), trace) ||
        (!trace.stores.empty() && !are_neighbours(*trace.stores.back(), *stores.back())))
      continue;
    trace.blocks.push_back(item);
    trace.tests.emplace_back(test->getCondition(), outcome);
    trace.stores.push_back(stores.back());
    return true;
  }
  return false;
}

Trace follow_items(BasicBlock& head, Footprints& footprints) {
  Trace trace{&head};
  for (BasicBlock* tester = &head; add_item(trace, *tester, footprints);) {
    BasicBlock* item = trace.blocks.back();
    BasicBlock* join = item->getSingleSuccessor();
    if (join && (!join->hasNPredecessors(2) || !is_contained(successors(tester), join) || join == &head ||
                 !can_be_copied(*join, footprints)))
      break;
    if (join) trace.blocks.push_back(join);
    tester = join ? join : item;
  }
  while (!trace.stores.empty() && trace.blocks.back() != trace.stores.back()->getParent()) trace.blocks.pop_back();
  return trace;
}

bool is_closed(const Trace& trace) {
  const auto stays = [&](const Instruction& step) {
    return all_of(step.users(), [&](const User* user) { return trace.holds(user); });
  };
  return all_of(trace.blocks, [&](const BasicBlock* block) { return all_of(*block, stays); }) &&
         all_of(successors(trace.blocks.back()), [](const BasicBlock* next) { return next->phis().empty(); });
}

void bring_first(Value* value, const BasicBlock& straight, Instruction& before) {
  auto* step = dyn_cast<Instruction>(value);
  if (!step || step->getParent() != &straight) return;
  for (Value* operand : step->operand_values()) bring_first(operand, straight, before);
  step->moveBefore(before.getIterator());
}

void copy_trace(const Trace& trace) {
  BasicBlock* one_by_one = trace.head->splitBasicBlock(trace.head->getTerminator(), "each");
  BasicBlock* straight = BasicBlock::Create(trace.head->getContext(), "all", trace.head->getParent(), one_by_one);
  ValueToValueMapTy clones;
  for (BasicBlock* block : trace.blocks) {
    for (Instruction& step : *block) {
      if (step.isTerminator() && block != trace.blocks.back()) continue;
      Instruction* copy = step.clone();
      copy->insertInto(straight, straight->end());
      clones[&step] = copy;
    }
  }
  remapInstructionsInBlocks({straight}, clones);
  Instruction* old = trace.head->getTerminator();
  IRBuilder<> builder(old);
  Value* all_pass = nullptr;
  for (auto [test, outcome] : trace.tests) {
    if (trace.holds(test)) test = clones[test];
    bring_first(test, *straight, *old);
    if (!outcome) {
      const auto* compare = dyn_cast<CmpInst>(test);
      test = compare ? builder.CreateCmp(compare->getInversePredicate(), compare->getOperand(0), compare->getOperand(1))
                     : builder.CreateNot(test);
    }
    // A test that the thread would not have come to may be poison.
    all_pass = all_pass ? builder.CreateLogicalAnd(all_pass, test) : test;
  }
  builder.CreateCondBr(all_pass, straight, one_by_one);
  old->eraseFromParent();
}

}  // namespace

void test_items_at_once(Module& module) {
  Footprints footprints(module);
  for (Function* kernel : kernels(module)) {
    SmallPtrSet<const BasicBlock*, 16> taken;
    for (BasicBlock* head : SmallVector<BasicBlock*>(make_pointer_range(*kernel))) {
      if (taken.contains(head)) continue;
      const Trace trace = follow_items(*head, footprints);
      if (trace.stores.size() < 2 || !is_closed(trace)) continue;
      taken.insert_range(trace.blocks);
      copy_trace(trace);
    }
  }
}

}  // namespace rukh::compiler
