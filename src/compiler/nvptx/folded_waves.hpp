// The operations of a wave of 64, and its lanes' places, where thread t of a warp holds lanes t and t + 32.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// A value for each half of the wave. If it is uniform, both are the same.
using Halves = std::array<Value*, 2>;

inline Halves for_halves(function_ref<Value*(unsigned half)> make) { return {make(0), make(1)}; }

/// That of an image::FoldedBlock.
Type* folded_block_type(LLVMContext& context);

/// Writes code that all threads of the warp run together.
class WaveBuilder : public IRBuilder<> {
 public:
  /// `block` is the launch's image::FoldedBlock.
  explicit WaveBuilder(Value* block) : IRBuilder(block->getContext()), block_(block) {}

  Value* any_thread(Value* vote);
  void meet();

  /// The lanes that are not past the block's end.
  Halves present();

  /// The same at the start of a kernel with kInRowsAttribute, where all are.
  Halves start_in_rows();

  /// For a call that satisfies asks_for_place. A lane that is not present gets the answer of the block's last thread.
  Halves place(const CallInst& question);

  /// For a call that satisfies is_joint_operation. `on` tells which lanes take part.
  Halves joint_operation(CallInst& call, Halves on, ArrayRef<Halves> operands);

  /// Calls a function that has a folded type, with `more` as its last argument unless that is null.
  Halves call_folded(FunctionCallee function, Halves on, ArrayRef<Halves> operands, Value* more = nullptr);

  /// {R, R} (i1 on, A a, ..., i1 on, A a, ..., more) for R (A a, ...).
  static FunctionType* folded_type(FunctionType* type, ArrayRef<Type*> more = {});

 private:
  Value* field(size_t offset) { return CreateExtractValue(block_, offset / sizeof(uint32_t)); }
  Value* index(unsigned half);
  Value* lane_id();
  Value* coordinate(Value* index, unsigned axis);
  Halves zero_unless(Halves on, Halves values);
  Value* read_thread(Value* offered, Value* source);
  Value* read_known_lanes(Halves offered, Value* source, ArrayRef<unsigned> sources);
  Halves shuffle(CallInst& call, Halves offered, Halves sources);

  Value* block_;
  Value* first_index_ = nullptr;  ///< of the wave, if it is in a row
};

}  // namespace rukh::compiler
