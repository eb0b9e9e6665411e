// What each value of the scalar function has become in the vector one.
//
// A varying value is its Leaves. A uniform or linear one is only its base, a scalar, and its vector is written where
// something needs it. A guarded one also has a flag. Its general form, needed where the flag is false, is
//
//   base + offsets,
//
// where adding a uniform value changes the base alone. So an index or pointer that a loop advances keeps the same
// offsets throughout, and the usual path computes no vector for it at all.
//
// A split value has all that for each part of the strand. While the builder is in a part, this class answers for it.
#pragma once

#include "compiler/support/primitives.hpp"
#include "compiler/vector/builder.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {

class StrandValues {
 public:
  StrandValues(StrandBuilder& builder, const Shapes& shapes) : builder_(builder), shapes_(shapes) {}

  StrandBuilder& builder() const { return builder_; }
  Shape shape(const Value* value) const {
    return builder_.part() ? shapes_.of(value).within_part(builder_.width()) : shapes_.of(value);
  }

  /// The first lane's value, of one that is not varying.
  Value* base(Value* value) const;
  /// Whether it really is linear: true, unless it is guarded.
  Value* flag(Value* value) const;
  /// Each lane's distance from the base, as an integer.
  Value* offsets(Value* value);
  Leaves leaves(Value* value);
  /// The one leaf of a value of scalar type.
  Value* lanes(Value* value) { return leaves(value).front(); }

  void define_leaves(Value* value, Leaves leaves) { entries_[key(value)].leaves = std::move(leaves); }
  void define_base(Value* value, Value* base) { entries_[key(value)].base = base; }
  void define_guarded(Value* value, Value* base, Value* flag, Value* offsets);
  /// Writes the base and flag of an instruction that is not varying.
  void compute_linear(Instruction& instruction);

  /// Runs `body` in each part if the value is split, and else once.
  void for_each_base(const Value* value, function_ref<void()> body);

  /// The instruction on the bases of its operands.
  Instruction* scalar_copy(const Instruction& instruction, function_ref<Value*(Value*)> operand);
  /// The same for the first lane, which may be inactive, so that nothing that the program promised holds for it.
  Value* linear_copy(const Instruction& instruction, function_ref<Value*(Value*)> operand);

  /// Vectors that were written on demand may not be used from another block.
  void start_block() { written_.clear(); }

  Type* offset_type(Type* type) const { return type->isPointerTy() ? builder_.getInt64Ty() : type; }

 private:
  struct Entry {
    Value* base = nullptr;
    Value* flag = nullptr;
    Value* offsets = nullptr;  ///< where they are not written on demand
    Value* root = nullptr;     ///< the value that this is a uniform distance from
    Leaves leaves;
  };

  /// A value, and the part that it is asked for in.
  using Key = std::pair<const Value*, unsigned>;

  Key key(const Value* value) const { return {value, shapes_.of(value).split ? *builder_.part() : 0}; }
  const Entry& entry_of(const Value* value) const { return entries_.at(key(value)); }
  void compute_base(Instruction& instruction);
  Value* uniform_in_part(Instruction& instruction);
  Value* displaced(Value* base, Value* offsets);
  Value* general_form(Value* value);
  Value* fits_in_row(Value* first, Value* length, const APInt& distance, bool is_signed);
  Value* test_guard(Instruction& instruction, Value* result);
  Value* select_arm(SelectInst& select, Value*& flag);

  StrandBuilder& builder_;
  const Shapes& shapes_;
  DenseMap<Key, Entry> entries_;
  DenseMap<Key, Leaves> written_;
};

/// A scalar that is true only if the condition is `outcome` in all active lanes. It may be false all the same. Ands and
/// ors are taken apart to that depth.
Value* lanes_agree(StrandValues& values, Value* condition, bool outcome, unsigned depth = 0);
/// The same for a comparison, in the current part, of a linear integer with one that does not move.
Value* holds_in_all_lanes(StrandValues& values, CmpInst::Predicate predicate, Value* index, Value* bound);

Value* answer_question(StrandValues& values, CallInst& question);
Value* slices_are_apart(StrandValues& values, CallInst& question);

/// If `flag`, a varying address is base + lane * stride after all.
struct Guess {
  Value* base;
  Value* flag;
  int64_t stride;
};
std::optional<Guess> guess_unit_strides(StrandValues& values, Value* pointer);
/// Of a varying address, in one part of the strand. It is 0 if there is no reason to expect any.
int64_t likely_stride(const StrandValues& values, const Value* pointer);
/// Whether the active lanes of a vector of indices or addresses have that stride.
Guess test_stride(StrandBuilder& builder, Value* index, int64_t stride);

/// Each lane's element of each field in turn, in as many vectors as there are fields. The fields have one type.
Leaves interleave_fields(StrandBuilder& builder, ArrayRef<Value*> fields);
/// One vector of several, padded to a power of two of them.
Value* join_chunks(IRBuilderBase& builder, ArrayRef<Value*> chunks);

// The vector forms of instructions. Each returns the result's leaves.

/// For an instruction that does not touch memory. Returns nothing if there is no such form.
std::optional<Leaves> widen_operation(StrandValues& values, Instruction& instruction);
/// The same, if the lanes' positions decide the result.
std::optional<Leaves> widen_by_position(StrandValues& values, Instruction& instruction);
Leaves widen_load(StrandValues& values, LoadInst& load);
void widen_store(StrandValues& values, StoreInst& store);
/// For a load or a store. It takes `otherwise` unless the address is in shared memory, and has a pattern.
Leaves access_by_pattern(StrandValues& values, Instruction& access, function_ref<Leaves()> otherwise);
Leaves widen_atomic_update(StrandValues& values, AtomicRMWInst& update);
/// For one whose lanes all have the same address. Returns nothing if nothing uses the result.
Leaves combine_updates(StrandValues& values, AtomicRMWInst& update, Value* address);
bool can_combine(const AtomicRMWInst& update);
/// For one whose addresses are base + index * scale, or without a base the index itself.
Leaves scatter_updates(StrandValues& values, AtomicRMWInst& update, Value* base, Value* index, uint64_t scale);
/// The same two for a deferred sum.
void defer_update(StrandValues& values, AtomicRMWInst& update, Value* address);
void defer_updates(StrandValues& values, AtomicRMWInst& update, Value* base, Value* index, uint64_t scale);
/// For a sum that only some launches may defer.
Leaves widen_both_ways(StrandValues& values, AtomicRMWInst& update);
/// These two return a scalar if the result is uniform.
Value* widen_ballot(StrandValues& values, CallInst& call);
Value* widen_shuffle(StrandValues& values, CallInst& call);
/// A thread's index or coordinate, in the current part.
struct Coordinate {
  Value* base;
  Value* flag = nullptr;  ///< these two if it is guarded
  Value* offsets = nullptr;
};
std::optional<Coordinate> widen_coordinate(StrandBuilder& builder, Primitive primitive);
/// The mask with which a strand starts, if it need not be full.
Value* lanes_with_threads(StrandBuilder& builder);
/// For any instruction: runs it for each active lane.
Leaves repeat_for_lanes(StrandValues& values, Instruction& instruction, bool small = false);

/// -Rpass-missed=rukh: says at the user's line what `instruction` has become.
void remark(const StrandValues& values, const Instruction& instruction, const Twine& message);

}  // namespace rukh::compiler
