// The checker's side in the compiler. It instruments IR before the optimiser sees it, since the optimiser deletes some
// faulty accesses and takes others for granted.
//
// Each kernel gets two bodies. One checks addresses alone, with comparisons that are vectorised like the rest of it.
// The other is scalar code, and hands every access to the runtime. abi/checks.hpp lists the hooks that they call.
#pragma once

#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// What one of the bodies checks.
enum class Checks { none, addresses, everything };

// The passes, each described in its own file. These serve both bodies:
/// Makes every variable external, so that both bodies can use it, and lists it for the runtime.
void share_variables(Module& module, Interface& interface);
void expose_accesses(Module& module);
void mark_loads_before_atomics(Module& module);
void declare_objects(Module& module);

void guard_accesses(Module& module, Checks checks);
/// For Checks::everything:
void announce_order(Module& module, const Target& target);
void track_values(Module& module);
/// For Checks::addresses:
void drop_value_markers(Module& module);

/// Just before bind_strand.
void bind_hooks(Module& module);

/// Links the other body into the module, and gives each kernel an entry that chooses between the two.
void join_bodies(Module& everything, std::unique_ptr<Module> addresses, Interface& interface);

}  // namespace rukh::compiler
