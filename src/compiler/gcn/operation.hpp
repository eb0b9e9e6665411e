// One instruction while it is translated. This applies the modifiers, so that a meaning need not know of them.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/gcn/wave.hpp"

namespace rukh::compiler::gcn {

class Operation {
 public:
  Operation(Wave& wave, const Record& record);

  Wave& wave;
  IRBuilder<>& builder;
  const Record& record;
  const StringRef name;
  Type* const word;  ///< i32

  bool is_scalar() const { return name.starts_with("s_"); }

  // Operands by their position, as they are.
  unsigned count() const { return record.operands.size(); }
  const Operand& operand(unsigned position) const;
  Value* read(unsigned position, Type* type, bool is_signed = false);
  Value* read_old(unsigned position, Type* type);
  Value* read_bit(unsigned position);
  /// These leave the lanes alone that are switched off, or give them a zero bit.
  void write(unsigned position, Value* value);
  void write(Register first, Value* value);
  void write_bit(unsigned position, Value* bit);
  /// The bit, or zero in a lane that is switched off.
  Value* if_written(Value* bit);
  /// The type of an operand's registers: a word, or a vector of them.
  Type* words_of(unsigned position) const;

  /// Says that the last operands are the sources, and returns how many come before them.
  unsigned set_sources(unsigned sources);
  /// A source after DPP, the choice of a byte or a half, and the changes of sign.
  Value* source(unsigned index, Type* type, bool is_signed = false);
  /// What the low or the high half of a packed instruction sees of a source.
  Value* packed_source(unsigned index, Type* type, bool high);
  /// A source that is a float, or a half that is widened to one, as op_sel_hi says.
  Value* mixed_source(unsigned index);
  Value* mask_source(unsigned index) { return read_bit(first_source_ + index); }
  /// What the result will replace.
  Value* old_result(Type* type);
  /// Writes the first operand, or the byte or half of it that the instruction chooses.
  void set_result(Value* value);
  /// Sets a field of the first operand, and keeps its other bits.
  void set_field(Value* value, unsigned shift);

  // Modifiers. An instruction is refused if it has one that its meaning has not asked for.
  bool has(StringRef modifier) { return take(modifier) != nullptr; }
  uint64_t constant(StringRef modifier, uint64_t otherwise = 0);
  bool bit(StringRef modifier, unsigned index) { return (constant(modifier) >> index & 1) != 0; }
  Value* number(StringRef modifier, uint32_t otherwise = 0);
  StringRef text(StringRef modifier);
  void ignore_modifiers();
  void check_modifiers() const;

  Value* call(const Twine& builtin, Type* result, ArrayRef<Value*> arguments = {});
  /// For what the lanes that are switched off must take no part in.
  Value* call_if_active(const Twine& builtin, Type* result, ArrayRef<Value*> arguments);

  std::string warning;

 private:
  const Modifier* take(StringRef modifier);
  Value* constant_of(const Operand& constant, Type* type, bool is_signed);
  Value* dpp_control();
  Value* move_across_lanes(Value* value);
  Value* with_sign(Value* value, bool absolute, bool negated);
  bool result_is_high();

  SmallPtrSet<const Modifier*, 8> taken_;
  unsigned first_source_ = 1;
  Value* dpp_written_;
};

}  // namespace rukh::compiler::gcn
