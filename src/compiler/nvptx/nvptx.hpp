// The NVIDIA back end.
#pragma once

#include "compiler/support/code_generator.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// Turns lowered IR into PTX for sm_75, consuming it, and fills in that side of the interface.
void compile_for_nvidia(Module& module, const Target& target, Interface& interface);

// Its passes.

/// Sets image::kPtxStateless.
void mark_stateless_kernels(Module& module, Interface& interface);

/// Gives kernels NVPTX's calling convention, and arguments by value or, past PTX's limits, in memory.
void form_ptx_kernels(Module& module, Interface& interface);

/// Moves each variable to the address space where it will live.
void place_ptx_variables(Module& module, Interface& interface);

/// Defines a variable that holds a pointer to global memory, which the runtime sets as it loads the module.
GlobalVariable& pointer_from_runtime(Module& module, StringRef name);

/// After optimisation: drops what the hardware does anyway, and translates the scopes of atomics.
void use_ptx_semantics(Module& module);

void translate_atomics(Module& module);

/// For -O0, before optimisation: keeps every access that other threads can see.
void keep_accesses(Module& module);

/// After optimisation: keeps the loads of a loop that may be waiting, and makes lanes meet at mark_exchanges' marks.
void reload_in_waits(Module& module);
void meet_at_marks(Module& module);

/// Before compute_wave_masks: makes whole warps come to each barrier.
void bring_warps_to_barriers(Module& module);

/// After optimisation: replaces each `activemask` with the lanes that would be together on AMD.
void compute_wave_masks(Module& module);

/// Before that: makes the lanes of a warp wait for each other when they return from a recursion.
void rejoin_after_recursion(Module& module);

/// Lanes that enter one cycle at different blocks can hang in the code that ptxas makes for it.
void avoid_irreducible_loops(Module& module);

/// Keeps ptxas from reasoning about the addresses of dynamic allocations, which it does wrongly.
void hide_dynamic_allocations(Module& module);

/// Before that: leaves PTX's dynamic allocations to kernels alone.
void use_ptx_side_stack(Module& module);

/// The module's PTX, even if the initial values of its variables refer to each other.
std::string emit_with_forward_declarations(Module& module, const Machine& machine);

/// Gives an integer type to each register of which a store takes only the low bits.
std::string type_narrowing_stores(StringRef ptx);

}  // namespace rukh::compiler
