#include "compiler/support/control_flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/support/code_generator.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

using Ranks = DenseMap<const BasicBlock*, unsigned>;

SmallPtrSet<const BasicBlock*, 16> blocks_before_barriers(Function& function) {
  SmallPtrSet<const BasicBlock*, 16> found;
  SmallVector<const BasicBlock*> work;
  for (const Instruction& instruction : instructions(function)) {
    if (is_barrier(instruction)) work.push_back(instruction.getParent());
  }
  while (!work.empty()) {
    const BasicBlock* block = work.pop_back_val();
    if (found.insert(block).second) append_range(work, predecessors(block));
  }
  return found;
}

/// Each block's place in a post-order. The successor that is searched first ends up last in the reverse.
Ranks post_order_ranks(Function& function) {
  const auto before_barriers = blocks_before_barriers(function);
  const auto lateness = [&](const BasicBlock* block) {
    return isa<UnreachableInst>(block->getTerminator()) ? 0 : before_barriers.contains(block) ? 2 : 1;
  };
  Ranks ranks;
  SmallPtrSet<const BasicBlock*, 32> seen;
  SmallVector<std::pair<const BasicBlock*, bool>> work{{&function.getEntryBlock(), false}};
  while (!work.empty()) {
    const auto [block, finished] = work.pop_back_val();
    if (finished) ranks.try_emplace(block, ranks.size());
    if (finished || !seen.insert(block).second) continue;
    work.emplace_back(block, true);
    SmallVector<const BasicBlock*, 2> next(successors(block));
    if (next.size() == 2 && lateness(next[0]) > lateness(next[1])) std::swap(next[0], next[1]);
    for (const BasicBlock* successor : next) work.emplace_back(successor, false);
  }
  return ranks;
}

SmallVector<BasicBlock*> order_blocks(Function& function, const DominatorTree& dominators, const LoopInfo& loops) {
  // A pre-order of the dominator tree, with each loop's exits moved up to be the last children of its header.
  struct Child {
    BasicBlock* block;
    bool is_exit;
  };
  DenseMap<const BasicBlock*, SmallVector<Child, 2>> children;
  for (BasicBlock& block : drop_begin(function)) {
    BasicBlock* parent = dominators.getNode(&block)->getIDom()->getBlock();
    bool is_exit = false;
    for (const Loop* loop = loops.getLoopFor(parent); loop && !loop->contains(&block); loop = loop->getParentLoop()) {
      parent = loop->getHeader();
      is_exit = true;
    }
    children[parent].push_back({&block, is_exit});
  }

  const Ranks ranks = post_order_ranks(function);
  SmallVector<BasicBlock*> order;
  SmallVector<BasicBlock*> work{&function.getEntryBlock()};
  while (!work.empty()) {
    order.push_back(work.pop_back_val());
    SmallVector<Child, 2>& next = children[order.back()];
    sort(next, [&](const Child& a, const Child& b) {  // the last to run first, as `work` is a stack
      return std::pair(!a.is_exit, ranks.lookup(a.block)) < std::pair(!b.is_exit, ranks.lookup(b.block));
    });
    for (const Child& child : next) work.push_back(child.block);
  }
  return order;
}

}  // namespace

bool is_barrier(const Instruction& instruction) {
  const Function* called = callee(instruction);
  return called && (primitive_of(called) == Primitive::barrier || called->getName().starts_with("llvm.nvvm.barrier"));
}

bool has_cycle(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  if (!function.isDeclaration()) FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

// LLVM's pass loses values of phis where irreducible cycles nest, so it is given a function that has none.
void make_reducible(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  ReversePostOrderTraversal<const Function*> order(&function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, loops)) {
    run_llvm_passes(function, "lower-switch,reg2mem,fix-irreducible,mem2reg");
  }
}

void simplify_control_flow(Function& function) {
  removeUnreachableBlocks(function);
  run_llvm_passes(function, "lower-switch,mergereturn");
  make_reducible(function);
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
  run_llvm_passes(function, "loop-simplify");
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    SplitBlockPredecessors(loop->getHeader(), {loop->getLoopLatch()}, ".latch", &dominators, &loops);
  }
  run_llvm_passes(function, "lcssa");
}

BlockOrder::BlockOrder(Function& function)
    : dominators_(function), loops_(dominators_), blocks_(order_blocks(function, dominators_, loops_)) {
  for (auto [place, block] : enumerate(blocks_)) places_[block] = place;
}

unsigned BlockOrder::opening_place(unsigned place) const {
  const DomTreeNode* node = dominators_.getNode(blocks_[place])->getIDom();
  const auto in_other_loop = [&] {
    const Loop* loop = loops_.getLoopFor(node->getBlock());
    return loop && !loop->contains(blocks_[place]);
  };
  while (in_other_loop()) node = node->getIDom();
  return place_of(node->getBlock());
}

}  // namespace rukh::compiler
