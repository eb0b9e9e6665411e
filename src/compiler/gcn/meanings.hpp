// What each instruction does.
//
// A meaning serves every mnemonic that its pattern matches, and the first that matches counts. The assembler has
// already refused what the GPU lacks, so a pattern may match more than exists.
#pragma once

#include <functional>

#include "compiler/gcn/operation.hpp"

namespace rukh::compiler::gcn {

struct Meaning {
  using Emit = std::function<void(Operation&)>;

  StringLiteral pattern;  ///< a regular expression for the whole mnemonic
  Emit emit;
};

// The parts of the table, each in the file of its name.
ArrayRef<Meaning> control_meanings();
ArrayRef<Meaning> lane_meanings();
ArrayRef<Meaning> matrix_meanings();
ArrayRef<Meaning> memory_meanings();
ArrayRef<Meaning> builtin_meanings();
ArrayRef<Meaning> arithmetic_meanings();

/// Emits one instruction, or throws a Refusal. Returns a warning about it, if there is one.
std::string translate(Wave& wave, const Record& record);

}  // namespace rukh::compiler::gcn
