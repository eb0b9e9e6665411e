// Divergence analysis: how each value differs between the active lanes.
#pragma once

#include "compiler/support/address_sum.hpp"
#include "compiler/support/lane_plan.hpp"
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

/// Whether it compares a linear integer with one that does not move.
bool compares_position(const ICmpInst& compare, function_ref<Shape(const Value*)> shape_of);

/// How deep the ands and ors of a bounds test are followed.
inline constexpr unsigned kMostLogicDepth = 8;

/// Whether a call has no effects and cannot tell which thread makes it.
bool is_thread_blind(const CallInst& call);

/// Whether a few steps of arithmetic lead to the value from such an instruction.
bool is_computed_from(const Value* value, InstructionTest source, unsigned depth = 6);

class Shapes : public LanePlan {
 public:
  /// Requires simplify_control_flow. Bit i of `uniform_arguments` says that argument i is uniform.
  Shapes(Function& function, const StrandLayout& layout, uint64_t uniform_arguments = 0);

  Shape of(const Value* value) const;

 private:
  Shape shape_of_phi(const PHINode& phi, bool mixes_lanes) const;
  bool update(const Instruction& instruction, Shape shape);

  unsigned part_;
  DenseMap<const Value*, Shape> shapes_;
};

}  // namespace rukh::compiler
