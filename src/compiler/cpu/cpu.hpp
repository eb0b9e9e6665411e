// The CPU back end.
#pragma once

#include "compiler/support/code_generator.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// The x86-64 machine at the lowest level; each function names its own.
Machine cpu_machine(unsigned opt_level);

/// Turns lowered IR into a module that holds the variables once and an entry for each kernel and instruction set.
void compile_for_cpu(Module& module, const Target& target, Interface& interface);

// Its passes, in order. Each is described in its own file. These run once:
void use_side_stack(Module& module, const Target& target);
void unlock_shared_atomics(Module& module);
void load_arguments(Module& module);
void check_stack_in_recursion(Module& module);

// These run for each instruction set, with form_waves as the alternative to form_lanes:
void form_lanes(Module& module);
void use_x86_arithmetic(Function& function, image::Isa isa);
void place_shared_variables(Module& module, const MapVector<GlobalVariable*, uint64_t>& offsets);
void bind_strand(Module& module);
void describe_coordinates(Module& module, const MapVector<GlobalVariable*, uint64_t>& shared_offsets);

}  // namespace rukh::compiler
