// Matrix instructions: how AMD's become the primitive of product.hpp, and what the back ends share to implement that.
#pragma once

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

void lower_matrix_instructions(Module& module, const Target& target);

/// Implements one call of the primitive with shuffles, or all.
void multiply_by_shuffles(CallInst& call);
void multiply_all_by_shuffles(Module& module);

/// Of all the forms of the primitive.
SmallVector<CallInst*> products_in(Function& function);

/// Rewrites one thread's products for a processor that runs a whole wave in vector registers of that size. Returns the
/// variables that it has added, each of which holds the items of all lanes.
SmallVector<AllocaInst*> multiply_in_tables(Function& function, unsigned register_bits);

/// Whether it is a call that this has added. One lane must make it for the whole wave.
bool works_on_tables(const Instruction& instruction);

}  // namespace rukh::compiler
