// outline_ragged_loops: lets each lane walk its own row of a sparse matrix, graph or list of strings.
//
//   for (k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];   =>   sum = walk(row's inputs)
//
// As vector code such a loop is all gathers, and runs for as long as the longest row with ever fewer lanes. One lane at
// a time it reads consecutive addresses. So it becomes a function, which the vectoriser calls for each active lane.

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// With more operations than this for each gather or scatter, the vectors earn their cost.
constexpr unsigned kMostPerAccess = 6;

bool counts_up_or_down(const Loop& loop, const Instruction& instruction) {
  const auto* index = dyn_cast<PHINode>(&instruction);
  if (!index || index->getParent() != loop.getHeader()) return false;
  const auto* next = dyn_cast<Instruction>(index->getIncomingValueForBlock(loop.getLoopLatch()));
  return next && (next->getOpcode() == Instruction::Add || isa<GetElementPtrInst>(next)) &&
         next->getOperand(0) == index && all_of(drop_begin(next->operand_values()), IsaPred<ConstantInt>);
}

bool walks_rows(const Loop& loop, const Shapes& shapes) {
  if (!loop.isLoopSimplifyForm() || !loop.getUniqueExitBlock()) return false;
  unsigned operations = 0;
  unsigned accesses = 0;
  bool ragged = false;
  bool walks = false;
  for (BasicBlock* block : loop.blocks()) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    ragged |= loop.isLoopExiting(block) && !shapes.of(branch->getCondition()).within_part().is_uniform();
    for (Instruction& instruction : *block) {
      if (isa<FenceInst>(instruction) || (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))) return false;
      operations += !isa<PHINode, BranchInst, CastInst, GetElementPtrInst>(instruction);
      Value* pointer = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0)
                                                                          : getLoadStorePointerOperand(&instruction);
      if (!pointer || shapes.of(pointer).within_part().is_uniform()) continue;
      if (!shapes.of(pointer).is_varying()) return false;
      ++accesses;
      walks |= is_computed_from(pointer, [&](const Instruction& source) { return counts_up_or_down(loop, source); });
    }
  }
  return ragged && walks && operations <= kMostPerAccess * accesses;
}

/// The phis of the loop's exit are all that is used of it, and become the function's result.
void outline(const Loop& loop) {
  BasicBlock* const before = loop.getLoopPreheader();
  BasicBlock* const exit = loop.getUniqueExitBlock();
  BasicBlock* const after = exit->splitBasicBlock(exit->getFirstNonPHIIt());
  SmallSetVector<BasicBlock*, 8> blocks(from_range, loop.blocks());
  blocks.insert(exit);
  const SmallVector<Value*> results(make_pointer_range(exit->phis()));
  SetVector<Value*> inputs;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      for (Value* operand : instruction.operand_values()) {
        const auto* definition = dyn_cast<Instruction>(operand);
        if (definition ? !blocks.contains(definition->getParent()) : isa<Argument>(operand)) inputs.insert(operand);
      }
    }
  }

  IRBuilder<> builder(before->getTerminator());
  builder.SetCurrentDebugLocation(loop.getStartLoc());
  const auto types = [](auto& values) { return map_to_vector(values, [](Value* value) { return value->getType(); }); };
  Type* result = results.empty() ? builder.getVoidTy() : StructType::get(builder.getContext(), types(results));
  Function* walk = Function::Create(FunctionType::get(result, types(inputs), false), GlobalValue::InternalLinkage,
                                    "walk", before->getModule());
  walk->addFnAttr(kForEachLane);
  walk->addFnAttr(Attribute::AlwaysInline);
  walk->setDoesNotThrow();
  Value* call = builder.CreateCall(walk, inputs.getArrayRef());
  for (auto [index, value] : enumerate(results)) value->replaceAllUsesWith(builder.CreateExtractValue(call, index));
  before->getTerminator()->setSuccessor(0, after);

  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", walk));
  loop.getHeader()->replacePhiUsesWith(before, builder.CreateBr(loop.getHeader())->getParent());
  for (BasicBlock* block : blocks) walk->splice(walk->end(), after->getParent(), block->getIterator());
  for (auto [input, parameter] : zip(inputs, walk->args())) {
    input->replaceUsesWithIf(&parameter,
                             [&](Use& use) { return cast<Instruction>(use.getUser())->getFunction() == walk; });
  }
  exit->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(exit);
  results.empty() ? builder.CreateRetVoid() : builder.CreateAggregateRet(results.data(), results.size());
}

}  // namespace

void outline_ragged_loops(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  if (!has_cycle(function)) return;
  const Shapes shapes(function, layout, uniform_arguments);
  SmallVector<Loop*> chosen;
  for (Loop* loop : shapes.loops().getLoopsInPreorder()) {
    if ((chosen.empty() || !chosen.back()->contains(loop)) && walks_rows(*loop, shapes)) chosen.push_back(loop);
  }
  for (const Loop* loop : chosen) outline(*loop);
  if (!chosen.empty()) simplify_control_flow(function);
}

}  // namespace rukh::compiler
