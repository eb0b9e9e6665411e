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
void form_ptx_kernels(Module& module, const Target& target, Interface& interface);
void place_ptx_variables(Module& module, Interface& interface);

void keep_rounds_together(Module& module);
void optimise_for_ptx(Module& module, const Target& target);

// After it:
void avoid_irreducible_loops(Module& module);
void open_aligned_copies(Module& module);
void reload_in_waits(Module& module);
void mark_waiting_kernels(Module& module, Interface& interface);
void gather_adjacent_loads(Module& module);
void mark_unchanging_loads(Module& module);
void use_ptx_arithmetic(Module& module);
void separate_strides(Module& module);
void merge_ptx_accesses(Module& module, const Target& target);
void prepare_to_fold(Module& module);
void fold_waves(Module& module, Interface& interface);
void translate_atomics(Module& module);
void use_ptx_side_stack(Module& module, const Target& target);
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

inline constexpr unsigned kWarpLanes = 32;

/// Whether a wave is two warps, so that the kernels which can tell must be folded.
inline bool folds(const Target& target) { return target.wave_size > kWarpLanes; }

/// Of the copy of a kernel that has image::kPtxInRows, until symbols are renamed.
inline std::string name_in_rows(StringRef kernel) { return kernel.str() + ".rows"; }

/// Those in which some lanes of a wave may go past a barrier, or a call that leads to one, while others come to it.
FunctionSet functions_skipping_barriers(Module& module);

/// The value in each of the first lanes. Empty unless it depends on the lane alone.
SmallVector<unsigned> values_in_lanes(Value* value, unsigned lanes);

/// Lets a shuffle of a whole warp find these sources by itself, if it can.
void use_own_mode(CallInst& shuffle, ArrayRef<unsigned> sources);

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
