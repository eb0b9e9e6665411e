// The registers that statements name, such as v10 or m0, and through which they may pass values to each other.
#pragma once

#include "compiler/gcn/record.hpp"

namespace rukh::compiler::gcn {

/// The variable that stands for a register until place_named_registers has run.
GlobalVariable& variable_for(Module& module, Register name);

/// Returns the value. If it turns out that no statement has set the register, that is an error with this message.
Value* expect_set(IRBuilderBase& builder, Value* value, const Twine& message);

}  // namespace rukh::compiler::gcn
