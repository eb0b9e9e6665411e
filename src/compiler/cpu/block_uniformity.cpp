// find_block_uniformity: divergence analysis one level up, between the strands of a block.
//
// A value may differ between strands if it comes from the thread's identity or from memory, or if it is defined or
// merged under a branch on such a value. The strands stay together if no barrier is under such a branch.

#include "compiler/cpu/block_uniformity.hpp"

#include <llvm/Analysis/PostDominators.h>

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

bool is_source(const Instruction& instruction) {
  if (is_call_to<Primitive::thread_x, Primitive::thread_y, Primitive::thread_z, Primitive::thread_index>(instruction))
    return true;
  if (instruction.hasMetadata(LLVMContext::MD_invariant_load)) return false;
  if (callee(instruction) && !callee(instruction)->isDeclaration()) return true;
  return isa<AllocaInst>(instruction) || instruction.mayReadFromMemory();
}

}  // namespace

BlockUniformity find_block_uniformity(Function& kernel) {
  const PostDominatorTree post_dominators(kernel);
  BlockUniformity result;
  SmallVector<const Instruction*> work;
  const auto mark = [&](const Instruction& instruction) {
    if (result.differing.insert(&instruction).second) work.push_back(&instruction);
  };
  for (const Instruction& instruction : instructions(kernel)) {
    if (is_source(instruction)) mark(instruction);
    result.together &= !is_call_to<Primitive::poll>(instruction);
  }

  const auto continues = [](const BasicBlock* block) { return !isa<UnreachableInst>(block->getTerminator()); };
  // The blocks under such a branch, each with the place where that branch's paths join.
  DenseMap<const BasicBlock*, const BasicBlock*> controlled;
  while (!work.empty()) {
    const Instruction* instruction = work.pop_back_val();
    for (const User* user : instruction->users()) mark(*cast<Instruction>(user));
    if (!instruction->isTerminator() || count_if(successors(instruction), continues) < 2) continue;

    const BasicBlock* join = post_dominators.getNode(instruction->getParent())->getIDom()->getBlock();
    if (join) for_each(join->phis(), mark);
    SmallVector<const BasicBlock*> blocks(successors(instruction));
    while (!blocks.empty()) {
      const BasicBlock* block = blocks.pop_back_val();
      if (block == join) continue;
      if (const auto [known, is_new] = controlled.try_emplace(block, join); !is_new) {
        // All is marked from here to the other branch's join, but this branch's may come later.
        const BasicBlock* other = known->second;
        if (other && (!join || post_dominators.dominates(join, other))) blocks.push_back(other);
        continue;
      }
      for (const Instruction& inside : *block) {
        mark(inside);
        result.together &= !is_call_to<Primitive::barrier, Primitive::take_turns>(inside);
      }
      append_range(blocks, successors(block));
    }
  }
  return result;
}

}  // namespace rukh::compiler
