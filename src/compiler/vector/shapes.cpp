#include "compiler/vector/shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace rukh::compiler {
namespace {

/// A test for an empty mask costs about as much as this many vector instructions, if it is mispredicted now and then.
constexpr unsigned kMostSpeculated = 8;

bool can_be_speculated(const BasicBlock& block) {
  const auto body = make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator());
  return hasNItemsOrLess(body, kMostSpeculated) && all_of(body, [](const Instruction& instruction) {
           return !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
         });
}

/// The least shape that covers both.
Shape join(Shape a, Shape b) {
  if (a.kind == Shape::Kind::unknown) return b;
  if (b.kind == Shape::Kind::unknown) return a;
  if (a.is_varying() || b.is_varying() || a.stride != b.stride) return Shape::varying();
  b.guarded |= a.guarded;
  b.split |= a.split;
  b.alignment = std::min(a.alignment, b.alignment);
  return b;
}

}  // namespace

Shapes::Shapes(Function& function, const StrandLayout& layout, uint64_t uniform_arguments)
    : LanePlan(function, can_be_speculated), part_(layout.part) {
  for (const Argument& argument : function.args()) {
    const bool uniform = argument.getArgNo() < 64 && (uniform_arguments >> argument.getArgNo() & 1) != 0;
    shapes_[&argument] = uniform ? Shape::uniform() : Shape::varying();
  }

  const auto shape_of = [&](const Value* value) { return of(value); };
  const auto study = [&](const Instruction& instruction, const Block& block) {
    const auto* phi = dyn_cast<PHINode>(&instruction);
    return update(instruction,
                  phi ? shape_of_phi(*phi, block.mixes_lanes) : shape_of_operation(instruction, layout, shape_of));
  };
  settle(study, [&](const Value* value) { return of(value).is_uniform(); });
}

Shape Shapes::of(const Value* value) const {
  if (const auto* number = dyn_cast<ConstantInt>(value)) return Shape::uniform(number->getValue().countr_zero());
  return isa<Instruction, Argument>(value) ? shapes_.lookup(value) : Shape::uniform();
}

Shape Shapes::shape_of_phi(const PHINode& phi, bool mixes_lanes) const {
  if (mixes_lanes) return Shape::varying();
  Shape shape;
  for (const Value* value : phi.incoming_values()) {
    if (!isa<UndefValue>(value)) shape = join(shape, of(value));
  }
  if (shape.kind == Shape::Kind::unknown)
    return all_of(phi.incoming_values(), IsaPred<UndefValue>) ? Shape::uniform() : shape;
  for (const Value* value : phi.incoming_values()) {
    if (shape.split && of(value).stride != 0) shape = join(shape, of(value).within_part(part_));
  }
  shape.guard = Guard::none;
  shape.depth = 0;
  return shape;
}

bool Shapes::update(const Instruction& instruction, Shape shape) {
  Shape& known = shapes_[&instruction];
  shape = join(known, shape);
  return std::exchange(known, shape) != shape;
}

}  // namespace rukh::compiler
