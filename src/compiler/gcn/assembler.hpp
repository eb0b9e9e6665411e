// LLVM's own assembler for AMD's GPUs, stopped before it encodes anything.
#pragma once

#include <memory>
#include <vector>

#include "compiler/gcn/record.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler::gcn {

using Records = std::vector<Record>;

/// Thrown for text that AMD's assembler would refuse.
struct SyntaxError {
  unsigned line;  ///< counted from 0
  std::string message;
};

class Assembler {
 public:
  explicit Assembler(const Target& target);
  ~Assembler();

  Records assemble(StringRef text) const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace rukh::compiler::gcn
