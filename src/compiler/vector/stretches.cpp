// test_guards_at_once: gives a stretch of straight code with several guarded addresses a copy in which they are plainly
// linear.
//
//   %a = load ptr %left                   if %left, %right and %out are all linear:
//   %b = load ptr %right         =>         the same, through pointers that are marked as linear
//   store (%a + %b), ptr %out             else: the original
//
// Otherwise each access would have a branch of its own, and all that a stencil loads would wait in registers, or on the
// stack, until the last had been passed. The addresses are computed first, which does no harm, as no division traps.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// Guarded loads with no store between them. Fewer leave registers enough.
constexpr size_t kLeastLoads = 3;
/// In instructions, for the whole function.
constexpr size_t kMostStretched = 400;

/// Instructions of one block, from `first` up to `end`.
struct Stretch {
  Instruction* first;
  Instruction* end = nullptr;
  SmallSetVector<Instruction*, 16> early = {};  ///< the scalar arithmetic that can come before all the rest
  SmallSetVector<Value*, 8> addresses = {};
  size_t size = 0;
  size_t most_loads = 0;
  bool gathers = false;  ///< which makes its code long, and its guards a small part of its cost
};

bool ends_stretch(const Instruction& instruction) {
  return instruction.isTerminator() || isa<AllocaInst>(instruction) ||
         is_call_to<Primitive::barrier, Primitive::grid_barrier, Primitive::poll, Primitive::take_turns>(instruction);
}

bool is_harmless(const Instruction& instruction) {
  return instruction.isIntDivRem() || instruction.hasMetadata(LLVMContext::MD_invariant_load) ||
         (!instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction));
}

Stretch survey_stretch(Instruction& first, const Shapes& shapes) {
  Stretch stretch{&first};
  SmallPtrSet<const Value*, 32> late;
  size_t loads = 0;
  for (stretch.end = &first; !ends_stretch(*stretch.end); stretch.end = stretch.end->getNextNode()) {
    Instruction& instruction = *stretch.end;
    const bool is_scalar = !shapes.of(&instruction).is_varying() || isa<ICmpInst>(instruction);
    if (is_scalar && is_harmless(instruction) &&
        none_of(instruction.operand_values(), [&](const Value* operand) { return late.contains(operand); })) {
      stretch.early.insert(&instruction);
      continue;
    }
    late.insert(&instruction);
    ++stretch.size;
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer) continue;
    const Shape shape = shapes.of(pointer);
    stretch.gathers |= shape.is_varying() || std::abs(shape.stride) > kMostFields * int64_t{sizeof(double)};
    if (isa<StoreInst>(instruction)) loads = 0;
    if (!shape.guarded || late.contains(pointer)) continue;
    stretch.addresses.insert(pointer);
    if (isa<LoadInst>(instruction)) stretch.most_loads = std::max(stretch.most_loads, ++loads);
  }
  return stretch;
}

void copy_stretch(const Stretch& stretch) {
  BasicBlock* head = stretch.first->getParent();
  BasicBlock* tail = head->splitBasicBlock(stretch.end);
  BasicBlock* original = head->splitBasicBlock(stretch.first, "guarded");
  for (Instruction* instruction : stretch.early) instruction->moveBefore(head->getTerminator()->getIterator());

  IRBuilder<> builder(head->getTerminator());
  ValueToValueMapTy clones;
  BasicBlock* copy = CloneBasicBlock(original, clones, ".linear", head->getParent());
  remapInstructionsInBlocks({copy}, clones);
  Value* linear = builder.getTrue();
  for (Value* address : stretch.addresses) {
    linear = builder.CreateAnd(call_by_name(builder, kIsLinear, builder.getInt1Ty(), address), linear);
    auto* marked = GetElementPtrInst::Create(builder.getInt8Ty(), address, builder.getInt64(0), "", copy->begin());
    marked->setMetadata(kKnownLinear, MDNode::get(builder.getContext(), {}));
    address->replaceUsesWithIf(marked, [&](const Use& use) {
      const auto* user = cast<Instruction>(use.getUser());
      return user->getParent() == copy && getLoadStorePointerOperand(user) == address;
    });
  }
  builder.CreateCondBr(linear, copy, original, MDBuilder(builder.getContext()).createBranchWeights(8, 1));
  head->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(tail->begin());
  for (Instruction& value : *original) {
    if (!value.isUsedOutsideOfBlock(original)) continue;
    PHINode* either = builder.CreatePHI(value.getType(), 2);
    value.replaceUsesOutsideBlock(either, original);
    either->addIncoming(&value, original);
    either->addIncoming(clones[&value], copy);
  }
}

}  // namespace

void test_guards_at_once(Function& kernel, const StrandLayout& layout) {
  const Shapes shapes(kernel, layout);
  SmallVector<Stretch, 0> chosen;
  size_t size = 0;
  for (const Shapes::Block& facts : drop_end(shapes.blocks())) {
    if (!facts.pending.empty()) continue;
    for (Instruction* next = &*facts.block->getFirstNonPHIIt(); next;) {
      Stretch stretch = survey_stretch(*next, shapes);
      next = stretch.end->getNextNode();
      if (stretch.gathers || stretch.most_loads < kLeastLoads || size + stretch.size > kMostStretched) continue;
      size += stretch.size;
      chosen.push_back(std::move(stretch));
    }
  }
  // Backwards, as copying one replaces its values, which a later one may have among its addresses.
  for_each(reverse(chosen), copy_stretch);
}

}  // namespace rukh::compiler
