// The text and the constraints of an `asm` statement, turned into records.
#pragma once

#include <llvm/IR/InlineAsm.h>

#include "compiler/gcn/assembler.hpp"

namespace rukh::compiler::gcn {

/// In the records, the registers of a statement's operands have numbers from here on. Those that it names keep theirs.
inline constexpr unsigned kFirstOwnRegister = 1 << 16;

/// What a statement calls %0, %1 and so on.
struct Binding {
  enum class Kind : uint8_t { registers, immediate, memory };

  Kind kind = Kind::memory;
  Type* type = nullptr;
  std::optional<unsigned> argument;  ///< of the call, for an input
  std::optional<unsigned> result;    ///< among the call's, for an output
  std::optional<unsigned> tied_to;

  Register first;  ///< where it is in the records
  unsigned words = 0;
  bool is_pinned = false;   ///< by its constraint, as with "{v7}"
  bool is_general = false;  ///< an input with "r"

  const ConstantInt* constant = nullptr;  ///< of an immediate, unless only the optimiser will know it
};

class Template {
 public:
  explicit Template(const CallInst& statement);

  SmallVector<Binding> bindings;
  bool clobbers_memory = false;

  /// `arguments` stand for those of the call, as words. Throws a SyntaxError.
  Records assemble(const Assembler& assembler, function_ref<Value*(unsigned)> arguments);

  /// As the user wrote it, but with numbers for named operands.
  std::string line(unsigned index) const;

 private:
  /// One of the ways in which the text is filled in.
  struct Trial {
    unsigned shift = 0;                   ///< of the operands' registers
    std::optional<unsigned> raised = {};  ///< the unknown immediate that is 2, while the others are 1
    int64_t unknowns = 1;
  };

  void allocate();
  std::string spell(const Binding& binding, StringRef modifier, const Trial& trial) const;
  std::string fill_in(const Trial& trial) const;
  Records assemble_first(const Assembler& assembler);
  void find_unknowns(const Assembler& assembler, Records& records, function_ref<Value*(unsigned)> arguments) const;
  void renumber(const Assembler& assembler, Records& records);

  StringRef text_;
};

}  // namespace rukh::compiler::gcn
