// One machine instruction, taken apart.
//
// LLVM does not export the names of an instruction's operands. But its printer writes each instruction in one form,
// however it was spelled or encoded, and a record is read from that.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler::gcn {

/// Thrown for an instruction that cannot be translated.
struct Refusal {
  std::string reason;
};

/// 32 bits of a wave's state.
struct Register {
  enum class File : uint8_t { v, a, s, vcc, exec, m0, scc };

  File file = File::v;
  unsigned index = 0;

  bool is_per_lane() const { return file == File::v || file == File::a; }
  Register operator+(unsigned words) const { return {file, index + words}; }
  auto operator<=>(const Register&) const = default;
  std::string name() const;
};

inline constexpr Register kVcc{Register::File::vcc};
inline constexpr Register kExec{Register::File::exec};
inline constexpr Register kM0{Register::File::m0};
inline constexpr Register kScc{Register::File::scc};

/// A field of an instruction. In inline assembly, a part of it may be known only to the optimiser.
struct Number {
  int64_t constant = 0;
  SmallVector<std::pair<Value*, int64_t>, 0> terms = {};  ///< 32-bit values, and their factors

  Value* value(IRBuilderBase& builder) const;
};

struct Operand {
  enum class Kind : uint8_t {
    registers,
    integer,  ///< a small one, which is the same at any width
    literal,  ///< 32 bits that follow the instruction
    real,     ///< one of the few that have a code, such as 0.5
    absent,   ///< `off` or `null`
    other,    ///< a label, a counter, or a register that Rukh lacks
  };

  explicit Operand(StringRef printed);

  Kind kind = Kind::other;
  std::string text;
  Register first;
  unsigned words = 1;
  bool high = false;  ///< as in v1.h
  Number number;
  double real = 0;
  bool negated = false;
  bool absolute = false;
  bool extended = false;  ///< as in sext(v1)

  bool is(Register::File file) const { return kind == Kind::registers && first.file == file; }
};

/// Such as `clamp`, `offset:8`, `dst_sel:BYTE_1` or `op_sel:[1,0]`.
struct Modifier {
  explicit Modifier(StringRef printed);

  std::string name;
  std::string word;     ///< what follows the colon
  Number number{1};     ///< a list's items are its fields, from the lowest bits up
  unsigned length = 0;  ///< of a list
};

struct Record {
  explicit Record(StringRef printed);

  std::string mnemonic;  ///< without the name of an encoding, such as _e64. A label has none, and is the one operand.
  SmallVector<Operand, 4> operands;
  SmallVector<Modifier, 2> modifiers;
  unsigned line = 0;  ///< in the text that it came from

  const Modifier* find(StringRef name) const;
  bool changes_exec() const;
};

}  // namespace rukh::compiler::gcn
