// unlock_shared_atomics: a block runs on one CPU thread, which switches between its strands only where they wait. So
// what is atomic or ordered within a block needs no bus lock and no fence instruction.
//
//   atomicrmw add ptr @shared, i32 1 syncscope("agent")    =>    atomicrmw add ... syncscope("singlethread")
//   fence syncscope("workgroup") seq_cst                         fence syncscope("singlethread") seq_cst
//
// The operations stay atomic until lanes or waves are formed, as a wave must still apply them one lane at a time;
// use_x86_arithmetic then makes them plain. All other scopes become the system's.

#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {

void unlock_shared_atomics(Module& module) {
  for (Instruction* instruction : all(module)) {
    const std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(instruction);
    if (!scope) continue;
    bool local = false;
    if (isa<FenceInst>(instruction)) {
      const StringRef name = module.getContext().getSyncScopeName(*scope).value_or("");
      local = name.starts_with("workgroup") || name.starts_with("wavefront") || name.starts_with("singlethread");
    } else {
      local = points_to_shared(instruction->getOperand(isa<StoreInst>(instruction) ? 1 : 0));
    }
    setAtomicSyncScopeID(instruction, local ? SyncScope::SingleThread : SyncScope::System);
  }
}

}  // namespace rukh::compiler
