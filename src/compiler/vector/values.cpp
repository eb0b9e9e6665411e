#include "compiler/vector/values.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace rukh::compiler {

Value* StrandValues::base(Value* value) const {
  const auto entry = entries_.find(key(value));
  if (entry == entries_.end()) return value;
  Value* first = entry->second.base;
  const Shape whole = shapes_.of(value);
  const uint64_t distance = whole.split ? 0 : uint64_t(whole.stride) * builder_.part().value_or(0) * builder_.width();
  if (distance == 0) return first;
  Value* step = builder_.CreateTrunc(builder_.getInt64(distance), offset_type(first->getType()));
  return first->getType()->isPointerTy() ? builder_.CreatePtrAdd(first, step) : builder_.CreateAdd(first, step);
}

Value* StrandValues::flag(Value* value) const {
  return shape(value).guarded ? entry_of(value).flag : builder_.getTrue();
}

Value* StrandValues::displaced(Value* base, Value* offsets) {
  if (base->getType()->isPointerTy()) return builder_.CreatePtrAdd(base, offsets);
  return builder_.CreateAdd(builder_.splat(base), offsets);
}

Value* StrandValues::offsets(Value* value) {
  Type* type = offset_type(value->getType());
  if (!shape(value).guarded) return builder_.steps(type, shape(value).stride);
  const Entry& entry = entry_of(value);
  if (entry.root) return offsets(entry.root);
  if (entry.offsets) return entry.offsets;
  Value* first = builder_.splat(builder_.CreateBitOrPointerCast(entry.base, type));
  return builder_.CreateSub(builder_.CreateBitOrPointerCast(lanes(value), first->getType()), first);
}

Value* StrandValues::general_form(Value* value) {
  const Entry entry = entry_of(value);
  if (entry.root || entry.offsets) return displaced(entry.base, offsets(value));
  return widen_operation(*this, *cast<Instruction>(value))->front();
}

Leaves StrandValues::leaves(Value* value) {
  const Shape known = shape(value);
  if (known.is_varying())
    return map_to_vector<2>(entry_of(value).leaves, [&](Value* leaf) { return builder_.slice(leaf); });
  const Key asked{value, builder_.part().value_or(builder_.layout().parts())};
  if (const auto found = written_.find(asked); found != written_.end()) return found->second;

  Leaves result;
  if (known.split) {
    result = builder_.for_each_part([&] { return leaves(value); });
  } else if (known.is_uniform()) {
    result = builder_.take_apart(base(value));
    for (Value*& leaf : result) leaf = builder_.splat(leaf);
  } else {
    result = {known.guarded ? general_form(value) : displaced(base(value), offsets(value))};
  }
  if (!builder_.on_side_path()) written_[asked] = result;
  return result;
}

void StrandValues::define_guarded(Value* value, Value* base, Value* flag, Value* offsets) {
  entries_[key(value)] = {.base = base, .flag = flag, .offsets = offsets, .leaves = {}};
}

Instruction* StrandValues::scalar_copy(const Instruction& instruction, function_ref<Value*(Value*)> operand) {
  Instruction* copy = instruction.clone();
  for (Use& use : copy->operands()) use.set(operand(use.get()));
  // What was known about aliasing was known of one thread.
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load});
  return builder_.Insert(copy);
}

Value* StrandValues::linear_copy(const Instruction& instruction, function_ref<Value*(Value*)> operand) {
  if (const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction); disjoint && disjoint->isDisjoint())
    return builder_.CreateAdd(operand(instruction.getOperand(0)), operand(instruction.getOperand(1)));
  Instruction* copy = scalar_copy(instruction, operand);
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  Constant* folded = ConstantFoldInstruction(copy, builder_.data_layout());
  return folded && !isa<UndefValue>(folded) ? static_cast<Value*>(folded) : copy;
}

/// The base of a select whose lanes must all agree.
Value* StrandValues::select_arm(SelectInst& select, Value*& holds) {
  Value* result = nullptr;
  holds = builder_.getFalse();
  for (const bool outcome : {false, true}) {
    Value* arm = outcome ? select.getTrueValue() : select.getFalseValue();
    if (shape(arm).stride != shape(&select).stride) continue;
    Value* taken = lanes_agree(*this, select.getCondition(), outcome);
    holds = builder_.CreateOr(builder_.both(taken, builder_.CreateFreeze(flag(arm))), holds);
    Value* first = builder_.CreateFreeze(base(arm));
    result = result ? builder_.CreateSelect(taken, first, result) : first;
  }
  return result;
}

/// Whether all of first + [0, distance] have the same quotient. It takes no division but the first lane's own.
Value* StrandValues::fits_in_row(Value* first, Value* length, const APInt& distance, bool is_signed) {
  Value* column = builder_.CreateBinOp(is_signed ? Instruction::SRem : Instruction::URem, first, length);
  Value* span = builder_.getInt(distance);
  Value* fits = builder_.CreateICmpULT(column, builder_.CreateSub(length, span));
  if (!is_signed) return builder_.CreateAnd(fits, builder_.CreateICmpUGT(length, span));
  return builder_.CreateAnd({fits, builder_.CreateICmpSGT(length, span), builder_.CreateIsNotNeg(first)});
}

Value* StrandValues::test_guard(Instruction& instruction, Value* result) {
  const Guard kind = shape(&instruction).guard;
  if (kind == Guard::none) return builder_.getTrue();
  const unsigned index = shape(instruction.getOperand(0)).stride != 0 ? 0 : 1;
  Value* moving = instruction.getOperand(index);
  const int64_t span = shape(moving).stride * (builder_.width() - 1);
  const auto fixed = [&] { return base(instruction.getOperand(1 - index)); };
  if (kind == Guard::high_bits) {
    return builder_.CreateIsNull(
        builder_.CreateAnd(fixed(), maskTrailingOnes<uint64_t>(span_bits(shape(moving), builder_.width()))));
  }

  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    return holds_in_all_lanes(*this, CmpInst::getNonStrictPredicate(extreme->getPredicate()), moving,
                              instruction.getOperand(1 - index));
  }

  Value* first = base(moving);
  const unsigned bits = first->getType()->getIntegerBitWidth();
  const bool is_signed = is_signed_operation(instruction);
  const APInt distance(bits, span, true);
  Value* holds = builder_.stays_in_range(first, span, is_signed);
  if (kind == Guard::no_wrap) return holds;
  if (instruction.isIntDivRem() && span > 0)
    return builder_.CreateAnd(holds, fits_in_row(first, fixed(), distance, is_signed));

  Value* last = builder_.CreateAdd(first, builder_.getInt(distance));
  Instruction* at_last =
      scalar_copy(instruction, [&](Value* operand) { return operand == moving ? last : base(operand); });
  at_last->dropPoisonGeneratingAnnotations();
  Value* expected = kind == Guard::same_result ? result : builder_.CreateAdd(result, builder_.getInt(distance));
  holds = builder_.CreateAnd(holds, builder_.CreateICmpEQ(at_last, expected));
  if (kind != Guard::low_mask) return holds;
  Value* next = builder_.CreateAdd(fixed(), ConstantInt::get(first->getType(), 1));
  return builder_.CreateAnd(holds, builder_.CreateIsNull(builder_.CreateAnd(fixed(), next)));
}

void StrandValues::for_each_base(const Value* value, function_ref<void()> body) {
  if (!shape(value).split) return body();
  builder_.for_each_part([&] {
    body();
    return Leaves{};
  });
}

/// The part may have no active lane. Then nothing that the program promised holds, and it must read none of its memory.
Value* StrandValues::uniform_in_part(Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  Instruction* copy = scalar_copy(instruction, [&](Value* operand) {
    if (!load || builder_.is_full()) return base(operand);
    AllocaInst* blank = builder_.new_variable(load->getType());
    blank->setAlignment(load->getAlign());
    return builder_.CreateSelect(builder_.any(builder_.mask()), base(operand), blank);
  });
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  return load && !builder_.is_full() ? builder_.CreateFreeze(copy) : copy;
}

void StrandValues::compute_linear(Instruction& instruction) {
  for_each_base(&instruction, [&] { compute_base(instruction); });
}

void StrandValues::compute_base(Instruction& instruction) {
  if (const std::optional<Coordinate> own = widen_coordinate(builder_, primitive_of(instruction)))
    return define_guarded(&instruction, own->base, own->flag, own->offsets);
  const Shape result = shape(&instruction);
  SmallVector<Value*> moving;
  copy_if(instruction.operand_values(), std::back_inserter(moving), [&](Value* v) { return !shape(v).is_uniform(); });
  if (moving.empty() && builder_.part()) return define_base(&instruction, uniform_in_part(instruction));
  if (moving.empty()) return define_base(&instruction, scalar_copy(instruction, [&](Value* v) { return base(v); }));

  Entry entry;
  const auto* mask =
      instruction.getOpcode() == Instruction::And ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
  if (result.guard == Guard::one_arm) {
    entry.base = select_arm(cast<SelectInst>(instruction), entry.flag);
    entries_[key(&instruction)] = entry;
    return;
  }
  const auto* source = dyn_cast<Instruction>(moving.front());
  if (mask && mask->getValue().getActiveBits() <= shape(moving.front()).alignment) {
    entry.base = Constant::getNullValue(instruction.getType());  // which makes the lane number a constant vector
  } else if (mask && source && primitive_of(*source) == Primitive::thread_index &&
             mask->getValue().ult(builder_.layout().width)) {
    entry.base = builder_.getInt32(builder_.part().value_or(0) * builder_.width() & mask->getZExtValue());
  } else {
    entry.base = linear_copy(instruction, [&](Value* v) { return base(v); });
  }
  entry.flag = test_guard(instruction, entry.base);
  for (Value* operand : moving) entry.flag = builder_.both(entry.flag, flag(operand));
  const bool shifts = isa<GetElementPtrInst>(instruction) || instruction.getOpcode() == Instruction::Add;
  if (result.guarded && shifts && moving.size() == 1 && moving.front() == instruction.getOperand(0) &&
      shape(moving.front()).guarded) {
    Value* earlier = entry_of(moving.front()).root;
    entry.root = earlier ? earlier : moving.front();
  }
  entries_[key(&instruction)] = entry;

  // A vector division is too long to write at each use, and too slow to do where the flag holds.
  if (!result.guarded || !instruction.isIntDivRem() || isa<Constant>(instruction.getOperand(1))) return;
  Value* known = builder_
                     .choose(
                         entry.flag, [&] { return Leaves{builder_.steps(instruction.getType(), result.stride)}; },
                         [&] { return Leaves{offsets(&instruction)}; })
                     .front();
  entries_[key(&instruction)].offsets = known;
}

Leaves repeat_for_lanes(StrandValues& values, Instruction& instruction, bool small) {
  StrandBuilder& builder = values.builder();
  SmallVector<Value*> inputs;
  SmallDenseMap<Value*, std::pair<unsigned, unsigned>> ranges;
  for (Value* operand : instruction.operand_values()) {
    if (values.shape(operand).is_uniform() || ranges.contains(operand)) continue;
    const Leaves leaves = values.leaves(operand);
    ranges[operand] = {inputs.size(), leaves.size()};
    inputs.append(leaves);
  }
  const auto one_lane = [&](ArrayRef<Value*> scalars) {
    return builder.take_apart(values.scalar_copy(instruction, [&](Value* operand) {
      const auto range = ranges.find(operand);
      if (range == ranges.end()) return values.base(operand);
      return builder.put_together(operand->getType(), scalars.slice(range->second.first, range->second.second));
    }));
  };
  return builder.for_each_lane(inputs, one_lane, small);
}

void remark(const StrandValues& values, const Instruction& instruction, const Twine& message) {
  LLVMContext& context = instruction.getContext();
  const StrandBuilder& builder = values.builder();
  if (!(builder.layout().is_usual() || builder.layout().padded_by_choice) || builder.on_unusual_path() ||
      !context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("rukh"))
    return;
  const DILocation* location = instruction.getDebugLoc();
  const auto in_headers = [](StringRef file) { return file.contains("/include/hip/") || file.contains("/lib/clang/"); };
  while (location && location->getInlinedAt() && in_headers(location->getFilename()))
    location = location->getInlinedAt();
  context.diagnose(OptimizationRemarkMissed("rukh", "Vectoriser", DebugLoc(location), instruction.getParent())
                   << message.str());
}

}  // namespace rukh::compiler
