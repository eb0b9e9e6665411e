// The kinds of number that the items of A and B can be.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::math {
struct SmallFormat;
}

namespace rukh::compiler {

struct Number {
  enum class Kind {
    ieee,    ///< a half, a float or a double
    bfloat,  ///< in an i16
    small,   ///< a float of at most 8 bits, in an i8
    scaled,  ///< such a float in the low byte of an i16, times 2 to the power of the high byte minus 127
    signed_integer,
    unsigned_integer,
  };

  StringLiteral name;
  Kind kind;
  unsigned bits;  ///< in AMD's registers
  const math::SmallFormat* small = nullptr;

  bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
  Type* item_type(LLVMContext& context) const;
  /// A float or a double: what holds the products of two items. Integers are summed in 32 bits, and others in this.
  Type* real_type(LLVMContext& context) const;

  /// One item or a vector of them, exactly, as numbers of the type `to`.
  Value* widen(IRBuilderBase& builder, Value* items, Type* to) const;
  /// One step of a sum of widened items. It rounds once.
  Value* add_term(IRBuilderBase& builder, Value* a, Value* b, Value* sum) const;
};

/// Null if there is none of that name.
const Number* find_number(const Twine& name);

}  // namespace rukh::compiler
