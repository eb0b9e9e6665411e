// Lowering: from Clang's unoptimised IR for an AMD GPU to IR that knows no machine.
//
// Lowered IR has one address space, only direct calls, and no declarations but LLVM's portable intrinsics, the
// primitives, and printf. Kernels and the variables that the host can name are external; all else is internal.
#pragma once

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

// The passes, each described in its own file. Problems in the user's code are reported through the context.
void keep_what_kernels_need(Module& module);
void number_labels(Module& module);
void choose_subnormal_mode(Module& module);
void lower_buffers(Module& module, const Target& target);
void flatten_address_spaces(Module& module);
void spread_subnormal_mode(Module& module);
void allow_unset_lanes(Module& module);
void fix_arithmetic(Module& module);
void lower_builtins(Module& module, const Target& target);
void link_device_library(Module& module, const Target& target);
void report_undefined_symbols(Module& module);
void contract_expressions(Module& module);
void contract_products(Module& module);
void make_calls_direct(Module& module, const Target& target);
void end_threads(Module& module);
void restore_printf(Module& module);
void pack_printf_arguments(Module& module);
/// `most_added` is how many instructions the further copies of one function may add to a kernel.
void keep_math_calls(Module& module, uint64_t most_added);
void fold_math_calls(Module& module);

/// lower_builtins for a device library that is not yet in the prefix. It may use its own entries, and those of `base`.
void lower_builtins_in_library(Module& library, const Module& base);

/// The same bits as another type. They are cut off or filled with zeros at the upper end.
Value* reinterpret(IRBuilderBase& builder, Value* value, Type* type);

/// What choose_subnormal_mode has found, and the attribute by which spread_subnormal_mode tells LLVM of it.
bool flushes_subnormals(const Module& module);
inline constexpr StringLiteral kSubnormalsAttribute = "denormal-fp-math-f32";

}  // namespace rukh::compiler
