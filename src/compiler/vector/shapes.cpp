#include "compiler/vector/shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace rukh::compiler {
namespace {

/// A test for an empty mask costs about as much as this many vector instructions, if it is mispredicted now and then.
constexpr unsigned kMostSpeculated = 8;

bool can_be_speculated(const BasicBlock& block, const LoopInfo& loops) {
  const BasicBlock* next = block.getSingleSuccessor();
  if (!next || loops.isLoopHeader(next)) return false;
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
    : order_(function), part_(layout.part) {
  for (BasicBlock* block : order_.blocks())
    blocks_.push_back({.block = block, .pending = {}, .speculated = can_be_speculated(*block, loops())});
  blocks_.emplace_back();
  for (const Argument& argument : function.args()) {
    const bool uniform = argument.getArgNo() < 64 && (uniform_arguments >> argument.getArgNo() & 1) != 0;
    shapes_[&argument] = uniform ? Shape::uniform() : Shape::varying();
  }

  // Every fact only ever gets worse, so this ends; in practice after a few more rounds than loops are deep.
  while (std::exchange(changed_, false)) {
    for (unsigned place = 0; place < return_place(); ++place) {
      for (const Instruction& instruction : *blocks_[place].block) {
        if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
          update(instruction, shape_of_phi(*phi, blocks_[place].mixes_lanes));
        } else if (!instruction.isTerminator() && !instruction.getType()->isVoidTy()) {
          update(instruction, shape_of_operation(instruction, layout, [&](const Value* value) { return of(value); }));
        }
      }
      follow_terminator(place);
    }
  }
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

void Shapes::update(const Instruction& instruction, Shape shape) {
  Shape& known = shapes_[&instruction];
  shape = join(known, shape);
  changed_ |= shape != known;
  known = shape;
}

void Shapes::set(bool& fact) { changed_ |= !std::exchange(fact, true); }

unsigned Shapes::next_place(unsigned from, ArrayRef<unsigned> targets) const {
  unsigned next = blocks_[from].pending.empty() ? return_place() : blocks_[from].pending.front();
  for (const unsigned target : targets) next = std::min(next, target);
  return next;
}

void Shapes::follow(unsigned from, ArrayRef<unsigned> targets) {
  const SmallVector<unsigned, 4> waiting = blocks_[from].pending;
  const unsigned next = next_place(from, targets);
  const bool surely_taken = targets.size() == 1 && !(blocks_[from].may_be_empty && blocks_[from].speculated);
  for (const unsigned target : targets) {
    if (binary_search(waiting, target)) set(blocks_[target].mixes_lanes);
  }
  if (!surely_taken || targets.front() != next) set(blocks_[next].may_be_empty);

  SmallVector<unsigned, 4>& pending = blocks_[next].pending;
  for (const unsigned place : concat<const unsigned>(waiting, targets)) {
    auto* position = lower_bound(pending, place);
    if (place == next || (position != pending.end() && *position == place)) continue;
    pending.insert(position, place);
    changed_ = true;
  }
}

void Shapes::follow_terminator(unsigned place) {
  if (skips_if_empty(place)) follow(place, {});
  const Instruction* terminator = blocks_[place].block->getTerminator();
  if (isa<ReturnInst>(terminator)) return follow(place, return_place());
  const auto targets =
      map_to_vector<2>(successors(terminator), [&](const BasicBlock* block) { return place_of(block); });
  if (targets.size() == 2 && !of(cast<BranchInst>(terminator)->getCondition()).is_uniform())
    return follow(place, targets);
  for (const unsigned target : targets) follow(place, target);
}

}  // namespace rukh::compiler
