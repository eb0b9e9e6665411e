// Values with C++'s operators, so that the table of arithmetic reads like AMD's manuals. Each operator emits IR.
#pragma once

#include "compiler/gcn/operation.hpp"

namespace rukh::compiler::gcn {

/// An integer of either sign, a float or a truth value. The second operand of an operator takes the type of the first,
/// and a plain number takes the type of whatever it meets.
struct Term {
  Term(int64_t number) : number(number) {}
  Term(Operation& operation, Value* value, bool is_signed = false)
      : operation(&operation), value(value), is_signed(is_signed) {}

  Operation* operation = nullptr;
  Value* value = nullptr;
  bool is_signed = false;
  int64_t number = 0;
  Value* flag = nullptr;  ///< a second result: scc, or a carry

  Type* type() const { return value->getType(); }
  int64_t bits() const { return type()->getScalarSizeInBits(); }
  bool is_real() const { return type()->isFloatingPointTy(); }
  Term like(Value* other) const { return {*operation, other, is_signed}; }

  /// As AMD converts: floats round to nearest, and to an integer they round toward zero and saturate.
  Term to(Type* type, bool is_signed = false) const;
  Term with_flag(Term truth) const;
};

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator~(Term a);
/// These use as many bits of the count as the type needs.
Term operator<<(Term a, Term b);
Term operator>>(Term a, Term b);

/// None of these holds for a NaN.
Term operator<(Term a, Term b);
Term operator<=(Term a, Term b);
Term operator==(Term a, Term b);
Term differ(Term a, Term b);
inline Term operator>(Term a, Term b) { return b < a; }
inline Term operator>=(Term a, Term b) { return b <= a; }
Term unordered(Term a, Term b);

Term choose(Term condition, Term yes, Term no);
/// These prefer a number to a NaN, and put -0 below +0.
Term least(Term a, Term b);
Term most(Term a, Term b);
/// A subnormal float becomes zero.
Term flushed(Term a);
/// A vector of two.
Term pair_of(Term low, Term high);

/// An intrinsic whose result has the type of its first argument: one of LLVM's, or one of AMD's.
Term evaluate(Intrinsic::ID intrinsic, ArrayRef<Term> arguments);
Term evaluate(StringRef builtin, ArrayRef<Term> arguments);

/// The zeros before the first one, as a word, or -1 if there is none.
Term leading_zeros(Term a);
Term trailing_zeros(Term a);

}  // namespace rukh::compiler::gcn
