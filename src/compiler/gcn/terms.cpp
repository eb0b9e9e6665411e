#include "compiler/gcn/terms.hpp"

namespace rukh::compiler::gcn {
namespace {

IRBuilder<>& builder_of(const Term& term) { return term.operation->builder; }

void unify(Term& a, Term& b) {
  const auto constant = [](const Term& model, int64_t number) {
    return model.like(model.is_real() ? ConstantFP::get(model.type(), static_cast<double>(number))
                                      : ConstantInt::get(model.type(), APInt(64, number).trunc(model.bits())));
  };
  if (!a.value) a = constant(b, a.number);
  b = b.value ? b.to(a.type(), a.is_signed) : constant(a, b.number);
}

Term combine(Term a, Term b, Instruction::BinaryOps whole, Instruction::BinaryOps real) {
  unify(a, b);
  return a.like(builder_of(a).CreateBinOp(a.is_real() ? real : whole, a.value, b.value));
}

Term combine(Term a, Term b, Instruction::BinaryOps whole) { return combine(a, b, whole, whole); }

Term compare(Term a, Term b, CmpInst::Predicate whole, CmpInst::Predicate real) {
  unify(a, b);
  if (a.is_signed && !ICmpInst::isEquality(whole)) whole = ICmpInst::getSignedPredicate(whole);
  return {*a.operation, builder_of(a).CreateCmp(a.is_real() ? real : whole, a.value, b.value)};
}

Term raw(Term a) { return {*a.operation, builder_of(a).CreateBitCast(a.value, builder_of(a).getIntNTy(a.bits()))}; }

Term from_bits(Term bits, Type* type) { return bits.like(builder_of(bits).CreateBitCast(bits.value, type)); }

/// By arithmetic, as neither back end has an instruction for it.
Term to_bfloat(Term real) {
  const Term bits = raw(real);
  const Term rounded = choose(unordered(real, real), bits | 0x400000, bits + 0x7fff + (bits >> 16 & 1));
  return (rounded >> 16).to(builder_of(real).getInt16Ty());
}

Term extreme(Term a, Term b, bool is_least) {
  unify(a, b);
  if (!a.is_real()) {
    return evaluate(is_least ? (a.is_signed ? Intrinsic::smin : Intrinsic::umin)
                             : (a.is_signed ? Intrinsic::smax : Intrinsic::umax),
                    {a, b});
  }
  const Term zero = from_bits(is_least ? raw(a) | raw(b) : raw(a) & raw(b), a.type());
  return choose(a == b, zero, choose((is_least ? b < a : a < b) | unordered(a, a), b, a));
}

Term count_zeros(Intrinsic::ID intrinsic, Term a) {
  const Term count = evaluate(intrinsic, {a, a.like(builder_of(a).getFalse())});
  return choose(a == 0, -1, count.to(a.operation->word));
}

SmallVector<Value*> values_of(ArrayRef<Term> terms) {
  return map_to_vector(terms, [](const Term& term) { return term.value; });
}

}  // namespace

Term Term::to(Type* other, bool as_signed) const {
  IRBuilder<>& builder = operation->builder;
  if (other == type()) return {*operation, value, as_signed};
  if (type()->isBFloatTy()) return from_bits(raw(*this).to(operation->word) << 16, builder.getFloatTy()).to(other);
  if (other->isBFloatTy()) return to_bfloat(to(builder.getFloatTy()));
  Value* converted = nullptr;
  if (other->isFloatingPointTy()) {
    converted = is_real()   ? builder.CreateFPCast(value, other)
                : is_signed ? builder.CreateSIToFP(value, other)
                            : builder.CreateUIToFP(value, other);
  } else {
    converted = is_real()
                    ? builder.CreateIntrinsic(other, as_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value})
                    : builder.CreateIntCast(value, other, is_signed);
  }
  return {*operation, converted, as_signed};
}

Term Term::with_flag(Term truth) const {
  Term flagged = *this;
  flagged.flag = truth.value;
  return flagged;
}

Term operator+(Term a, Term b) { return combine(a, b, Instruction::Add, Instruction::FAdd); }
Term operator-(Term a, Term b) { return combine(a, b, Instruction::Sub, Instruction::FSub); }
Term operator*(Term a, Term b) { return combine(a, b, Instruction::Mul, Instruction::FMul); }
Term operator&(Term a, Term b) { return combine(a, b, Instruction::And); }
Term operator|(Term a, Term b) { return combine(a, b, Instruction::Or); }
Term operator^(Term a, Term b) { return combine(a, b, Instruction::Xor); }
Term operator~(Term a) { return a ^ -1; }

Term operator<<(Term a, Term b) {
  unify(a, b);
  return combine(a, b & (a.bits() - 1), Instruction::Shl);
}

Term operator>>(Term a, Term b) {
  unify(a, b);
  return combine(a, b & (a.bits() - 1), a.is_signed ? Instruction::AShr : Instruction::LShr);
}

Term operator<(Term a, Term b) { return compare(a, b, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT); }
Term operator<=(Term a, Term b) { return compare(a, b, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE); }
Term operator==(Term a, Term b) { return compare(a, b, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ); }
Term differ(Term a, Term b) { return compare(a, b, CmpInst::ICMP_NE, CmpInst::FCMP_ONE); }

Term unordered(Term a, Term b) {
  return {*a.operation, a.is_real() ? builder_of(a).CreateFCmpUNO(a.value, b.value) : builder_of(a).getFalse()};
}

Term choose(Term condition, Term yes, Term no) {
  unify(yes, no);
  return yes.like(builder_of(yes).CreateSelect(condition.value, yes.value, no.value));
}

Term least(Term a, Term b) { return extreme(a, b, true); }
Term most(Term a, Term b) { return extreme(a, b, false); }

Term flushed(Term a) {
  const Term bits = raw(a);
  const Term exponent = bits & raw(a.like(ConstantFP::getInfinity(a.type())));
  return from_bits(choose(exponent == 0, bits & int64_t{1} << (a.bits() - 1), bits), a.type());
}

Term pair_of(Term low, Term high) {
  IRBuilder<>& builder = builder_of(low);
  Value* first = builder.CreateInsertElement(FixedVectorType::get(low.type(), 2), low.value, uint64_t{0});
  return low.like(builder.CreateInsertElement(first, high.value, 1));
}

Term evaluate(Intrinsic::ID intrinsic, ArrayRef<Term> arguments) {
  const Term& first = arguments.front();
  return first.like(builder_of(first).CreateIntrinsic(first.type(), intrinsic, values_of(arguments)));
}

Term evaluate(StringRef builtin, ArrayRef<Term> arguments) {
  const Term& first = arguments.front();
  return first.like(first.operation->call(builtin, first.type(), values_of(arguments)));
}

Term leading_zeros(Term a) { return count_zeros(Intrinsic::ctlz, a); }
Term trailing_zeros(Term a) { return count_zeros(Intrinsic::cttz, a); }

}  // namespace rukh::compiler::gcn
