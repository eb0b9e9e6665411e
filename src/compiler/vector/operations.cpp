// The vector forms of the instructions that do not touch memory. They run in every lane, active or not: an inactive
// lane may compute nonsense, but nothing looks at it, and the back end must see to it that no division traps.

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>

#include <numeric>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

using Result = std::optional<Leaves>;

class Widener : public InstVisitor<Widener, Result> {
 public:
  explicit Widener(StrandValues& values) : values_(values), builder_(values.builder()) {}

  static Result visitInstruction(Instruction&) { return std::nullopt; }

  Result visitUnaryOperator(UnaryOperator& operation) {
    return each(operation, [&](ArrayRef<Value*> x) { return builder_.CreateUnOp(operation.getOpcode(), x[0]); });
  }

  Result visitBinaryOperator(BinaryOperator& operation) {
    return each(operation, [&](ArrayRef<Value*> x) -> Value* {
      // Folding would let one inactive lane's zero divisor spoil the whole vector.
      if (operation.isIntDivRem() && !isa<Constant>(operation.getOperand(1))) {
        return builder_.Insert(BinaryOperator::Create(operation.getOpcode(), x[0], x[1]));
      }
      return builder_.CreateBinOp(operation.getOpcode(), x[0], x[1]);
    });
  }

  Result visitCmpInst(CmpInst& compare) {
    return each(compare, [&](ArrayRef<Value*> x) { return builder_.CreateCmp(compare.getPredicate(), x[0], x[1]); });
  }

  Result visitFreezeInst(FreezeInst& freeze) {
    return each(freeze, [&](ArrayRef<Value*> x) { return builder_.CreateFreeze(x[0]); });
  }

  Result visitSelectInst(SelectInst& select) {
    Value* condition = select.getCondition();
    const bool scalar = values_.shape(condition).is_uniform() && !condition->getType()->isVectorTy();
    return each(select, [&](ArrayRef<Value*> x) {
      return builder_.CreateSelect(scalar ? values_.base(condition) : x[0], x[1], x[2]);
    });
  }

  Result visitCastInst(CastInst& conversion) {
    Type* type = conversion.getDestTy()->getScalarType();
    if (isa<BitCastInst>(conversion) && type->getScalarSizeInBits() != conversion.getSrcTy()->getScalarSizeInBits()) {
      return regroup_bits(values_.leaves(conversion.getOperand(0)), type);
    }
    return each(conversion, [&](ArrayRef<Value*> x) {
      return builder_.CreateCast(conversion.getOpcode(), x[0], builder_.wide(type));
    });
  }

  Result visitGetElementPtrInst(GetElementPtrInst& address) {
    if (address.getType()->isVectorTy()) return std::nullopt;
    const auto operands = map_to_vector(address.operand_values(), [&](Value* operand) {
      return values_.shape(operand).is_uniform() ? values_.base(operand) : values_.lanes(operand);
    });
    Value* result =
        builder_.CreateGEP(address.getSourceElementType(), operands.front(), ArrayRef(operands).drop_front());
    return Leaves{result->getType()->isVectorTy() ? result : builder_.splat(result)};
  }

  Result visitExtractValueInst(ExtractValueInst& extract) {
    const Leaves whole = values_.leaves(extract.getAggregateOperand());
    const unsigned first = first_leaf(extract.getAggregateOperand()->getType(), extract.getIndices());
    return Leaves(ArrayRef(whole).slice(first, leaf_count(extract.getType())));
  }

  Result visitInsertValueInst(InsertValueInst& insert) {
    Leaves whole = values_.leaves(insert.getAggregateOperand());
    copy(values_.leaves(insert.getInsertedValueOperand()),
         whole.begin() + first_leaf(insert.getType(), insert.getIndices()));
    return whole;
  }

  Result visitExtractElementInst(ExtractElementInst& extract) {
    const Leaves elements = values_.leaves(extract.getVectorOperand());
    Value* result = elements.front();
    for (auto [index, element] : enumerate(elements))
      result = where_index(extract.getIndexOperand(), index, element, result);
    return Leaves{result};
  }

  Result visitInsertElementInst(InsertElementInst& insert) {
    Leaves elements = values_.leaves(insert.getOperand(0));
    Value* inserted = values_.lanes(insert.getOperand(1));
    for (auto [index, element] : enumerate(elements))
      element = where_index(insert.getOperand(2), index, inserted, element);
    return elements;
  }

  Result visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    Leaves sources = values_.leaves(shuffle.getOperand(0));
    sources.append(values_.leaves(shuffle.getOperand(1)));
    return map_to_vector<2>(shuffle.getShuffleMask(), [&](int index) { return sources[std::max(index, 0)]; });
  }

  Result visitIntrinsicInst(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (isa<WithOverflowInst>(call) && !call.getArgOperand(0)->getType()->isVectorTy()) {
      Value* pair = builder_.CreateBinaryIntrinsic(id, values_.lanes(call.getArgOperand(0)),
                                                   values_.lanes(call.getArgOperand(1)));
      return Leaves{builder_.CreateExtractValue(pair, 0), builder_.CreateExtractValue(pair, 1)};
    }
    if (!isTriviallyVectorizable(id) || call.getType()->isStructTy()) return std::nullopt;
    const auto stays_scalar = [&](const Use& use) {
      return isVectorIntrinsicWithScalarOpAtArg(id, use.getOperandNo(), nullptr);
    };
    if (any_of(call.args(), [&](const Use& use) { return stays_scalar(use) && !values_.shape(use).is_uniform(); })) {
      return std::nullopt;
    }
    return each(call, [&](ArrayRef<Value*> x) {
      const auto arguments = map_to_vector(
          call.args(), [&](const Use& use) { return stays_scalar(use) ? values_.base(use) : x[use.getOperandNo()]; });
      CallInst* wide = builder_.CreateIntrinsic(builder_.wide(call.getType()->getScalarType()), id, arguments);
      Constant* folded = ConstantFoldInstruction(wide, builder_.data_layout());
      return folded ? static_cast<Value*>(folded) : wide;
    });
  }

 private:
  unsigned leaf_count(Type* type) const { return leaves_of(type, builder_.data_layout()).size(); }

  unsigned first_leaf(Type* type, ArrayRef<unsigned> path) const {
    unsigned first = 0;
    for (const unsigned index : path) {
      for (unsigned earlier = 0; earlier < index; ++earlier)
        first += leaf_count(ExtractValueInst::getIndexedType(type, earlier));
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return first;
  }

  /// Applies `operation` to the operands' first leaves, their second leaves, and so on. A single leaf serves them all.
  Leaves each(Instruction& instruction, function_ref<Value*(ArrayRef<Value*>)> operation) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const auto operands = map_to_vector(seq(call ? call->arg_size() : instruction.getNumOperands()),
                                        [&](unsigned index) { return values_.leaves(instruction.getOperand(index)); });
    return map_to_vector<2>(seq(leaf_count(instruction.getType())), [&](unsigned leaf) {
      const Instruction* last = builder_.GetInsertBlock()->empty() ? nullptr : &builder_.GetInsertBlock()->back();
      Value* result = operation(map_to_vector(operands, [&](const Leaves& x) { return x[x.size() == 1 ? 0 : leaf]; }));
      auto* added = dyn_cast<Instruction>(result);
      if (added && added != last && added == &builder_.GetInsertBlock()->back()) added->copyIRFlags(&instruction);
      return result;
    });
  }

  Value* where_index(Value* index, uint64_t wanted, Value* match, Value* otherwise) {
    if (const auto* known = dyn_cast<ConstantInt>(index)) return known->equalsInt(wanted) ? match : otherwise;
    Value* indices = builder_.CreateZExtOrTrunc(values_.lanes(index), builder_.wide(builder_.getInt32Ty()));
    return builder_.CreateSelect(builder_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted)), match,
                                 otherwise);
  }

  /// A bit cast between types whose elements differ in size.
  Leaves regroup_bits(const Leaves& from, Type* to) {
    const unsigned from_bits = from.front()->getType()->getScalarSizeInBits();
    const unsigned to_bits = to->getScalarSizeInBits();
    const unsigned piece_bits = std::gcd(from_bits, to_bits);
    const auto integers = [&](unsigned bits) { return builder_.wide(builder_.getIntNTy(bits)); };
    Leaves result(from.size() * from_bits / to_bits, Constant::getNullValue(integers(to_bits)));
    for (unsigned bit = 0; bit < from.size() * from_bits; bit += piece_bits) {
      Value* source = builder_.CreateBitCast(from[bit / from_bits], integers(from_bits));
      Value* piece = builder_.CreateTrunc(builder_.CreateLShr(source, bit % from_bits), integers(piece_bits));
      Value*& target = result[bit / to_bits];
      target =
          builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(piece, integers(to_bits)), bit % to_bits), target);
    }
    for (Value*& leaf : result) leaf = builder_.CreateBitCast(leaf, builder_.wide(to));
    return result;
  }

  StrandValues& values_;
  StrandBuilder& builder_;
};

}  // namespace

std::optional<Leaves> widen_operation(StrandValues& values, Instruction& instruction) {
  if (Result known = widen_by_position(values, instruction)) return known;
  return Widener(values).visit(instruction);
}

}  // namespace rukh::compiler
