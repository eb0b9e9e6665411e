// The addresses at which an instruction reads and writes, whatever its kind.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// On a load of the checker's that reads nothing: it stands for the first value of a variable, whose site is its
/// address.
inline constexpr StringLiteral kUnwrittenMark = "rukh.unwritten";

struct Access {
  Instruction* instruction;
  Use* address;
  Value* bytes;
  Align alignment;
  bool writes;

  /// The pointer from which the address is computed.
  [[nodiscard]] Value* root() const;
};

/// A copy has two, its destination first. A call of a function has none.
SmallVector<Access, 2> accesses_of(Instruction& instruction);

}  // namespace rukh::compiler
