// joinable_length: finds whether a row of threads may run on through the blocks to its right.
//
//   i = blockIdx.x * blockDim.x + threadIdx.x
//
// If a kernel uses blockIdx.x and threadIdx.x only in such sums, then thread 9 of block 2 computes what thread 1 of
// block 3 does, in blocks that are 8 wide. So the scheduler may give it a threadIdx.x beyond blockDim.x, and fill its
// strands from narrow blocks. It keeps threadIdx.x below 1024, which the optimiser has relied on.
//
// In whole rows, blockIdx.x even becomes 0, and threadIdx.x the whole sum. Nothing that the optimiser knew of their
// ranges is kept.
//
// The optimiser has also taken the sums apart, as in (blockIdx.x * blockDim.x + y * pitch) + threadIdx.x. So each
// value is seen as a linear form in those coordinates, plus a rest that does not depend on them. A form is *balanced*
// if the threads above give it one value. Any other must lead only to more linear forms.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/axes.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

/// thread * threadIdx.x + block * blockIdx.x + start * blockIdx.x * blockDim.x + the rest, wrapping as its type does.
struct LinearForm {
  int64_t thread = 0;
  int64_t block = 0;
  int64_t start = 0;
  bool plain = false;  ///< one term, once, and no rest: it is below 2^31 in a joined launch, and can be extended

  /// Returns false if the factors grow so large that they might overflow.
  bool add(const LinearForm& term, int64_t factor) {
    constexpr int64_t kMost = int64_t{1} << 24;
    if (factor < -kMost || factor > kMost) return false;
    thread += term.thread * factor;
    block += term.block * factor;
    start += term.start * factor;
    return std::max({std::abs(thread), std::abs(block), std::abs(start)}) <= kMost;
  }
};

class Sums {
 public:
  /// The axes are those that take the place of x, in the block and in the grid.
  Sums(Function& kernel, bool whole_rows, unsigned axis = 0, unsigned grid_axis = 0)
      : whole_rows_(whole_rows), axis_(axis), grid_axis_(grid_axis) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
      for (Instruction& instruction : *block) follow(instruction);
    }
    // What comes round a loop had not been seen at its phi.
    for (const Instruction* value : make_first_range(unbalanced_)) failed_ |= any_of(value->users(), IsaPred<PHINode>);
  }

  unsigned joinable_length() const { return failed_ ? 0 : length_; }

  /// The instructions that see other values than in the thread's own block, so that their promises may not hold.
  ArrayRef<Instruction*> disturbed() const { return disturbed_; }

 private:
  const LinearForm* form_of(Value* value) const {
    const auto* found = unbalanced_.find(dyn_cast<Instruction>(value));
    return found == unbalanced_.end() ? nullptr : &found->second;
  }

  void follow(Instruction& instruction) {
    const Primitive primitive = primitive_of(instruction);
    if (primitive == along(Primitive::thread_x, axis_)) unbalanced_[&instruction] = {.thread = 1, .plain = true};
    if (primitive == along(Primitive::block_x, grid_axis_)) unbalanced_[&instruction] = {.block = 1, .plain = true};
    if (none_of(instruction.operand_values(), [&](Value* operand) { return form_of(operand); })) return;
    const std::optional<LinearForm> form = combine(instruction);
    failed_ |= !form;
    if (!form) return;
    if (!is_balanced(*form)) unbalanced_[&instruction] = *form;
    const auto is_plain = [&](Value* operand) { return form_of(operand) && form_of(operand)->plain; };
    if (whole_rows_ || (!form->plain && !all_of(instruction.operand_values(), is_plain)))
      disturbed_.push_back(&instruction);
  }

  /// A kernel may write a constant for blockDim.x. Its rows can then be joined in blocks of that width.
  bool is_balanced(const LinearForm& form) {
    if (form.block == 0 && form.thread == form.start) {
      if (length_ == 0) length_ = kAnyLength;
      return true;
    }
    if (form.start != 0 || form.thread == 0 || form.block % form.thread != 0) return false;
    const int64_t length = form.block / form.thread;
    if (length < 1 || length > 1024 || (length_ != 0 && length_ != kAnyLength && length_ != length)) return false;
    length_ = length;
    return true;
  }

  std::optional<LinearForm> combine(Instruction& instruction) const {
    using namespace PatternMatch;
    if (!instruction.getType()->isIntOrPtrTy()) return std::nullopt;
    const LinearForm* first = form_of(instruction.getOperand(0));
    if (isa<SExtInst>(instruction) && whole_rows_ && first->block == 0) return std::nullopt;  // they may pass 2^31
    if (isa<ZExtInst, SExtInst>(instruction)) return first->plain ? std::optional(*first) : std::nullopt;

    SmallVector<std::pair<Value*, int64_t>, 2> terms;
    Value* a = nullptr;
    Value* b = nullptr;
    const APInt* number = nullptr;
    if (match(&instruction, m_Trunc(m_Value(a)))) {
      terms = {{a, 1}};
    } else if (match(&instruction, m_AddLike(m_Value(a), m_Value(b)))) {
      terms = {{a, 1}, {b, 1}};
    } else if (match(&instruction, m_Sub(m_Value(a), m_Value(b)))) {
      terms = {{a, 1}, {b, -1}};
    } else if (match(&instruction, m_Mul(m_Value(a), m_APInt(number))) && number->isSignedIntN(32)) {
      terms = {{a, number->getSExtValue()}};
    } else if (match(&instruction, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32)) {
      terms = {{a, int64_t{1} << number->getZExtValue()}};
    } else if (match(&instruction, m_Mul(m_Value(a), m_Value(b)))) {
      if (!first) std::swap(a, b);
      const LinearForm& form = *form_of(a);
      if (!is_value_of(b, along(Primitive::block_dim_x, axis_)) || form.thread != 0 || form.start != 0)
        return std::nullopt;
      return LinearForm{.start = form.block, .plain = form.plain};
    } else if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      if (address->getNumIndices() != 1 || !address->getOperand(1)->getType()->isIntegerTy(64)) return std::nullopt;
      terms = {{address->getOperand(0), 1},
               {address->getOperand(1), address->getDataLayout().getTypeAllocSize(address->getSourceElementType())}};
    } else {
      return std::nullopt;
    }
    LinearForm sum;
    for (const auto [operand, factor] : terms) {
      if (form_of(operand) && !sum.add(*form_of(operand), factor)) return std::nullopt;
    }
    return sum;
  }

  const bool whole_rows_;
  const unsigned axis_, grid_axis_;
  MapVector<Instruction*, LinearForm> unbalanced_;
  SmallVector<Instruction*> disturbed_;
  unsigned length_ = 0;
  bool failed_ = false;
};

/// In full strands, a joined row starts and the grid ends at a multiple of the part, though blockDim.x may be none.
void show_alignment(Instruction& product, unsigned part) {
  const auto has = [&](Primitive primitive) {
    return any_of(product.operand_values(), [&](const Value* factor) { return is_value_of(factor, primitive); });
  };
  if (!has(Primitive::block_dim_x) || (!has(Primitive::block_x) && !has(Primitive::grid_dim_x))) return;
  Value* aligned =
      IRBuilder<>(product.getNextNode()).CreateAnd(&product, ConstantInt::getSigned(product.getType(), -int64_t{part}));
  product.replaceUsesWithIf(aligned, [&](const Use& use) { return use.getUser() != aligned; });
}

/// Whether it looks like a short job for blocks of one thread, in which blockIdx.x is the whole sum.
bool counts_blocks(Function& kernel) {
  return any_of(instructions(kernel), is_call_to<Primitive::block_x>) &&
         none_of(instructions(kernel), is_call_to<Primitive::thread_x>) && !has_cycle(kernel);
}

Value* column_of_thread(IRBuilderBase& builder, const StrandLayout& layout) {
  Value* column = call_primitive(builder, Primitive::column);
  if (!layout.has_spans()) return column;
  return builder.CreateAdd(call_primitive(builder, Primitive::span_start), column, "", true, true);
}

void use_columns(Function& kernel, const Sums& sums, const StrandLayout& layout) {
  for (Instruction* instruction : sums.disturbed()) {
    instruction->dropPoisonGeneratingFlags();
    if (instruction->getOpcode() == Instruction::Or)
      replace(*instruction, IRBuilder<>(instruction).CreateAdd(instruction->getOperand(0), instruction->getOperand(1)));
  }
  SmallVector<WeakVH> blocks;
  for (CallInst* call : all<CallInst>(kernel)) {
    IRBuilder<> builder(call);
    if (is_call_to<Primitive::block_x>(*call)) {
      blocks.emplace_back(call);
    } else if (is_call_to<Primitive::thread_x>(*call)) {
      replace(*call, column_of_thread(builder, layout));
    }
  }
  for (Value* block : blocks) {
    if (block) replaceAndRecursivelySimplify(cast<Instruction>(block), Constant::getNullValue(block->getType()));
  }
}

}  // namespace

unsigned joinable_length(Function& kernel, const StrandLayout& layout) {
  const bool in_callee = reaches(kernel, [&](const Instruction& call) {
    return call.getFunction() != &kernel &&
           is_contained({along(Primitive::thread_x, layout.axis), along(Primitive::block_x, layout.grid_axis)},
                        primitive_of(call));
  });
  if (in_callee) return 0;
  if (layout.whole_rows && layout.axis == 0 && counts_blocks(kernel)) return 1;
  return Sums(kernel, layout.whole_rows, layout.axis, layout.grid_axis).joinable_length();
}

void prepare_to_join(Function& kernel, const StrandLayout& layout) {
  if (layout.whole_rows && layout.axis == 0 && counts_blocks(kernel)) {
    for (CallInst* call : all<CallInst>(kernel)) {
      if (is_call_to<Primitive::block_x>(*call))
        call->setCalledFunction(declare(*kernel.getParent(), Primitive::column));
    }
    return;
  }
  if (layout.has_spans()) use_spans(kernel, layout);
  const Sums sums(kernel, layout.whole_rows);
  if (layout.whole_rows) return use_columns(kernel, sums, layout);
  for (Instruction* instruction : sums.disturbed()) {
    // An `or` that is a sum is so by the known bits of its operands, which stay.
    if (!isa<PossiblyDisjointInst>(instruction)) instruction->dropPoisonGeneratingFlags();
  }
  if (layout.padded) return;
  for (BinaryOperator* product : all<BinaryOperator>(kernel)) {
    if (product->getOpcode() == Instruction::Mul) show_alignment(*product, layout.part);
  }
}

}  // namespace rukh::compiler
