// Which kernel uses which __shared__ variable, and a layout for them.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Each variable's offset in the shared memory of a block.
using SharedLayout = MapVector<GlobalVariable*, uint64_t>;

/// The __shared__ variables that a kernel or its callees use. The dynamic ones have size zero.
VariableSet shared_variables_of(Function& kernel);

/// The bytes that the program's own fixed-size variables take.
uint64_t static_shared_bytes(Function& kernel);

/// Gives each variable one offset that holds in all of `kernels`, so that their callees need no table. Variables
/// overlap only if no kernel uses both. The dynamic ones start together, above those that they are used with.
/// `gap` bytes follow each.
SharedLayout lay_out_shared_memory(ArrayRef<Function*> kernels, uint64_t gap = 0);

/// Where a kernel's dynamic shared memory starts under that layout, or would start.
uint64_t end_of_layout(const SharedLayout& offsets, Function& kernel);

}  // namespace rukh::compiler
