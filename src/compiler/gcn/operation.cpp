#include "compiler/gcn/operation.hpp"

namespace rukh::compiler::gcn {
namespace {

/// DPP's control word is the modifier's number plus this.
constexpr std::pair<StringLiteral, int> kDppControls[] = {
    {"quad_perm", 0},      {"row_shl", 0x100},         {"row_shr", 0x110},   {"row_ror", 0x120},
    {"wave_shl", 0x12f},   {"wave_rol", 0x133},        {"wave_shr", 0x137},  {"wave_ror", 0x13b},
    {"row_mirror", 0x13f}, {"row_half_mirror", 0x140}, {"row_share", 0x150}, {"row_newbcast", 0x150},
    {"row_xmask", 0x160}};
constexpr unsigned kEachLaneItself = 0xe4;

/// The part of a register that SDWA calls BYTE_2, WORD_1 or DWORD.
struct Field {
  explicit Field(StringRef name)
      : bits(name.starts_with("BYTE")   ? 8
             : name.starts_with("WORD") ? 16
                                        : 32),
        shift(bits == 32 ? 0 : bits * (name.back() - '0')) {}

  unsigned bits;
  unsigned shift;
};

}  // namespace

Operation::Operation(Wave& wave, const Record& record)
    : wave(wave),
      builder(wave.builder),
      record(record),
      name(record.mnemonic),
      word(builder.getInt32Ty()),
      dpp_written_(builder.getTrue()) {}

const Operand& Operation::operand(unsigned position) const {
  if (position >= count()) throw Refusal{"Rukh has no meaning for this form of it"};
  return record.operands[position];
}

Type* Operation::words_of(unsigned position) const {
  return operand(position).words == 1 ? word : FixedVectorType::get(word, operand(position).words);
}

Value* Operation::constant_of(const Operand& constant, Type* type, bool is_signed) {
  const unsigned bits = wave.bits_of(type);
  if (type->isVectorTy() && bits > 64) {  // the addend of a product of matrices
    Type* element =
        type->getScalarSizeInBits() < 32 && type->isIntOrIntVectorTy() ? builder.getBFloatTy() : type->getScalarType();
    return wave.reinterpret(builder.CreateVectorSplat(member_count(type), constant_of(constant, element, is_signed)),
                            type);
  }
  if (constant.kind == Operand::Kind::real) {
    Type* format = type->isFPOrFPVectorTy()            ? type->getScalarType()
                   : bits == 64 && !type->isVectorTy() ? builder.getDoubleTy()
                                                       : builder.getFloatTy();
    return wave.reinterpret(ConstantFP::get(format, constant.real), type);
  }
  Value* value = constant.number.value(builder);
  if (bits <= 32) return wave.reinterpret(value, type);
  const bool is_literal = constant.kind == Operand::Kind::literal;
  if (!constant.number.terms.empty() && type->isDoubleTy())
    throw Refusal{"its immediate must be a constant expression"};
  value = builder.CreateIntCast(value, builder.getInt64Ty(), is_signed || !is_literal);
  return wave.reinterpret(is_literal && type->isDoubleTy() ? builder.CreateShl(value, 32) : value, type);
}

Value* Operation::read(unsigned position, Type* type, bool is_signed) {
  const Operand& from = operand(position);
  if (from.kind == Operand::Kind::other) throw Refusal{"Rukh has no '" + from.text + "'"};
  if (from.kind == Operand::Kind::absent) return Constant::getNullValue(type);
  if (from.kind != Operand::Kind::registers) return constant_of(from, type, is_signed);
  if (wave.bits_of(type) > 32 * from.words) return wave.reinterpret(wave.read(from.first, words_of(position)), type);
  return wave.read(from.first, type);
}

Value* Operation::read_old(unsigned position, Type* type) {
  const Operand& from = operand(position);
  return from.kind == Operand::Kind::registers ? wave.read_old(from.first, type) : read(position, type);
}

Value* Operation::read_bit(unsigned position) {
  const Operand& from = operand(position);
  return from.kind == Operand::Kind::registers && from.first != kScc ? wave.read_bit(from.first)
                                                                     : wave.bit_of(read(position, wave.mask_type()));
}

Value* Operation::if_written(Value* bit) {
  for (Value* chosen : {wave.active(), dpp_written_}) {
    if (chosen != builder.getTrue()) bit = builder.CreateLogicalAnd(chosen, bit);
  }
  return bit;
}

void Operation::write(unsigned position, Value* value) {
  const Operand& to = operand(position);
  if (to.kind == Operand::Kind::absent) return;
  if (to.kind != Operand::Kind::registers) throw Refusal{"Rukh has no '" + to.text + "'"};
  write(to.first, value);
}

void Operation::write(Register first, Value* value) {
  Value* chosen = first.is_per_lane() ? if_written(builder.getTrue()) : builder.getTrue();
  if (chosen == builder.getTrue()) return wave.write(first, value);
  if (wave.bits_of(value->getType()) < 32) value = wave.reinterpret(value, word);
  wave.write(first, builder.CreateSelect(chosen, value, wave.read_old(first, value->getType())));
}

void Operation::write_bit(unsigned position, Value* bit) {
  const Operand& to = operand(position);
  if (to.kind == Operand::Kind::absent) return;
  if (to.kind != Operand::Kind::registers) throw Refusal{"Rukh has no '" + to.text + "'"};
  wave.write_bit(to.first, if_written(bit));
}

unsigned Operation::set_sources(unsigned sources) {
  operand(sources - 1);
  return first_source_ = count() - sources;
}

Value* Operation::dpp_control() {
  if (has("row_bcast")) return builder.getInt32(constant("row_bcast") == 15 ? 0x142 : 0x143);
  for (const auto& [modifier, base] : kDppControls) {
    if (has(modifier)) return builder.CreateAdd(number(modifier), builder.getInt32(base));
  }
  return nullptr;
}

Value* Operation::move_across_lanes(Value* value) {
  Type* type = value->getType();
  has("fi");  // A lane that is not here has no registers to fetch from.
  if (has("dpp8")) return call_if_active("mov.dpp8", type, {value, builder.getInt32(constant("dpp8"))});
  Value* control = dpp_control();
  if (!control) return value;
  Value* every = builder.getInt32(0xf);
  Value* rows = number("row_mask", 0xf);
  Value* banks = number("bank_mask", 0xf);
  // With bound_ctrl, a lane that has no source reads zero. Without it, the lane is not written.
  const bool reads_zero = has("bound_ctrl");
  if (!reads_zero || rows != every || banks != every) {
    Value* probe = reads_zero ? builder.getInt32(kEachLaneItself) : control;
    dpp_written_ = builder.CreateIsNotNull(call_if_active(
        "update.dpp", word, {builder.getInt32(0), builder.getInt32(1), probe, rows, banks, builder.getFalse()}));
  }
  return call_if_active("update.dpp", type,
                        {Constant::getNullValue(type), value, control, every, every, builder.getTrue()});
}

Value* Operation::with_sign(Value* value, bool absolute, bool negated) {
  if (!absolute && !negated) return value;
  Type* type = value->getType();
  if (type->isFloatTy() || type->isDoubleTy()) {
    if (absolute) value = builder.CreateUnaryIntrinsic(Intrinsic::fabs, value);
    return negated ? builder.CreateFNeg(value) : value;
  }
  const APInt sign = APInt::getSignMask(wave.bits_of(type));
  value = wave.reinterpret(value, builder.getIntNTy(sign.getBitWidth()));
  if (absolute) value = builder.CreateAnd(value, ~sign);
  return wave.reinterpret(negated ? builder.CreateXor(value, sign) : value, type);
}

Value* Operation::source(unsigned index, Type* type, bool is_signed) {
  const unsigned position = first_source_ + index;
  const Operand& from = operand(position);
  const unsigned bits = wave.bits_of(type);
  // A constant such as 0.5 has the format of the instruction's type.
  Value* value = read(position, bits < 32 && from.kind != Operand::Kind::real ? word : type, is_signed);
  if (bits <= 32) value = wave.reinterpret(value, word);
  if (index == 0) value = move_across_lanes(value);
  if (const Field field(text("src" + std::to_string(index) + "_sel")); field.bits < 32) {
    value = builder.CreateTrunc(builder.CreateLShr(value, field.shift), builder.getIntNTy(field.bits));
    value = builder.CreateIntCast(value, word, from.extended);
  } else if (bits == 16 && (bit("op_sel", index) || from.high)) {
    value = builder.CreateLShr(value, 16);
  }
  return with_sign(wave.reinterpret(value, type), from.absolute, from.negated);
}

Value* Operation::packed_source(unsigned index, Type* type, bool high) {
  Value* pair = source(index, FixedVectorType::get(type, 2));
  const uint64_t selectors = high ? constant("op_sel_hi", ~0U) : constant("op_sel");
  return with_sign(builder.CreateExtractElement(pair, selectors >> index & 1), false,
                   bit(high ? "neg_hi" : "neg_lo", index));
}

Value* Operation::mixed_source(unsigned index) {
  has("op_sel");
  if (!bit("op_sel_hi", index)) return source(index, builder.getFloatTy());
  return builder.CreateFPExt(source(index, builder.getHalfTy()), builder.getFloatTy());
}

bool Operation::result_is_high() {
  const Modifier* selectors = take("op_sel");
  const unsigned sources = count() - first_source_;
  return operand(0).high || (selectors && selectors->length > sources && bit("op_sel", selectors->length - 1));
}

Value* Operation::old_result(Type* type) {
  if (wave.bits_of(type) != 16 || !result_is_high()) return read(0, type);
  return wave.reinterpret(builder.CreateLShr(read(0, word), 16), type);
}

void Operation::set_field(Value* value, unsigned shift) {
  const uint32_t field = maskTrailingOnes<uint32_t>(wave.bits_of(value->getType())) << shift;
  Value* kept = builder.CreateAnd(read_old(0, word), ~field);
  write(0, builder.CreateOr(builder.CreateShl(wave.reinterpret(value, word), shift), kept));
}

void Operation::set_result(Value* value) {
  const StringRef unused = text("dst_unused");
  if (const Field field(text("dst_sel")); field.bits < 32) {
    value = wave.reinterpret(value, builder.getIntNTy(field.bits));
    if (unused == "UNUSED_PRESERVE") return set_field(value, field.shift);
    value = builder.CreateIntCast(value, word, unused == "UNUSED_SEXT");
    return write(0, builder.CreateShl(value, field.shift));
  }
  if (wave.bits_of(value->getType()) != 16 || !operand(0).first.is_per_lane() || has("dst_sel")) return write(0, value);
  // The instructions that gfx9 inherited clear the other half. Those that can choose a half keep it.
  const bool inherited =
      count() < 4 ? !name.contains("mac_") && name != "v_add_i16" && name != "v_sub_i16" : name.contains("legacy");
  if (wave.target.gpu().major() == 9 && inherited) return write(0, value);
  set_field(value, name.contains("mixhi") || (!name.contains("mixlo") && result_is_high()) ? 16 : 0);
}

const Modifier* Operation::take(StringRef modifier) {
  const Modifier* found = record.find(modifier);
  if (found) taken_.insert(found);
  return found;
}

uint64_t Operation::constant(StringRef modifier, uint64_t otherwise) {
  const Modifier* found = take(modifier);
  if (found && !found->number.terms.empty()) throw Refusal{"its " + found->name + " must be a constant expression"};
  return found ? found->number.constant : otherwise;
}

Value* Operation::number(StringRef modifier, uint32_t otherwise) {
  const Modifier* found = take(modifier);
  return found ? found->number.value(builder) : builder.getInt32(otherwise);
}

StringRef Operation::text(StringRef modifier) {
  const Modifier* found = take(modifier);
  return found ? StringRef(found->word) : "";
}

void Operation::ignore_modifiers() { taken_.insert_range(make_pointer_range(record.modifiers)); }

void Operation::check_modifiers() const {
  for (const Modifier& modifier : record.modifiers) {
    if (!taken_.contains(&modifier)) throw Refusal{"Rukh has no meaning for it with '" + modifier.name + "'"};
  }
}

Value* Operation::call(const Twine& builtin, Type* result, ArrayRef<Value*> arguments) {
  return call_builtin(builder, builtin, result, arguments);
}

Value* Operation::call_if_active(const Twine& builtin, Type* result, ArrayRef<Value*> arguments) {
  return wave.when(wave.active(), [&] { return call(builtin, result, arguments); });
}

}  // namespace rukh::compiler::gcn
