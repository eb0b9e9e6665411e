// What the passes on atomics share.
#pragma once

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Makes a copy of the instruction, which runs in its place where the condition holds.
template <class T>
T& copy_where(Value* condition, T& instruction) {
  Instruction* if_so = nullptr;
  Instruction* otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(condition, instruction.getIterator(), &if_so, &otherwise);
  PHINode* result = IRBuilder<>(&instruction).CreatePHI(instruction.getType(), 2);
  instruction.replaceAllUsesWith(result);
  T* copy = IRBuilder<>(if_so).Insert(cast<T>(instruction.clone()));
  instruction.moveBefore(otherwise->getIterator());
  result->addIncoming(copy, copy->getParent());
  result->addIncoming(&instruction, instruction.getParent());
  return *copy;
}

/// Replaces the update with a loop of compare-and-swap, which takes quadratic time where many threads contend.
void use_loop(AtomicRMWInst& update);

bool may_be_private(const Value* pointer);

/// Whether the pointer is known to be in a block's shared memory.
bool is_in_shared_memory(const Value* pointer);

/// Lets the host do the updates of its own memory, in kernels that have one of the system's scope.
void send_atomics_to_host(Module& module);

}  // namespace rukh::compiler
