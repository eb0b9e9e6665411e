// The CPU back end: the passes that turn lowered IR into a module that holds the variables once, and an entry for each
// kernel and instruction set.
#pragma once

#include "compiler/cpu/body.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/shared_memory.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

// Each is described in its own file. These work on the code of one thread, and run once:
void mark_polls(Module& module);
void use_side_stack(Module& module, const Target& target);
void keep_cpu_math_calls(Module& module, const Target& target);
void keep_byte_operations(Module& module);
void inline_byte_operations(Module& module);
void optimise_threads(Module& module, const Target& target);
void mark_deferred_sums(Module& module, Interface& interface);
void unlock_shared_atomics(Module& module);
void load_arguments(Module& module);
void check_stack_in_recursion(Module& module);
void inline_barriers(Module& module);
void describe_kernels(Module& module, const Target& target, Interface& interface);
void mark_device_variables(Module& module);

/// Each instruction set gets its own copy of the functions. The variables stay behind, and are linked by name.
std::unique_ptr<Module> copy_functions(const Module& module);
void replace_functions(Module& module, MutableArrayRef<std::unique_ptr<Module>> copies, const Target& target);

// These run on each copy, before its bodies are made:
void lay_out_shared_variables(Module& module, const Target& target, SharedLayout& offsets);
void number_meetings(Module& module);

// These make one body:
void choose_layout(Module& module, image::Isa isa, Body& body);
void vectorise_body(Module& module, Body& body);
void simplify_vector_code(Module& module, const Target& target, image::Isa isa, Body& body);
void simplify_waves(Module& module, const Target& target, Body& body);
void plan_body(Module& module, const Target& target, const SharedLayout& offsets, Body& body);
void cut_into_regions(Module& module, Body& body);

// These finish the copy:
void keep_only_bodies(Module& module, const Target& target, const Bodies& bodies);
void cut_into_pieces(Module& module, const Target& target);
void use_x86_arithmetic(Module& module, image::Isa isa);
void place_shared_variables(Module& module, const SharedLayout& offsets);
void bind_strand(Module& module);
void offset_device_variables(Module& module);
void describe_coordinates(Module& module, const SharedLayout& offsets);
void define_entries(Module& module, const Target& target, const Interface& interface, const Bodies& bodies);
void assign_isa(Module& module, image::Isa isa, Interface& interface);
void vectorise_serial_loops(Module& module, const Target& target);
void optimise_entries(Module& module, const Target& target);
void hoist_divisions(Module& module);
void spread_mask_bits(Module& module, image::Isa isa);
void widen_masks(Module& module, const Target& target);

/// Forbids unrolling the loop if its vector code would then have more than about `longest` instructions.
void keep_rolled(Loop& loop, LoopInfo& loops, ScalarEvolution& evolution, uint64_t longest);

/// Gives the plan the slots that mark_deferred_sums has chosen.
void plan_deferred_sums(Function& kernel, schedule::Plan& plan);

/// Whether cut_into_pieces would cut it.
bool is_long(const Function& function, const Target& target);

/// Moves the variables that differ between devices into their block, once all of the image's code is in the module.
StorageInfo gather_device_variables(Module& module);

}  // namespace rukh::compiler
