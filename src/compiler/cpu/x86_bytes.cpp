// The device library's operations on the bytes of a word, as x86's instructions for them.
//
//   %s = call @__rukh_dot_signed(%a, %b, %start)    =>    pmaddwd(even bytes of %a, of %b) + pmaddwd(odd bytes) +
//   %start %p = call @__rukh_pick_bytes(%high, %low, %i)   =>    pshufb
//
// LLVM would never find these again in the shifts and products of one thread. So keep_byte_operations leaves the calls
// in place until they are vectorised, use_x86_bytes replaces those that have become calls of a vector form, and
// inline_byte_operations frees the rest, whose operands are uniform.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

constexpr StringLiteral kSignedDot = "__rukh_dot_signed", kMixedDot = "__rukh_dot_mixed";
constexpr StringLiteral kUnsignedDot = "__rukh_dot_unsigned", kPickBytes = "__rukh_pick_bytes";
constexpr StringLiteral kByteOperations[] = {kSignedDot, kMixedDot, kUnsignedDot, kPickBytes};

class ByteInstructions {
 public:
  ByteInstructions(CallInst& call, unsigned width, image::Isa isa)
      : builder_(&call), width_(width), level_(std::min<unsigned>(isa, Log2_32(width) - 2)) {}

  Value* dot(bool a_signed, Value* a, bool b_signed, Value* b, Value* start) {
    constexpr Intrinsic::ID kMultiplyPairs[] = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                                                Intrinsic::x86_avx512_pmaddw_d_512};
    Value* sum = as_fields(start, 32);
    for (const unsigned shift : {8, 0}) {
      const auto extended = [&](bool is_signed, Value* words) {
        Value* upper = builder_.CreateShl(as_fields(words, 16), shift);
        return is_signed ? builder_.CreateAShr(upper, 8) : builder_.CreateLShr(upper, 8);
      };
      Value* left = extended(a_signed, a);
      sum = builder_.CreateAdd(sum, by_registers(kMultiplyPairs[level_], left, extended(b_signed, b)));
    }
    return sum;
  }

  Value* pick(Value* high, Value* low, Value* selectors) {
    constexpr Intrinsic::ID kShuffleBytes[] = {Intrinsic::x86_ssse3_pshuf_b_128, Intrinsic::x86_avx2_pshuf_b,
                                               Intrinsic::x86_avx512_pshuf_b_512};
    const auto shuffle = [&](Value* words, Value* indices) {
      return by_registers(kShuffleBytes[level_], as_fields(words, 8), indices);
    };
    const auto constant = [&](unsigned count, Type* type, auto element) {
      return ConstantVector::get(
          map_to_vector(seq(count), [&](unsigned i) { return ConstantInt::get(type, element(i)); }));
    };
    Value* indices = as_fields(selectors, 8);
    if (!high->getType()->isVectorTy() && !low->getType()->isVectorTy()) {  // one table serves all lanes
      Value* odd = constant(width_, builder_.getInt1Ty(), [](unsigned lane) { return lane % 2; });
      Value* upper = as_fields(high, 32);
      return as_fields(shuffle(builder_.CreateSelect(odd, upper, as_fields(low, 32)), indices), 32);
    }
    Value* own_word = constant(4 * width_, builder_.getInt8Ty(), [](unsigned byte) { return byte & 12; });
    Value* within = builder_.CreateOr(builder_.CreateAnd(indices, 3), own_word);
    Value* is_high = builder_.CreateICmpSGT(indices, ConstantInt::get(indices->getType(), 3));
    Value* from_high = shuffle(high, within);
    return as_fields(builder_.CreateSelect(is_high, from_high, shuffle(low, within)), 32);
  }

 private:
  /// The words of all lanes, cut into fields.
  Value* as_fields(Value* words, unsigned bits) {
    if (!words->getType()->isVectorTy()) words = builder_.CreateVectorSplat(width_, words);
    return builder_.CreateBitCast(words, FixedVectorType::get(builder_.getIntNTy(bits), width_ * 32 / bits));
  }

  Value* by_registers(Intrinsic::ID instruction, Value* a, Value* b) {
    const unsigned size = (128 << level_) / a->getType()->getScalarSizeInBits();
    SmallVector<Value*> results;
    for (unsigned first = 0; first < member_count(a->getType()); first += size) {
      const auto part = [&](Value* all) {
        return builder_.CreateShuffleVector(all, createSequentialMask(first, size, 0));
      };
      results.push_back(builder_.CreateIntrinsic(instruction, {part(a), part(b)}));
    }
    return results.size() == 1 ? results.front() : concatenateVectors(builder_, results);
  }

  IRBuilder<> builder_;
  unsigned width_;
  unsigned level_;  ///< of the widest registers that the strand fills, from 128 bits on
};

}  // namespace

void keep_byte_operations(Module& module) {
  for (const StringRef name : kByteOperations) {
    Function* function = module.getFunction(name);
    if (!function) continue;
    function->addFnAttr(Attribute::NoInline);
    function->setLinkage(GlobalValue::ExternalLinkage);  // so that it keeps its parameters
  }
}

void use_x86_bytes(Function& function, image::Isa isa) {
  for (CallInst* call : all<CallInst>(function)) {
    if (!callee(*call) || !call->getType()->isStructTy()) continue;
    const StringRef name = callee(*call)->getName().split('.').first;
    if (!is_contained(kByteOperations, name)) continue;
    // The mask comes first.
    ByteInstructions x86(*call, member_count(call->getArgOperand(0)->getType()), isa);
    Value* first = call->getArgOperand(1);
    Value* second = call->getArgOperand(2);
    Value* third = call->getArgOperand(3);
    Value* result = name == kPickBytes ? x86.pick(first, second, third)
                                       : x86.dot(name != kUnsignedDot, first, name == kSignedDot, second, third);
    replace(*call, IRBuilder<>(call).CreateInsertValue(PoisonValue::get(call->getType()), result, 0));
  }
}

void inline_byte_operations(Module& module) {
  for (const StringRef name : kByteOperations) {
    Function* function = module.getFunction(name);
    if (!function) continue;
    function->removeFnAttr(Attribute::NoInline);
    function->addFnAttr(Attribute::AlwaysInline);
    function->setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace rukh::compiler
