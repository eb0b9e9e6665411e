// The shape of each operation, from the shapes of its operands.
//
// Sums and products by constants keep a value linear, even where it wraps. Other operations keep it linear only within
// some range. Often that is known at compile time, because the lanes of a *contained* value differ in its low bits
// alone: in rows of 16, threadIdx.x and blockIdx.x * blockDim.x + threadIdx.x are both a multiple of 16 plus the lane.
// Where it is not known, the value gets a Guard. The rules see one part of the strand.

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// A guarded value's general form is written out at each use, so it must stay small.
constexpr unsigned kMostDepth = 24;

class Rules {
 public:
  Rules(const Instruction& instruction, const StrandLayout& layout, function_ref<Shape(const Value*)> shape_of)
      : instruction_(instruction), layout_(layout), shape_of_(shape_of) {}

  Shape shape() const {
    if (const auto* call = dyn_cast<CallInst>(&instruction_); call && !isa<IntrinsicInst>(call)) return of_call(*call);
    const bool uniform = all_of(instruction_.operands(), [&](const Value* v) { return shape_of_(v).is_uniform(); });
    if (isa<LoadInst>(instruction_)) return uniform ? Shape::uniform() : Shape::varying();
    if (instruction_.mayWriteToMemory()) return Shape::varying();
    if (uniform) return Shape::uniform(uniform_alignment());
    if (!instruction_.getType()->isIntOrPtrTy() || bits(&instruction_) > 64) return Shape::varying();
    return finish(of_arithmetic());
  }

 private:
  Shape operand(unsigned index) const { return shape_of_(instruction_.getOperand(index)); }
  const ConstantInt* constant(unsigned index) const { return dyn_cast<ConstantInt>(instruction_.getOperand(index)); }
  static unsigned bits(const Value* value) {
    return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
  }
  unsigned span(const Shape& shape) const { return span_bits(shape, layout_.part); }

  /// Whether the distance from the first lane to the last is far from wrapping round by itself.
  bool is_short(unsigned index) const {
    const int64_t stride = operand(index).stride;
    const unsigned room = std::min(bits(instruction_.getOperand(index)), 40U);
    return stride > -(int64_t{1} << 32) && stride < int64_t{1} << 32 &&
           bit_width(uint64_t(std::abs(stride)) * (layout_.part - 1)) < static_cast<int>(room);
  }

  bool is_contained(unsigned index) const {
    const Shape shape = operand(index);
    return shape.stride >= 0 && is_short(index) && span(shape) <= shape.alignment;
  }

  /// The offset of an active lane in shared memory is small, so no lane near it can have wrapped round.
  bool is_shared_offset() const {
    return isa<SExtInst>(instruction_) && !instruction_.use_empty() && bits(instruction_.getOperand(0)) == 32 &&
           isInt<20>(operand(0).stride) && all_of(instruction_.users(), [](const User* user) {
             return isa<GetElementPtrInst>(user) && points_to_shared(user);
           });
  }

  static Shape linear_if(Guard guard, int64_t stride, unsigned alignment = 0) {
    Shape shape = Shape::linear(stride, alignment);
    shape.guard = guard;
    return shape;
  }

  Shape finish(Shape shape) const {
    if (shape.is_varying()) return shape;
    shape.stride = SignExtend64(shape.stride, bits(&instruction_));
    shape.guarded = shape.guard != Guard::none;
    unsigned depth = 0;
    for (const Value* value : instruction_.operands()) {
      shape.guarded |= shape_of_(value).guarded;
      depth += shape_of_(value).depth;
    }
    shape.guarded &= !instruction_.hasMetadata(kKnownLinear);
    // Adding a uniform value does not lengthen the general form: see StrandValues.
    const bool shifts = isa<GetElementPtrInst>(instruction_) || instruction_.getOpcode() == Instruction::Add;
    const auto moving = count_if(instruction_.operands(), [&](const Value* v) { return !shape_of_(v).is_uniform(); });
    if (!shifts || moving > 1 || !operand(0).guarded) ++depth;
    shape.depth = shape.guarded ? depth : 0;
    return shape.depth > kMostDepth ? Shape::varying() : shape;
  }

  Shape of_call(const CallInst& call) const {
    if (is_question(call)) return Shape::uniform();
    const unsigned aligned = Log2_32(layout_.part);
    const bool uniform = all_of(call.args(), [&](const Value* v) { return shape_of_(v).is_uniform(); });
    switch (const Primitive primitive = primitive_of(call)) {
      case Primitive::thread_x:
      case Primitive::thread_y:
      case Primitive::thread_z: {
        const bool moves = primitive == Primitive::thread_x;
        Shape shape = Shape::linear(moves ? 1 : 0, moves && layout_.in_rows ? aligned : 0);
        shape.guarded = !layout_.in_rows;  // the part may run into the next row
        return shape;
      }
      case Primitive::column:
      case Primitive::thread_index: return Shape::linear(1, aligned);
      case Primitive::block_dim_x: return Shape::uniform(layout_.is_full() && layout_.joins == 0 ? aligned : 0);
      case Primitive::ballot:
      case Primitive::clock: return Shape::uniform();
      case Primitive::shuffle: return operand(1).is_uniform() ? Shape::uniform() : Shape::varying();
      case Primitive::none: return uniform && is_thread_blind(call) ? Shape::uniform() : Shape::varying();
      default: return uniform && is_pure(primitive) ? Shape::uniform() : Shape::varying();
    }
  }

  unsigned uniform_alignment() const {
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Or:
      case Instruction::Xor: return std::min(operand(0).alignment, operand(1).alignment);
      case Instruction::And: return std::max(operand(0).alignment, operand(1).alignment);
      case Instruction::Mul: return operand(0).alignment + operand(1).alignment;
      case Instruction::Shl: return operand(0).alignment + (constant(1) ? constant(1)->getLimitedValue(64) : 0);
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::Trunc: return operand(0).alignment;
      case Instruction::Select: return std::min(operand(1).alignment, operand(2).alignment);
      default: return 0;
    }
  }

  Shape of_arithmetic() const {
    if (isa<SelectInst>(instruction_)) return of_select();
    const auto is_linear = [&](const Value* v) { return !shape_of_(v).is_varying() && (v->getType()->isIntOrPtrTy()); };
    if (!all_of(instruction_.operands(), is_linear) ||
        (isa<CallInst>(instruction_) && !isa<MinMaxIntrinsic>(instruction_))) {
      return Shape::varying();
    }
    if (all_of(instruction_.operands(), [&](const Value* v) { return shape_of_(v).stride == 0; })) {
      return Shape::uniform(uniform_alignment());
    }
    if (any_of(instruction_.operands(), [](const Value* v) { return bits(v) > 64; })) return Shape::varying();
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction_)) return of_address(*address);

    const Shape a = operand(0);
    switch (instruction_.getOpcode()) {
      case Instruction::Trunc:
      case Instruction::Freeze: return Shape::linear(a.stride, a.alignment);
      case Instruction::PtrToInt: return Shape::linear(a.stride, 0);
      case Instruction::IntToPtr:
        return bits(instruction_.getOperand(0)) == 64 ? Shape::linear(a.stride, 0) : Shape::varying();
      case Instruction::ZExt:
      case Instruction::SExt:
        if (!is_short(0)) return Shape::varying();
        return linear_if(is_contained(0) || is_shared_offset() ? Guard::none : Guard::no_wrap, a.stride, a.alignment);
      default: return instruction_.getNumOperands() < 2 ? Shape::varying() : of_binary(a, operand(1));
    }
  }

  Shape of_binary(const Shape& a, const Shape& b) const {
    using namespace PatternMatch;
    const uint64_t left = a.stride;
    const uint64_t right = b.stride;
    if (match(&instruction_, m_AddLike(m_Value(), m_Value()))) return Shape::linear(left + right, uniform_alignment());
    if (instruction_.getOpcode() == Instruction::Sub) return Shape::linear(left - right, uniform_alignment());
    if (instruction_.getOpcode() == Instruction::Mul && constant(1)) {
      return Shape::linear(left * constant(1)->getZExtValue(), uniform_alignment());
    }
    if (instruction_.getOpcode() == Instruction::Shl && constant(1)) {
      return Shape::linear(left << constant(1)->getLimitedValue(63), uniform_alignment());
    }
    if (instruction_.getOpcode() == Instruction::Xor && constant(1) && constant(1)->isMinusOne())
      return Shape::linear(-left, 0);

    // The rest need one operand that moves, by little, and one that does not.
    const unsigned moving = a.stride != 0 ? 0 : 1;
    if (operand(1 - moving).stride != 0 || !is_short(moving)) return Shape::varying();
    if (const auto* compare = dyn_cast<ICmpInst>(&instruction_)) return of_comparison(*compare, moving);
    if (isa<MinMaxIntrinsic>(instruction_)) return linear_if(Guard::same_span, operand(moving).stride);
    if (instruction_.isBitwiseLogicOp()) return of_bitwise(moving);
    return moving == 0 ? of_division() : Shape::varying();
  }

  /// All lanes of a contained value are on the same side of a bound that is as well aligned.
  Shape of_comparison(const ICmpInst& compare, unsigned moving) const {
    if (!compare.isRelational() || !is_contained(moving)) return Shape::varying();
    const CmpInst::Predicate predicate = moving == 0 ? compare.getPredicate() : compare.getSwappedPredicate();
    unsigned alignment = operand(1 - moving).alignment;
    if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) {
      alignment = constant(1 - moving) ? constant(1 - moving)->getValue().countr_one() : 0;
    }
    return alignment >= span(operand(moving)) ? Shape::uniform() : Shape::varying();
  }

  Shape of_bitwise(unsigned moving) const {
    const Shape value = operand(moving);
    const ConstantInt* fixed = constant(1 - moving);
    if (value.stride < 0) return Shape::varying();
    const uint64_t lane_bits =
        maskTrailingOnes<uint64_t>(span(value)) & ~maskTrailingOnes<uint64_t>(countr_zero(uint64_t(value.stride)));
    if (instruction_.getOpcode() != Instruction::And) {
      if (!is_contained(moving) || (fixed && (fixed->getZExtValue() & maskTrailingOnes<uint64_t>(span(value))) != 0)) {
        return Shape::varying();
      }
      const unsigned other = operand(1 - moving).alignment;
      return linear_if(other >= span(value) ? Guard::none : Guard::high_bits, value.stride,
                       std::max(span(value), uniform_alignment()));
    }
    if (!fixed) return linear_if(Guard::low_mask, value.stride, value.alignment);
    const uint64_t kept = fixed->getZExtValue() & lane_bits;
    if (is_contained(moving) && kept == 0) return Shape::uniform(uniform_alignment());
    if (is_contained(moving) && kept == lane_bits) return Shape::linear(value.stride, uniform_alignment());
    const bool wraps_rarely = fixed->getValue().isMask() && fixed->getValue().countr_one() > span(value);
    return wraps_rarely ? linear_if(Guard::same_span, value.stride, value.alignment) : Shape::varying();
  }

  /// Quotients and remainders, as when a flat index is split into a row and a column.
  Shape of_division() const {
    const Shape value = operand(0);
    const unsigned opcode = instruction_.getOpcode();
    if (opcode == Instruction::LShr || opcode == Instruction::AShr) {
      if (!constant(1)) return linear_if(Guard::same_result, 0);
      const unsigned shift = constant(1)->getLimitedValue(63);
      const unsigned alignment = value.alignment - std::min<unsigned>(value.alignment, shift);
      if (shift <= static_cast<unsigned>(countr_zero(uint64_t(value.stride)))) {
        return linear_if(is_contained(0) ? Guard::none : Guard::no_wrap, value.stride >> shift, alignment);
      }
      if (value.stride < 0 || shift < span(value)) return Shape::varying();
      return linear_if(is_contained(0) ? Guard::none : Guard::same_result, 0, is_contained(0) ? alignment : 0);
    }
    if (!instruction_.isIntDivRem()) return Shape::varying();
    if (constant(1) && constant(1)->getValue().abs().ule(uint64_t(std::abs(value.stride)) * (layout_.part - 1))) {
      return Shape::varying();
    }
    const bool quotient = opcode == Instruction::UDiv || opcode == Instruction::SDiv;
    return quotient ? linear_if(Guard::same_result, 0) : linear_if(Guard::same_span, value.stride);
  }

  Shape of_address(const GetElementPtrInst& address) const {
    uint64_t stride = operand(0).stride;
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      const uint64_t index = shape_of_(step.getOperand()).stride;
      if (index == 0) continue;
      if (bits(step.getOperand()) != 64) return Shape::varying();
      stride += index * step.getSequentialElementStride(address.getDataLayout());
    }
    return Shape::linear(stride, 0);
  }

  /// At the edge of a domain an index is often clamped or wrapped round by a select, and most strands are not there.
  Shape of_select() const {
    const Shape a = operand(1);
    const Shape b = operand(2);
    if (a.is_varying() || b.is_varying()) return Shape::varying();
    if (operand(0).is_uniform() && a.stride == b.stride) return Shape::linear(a.stride, uniform_alignment());
    if (a.stride == 0 && b.stride == 0) return Shape::varying();
    return linear_if(Guard::one_arm, a.stride != 0 ? a.stride : b.stride);
  }

  const Instruction& instruction_;
  const StrandLayout& layout_;
  function_ref<Shape(const Value*)> shape_of_;
};

}  // namespace

Shape shape_of_operation(const Instruction& instruction, const StrandLayout& layout,
                         function_ref<Shape(const Value*)> shape_of) {
  if (layout.parts() == 1) return Rules(instruction, layout, shape_of).shape();
  if (layout.in_one_row && none_of(instruction.operand_values(), [&](const Value* v) { return shape_of(v).split; })) {
    StrandLayout whole = layout;
    whole.part = whole.width;
    if (const Shape shape = Rules(instruction, whole, shape_of).shape(); !shape.is_varying() && !shape.guarded)
      return shape;
  }
  const auto in_part = [&](const Value* value) { return shape_of(value).within_part(layout.part); };
  Shape shape = Rules(instruction, layout, in_part).shape();
  if (shape.is_varying() || is_question(instruction)) return shape;
  const auto is_split = [&](const Value* value) { return shape_of(value).split || shape_of(value).stride != 0; };
  switch (primitive_of(instruction)) {
    case Primitive::thread_x:
    case Primitive::thread_y:
    case Primitive::thread_z:
    case Primitive::thread_index: shape.split = true; return shape;
    case Primitive::ballot: return shape;
    case Primitive::shuffle: return is_split(instruction.getOperand(1)) ? Shape::varying() : shape;
    default: break;
  }
  shape.split = any_of(instruction.operand_values(), is_split);
  // A part that has no active lane computes too, on any values.
  const auto* load = dyn_cast<LoadInst>(&instruction);
  const bool harmless = load ? load->isSimple() : !isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction);
  return shape.split && !harmless ? Shape::varying() : shape;
}

bool is_signed_operation(const Instruction& instruction) {
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) return extreme->isSigned();
  return isa<SExtInst>(instruction) ||
         is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, instruction.getOpcode());
}

bool is_thread_blind(const CallInst& call) {
  Function* called = call.getCalledFunction();
  if (!called->doesNotAccessMemory()) return false;
  return none_of(functions_reached_from(*called), [](const Function* function) {
    return any_of(instructions(*function), [](const Instruction& i) { return primitive_of(i) != Primitive::none; });
  });
}

bool is_computed_from(const Value* value, InstructionTest source, unsigned depth) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return false;
  if (source(*instruction)) return true;
  return depth != 0 && isa<BinaryOperator, CastInst, GetElementPtrInst>(instruction) &&
         any_of(instruction->operand_values(),
                [&](const Value* operand) { return is_computed_from(operand, source, depth - 1); });
}

}  // namespace rukh::compiler
