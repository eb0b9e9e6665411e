// unlock_shared_atomics: a block runs on one CPU thread, which switches between its strands only where they wait. So
// what is atomic or ordered within a block needs no bus lock and no fence instruction.
//
//   atomicrmw add ptr @shared, i32 1 syncscope("agent")    =>    atomicrmw add ... syncscope("singlethread")
//   fence syncscope("workgroup") seq_cst                         fence syncscope("singlethread") seq_cst
//
// The operations stay atomic until the bodies are made, as vector code must still apply them one lane at a time;
// use_x86_arithmetic then makes them plain. All other scopes become the system's.

#include "compiler/cpu/cpu.hpp"
#include "compiler/support/accesses.hpp"

namespace rukh::compiler {

void unlock_shared_atomics(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (!instruction->isAtomic()) continue;
    const bool local = isa<FenceInst>(instruction) ? is_block_scoped(*instruction)
                                                   : points_to_shared(*accesses_of(*instruction).front().address);
    setAtomicSyncScopeID(instruction, local ? SyncScope::SingleThread : SyncScope::System);
  }
}

}  // namespace rukh::compiler
