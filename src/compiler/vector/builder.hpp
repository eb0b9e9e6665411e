// An IR builder that knows the strand's width and its active lanes.
#pragma once

#include "compiler/vector/vector.hpp"

namespace rukh::compiler {

/// A varying value: one vector, with an element for each lane, for each scalar in its type. So a <2 x float> or a
/// { float, i1 } is two vectors, and no later step needs to know of aggregates.
using Leaves = SmallVector<Value*, 2>;

struct Leaf {
  Type* type;
  uint64_t offset;  ///< in memory
};

SmallVector<Leaf, 2> leaves_of(Type* type, const DataLayout& layout);

/// Whether a vector of this type is laid out in memory as an array of it is.
bool is_packed_element(Type* type);

class StrandBuilder : public IRBuilder<> {
 public:
  StrandBuilder(Function& function, const StrandLayout& layout);

  const StrandLayout& layout() const { return layout_; }
  const Machine& machine() const { return *layout_.machine; }
  /// That of the part for which code is being written, or else of the strand.
  unsigned width() const { return part_ ? layout_.part : layout_.width; }
  std::optional<unsigned> part() const { return part_; }
  const DataLayout& data_layout() const { return function_.getDataLayout(); }

  VectorType* wide(Type* element) const { return FixedVectorType::get(element, width()); }
  Value* splat(Value* scalar) { return CreateVectorSplat(width(), scalar); }
  /// 0, stride, 2 * stride...
  Constant* steps(Type* element, int64_t stride) const;

  /// The active lanes. Code is only ever written for a mask that is not empty, unless it is harmless.
  Value* mask() const { return mask_; }
  void set_mask(Value* mask) { mask_ = mask; }
  bool is_full() const { return isa<Constant>(mask_) && cast<Constant>(mask_)->isAllOnesValue(); }

  /// The active lanes where `condition` holds. What it is in the others, even poison, does not matter.
  Value* active(Value* condition);
  /// `value` in the active lanes, and `other` in the rest.
  Value* blend(Value* value, Value* other) { return is_full() ? value : CreateSelect(mask_, value, other); }
  Value* bits(Value* mask) { return CreateBitCast(mask, getIntNTy(width())); }
  Value* any(Value* mask) { return CreateIsNotNull(bits(mask)); }
  Value* all(Value* mask) { return CreateICmpEQ(bits(mask), Constant::getAllOnesValue(getIntNTy(width()))); }
  /// Whether any of `count` lanes is active.
  Value* any_of_lanes(unsigned first, unsigned count);
  Value* both(Value* a, Value* b);
  /// Whether an integer can go `span` further without wrapping round.
  Value* stays_in_range(Value* first, int64_t span, bool is_signed);
  Value* first_active_lane();
  Value* last_active_lane();

  /// The scalars of a value, in the order of leaves_of, and the reverse.
  Leaves take_apart(Value* value);
  Value* put_together(Type* type, ArrayRef<Value*> scalars);

  BasicBlock* new_block(const Twine& name = "");
  AllocaInst* new_variable(Type* type);

  /// Writes a branch that mostly takes `usual`, unless the odds are `even`, and returns what the side that ran
  /// returned. Folds a constant.
  Leaves choose(Value* condition, function_ref<Leaves()> usual, function_ref<Leaves()> otherwise, bool even = false);
  /// Writes code in the short forms that the unusual side of such a branch gets.
  Leaves as_unusual(function_ref<Leaves()> body);
  /// Whether code that is written now runs only on one side of such a branch, or in a loop over lanes.
  bool on_side_path() const { return side_paths_ != 0; }
  bool on_unusual_path() const { return unusual_paths_ != 0; }

  /// Writes `body` for each part of the strand, whose mask may be empty. Returns the parts' results, joined.
  Leaves for_each_part(function_ref<Leaves()> body);
  /// The same, but a part that has no active lane is skipped.
  Leaves for_each_active_part(function_ref<Leaves()> body);
  /// The current part's lanes of a vector that has the whole strand's.
  Value* slice(Value* vector);

  /// Runs `body` for each active lane in order, on that lane's element of each of `inputs`. An input that is not a
  /// vector is passed as it is. Returns the vectors of what `body` returned. A body that is `small` is unrolled where
  /// the mask is full.
  Leaves for_each_lane(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body, bool small = false);
  /// The body for any block is the slow one anyway, so it is kept short.
  bool unrolls_lanes() const { return !on_unusual_path() && (layout_.in_rows || width() <= machine().narrowest); }

 private:
  Leaves unrolled_over_lanes(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body);
  Leaves loop_over_lanes(ArrayRef<Value*> inputs, function_ref<Leaves(ArrayRef<Value*>)> body);
  Type* stored_type(Type* element);
  AllocaInst* buffer(Type* element, unsigned number);

  Function& function_;
  StrandLayout layout_;
  std::optional<unsigned> part_;
  Value* mask_;
  unsigned side_paths_ = 0;
  unsigned unusual_paths_ = 0;
  DenseMap<std::pair<Type*, unsigned>, AllocaInst*> buffers_;
};

// Each lane's address is base + index * scale, or without a base the index itself. See brief_accesses.cpp.
Value* call_gather(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Type* element);
void call_scatter(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Value* data);

}  // namespace rukh::compiler
