#include "compiler/vector/builder.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rukh::compiler {
namespace {

Type* member_type(Type* type, unsigned index) { return type->getContainedType(type->isStructTy() ? index : 0); }

bool is_composite(Type* type) { return type->isAggregateType() || type->isVectorTy(); }

void collect_leaves(Type* type, uint64_t offset, const DataLayout& layout, SmallVectorImpl<Leaf>& leaves) {
  if (!is_composite(type)) {
    if (!type->isVoidTy()) leaves.push_back({type, offset});
    return;
  }
  for (unsigned i = 0; i < member_count(type); ++i) {
    auto* structure = dyn_cast<StructType>(type);
    const uint64_t start = structure ? layout.getStructLayout(structure)->getElementOffset(i)
                                     : i * layout.getTypeAllocSize(member_type(type, i));
    collect_leaves(member_type(type, i), offset + start, layout, leaves);
  }
}

Value* assemble(IRBuilderBase& builder, Type* type, ArrayRef<Value*>& scalars) {
  if (!is_composite(type)) return scalars.consume_front();
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i < member_count(type); ++i) {
    Value* member = assemble(builder, member_type(type, i), scalars);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member, i)
                               : builder.CreateInsertValue(whole, member, i);
  }
  return whole;
}

}  // namespace

SmallVector<Leaf, 2> leaves_of(Type* type, const DataLayout& layout) {
  SmallVector<Leaf, 2> leaves;
  collect_leaves(type, 0, layout, leaves);
  return leaves;
}

bool is_packed_element(Type* type) {
  return !type->isIntegerTy() || (type->getIntegerBitWidth() >= 8 && isPowerOf2_32(type->getIntegerBitWidth()));
}

StrandBuilder::StrandBuilder(Function& function, const StrandLayout& layout)
    : IRBuilder(BasicBlock::Create(function.getContext(), "entry", &function)),
      function_(function),
      layout_(layout),
      mask_(Constant::getAllOnesValue(wide(getInt1Ty()))) {}

Constant* StrandBuilder::steps(Type* element, int64_t stride) const {
  return ConstantVector::get(map_to_vector(seq<uint64_t>(width()), [&](uint64_t lane) {
    return ConstantInt::get(element, APInt(64, lane * stride).sextOrTrunc(element->getIntegerBitWidth()));
  }));
}

Value* StrandBuilder::active(Value* condition) {
  return blend(condition, Constant::getNullValue(condition->getType()));
}

Value* StrandBuilder::any_of_lanes(unsigned first, unsigned count) {
  if (is_full()) return getTrue();
  return CreateIsNotNull(CreateAnd(bits(mask_), APInt::getBitsSet(width(), first, first + count)));
}

Value* StrandBuilder::both(Value* a, Value* b) {
  return a == getTrue() || a == b ? b : b == getTrue() ? a : CreateAnd(a, b);
}

Value* StrandBuilder::stays_in_range(Value* first, int64_t span, bool is_signed) {
  const unsigned bits = first->getType()->getIntegerBitWidth();
  const APInt most = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  const CmpInst::Predicate fits = span > 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
  return CreateICmp(is_signed ? ICmpInst::getSignedPredicate(fits) : fits, first,
                    getInt((span > 0 ? most : most + 1) - APInt(bits, span, true)));
}

Value* StrandBuilder::first_active_lane() {
  if (is_full()) return getInt64(0);
  return CreateBinaryIntrinsic(Intrinsic::cttz, CreateZExt(bits(mask_), getInt64Ty()), getTrue());
}

Value* StrandBuilder::last_active_lane() {
  if (is_full()) return getInt64(width() - 1);
  return CreateXor(CreateBinaryIntrinsic(Intrinsic::ctlz, CreateZExt(bits(mask_), getInt64Ty()), getTrue()), 63);
}

Leaves StrandBuilder::take_apart(Value* value) {
  Type* type = value->getType();
  if (type->isVoidTy()) return {};
  if (!is_composite(type)) return {value};
  Leaves scalars;
  for (unsigned i = 0; i < member_count(type); ++i) {
    scalars.append(take_apart(type->isVectorTy() ? CreateExtractElement(value, i) : CreateExtractValue(value, i)));
  }
  return scalars;
}

Value* StrandBuilder::put_together(Type* type, ArrayRef<Value*> scalars) { return assemble(*this, type, scalars); }

BasicBlock* StrandBuilder::new_block(const Twine& name) { return BasicBlock::Create(getContext(), name, &function_); }

AllocaInst* StrandBuilder::new_variable(Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  AllocaInst* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  variable->setAlignment(std::min(variable->getAlign(), Align(64)));
  return variable;
}

Leaves StrandBuilder::choose(Value* condition, function_ref<Leaves()> usual, function_ref<Leaves()> otherwise,
                             bool even) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : otherwise();
  const SaveAndRestore inside(side_paths_, side_paths_ + 1);
  BasicBlock* sides[] = {new_block("usual"), new_block("unusual")};
  BasicBlock* after = new_block();
  CreateCondBr(CreateFreeze(condition), sides[0], sides[1],
               MDBuilder(getContext()).createBranchWeights(even ? 1 : 200, 1));
  Leaves results[2];
  for (const unsigned side : {0, 1}) {
    const SaveAndRestore unusual(unusual_paths_, unusual_paths_ + (even ? 0 : side));
    const SaveAndRestore mask(mask_);
    SetInsertPoint(sides[side]);
    results[side] = side == 0 ? usual() : otherwise();
    sides[side] = GetInsertBlock();
    CreateBr(after);
  }
  SetInsertPoint(after);
  Leaves merged;
  for (auto [first, second] : zip_equal(results[0], results[1])) {
    PHINode* phi = CreatePHI(first->getType(), 2);
    phi->addIncoming(first, sides[0]);
    phi->addIncoming(second, sides[1]);
    merged.push_back(phi);
  }
  return merged;
}

Leaves StrandBuilder::as_unusual(function_ref<Leaves()> body) {
  const SaveAndRestore unusual(unusual_paths_, unusual_paths_ + 1);
  return body();
}

Value* StrandBuilder::slice(Value* vector) {
  return part_ ? CreateShuffleVector(vector, createSequentialMask(*part_ * width(), width(), 0)) : vector;
}

Leaves StrandBuilder::for_each_part(function_ref<Leaves()> body) {
  if (part_ || layout_.parts() == 1) return body();
  SmallVector<Leaves, 4> results;
  for (unsigned part = 0; part < layout_.parts(); ++part) {
    const SaveAndRestore inside(part_, std::optional(part));
    const SaveAndRestore mask(mask_, slice(mask_));
    results.push_back(body());
  }
  return map_to_vector<2>(seq(results.front().size()), [&](size_t leaf) {
    return concatenateVectors(*this, map_to_vector(results, [&](const Leaves& result) { return result[leaf]; }));
  });
}

Leaves StrandBuilder::for_each_active_part(function_ref<Leaves()> body) {
  if (layout_.parts() == 1) return body();
  return for_each_part([&] {
    Leaves result;
    const auto nothing = [&] {
      return map_to_vector<2>(result, [](Value* leaf) -> Value* { return PoisonValue::get(leaf->getType()); });
    };
    return choose(any(mask_), [&] { return result = body(); }, nothing);
  });
}

Leaves StrandBuilder::for_each_lane(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body, bool small) {
  const SaveAndRestore inside(side_paths_, side_paths_ + 1);
  const auto loop = [&] { return loop_over_lanes(inputs, body); };
  if (!small || !unrolls_lanes()) return loop();
  return choose(all(mask_), [&] { return unrolled_over_lanes(inputs, body); }, loop);
}

Leaves StrandBuilder::unrolled_over_lanes(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body) {
  Leaves results;
  for (unsigned lane = 0; lane < width(); ++lane) {
    const Leaves scalars = body(map_to_vector(inputs, [&](Value* input) {
      return input->getType()->isVectorTy() ? CreateExtractElement(input, lane) : input;
    }));
    for (auto [index, scalar] : enumerate(scalars)) {
      if (lane == 0) results.push_back(PoisonValue::get(wide(scalar->getType())));
      results[index] = CreateInsertElement(results[index], scalar, lane);
    }
  }
  return results;
}

Type* StrandBuilder::stored_type(Type* element) {
  return is_packed_element(element) ? element
                                    : getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(element->getIntegerBitWidth())));
}

/// No buffer is in use outside its loop, so all loops share them.
AllocaInst* StrandBuilder::buffer(Type* element, unsigned number) {
  AllocaInst*& memory = buffers_[{wide(element), number}];
  if (!memory) memory = new_variable(wide(element));
  return memory;
}

Leaves StrandBuilder::loop_over_lanes(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body) {
  const auto resize = [&](Value* value, Type* type) {
    return value->getType() == type ? value : CreateZExtOrTrunc(value, type);
  };
  unsigned used = 0;
  const auto buffers = map_to_vector(inputs, [&](Value* input) -> AllocaInst* {
    if (!input->getType()->isVectorTy()) return nullptr;
    AllocaInst* memory = buffer(stored_type(input->getType()->getScalarType()), used++);
    CreateAlignedStore(resize(input, memory->getAllocatedType()), memory, memory->getAlign());
    return memory;
  });
  Value* lanes = CreateZExt(bits(mask_), getInt64Ty());
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = new_block("lanes");
  CreateBr(loop);

  SetInsertPoint(loop);
  PHINode* left = CreatePHI(getInt64Ty(), 2);
  left->addIncoming(lanes, before);
  Value* lane = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  const auto element_type = [](AllocaInst* memory) { return memory->getAllocatedType()->getScalarType(); };
  const auto element = [&](AllocaInst* memory) { return CreateInBoundsGEP(element_type(memory), memory, lane); };
  SmallVector<Value*> scalars;
  for (auto [input, memory] : zip(inputs, buffers)) {
    scalars.push_back(
        !memory ? input : resize(CreateLoad(element_type(memory), element(memory)), input->getType()->getScalarType()));
  }
  Leaves results = body(scalars);
  const auto outputs = map_to_vector(results, [&](Value* result) {
    AllocaInst* memory = buffer(stored_type(result->getType()), used++);
    CreateStore(resize(result, element_type(memory)), element(memory));
    return memory;
  });
  Value* rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(rest, GetInsertBlock());
  BasicBlock* after = new_block();
  CreateCondBr(CreateIsNotNull(rest), loop, after);

  SetInsertPoint(after);
  for (auto [result, memory] : zip(results, outputs)) {
    result = resize(CreateAlignedLoad(memory->getAllocatedType(), memory, memory->getAlign()), wide(result->getType()));
  }
  return results;
}

}  // namespace rukh::compiler
