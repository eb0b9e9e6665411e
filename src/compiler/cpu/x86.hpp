// What the passes of the CPU back end know of x86-64 and its levels.
#pragma once

#include "abi/image.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/ir.hpp"
#include "compiler/vector/machine.hpp"

namespace rukh::compiler {

/// For the lowest level; each function names its own.
CodeGenerator x86_code_generator(unsigned opt_level);

/// The level as the vectoriser sees it.
const Machine& x86_machine(image::Isa isa);

/// "v2", "v3" or "v4".
std::string level_of(image::Isa isa);

/// use_x86_arithmetic for one function, unless that has been done.
void use_x86_arithmetic_in(Function& function, image::Isa isa);

/// The part of that which -fgpu-flush-denormals-to-zero asks for.
void flush_subnormals(Function& function);

/// Moves halves and bytes out of records by way of the words that hold them.
void shuffle_by_words(Function& function);

/// Makes instructions of the dot products and permutations of bytes in vector code.
void use_x86_bytes(Function& function, image::Isa isa);

/// The step of use_x86_arithmetic for an integer division or remainder.
void use_x86_division(BinaryOperator& division);

}  // namespace rukh::compiler
