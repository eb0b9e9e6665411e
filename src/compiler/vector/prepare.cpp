// prepare_to_vectorise: rewrites one thread's code so that the vectoriser meets fewer kinds of instruction.
//
// Hints to the optimiser go. The lane number becomes arithmetic on the thread's index, where the shape rules find
// what is linear. Small copies and fills become loads and stores, and each lane gets its own local variables.
// Matrix products go through tables in memory. Strands that are narrower than a wave take turns at its marks. Some
// arithmetic gets a form that is cheaper in vectors.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/axes.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

void drop_hints(Function& function) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() == Intrinsic::launder_invariant_group ||
        call->getIntrinsicID() == Intrinsic::strip_invariant_group) {
      replace(*call, call->getArgOperand(0));
    } else if (call->isAssumeLikeIntrinsic()) {
      replace(*call, call->getType()->isVoidTy() ? nullptr : call->getArgOperand(0));
    }
  }
  for (Instruction& instruction : instructions(function)) instruction.dropDbgRecords();
}

/// The upper half of a 64-bit value, if it is plain that the lower is zero.
Value* upper_half(IRBuilderBase& builder, Value* value) {
  using namespace PatternMatch;
  Value* operand = nullptr;
  const APInt* number = nullptr;
  if (match(value, m_Shl(m_Value(operand), m_SpecificInt(32))))
    return builder.CreateTrunc(operand, builder.getInt32Ty());
  if (!match(value, m_Add(m_Value(operand), m_APInt(number))) || number->countr_zero() < 32) return nullptr;
  Value* half = upper_half(builder, operand);
  return half ? builder.CreateAdd(half, builder.getInt(number->extractBits(32, 32))) : nullptr;
}

/// LLVM writes `a[int(i)]` for a 64-bit i as two shifts, between which the lanes are too far apart for the shape rules.
void restore_extension(BinaryOperator& shift) {
  const auto* distance = dyn_cast<ConstantInt>(shift.getOperand(1));
  if (!shift.getType()->isIntegerTy(64) || !distance || distance->getZExtValue() > 32) return;
  IRBuilder<> builder(&shift);
  Value* half = upper_half(builder, shift.getOperand(0));
  if (!half) return;
  Value* extended = builder.CreateSExt(half, shift.getType());
  replace(shift, distance->equalsInt(32) ? extended : builder.CreateShl(extended, 32 - distance->getZExtValue()));
}

/// The steps of a tree reduction are often known to be powers of two only once blockDim.x is known to be 1.
void mask_remainder(BinaryOperator& remainder) {
  Value* divisor = remainder.getOperand(1);
  if (!isKnownToBeAPowerOfTwo(divisor, remainder.getDataLayout(), true)) return;
  IRBuilder<> builder(&remainder);
  replace(remainder, builder.CreateAnd(remainder.getOperand(0),
                                       builder.CreateAdd(divisor, Constant::getAllOnesValue(divisor->getType()))));
}

/// Where strands run on through the rows, threadIdx.y * blockDim.x + threadIdx.x is linear though neither term is.
void count_through_rows(BinaryOperator& sum) {
  using namespace PatternMatch;
  const auto is = [](Primitive primitive) { return [=](const Value* value) { return is_value_of(value, primitive); }; };
  const auto is_rows = [&](const Value* value) {
    const auto* product = dyn_cast<BinaryOperator>(value);
    return product && product->getOpcode() == Instruction::Mul &&
           any_of(product->operand_values(), is(Primitive::thread_y)) &&
           any_of(product->operand_values(), is(Primitive::block_dim_x));
  };
  // The sum may have one more term, in any order.
  SmallVector<Value*, 4> terms;
  for (Value* operand : sum.operand_values()) {
    Value* a = nullptr;
    Value* b = nullptr;
    match(operand, m_Add(m_Value(a), m_Value(b))) ? terms.append({a, b}) : terms.push_back(operand);
  }
  if (!sum.getType()->isIntegerTy(32) || count_if(terms, is_rows) != 1 || count_if(terms, is(Primitive::thread_x)) != 1)
    return;
  IRBuilder<> builder(&sum);
  Value* width = call_primitive(builder, Primitive::block_dim_x);
  Value* plane = builder.CreateMul(width, call_primitive(builder, Primitive::block_dim_y));
  Value* before = builder.CreateMul(call_primitive(builder, Primitive::thread_z), plane);
  Value* total = builder.CreateSub(call_primitive(builder, Primitive::thread_index), before);
  for (Value* term : terms) {
    if (!is_rows(term) && !is(Primitive::thread_x)(term)) total = builder.CreateAdd(total, term);
  }
  replace(sum, total);
}

void test_row_end(Function& kernel, const StrandLayout& layout) {
  hoist_allocas(kernel);
  BasicBlock& entry = kernel.getEntryBlock();
  BasicBlock* start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "start");
  BasicBlock* idle = BasicBlock::Create(kernel.getContext(), "idle", &kernel);
  IRBuilder<>(idle).CreateRetVoid();
  entry.getTerminator()->eraseFromParent();
  IRBuilder<> builder(&entry);
  Value* x = call_primitive(builder, layout.whole_rows ? Primitive::column : Primitive::thread_x);
  const bool to_grids_end = layout.whole_rows && !layout.has_spans();
  Value* length = call_primitive(builder, to_grids_end ? Primitive::grid_dim_x : Primitive::row_length);
  if (to_grids_end) length = builder.CreateMul(length, call_primitive(builder, Primitive::block_dim_x));
  builder.CreateCondBr(to_grids_end ? builder.CreateICmpULT(x, length) : builder.CreateICmpSLT(x, length), start, idle);
}

/// The ranks keep the marks in order, even if the code around them is copied. Rank 0 is left to strided loops.
///
/// A loop that holds a mark also has a turn on its back edge, so that no strand comes round to a lower rank before the
/// others. All must leave that turn in one sweep, so it is the one that must have no copy.
void take_turns_at_marks(Function& function) {
  if (none_of(instructions(function), is_call_to<Primitive::lock_step>)) return;
  const BlockOrder order(function);
  DenseMap<const Loop*, unsigned> rank_before;
  unsigned rank = 0;
  const auto take_turns = [&](Instruction& before) {
    IRBuilder<> builder(&before);
    call_primitive(builder, Primitive::take_turns, builder.getInt32(++rank));
  };
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
    rank_before.try_emplace(loop, rank);
    for (Instruction& mark : make_early_inc_range(*block)) {
      if (!is_call_to<Primitive::lock_step>(mark)) continue;
      take_turns(mark);
      mark.eraseFromParent();
    }
    if (loop && block == loop->getLoopLatch() && rank != rank_before[loop]) take_turns(*block->getTerminator());
  }
}

}  // namespace

void prepare_to_vectorise(Function& function, const StrandLayout& layout) {
  drop_hints(function);
  turn_axes(function, layout);
  if (layout.alone) prepare_lone_strand(function, layout);
  if (is_kernel(function) && layout.joins != 0) prepare_to_join(function, layout);
  for (BinaryOperator* operation : all<BinaryOperator>(function)) {
    if (operation->getOpcode() == Instruction::AShr) {
      restore_extension(*operation);
    } else if (operation->getOpcode() == Instruction::URem) {
      mask_remainder(*operation);
    } else if (operation->getOpcode() == Instruction::Add && !layout.in_rows) {
      count_through_rows(*operation);
    }
  }
  if (layout.joins == 0) use_known_columns(function);
  widen_private_arrays(function, layout);
  for (AllocaInst* table : multiply_in_tables(function, layout.machine->register_bits()))
    table->setMetadata(kInterleaved, MDNode::get(function.getContext(), {}));
  for (CallInst* call : all<CallInst>(function)) {
    if (primitive_of(*call) != Primitive::lane) continue;
    IRBuilder<> builder(call);
    replace(*call, builder.CreateAnd(call_primitive(builder, Primitive::thread_index), layout.wave_size - 1));
  }
  if (is_kernel(function) && layout.tests_row_end) test_row_end(function, layout);
  unroll_wave_loops(function, layout);
  simplify_control_flow(function);
  if (layout.alone) return;
  if (layout.width < layout.wave_size) take_turns_at_marks(function);
  if (is_kernel(function) && !layout.whole_rows) interleave_strided_loops(function, layout);
}

}  // namespace rukh::compiler
