// Divergence analysis: how each value differs between the active lanes, and where lanes can be while a block runs.
//
// The vector code visits the blocks in their BlockOrder. When lanes part at a branch, each target is noted as
// *pending* with its lanes, and control always goes on to the first block that may be pending. That is partial
// linearisation (Moll and Hack, PLDI 2018), seen as thread frontiers (Diamos et al., MICRO 2011): a uniform branch
// stays a branch, and lanes join at the earliest block they can. It also gives the analysis its one rule about control:
// a phi mixes lanes exactly if its block can be pending while a predecessor runs. Loop exits need no rule of their own.
#pragma once

#include "compiler/support/control_flow.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {

/// What must hold at run time for an instruction to be linear, given that its operands are. `first` and `last` are its
/// linear operand in the first and last lane, and f is the instruction.
enum class Guard : uint8_t {
  none,
  no_wrap,      ///< the operand does not wrap between first and last
  same_result,  ///< no_wrap, and f(first) = f(last), for a monotonic f
  same_span,    ///< no_wrap, and f(last) - f(first) = last - first, for an f that never grows faster
  low_mask,     ///< same_span, and the uniform operand is one less than a power of two
  high_bits,    ///< the uniform operand has none of the bits in which the lanes differ
  one_arm,      ///< all lanes select the same arm, and that arm has the stride
};

struct Shape {
  enum class Kind : uint8_t { unknown, linear, varying };

  Kind kind = Kind::unknown;
  /// A linear value is base + lane * stride, in wrapping arithmetic. A guarded one is so only if a scalar flag that is
  /// computed along with the base says so, and has a slower, general form as well.
  bool guarded = false;
  /// All of this holds within each part of the strand, with a base and a flag for each.
  bool split = false;
  Guard guard = Guard::none;
  uint8_t alignment = 0;  ///< the base's trailing zero bits, at least
  uint8_t depth = 0;      ///< the operations in a guarded value's general form
  int64_t stride = 0;

  static Shape varying() { return {.kind = Kind::varying}; }
  static Shape uniform(unsigned alignment = 0) { return linear(0, alignment); }
  static Shape linear(int64_t stride, unsigned alignment) {
    return {.kind = Kind::linear, .alignment = static_cast<uint8_t>(std::min(alignment, 64U)), .stride = stride};
  }

  bool is_varying() const { return kind == Kind::varying; }
  bool is_uniform() const { return !is_varying() && stride == 0 && !guarded && !split; }
  Shape within_part() const {
    Shape shape = *this;
    shape.split = false;
    return shape;
  }
  /// The same, but the later parts of a value that is not split are less well aligned than its first.
  Shape within_part(unsigned lanes) const {
    Shape shape = within_part();
    if (!split) shape.alignment = std::min<int>(alignment, countr_zero(uint64_t(stride) * lanes));
    return shape;
  }
  bool operator==(const Shape&) const = default;
};

/// The shape of an instruction that is neither a phi nor a terminator.
Shape shape_of_operation(const Instruction& instruction, const StrandLayout& layout,
                         function_ref<Shape(const Value*)> shape_of);

/// The low bits in which the lanes of a value with a positive stride can differ, if nothing carries.
inline unsigned span_bits(const Shape& shape, unsigned width) {
  return bit_width(uint64_t(shape.stride) * (width - 1));
}

/// Whether the instruction compares or extends its linear operand as a signed number.
bool is_signed_operation(const Instruction& instruction);

/// Whether it is an integer sum, difference, product or left shift.
bool is_sum_or_product(const Instruction& operation);

/// Whether it is one that promises not to wrap round.
bool never_wraps(const Instruction& operation, bool is_signed);

/// Whether it compares a linear integer with one that does not move.
bool compares_position(const ICmpInst& compare, function_ref<Shape(const Value*)> shape_of);

/// How deep the ands and ors of a bounds test are followed.
inline constexpr unsigned kMostLogicDepth = 8;

/// Whether a call has no effects and cannot tell which thread makes it.
bool is_thread_blind(const CallInst& call);

/// Whether a few steps of arithmetic lead to the value from such an instruction.
bool is_computed_from(const Value* value, InstructionTest source, unsigned depth = 6);

class Shapes {
 public:
  /// Blocks are known by their place in the order. One more place, after the last block, stands for the return.
  struct Block {
    BasicBlock* block = nullptr;
    SmallVector<unsigned, 4> pending;  ///< the later places that may have lanes waiting while it runs, in order
    bool may_be_empty = false;         ///< control can come here with no lane
    bool mixes_lanes = false;          ///< lanes can come here at different times or by different edges
    bool speculated = false;           ///< cheap and harmless enough to run with no lane
  };

  /// Requires simplify_control_flow. Bit i of `uniform_arguments` says that argument i is uniform.
  Shapes(Function& function, const StrandLayout& layout, uint64_t uniform_arguments = 0);

  Shape of(const Value* value) const;

  ArrayRef<Block> blocks() const { return blocks_; }
  unsigned place_of(const BasicBlock* block) const { return order_.place_of(block); }
  unsigned opening_place(unsigned place) const { return order_.opening_place(place); }
  unsigned return_place() const { return blocks_.size() - 1; }

  /// Whether the block starts with a test that skips it if it has no lane.
  bool skips_if_empty(unsigned place) const {
    const Block& facts = blocks_[place];
    return facts.may_be_empty && !facts.speculated && !facts.pending.empty();
  }

  /// The place that runs after `from` has sent lanes to `targets`.
  unsigned next_place(unsigned from, ArrayRef<unsigned> targets) const;

  const LoopInfo& loops() const { return order_.loops(); }

 private:
  void follow_terminator(unsigned place);
  void follow(unsigned from, ArrayRef<unsigned> targets);
  void set(bool& fact);
  Shape shape_of_phi(const PHINode& phi, bool mixes_lanes) const;
  void update(const Instruction& instruction, Shape shape);

  BlockOrder order_;
  unsigned part_;
  SmallVector<Block, 0> blocks_;

  DenseMap<const Value*, Shape> shapes_;
  bool changed_ = true;
};

}  // namespace rukh::compiler
