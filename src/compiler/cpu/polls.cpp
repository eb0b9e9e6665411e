// mark_polls: makes each loop that may be waiting for another thread give way to the others now and then.
//
//   loop: %seen = load ptr %flag           loop: %turns = phi [0, %before], [%more, %loop]
//         br %seen, %done, %loop     =>          %more = add %turns, 1
//                                                if %more % 1024 == 0: call void @__rukh_poll()
//                                                ...
//
// That costs a search or a walk along a list little, as few of them last long enough to come to the call.

#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// The iterations between two polls. It is a power of two.
uint32_t period_of(const Wait& wait) {
  const auto sleeps = [](const BasicBlock* block) { return any_of(*block, is_call_to<Primitive::sleep>); };
  const uint32_t period = wait.loop.isInnermost() ? 64 : 2;
  return wait.likely || any_of(wait.loop.blocks(), sleeps) ? period : 16 * period;
}

void add_poll(BasicBlock& header, ArrayRef<BasicBlock*> latches, uint32_t period) {
  IRBuilder<> builder(&header, header.begin());
  PHINode* turns = builder.CreatePHI(builder.getInt32Ty(), 2, "turns");
  builder.SetInsertPoint(header.getFirstInsertionPt());
  Value* more = builder.CreateAdd(turns, builder.getInt32(1));
  for (BasicBlock* from : predecessors(&header))
    turns->addIncoming(is_contained(latches, from) ? more : builder.getInt32(0), from);
  Value* due = builder.CreateIsNull(builder.CreateAnd(more, period - 1));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(due, builder.GetInsertPoint(), false,
                                                   MDBuilder(header.getContext()).createUnlikelyBranchWeights()));
  call_primitive(builder, Primitive::poll);
}

}  // namespace

void mark_polls(Module& module) {
  SmallVector<std::pair<BasicBlock*, uint32_t>> headers;
  for_each_wait(module, [&](const Wait& wait) { headers.emplace_back(wait.loop.getHeader(), period_of(wait)); });
  for (const auto [header, period] : headers) {
    const DominatorTree dominators(*header->getParent());
    SmallVector<BasicBlock*> latches(predecessors(header));
    erase_if(latches, [&](const BasicBlock* from) { return !dominators.dominates(header, from); });
    add_poll(*header, latches, period);
  }

  for (Function* function : functions_reaching(module, is_call_to<Primitive::poll>))
    function->setMemoryEffects(MemoryEffects::unknown());
}

}  // namespace rukh::compiler
