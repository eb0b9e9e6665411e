// The masks of whole waves, as one bit for each lane in an integer.
//
// With a word for each lane, such a mask would fill a quarter or half of the vector registers, and each test for an
// active lane would pack it anew. So all logic, phis and tests work on its bits, and a block that needs it as a vector
// spreads them again:
//
//   a: %m = and <32 x i1> %x, %y                 a: %m = and i32 %x.bits, %y.bits
//   b: select <32 x i1> %m, ...           =>     b: select <32 x i1> (bitcast %m), ...
//
// simplify_waves does that before a body is cut into regions. LLVM can then settle many tests, which leaves the steps
// of a wave's reduction as straight code. spread_mask_bits does it again after the optimiser has moved code about, and
// spells out the spreading for machines that have no mask registers.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kSmallestWave = 32;

/// Zero, unless it is a mask.
unsigned lanes_of(const Value* value) {
  const auto* type = dyn_cast<FixedVectorType>(value->getType());
  return type && type->getElementType()->isIntegerTy(1) ? type->getNumElements() : 0;
}

Value* source_of_bits(Value* mask) {
  auto* cast = dyn_cast<BitCastInst>(mask);
  return cast && cast->getSrcTy()->isIntegerTy() ? cast->getOperand(0) : nullptr;
}

/// The size of the elements to which a user applies its mask.
unsigned masked_bits(const Instruction& user) {
  const Value* data = user.getType()->isVoidTy() ? user.getOperand(0) : &user;
  return lanes_of(data) != 0 ? 32 : user.getDataLayout().getTypeSizeInBits(data->getType()->getScalarType());
}

using Spread = function_ref<Value*(IRBuilderBase&, Value* bits, unsigned element_bits)>;

Value* cast_to_mask(IRBuilderBase& builder, Value* bits, unsigned /*element_bits*/) {
  return builder.CreateBitCast(bits, FixedVectorType::get(builder.getInt1Ty(), bits->getType()->getIntegerBitWidth()));
}

/// Shifts each lane's bit into the sign of its element, or else tests it in place.
Value* spread_by_arithmetic(IRBuilderBase& builder, Value* bits, unsigned size, bool shifts) {
  const unsigned lanes = bits->getType()->getIntegerBitWidth();
  if (size != 32 && size != 64) return cast_to_mask(builder, bits, size);
  IntegerType* word = builder.getIntNTy(size);
  const auto each_lane = [&](auto make) { return map_to_vector(seq<int>(static_cast<int>(lanes)), make); };
  Value* words = builder.CreateZExt(bits, builder.getIntNTy(alignTo(lanes, size)));
  words = builder.CreateBitCast(words, FixedVectorType::get(word, divideCeil(lanes, size)));
  words = builder.CreateShuffleVector(words, each_lane([&](int lane) { return lane / static_cast<int>(size); }));
  Constant* operand = ConstantVector::get(each_lane([&](int lane) -> Constant* {
    return ConstantInt::get(word, shifts ? size - 1 - lane % size : uint64_t{1} << lane % size);
  }));
  return shifts ? builder.CreateIsNeg(builder.CreateShl(words, operand))
                : builder.CreateICmpEQ(builder.CreateAnd(words, operand), operand);
}

class MaskPacker {
 public:
  MaskPacker(Function& function, Spread spread) : function_(function), spread_(spread) {}

  /// Takes the masks that have at least that many lanes, and those that come from bits.
  void run(unsigned fewest_lanes) {
    SmallVector<Use*> uses;
    for (Instruction& user : instructions(function_)) {
      for (Use& use : user.operands()) {
        const unsigned lanes = isa<Constant>(use) || isa<PHINode>(user) ? 0 : lanes_of(use);
        if (lanes >= fewest_lanes || (lanes != 0 && source_of_bits(use))) uses.push_back(&use);
      }
    }
    SmallVector<std::pair<Use*, WeakTrackingVH>> changes;
    for (Use* use : uses) {
      auto* user = cast<Instruction>(use->getUser());
      if (is_packing(*user) || !is_compared_in(use->get(), user->getParent())) changes.emplace_back(use, bits(*use));
    }
    while (!open_phis_.empty()) {
      PHINode* phi = open_phis_.pop_back_val();
      for (const Use& value : phi->incoming_values()) {
        Value* incoming = bits(value);
        cast<PHINode>(bits_[phi])->addIncoming(incoming, phi->getIncomingBlock(value));
      }
    }
    for (const auto& [use, packed] : changes) {
      auto* user = cast<Instruction>(use->getUser());
      IRBuilder<> builder(user);
      if (is_packing(*user)) {
        user->replaceAllUsesWith(packed);
        continue;
      }
      Value*& mask = spread_in_[{packed, user->getParent(), masked_bits(*user)}];
      if (!mask) mask = spread_(builder, packed, masked_bits(*user));
      use->set(mask);
    }
  }

 private:
  static bool is_packing(const Instruction& user) { return isa<BitCastInst>(user) && user.getType()->isIntegerTy(); }

  /// Whether vector instructions of that very block decide the mask, which then need not go by way of its bits.
  bool is_compared_in(Value* mask, const BasicBlock* block) {
    auto* definition = dyn_cast<Instruction>(mask);
    if (!definition || definition->getParent() != block || isa<PHINode>(mask) || source_of_bits(mask)) return false;
    if (!isa<BinaryOperator, SelectInst, FreezeInst, ShuffleVectorInst>(mask)) return true;
    if (const auto known = compared_.find(mask); known != compared_.end()) return known->second;
    const bool compared = !getSplatValue(mask) && any_of(definition->operand_values(), [&](Value* operand) {
      return lanes_of(operand) != 0 && is_compared_in(operand, block);
    });
    return compared_[mask] = compared;
  }

  /// They are never poison.
  Value* bits(Value* mask) {
    if (Value* known = bits_.lookup(mask)) return known;
    IRBuilder<> builder = at_start(function_);
    if (auto* definition = dyn_cast<Instruction>(mask)) builder.SetInsertPoint(definition->getNextNode());
    Value* result = derive_bits(builder, mask);
    if (!result) {
      Value* frozen = isa<FreezeInst>(mask) ? mask : builder.CreateFreeze(mask);
      if (frozen != mask) mask->replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
      result = bits_[frozen] = builder.CreateBitCast(frozen, builder.getIntNTy(lanes_of(mask)));
    }
    return bits_[mask] = result;
  }

  /// Returns nothing if it must be packed from its vector.
  Value* derive_bits(IRBuilderBase& builder, Value* mask) {
    using namespace PatternMatch;
    IntegerType* type = builder.getIntNTy(lanes_of(mask));
    if (auto* constant = dyn_cast<Constant>(mask)) {
      APInt set(type->getBitWidth(), 0);
      for (const unsigned lane : seq(set.getBitWidth()))
        set.setBitVal(lane, constant->getAggregateElement(lane) == builder.getTrue());
      return builder.getInt(set);
    }
    if (Value* source = source_of_bits(mask)) return source;
    if (auto* phi = dyn_cast<PHINode>(mask)) return IRBuilder<>(open_phis_.emplace_back(phi)).CreatePHI(type, 2);
    if (Value* same = getSplatValue(mask)) return builder.CreateSExt(builder.CreateFreeze(same), type);
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(mask)) return shuffle_bits(builder, *shuffle);
    Value* a = nullptr;
    Value* b = nullptr;
    Value* condition = nullptr;
    if (match(mask, m_Freeze(m_Value(a)))) return bits(a);
    if (match(mask, m_BitwiseLogic(m_Value(a), m_Value(b)))) {
      Value* first = bits(a);
      return builder.CreateBinOp(cast<BinaryOperator>(mask)->getOpcode(), first, bits(b));
    }
    if (!match(mask, m_Select(m_Value(condition), m_Value(a), m_Value(b)))) return nullptr;
    Value* chosen = lanes_of(condition) != 0 ? bits(condition) : builder.CreateFreeze(condition);
    a = bits(a);
    b = bits(b);
    if (lanes_of(condition) == 0) return builder.CreateSelect(chosen, a, b);
    if (match(a, m_AllOnes())) return builder.CreateOr(chosen, b);
    a = builder.CreateAnd(chosen, a);
    return match(b, m_Zero()) ? a : builder.CreateOr(a, builder.CreateAnd(builder.CreateNot(chosen), b));
  }

  /// For the parts of a strand.
  Value* shuffle_bits(IRBuilderBase& builder, ShuffleVectorInst& shuffle) {
    IntegerType* type = builder.getIntNTy(lanes_of(&shuffle));
    if (int first = 0; shuffle.isExtractSubvectorMask(first) && shuffle.getMaskValue(0) == first)
      return builder.CreateTrunc(builder.CreateLShr(bits(shuffle.getOperand(0)), first), type);
    if (!shuffle.isConcat()) return nullptr;
    Value* low = builder.CreateZExt(bits(shuffle.getOperand(0)), type);
    Value* high = builder.CreateZExt(bits(shuffle.getOperand(1)), type);
    return builder.CreateOr(low, builder.CreateShl(high, type->getBitWidth() / 2));
  }

  Function& function_;
  Spread spread_;
  DenseMap<Value*, WeakTrackingVH> bits_;
  DenseMap<Value*, bool> compared_;
  DenseMap<std::tuple<Value*, BasicBlock*, unsigned>, Value*> spread_in_;
  SmallVector<PHINode*> open_phis_;
};

}  // namespace

void simplify_waves(Module& module, const Target& target, Body& body) {
  if (!body.layout.is_wave()) return;
  for (Function* function : functions_reached_from(*module.getFunction(body.function))) {
    if (function->hasFnAttribute(kForEachLane)) continue;
    MaskPacker(*function, cast_to_mask).run(1);
    if (is_long(*function, target) || !body.layout.is_full()) {
      run_llvm_passes(*function, "adce");
      continue;
    }
    run_llvm_passes(
        *function,
        "adce,instcombine<no-verify-fixpoint>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg");
    forward_shared_stores(*function);
  }
}

void spread_mask_bits(Module& module, image::Isa isa) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto spread = [&](IRBuilderBase& builder, Value* bits, unsigned size) {
      return spread_by_arithmetic(builder, bits, size, isa >= image::kIsaV3);
    };
    MaskPacker(function, spread).run(kSmallestWave);
  }
}

}  // namespace rukh::compiler
