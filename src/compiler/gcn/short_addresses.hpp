// Instructions address shared memory with 32 bits.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler::gcn {

/// A pointer that widen_shared_addresses will work out. Unlike a cast, it is not folded if the address is a constant.
Value* shared_pointer(IRBuilderBase& builder, Value* address);

/// The first step of widen_shared_addresses.
void shorten_stored_pointers(Module& module);

}  // namespace rukh::compiler::gcn
