// Which branches may send the lanes of a wave different ways.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

using Branches = SmallPtrSet<const Instruction*, 16>;

/// Whether the lanes that come here stop, as at a trap, so that nothing need wait for them.
bool is_dead_end(const BasicBlock& block);

/// The terminators whose condition may differ between lanes that reach them together. The function may call
/// primitives, or NVVM's intrinsics.
Branches divergent_branches(Function& function);

/// Those of `branches` that decide whether an instruction which satisfies `matches` is run.
Branches branches_guarding(Function& function, const Branches& branches, InstructionTest matches);

}  // namespace rukh::compiler
