// lower_matrix_instructions: turns AMD's MFMA, SMFMAC, WMMA and SWMMAC intrinsics into the primitive.
//
//   %d = call @llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8(i64 %a, i64 %b, <4 x float> %c, ...)
//     =>   %d = call @__rukh_matrix.64.fp8.abcd34012.bf8.pqrs34012.pqrscdab(<8 x i8> %a, <8 x i8> %b, %c)
//
// The intrinsic's name gives the shape and the formats, and the tables here give the layouts. All else is done lane by
// lane around the primitive: items of less than a byte are unpacked, broadcasts become shuffles, and sums of 16 bits
// are widened and rounded once. An intrinsic that the tables lack is left for lower_builtins to refuse.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/Regex.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/product.hpp"

namespace rukh::compiler {
namespace {

/// By gfx950's numbers for them.
constexpr StringLiteral kScaledFormats[] = {"fp8", "bf8", "fp6", "bf6", "fp4"};

// A layout starts with its rows or columns and its blocks. The tables name the rest of the lane's bits. The bits that
// are then left number the lane's items, in their usual order.

struct CdnaSums {
  unsigned side;
  bool doubles;
  StringLiteral lanes;
};
constexpr CdnaSums kCdnaSums[] = {
    {32, false, "c"}, {16, false, "cd"}, {4, false, "wxyz"}, {16, true, "ab"}, {4, true, "wxab"},
};

/// For waves of 32 and of 64.
using ForWaves = std::array<StringLiteral, 2>;
constexpr ForWaves kRdna3Sums = {"a", "ab"}, kRdna4Sums = {"d", "dc"}, kRdna3Factors = {"_", "__"};

struct Rdna4Factors {
  bool sparse;
  unsigned bits, k;
  ForWaves a, b = a;
};
constexpr Rdna4Factors kRdna4Factors[] = {
    {false, 16, 16, {"2", "23"}},
    {false, 8, 16, {"3", "32"}},
    {false, 4, 16, {"3", "3_"}},
    {false, 4, 32, {"4", "43"}},
    {true, 16, 32, {"3", "34"}},
    {true, 8, 32, {"4", "43"}},
    {true, 4, 32, {"4", "4_"}, {"4", "43"}},
    {true, 4, 64, {"5", "54"}},
};

/// What an intrinsic's name says.
struct Spelling {
  bool cdna, sparse, scaled;
  StringRef sum;
  unsigned side, k;
  StringRef a, b;
};

std::optional<Spelling> spelling_of(Intrinsic::ID id) {
  static const Regex kName(R"(^llvm\.amdgcn\.(mfma|smfmac|wmma|swmmac)(\.scale)?\.(f16|bf16|f32|f64|i32)\.)"
                           R"((4|16|32)x\4x([0-9]+)\.?([a-z][a-z0-9]*)(\.([bf][fp]8))?(\.1k|\.tied)?$)");
  SmallVector<StringRef, 10> parts;
  if (!kName.match(Intrinsic::getBaseName(id), &parts)) return std::nullopt;
  const auto number = [](StringRef digits) { return static_cast<unsigned>(std::stoi(digits.str())); };
  return Spelling{.cdna = parts[1].contains("mfma"),
                  .sparse = parts[1].starts_with("s"),
                  .scaled = !parts[2].empty(),
                  .sum = parts[3],
                  .side = number(parts[4]),
                  .k = number(parts[5]),
                  .a = parts[6],
                  .b = parts[8].empty() ? parts[6] : parts[8]};
}

class InstructionLowering {
 public:
  InstructionLowering(CallInst& call, const Spelling& spelling, const Target& target)
      : call_(call),
        name_(spelling),
        version_(target.gpu().version),
        builder_(&call),
        has_signs_(spelling.a.starts_with("iu")),
        product_{target.wave_size, {}, {}, {}} {}

  /// Null if the target has no such instruction.
  Value* lower() {
    const bool rdna = version_ >= 0x1100;
    if (name_.cdna ? version_ >= 0x1000 : !rdna || name_.scaled) return nullptr;
    product_.a.number = number_of(0);
    product_.b.number = number_of(1);
    if (!product_.a.number || !product_.b.number || !(name_.cdna ? lay_out_cdna() : lay_out_rdna())) return nullptr;
    SmallVector<Value*, 4> operands = {unpack(0), unpack(1), sums()};
    if (is_contained(operands, nullptr)) return nullptr;
    if (name_.sparse) operands.push_back(positions());
    if (name_.scaled) {
      apply_scales(operands);
    } else if (name_.cdna && !name_.sparse) {
      apply_broadcasts(operands);
    }
    Value* c = operands[2];
    const bool clamps = has_signs_ && immediate(call_.arg_size() - 1) != 0;
    if (clamps) operands[2] = Constant::getNullValue(c->getType());
    Value* d = call_product(builder_, product_, operands);
    return result(clamps ? builder_.CreateBinaryIntrinsic(Intrinsic::sadd_sat, c, d) : d);
  }

 private:
  unsigned immediate(unsigned index) const { return cast<ConstantInt>(call_.getArgOperand(index))->getZExtValue(); }
  /// A, B, C and the positions. Where there are signs, one stands before each of the first two.
  Value* operand(unsigned index) const {
    return call_.getArgOperand(has_signs_ ? index + (index == 0 ? 1 : 2) : index);
  }
  Factor& factor(unsigned index) { return index == 0 ? product_.a : product_.b; }
  static unsigned bits_of(const Value* value) { return value->getType()->getPrimitiveSizeInBits(); }
  bool is_rdna3() const { return !name_.cdna && version_ < 0x1200; }

  const Number* number_of(unsigned index) const {
    const StringRef name = index == 0 ? name_.a : name_.b;
    if (name_.scaled)
      return immediate(3 + index) < std::size(kScaledFormats) ? find_number(kScaledFormats[immediate(3 + index)])
                                                              : nullptr;
    if (has_signs_) return find_number((immediate(2 * index) != 0 ? "i" : "u") + name.drop_front(2));
    if (version_ == 0x942 && (name == "fp8" || name == "bf8")) return find_number(name + "_fnuz");
    return find_number(name == "xf32" ? "f32" : name);
  }

  // Layouts.

  std::string sum_bits(unsigned index) const {
    const StringRef dense = kSumBits.take_front(Log2_32(name_.k));
    return name_.sparse && index == 0 ? "n" + dense.drop_front(2).str() : dense.str();
  }

  std::string side_bits(unsigned index) const {
    return (index == 0 ? kRowBits : kColumnBits).take_front(Log2_32(name_.side)).str();
  }

  void lay_out_factor(unsigned index, StringRef lanes) {
    factor(index).layout = side_bits(index) + lanes.str() + bits_not_in(sum_bits(index), lanes);
  }

  void lay_out_sums(StringRef lanes, StringRef blocks) {
    product_.d = side_bits(1) + lanes.str() + bits_not_in(side_bits(0) + blocks.str(), lanes);
  }

  /// The lanes hold the highest bits of k. But 32 bytes are held as two runs of 16, from the two halves of k.
  bool lay_out_cdna() {
    const unsigned count = bits_of(&call_) / call_.getType()->getScalarSizeInBits();
    const StringRef blocks = kBlockBits.take_front(Log2_32(64 * count / (name_.side * name_.side)));
    const size_t spread = product_.lane_bits() - Log2_32(name_.side) - blocks.size();
    for (const unsigned index : {0, 1}) {
      const std::string k = sum_bits(index);
      const bool two_runs = factor(index).number->bits << (k.size() - spread) == 256;
      lay_out_factor(index, blocks.str() + StringRef(k).drop_back(two_runs ? 1 : 0).take_back(spread).str());
    }
    const auto fits = [&](const CdnaSums& row) {
      return row.side == name_.side && row.doubles == (name_.sum == "f64");
    };
    lay_out_sums(find_if(kCdnaSums, fits)->lanes, blocks);
    return true;
  }

  bool lay_out_rdna() {
    const unsigned bits = product_.a.number->bits;
    const unsigned wave = product_.wave_size / 64;
    const auto* row = find_if(kRdna4Factors, [&](const Rdna4Factors& candidate) {
      return candidate.sparse == name_.sparse && candidate.bits == bits && candidate.k == name_.k;
    });
    if (row == std::end(kRdna4Factors) || (is_rdna3() && name_.k != 16)) return false;
    lay_out_factor(0, (is_rdna3() ? kRdna3Factors : row->a)[wave]);
    lay_out_factor(1, (is_rdna3() ? kRdna3Factors : row->b)[wave]);
    lay_out_sums((is_rdna3() ? kRdna3Sums : kRdna4Sums)[wave], "");
    return true;
  }

  // Operands.

  /// `count` fields of `bits` bits from the bit `first` on, each in a word.
  Value* fields(Value* packed, unsigned bits, unsigned count, unsigned first = 0) {
    if (bits_of(packed) < 32) packed = builder_.CreateZExt(packed, builder_.getInt32Ty());
    Value* words = builder_.CreateBitCast(packed, FixedVectorType::get(builder_.getInt32Ty(), bits_of(packed) / 32));
    SmallVector<int> low, high;
    SmallVector<uint32_t> shifts;
    for (const unsigned field : seq(count)) {
      const unsigned start = first + field * bits;
      low.push_back(start / 32);
      high.push_back((start + bits - 1) / 32);
      shifts.push_back(start % 32);
    }
    Value* distances = ConstantDataVector::get(builder_.getContext(), shifts);
    Value* lower = builder_.CreateShuffleVector(words, low);
    Value* moved = low == high
                       ? builder_.CreateLShr(lower, distances)
                       : builder_.CreateIntrinsic(lower->getType(), Intrinsic::fshr,
                                                  {builder_.CreateShuffleVector(words, high), lower, distances});
    return builder_.CreateAnd(moved, maskTrailingOnes<uint32_t>(bits));
  }

  Value* unpack(unsigned index) {
    Value* packed = operand(index);
    const Number& number = *factor(index).number;
    const unsigned count = product_.items(factor(index).layout), bits = count * number.bits;
    if (name_.scaled ? bits_of(packed) < bits : bits_of(packed) != bits) return nullptr;
    auto* type = FixedVectorType::get(number.item_type(builder_.getContext()), count);
    if (name_.a == "xf32")  // which has 10 bits of fraction
      packed = builder_.CreateAnd(builder_.CreateBitCast(packed, VectorType::getInteger(type)), 0xffffe000);
    if (number.bits >= 8) return builder_.CreateBitCast(packed, type);
    Value* items = builder_.CreateTrunc(fields(packed, number.bits, count), type);
    return number.name == "i4" ? builder_.CreateAShr(builder_.CreateShl(items, 4), 4) : items;
  }

  bool has_short_sums() const { return name_.sum.ends_with("16"); }

  /// RDNA 3 has a register for each sum of 16 bits, and uses the half that the last argument chooses.
  SmallVector<int, 16> used_sums() const {
    const bool in_halves = has_short_sums() && is_rdna3();
    return createStrideMask(in_halves ? immediate(3) : 0, in_halves ? 2 : 1, product_.items(product_.d));
  }

  Value* sums() {
    Value* c = operand(2);
    if (!c->getType()->isVectorTy()) c = builder_.CreateVectorSplat(1, c);
    const unsigned stride = has_short_sums() && is_rdna3() ? 2 : 1;
    if (member_count(c->getType()) != stride * product_.items(product_.d)) return nullptr;
    if (!has_short_sums()) return c;
    return find_number(name_.sum)->widen(builder_, builder_.CreateShuffleVector(c, used_sums()), builder_.getFloatTy());
  }

  Value* result(Value* d) {
    Type* type = call_.getType();
    if (!type->isVectorTy()) return builder_.CreateExtractElement(d, uint64_t{0});
    if (!has_short_sums()) return d->getType() == type ? d : builder_.CreateFPTrunc(d, type);
    Type* shorts = d->getType()->getWithNewType(type->getScalarType());
    d = name_.sum == "f16" ? builder_.CreateFPTrunc(d, shorts) : builder_.CreateTrunc(rounded_to_bf16(d), shorts);
    if (!is_rdna3()) return d;
    const int count = member_count(type);
    SmallVector<int> sources = to_vector(seq(count));
    for (const auto [item, place] : enumerate(used_sums())) sources[place] = count + item;
    d = builder_.CreateShuffleVector(d, createSequentialMask(0, count / 2, count / 2));
    return builder_.CreateShuffleVector(operand(2), d, sources);
  }

  Value* rounded_to_bf16(Value* floats) {
    Value* bits = builder_.CreateBitCast(floats, floats->getType()->getWithNewType(builder_.getInt32Ty()));
    Value* odd = builder_.CreateAnd(builder_.CreateLShr(bits, 16), 1);
    Value* rounded = builder_.CreateAdd(bits, builder_.CreateAdd(odd, ConstantInt::get(bits->getType(), 0x7fff)));
    return builder_.CreateLShr(builder_.CreateSelect(builder_.CreateFCmpUNO(floats, floats), bits, rounded), 16);
  }

  /// CDNA's register of positions may hold several sets, of which ABID picks one unless CBSZ is set.
  Value* positions() {
    const unsigned count = product_.items(product_.a.layout);
    const unsigned set = name_.cdna && immediate(4) % 4 == 0 ? immediate(5) % (16 / count) : 0;
    return builder_.CreateTrunc(fields(operand(3), 2, count, 2 * count * set),
                                FixedVectorType::get(builder_.getInt8Ty(), count));
  }

  // CDNA's modifiers.

  Value* lane() { return call_primitive(builder_, Primitive::lane); }

  /// A factor of such an instruction has at most 64 bits.
  void read_from(Value*& items, unsigned offset, unsigned kept, unsigned set) {
    Value* source = builder_.CreateAnd(builder_.CreateAdd(lane(), builder_.getInt32(offset)), kept);
    items = read_lane(builder_, items, builder_.CreateOr(source, set));
  }

  void apply_broadcasts(MutableArrayRef<Value*> operands) {
    const unsigned cbsz = immediate(3) % 8, abid = immediate(4), blgp = immediate(5) % 8;
    if (name_.sum == "f64") {
      for (const auto [index, items] : enumerate(operands)) {
        if (version_ >= 0x942 && (blgp >> index & 1) != 0) items = builder_.CreateFNeg(items);
      }
      return;
    }
    const unsigned block_bits = bits_in(kBlockBits, product_.d).size();
    if (const unsigned chosen = maskTrailingOnes<unsigned>(std::min(cbsz, block_bits)) * name_.side; chosen != 0)
      read_from(operands[0], 0, 63 & ~chosen, abid * name_.side & chosen);
    if (blgp == 0 || (version_ >= 0x942 && block_bits == 0 && name_.a != "f32")) return;
    if (blgp == 3) return read_from(operands[1], 16, 63, 0);
    blgp < 3 ? read_from(operands[1], 0, 31, 32 * (blgp - 1)) : read_from(operands[1], 0, 15, 16 * (blgp - 4));
  }

  /// Each 32 items along k share a power of two. AMD's compiler takes two
  /// constant zeros to mean that there are no scales.
  void apply_scales(MutableArrayRef<Value*> operands) {
    Value* const scales[] = {call_.getArgOperand(6), call_.getArgOperand(8)};
    Value* unscaled = builder_.CreateIsNull(builder_.CreateOr(scales));
    if (unscaled == builder_.getTrue()) return;
    for (Value* scale : scales)
      unscaled =
          builder_.CreateAnd(builder_.CreateIntrinsic(builder_.getInt1Ty(), Intrinsic::is_constant, scale), unscaled);
    Type* wide = builder_.getInt16Ty();
    for (const unsigned index : {0, 1}) {
      Value* own = builder_.CreateAnd(builder_.CreateLShr(scales[index], 8 * (immediate(5 + 2 * index) % 4)), 255);
      own = builder_.CreateShl(builder_.CreateSelect(unscaled, builder_.getInt32(127), own), 8);
      const StringRef layout = factor(index).layout;
      const auto halves = map_to_vector(seq(2U), [&](unsigned half) {
        Value* place = builder_.CreateOr(lane(), half << (layout.size() - 1));
        Value* scale = read_lane(builder_, own, move_bits(builder_, place, layout, side_bits(index) + "56"));
        return builder_.CreateVectorSplat(product_.items(layout) / 2, builder_.CreateTrunc(scale, wide));
      });
      Value* high = concatenateVectors(builder_, halves);
      operands[index] = builder_.CreateOr(builder_.CreateZExt(operands[index], high->getType()), high);
      factor(index).number = find_number(factor(index).number->name + "_scaled");
    }
    operands[2] = builder_.CreateFPExt(operands[2], operands[2]->getType()->getWithNewType(builder_.getDoubleTy()));
  }

  CallInst& call_;
  const Spelling name_;
  const unsigned version_;
  IRBuilder<> builder_;
  const bool has_signs_;
  Product product_;
};

}  // namespace

void lower_matrix_instructions(Module& module, const Target& target) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    const auto spelling = function->isTargetIntrinsic() ? spelling_of(function->getIntrinsicID()) : std::nullopt;
    if (!spelling) continue;
    for (CallInst* call : calls_to(function)) {
      if (Value* result = InstructionLowering(*call, *spelling, target).lower()) replace(*call, result);
    }
  }
}

}  // namespace rukh::compiler
