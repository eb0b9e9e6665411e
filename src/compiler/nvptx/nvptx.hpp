// The NVIDIA back end: the passes that turn lowered IR into PTX for sm_75, and fill in that side of the interface.
#pragma once

#include "compiler/support/code_generator.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

// Each is described in its own file. Before optimisation:
void retarget_to_ptx(Module& module, const Target& target);
void mark_stateless_kernels(Module& module, Interface& interface);
void link_ptx_primitives(Module& module, const Target& target);
void link_ptx_math(Module& module, const Target& target);
void form_ptx_kernels(Module& module, Interface& interface);
void place_ptx_variables(Module& module, Interface& interface);

void keep_rounds_together(Module& module);
void optimise_for_ptx(Module& module, const Target& target);

// After it:
void avoid_irreducible_loops(Module& module);
void reload_in_waits(Module& module);
void mark_waiting_kernels(Module& module, Interface& interface);
void gather_adjacent_loads(Module& module);
void mark_unchanging_loads(Module& module);
void use_ptx_arithmetic(Module& module);
void translate_atomics(Module& module);
void use_ptx_side_stack(Module& module);
void hide_dynamic_allocations(Module& module);
void meet_at_marks(Module& module);
void rejoin_after_recursion(Module& module);
void bring_warps_to_barriers(Module& module);
void copy_shuffles_for_whole_warps(Module& module);
void compute_wave_masks(Module& module);
void widen_odd_integers(Module& module);
void link_host_services(Module& module, const Target& target);
void rename_symbols(Module& module, Interface& interface);
void write_ptx(Module& module, const Target& target, Interface& interface);

// What the passes use.

/// Defines a variable that holds a pointer to global memory, which the runtime sets as it loads the module.
GlobalVariable& pointer_from_runtime(Module& module, StringRef name);

/// Whether the lanes that come here leave their kernel with nothing more to do. No operation waits for those.
bool is_exit(const BasicBlock& block);

/// For -O0, before optimisation: keeps every access that other threads can see.
void keep_accesses(Module& module);

/// The module's PTX, even if the initial values of its variables refer to each other.
std::string emit_with_forward_declarations(Module& module, const CodeGenerator& generator);

/// Gives an integer type to each register of which a store takes only the low bits.
std::string type_narrowing_stores(StringRef ptx);

}  // namespace rukh::compiler
