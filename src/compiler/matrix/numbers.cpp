#include "compiler/matrix/numbers.hpp"

#include <cmath>

#include "compiler/devicelib/small_floats.hpp"

namespace rukh::compiler {
namespace {

using Kind = Number::Kind;
using math::Specials;

constexpr Number kNumbers[] = {
    {"f16", Kind::ieee, 16},
    {"f32", Kind::ieee, 32},
    {"f64", Kind::ieee, 64},
    {"bf16", Kind::bfloat, 16},
    {"i8", Kind::signed_integer, 8},
    {"i4", Kind::signed_integer, 4},
    {"u8", Kind::unsigned_integer, 8},
    {"u4", Kind::unsigned_integer, 4},
    {"fp8_fnuz", Kind::small, 8, &math::kFp8Fnuz},
    {"bf8_fnuz", Kind::small, 8, &math::kBf8Fnuz},
    {"fp8", Kind::small, 8, &math::kFp8},
    {"bf8", Kind::small, 8, &math::kBf8},
    {"fp6", Kind::small, 6, &math::kFp6},
    {"bf6", Kind::small, 6, &math::kBf6},
    {"fp4", Kind::small, 4, &math::kFp4},
    {"fp8_scaled", Kind::scaled, 8, &math::kFp8},
    {"bf8_scaled", Kind::scaled, 8, &math::kBf8},
    {"fp6_scaled", Kind::scaled, 6, &math::kFp6},
    {"bf6_scaled", Kind::scaled, 6, &math::kBf6},
    {"fp4_scaled", Kind::scaled, 4, &math::kFp4},
};

/// math::decode for vectors of words, in code that is written after the device library has been linked.
Value* decode_small_floats(IRBuilderBase& builder, Value* codes, const math::SmallFormat& format) {
  constexpr unsigned kInfinity = 0x7f800000, kNan = 0x7fc00000;
  Type* words = codes->getType();
  Type* floats = words->getWithNewType(builder.getFloatTy());
  const unsigned sign = format.sign(), least_normal = 1U << format.fraction;
  const auto word = [&](unsigned value) { return ConstantInt::get(words, value); };
  Value* magnitude = builder.CreateAnd(codes, sign - 1);
  Value* bits = builder.CreateAdd(builder.CreateShl(magnitude, format.dropped()), word(format.excess()));
  const auto unless = [&](Value* special, Value* meaning) { bits = builder.CreateSelect(special, meaning, bits); };
  Value* tiny = builder.CreateFMul(builder.CreateSIToFP(magnitude, floats),
                                   ConstantFP::get(floats, std::ldexp(2.0 / least_normal, -format.bias)));
  tiny = builder.CreateBitCast(tiny, words);
  unless(builder.CreateICmpSLT(magnitude, word(least_normal)), tiny);
  if (format.specials == Specials::ieee) {
    unless(builder.CreateICmpEQ(magnitude, word(format.infinity())), word(kInfinity));
    unless(builder.CreateICmpSGT(magnitude, word(format.infinity())), word(kNan));
  }
  if (format.specials == Specials::nan) unless(builder.CreateICmpEQ(magnitude, word(sign - 1)), word(kNan));
  if (format.specials == Specials::sign_nan) unless(builder.CreateICmpEQ(codes, word(sign)), word(kNan));
  return builder.CreateBitCast(
      builder.CreateOr(bits, builder.CreateShl(builder.CreateAnd(codes, sign), 32 - format.bits)), floats);
}

/// The last code is not a number.
Value* decode_scales(IRBuilderBase& builder, Value* codes, Type* doubles) {
  Value* exponent = builder.CreateAdd(codes, ConstantInt::get(codes->getType(), 1023 - 127));
  Value* bits = builder.CreateShl(builder.CreateZExt(exponent, codes->getType()->getWithNewBitWidth(64)), 52);
  Value* power = builder.CreateBitCast(bits, doubles);
  return builder.CreateSelect(builder.CreateICmpEQ(codes, ConstantInt::get(codes->getType(), 255)),
                              ConstantFP::getNaN(doubles), power);
}

}  // namespace

Type* Number::item_type(LLVMContext& context) const {
  if (kind != Kind::ieee) return Type::getIntNTy(context, kind == Kind::bfloat || kind == Kind::scaled ? 16 : 8);
  return bits == 16 ? Type::getHalfTy(context) : real_type(context);
}

Type* Number::real_type(LLVMContext& context) const {
  return bits == 64 || kind == Kind::scaled ? Type::getDoubleTy(context) : Type::getFloatTy(context);
}

Value* Number::widen(IRBuilderBase& builder, Value* items, Type* to) const {
  to = items->getType()->getWithNewType(to);
  if (kind == Kind::ieee) return builder.CreateFPCast(items, to);
  Value* words = builder.CreateIntCast(items, to->getWithNewType(builder.getInt32Ty()), kind == Kind::signed_integer);
  if (is_integer()) return to == words->getType() ? words : builder.CreateSIToFP(words, to);
  if (kind == Kind::bfloat) return builder.CreateBitCast(builder.CreateShl(words, 16), to);
  Value* value = builder.CreateFPCast(decode_small_floats(builder, words, *small), to);
  return kind == Kind::small ? value
                             : builder.CreateFMul(value, decode_scales(builder, builder.CreateLShr(words, 8), to));
}

Value* Number::add_term(IRBuilderBase& builder, Value* a, Value* b, Value* sum) const {
  if (sum->getType()->isIntOrIntVectorTy()) return builder.CreateAdd(builder.CreateMul(a, b), sum);
  // Where the product is exact, a machine that cannot fuse need not.
  const bool exact = bits <= 16 && kind != Kind::bfloat;
  return builder.CreateIntrinsic(sum->getType(), exact ? Intrinsic::fmuladd : Intrinsic::fma, {a, b, sum});
}

const Number* find_number(const Twine& name) {
  const Number* found =
      find_if(kNumbers, [wanted = name.str()](const Number& number) { return number.name == wanted; });
  return found == std::end(kNumbers) ? nullptr : found;
}

}  // namespace rukh::compiler
