// Code that is written in the terms of AMD's hardware: its instructions, its registers and its 32-bit addresses.
//
//   text ─ assembler ─ records ─ meanings ─ IR with AMD's intrinsics, as Clang might have written it
//
// Only template.cpp, statements.cpp and named_registers.cpp know that the records come from inline assembly. All of
// this runs on Clang's own IR, before lowering has flattened the address spaces.
#pragma once

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

// The passes, each described in its own file.
void translate_assembly(Module& module, const Target& target);
void place_named_registers(Module& module);
void widen_shared_addresses(Module& module);
void report_refusals(Module& module);

}  // namespace rukh::compiler
