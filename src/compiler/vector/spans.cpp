// Hands two kinds of index arithmetic to the scheduler of a kernel in whole rows.
//
//   for (i = column; i < n; i += gridDim.x * blockDim.x)          i = start + r
//     out[i] = a[i / w] * b[i % w];                         =>    if (i < n) out[i] = a[start / w] * b[start % w + r];
//
// The scheduler cuts its part of a row into *spans*, each with a start and a length, and strands count r from 0 in
// each.
//
// No span holds a multiple of a divisor, except as its start. So a quotient is the same throughout a span, a remainder
// counts up, and the divisions that are left can be hoisted out of the loop over strands.
//
// A loop that strides over the grid is left after one round. The scheduler goes over its part of the row once for each
// round, with spans that lie a stride further on. A thread's rounds stay in order, and nothing is saved between them.
//
// For that the scheduler needs the divisors and the loop's bound, which a further function computes from the launch.
// It runs the body only if the divisors have a large enough common factor, and all indices stay below 2^31.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

/// Whether it leaves a number that is not negative, and below 2^31, as it is.
bool keeps_index(const Value* value) {
  const auto is_wide = [](const Value* v) { return v->getType()->isIntegerTy(32) || v->getType()->isIntegerTy(64); };
  return isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(value) && is_wide(value) &&
         is_wide(cast<Instruction>(value)->getOperand(0));
}

Value* bare_index(Value* value) {
  while (keeps_index(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool is_index_from(Value* value, Primitive primitive) {
  const auto* call = dyn_cast<CallInst>(bare_index(value));
  return call && primitive_of(*call) == primitive;
}

/// The users of an index, and of its extensions.
void for_each_index_use(Value* index, function_ref<void(Use&)> visit) {
  for (Use& use : index->uses()) keeps_index(use.getUser()) ? for_each_index_use(use.getUser(), visit) : visit(use);
}

/// Whether it can be computed from the arguments and the launch's sizes alone.
bool is_known_at_launch(const Value* value, unsigned depth = 8) {
  const auto* step = dyn_cast<Instruction>(value);
  if (!step || depth == 0) return isa<ConstantInt>(value);
  if (const Primitive primitive = primitive_of(*step); primitive != Primitive::none)
    return primitive == Primitive::arguments ||
           (primitive >= Primitive::block_dim_x && primitive <= Primitive::grid_dim_z);
  const auto is_known = [&](const Value* operand) { return is_known_at_launch(operand, depth - 1); };
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(step)) return all_of(extreme->args(), is_known);
  if (isa<GetElementPtrInst>(step) && !cast<GetElementPtrInst>(step)->hasAllConstantIndices()) return false;
  if (isa<LoadInst>(step) && (step->getType()->isPointerTy() || !step->hasMetadata(LLVMContext::MD_invariant_load)))
    return false;
  return isa<LoadInst, GetElementPtrInst, BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst>(step) &&
         !step->getType()->isFPOrFPVectorTy() && all_of(step->operand_values(), is_known);
}

Value* copy_known(IRBuilderBase& builder, Value* value, DenseMap<Value*, Value*>& copies) {
  auto* step = dyn_cast<Instruction>(value);
  if (!step) return value;
  if (Value* known = copies.lookup(step)) return known;
  Instruction* copy = step->clone();
  for (Use& operand : copy->operands()) operand.set(copy_known(builder, operand, copies));
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  copy->setDebugLoc({});
  return copies[step] = builder.Insert(copy);
}

/// The scheduler accepts only limits below 2^31, which no extension changes.
Value* plain_limit(Value* limit) {
  while (keeps_index(limit) && !isa<TruncInst>(limit)) limit = cast<Instruction>(limit)->getOperand(0);
  return limit;
}

class SpanFinder {
 public:
  SpanFinder(Function& kernel, const StrandLayout& layout) : kernel_(kernel), layout_(layout) {
    for (Instruction& instruction : instructions(kernel)) {
      if (is_column(instruction)) columns_.push_back(&instruction);
    }
    if (layout.strided) find_loop();
    if (layout.divided) find_divisions();
  }

  bool has_loop() const { return counter_ != nullptr; }
  bool has_divisions() const { return !divisors_.empty(); }

  Function* define_measure() const {
    LLVMContext& context = kernel_.getContext();
    Function* measure =
        Function::Create(FunctionType::get(Type::getVoidTy(context), {PointerType::getUnqual(context)}, false),
                         GlobalValue::InternalLinkage, kernel_.getName() + ".limits", kernel_.getParent());
    IRBuilder<> builder(BasicBlock::Create(context, "", measure));
    DenseMap<Value*, Value*> copies;
    const auto write = [&](uint64_t place, Value* limit) {
      Value* number =
          builder.CreateZExt(builder.CreateFreeze(copy_known(builder, limit, copies)), builder.getInt64Ty());
      builder.CreateStore(number, builder.CreateConstGEP1_64(builder.getInt64Ty(), measure->getArg(0), place));
    };
    if (has_loop()) write(0, bound_);
    for (const auto [index, divisor] : enumerate(divisors_)) write(1 + index, divisor);
    builder.CreateRetVoid();
    return measure;
  }

  void rewrite() {
    IRBuilder<> builder = at_start(kernel_);
    Value* first = call_primitive(builder, Primitive::span_start);
    Value* place = call_primitive(builder, Primitive::column);
    DenseMap<Value*, Value*> starts;
    SmallVector<std::pair<Instruction*, Value*>> changes;
    for (Instruction* index : indices_in_order()) {
      builder.SetInsertPoint(index->getParent(), *index->getInsertionPointAfterDef());
      Value* start = first;
      if (!is_contained(columns_, index) && index != counter_) start = starts.at(index->getOperand(0));
      start = builder.CreateZExtOrTrunc(start, index->getType());
      if (index->isIntDivRem()) {
        const bool quotient = is_quotient(*index);
        start = builder.CreateBinOp(quotient ? Instruction::UDiv : Instruction::URem, start, index->getOperand(1));
        if (quotient) changes.emplace_back(index, start);
        if (quotient) continue;
      }
      starts[index] = start;
      changes.emplace_back(index,
                           builder.CreateAdd(start, builder.CreateZExt(place, index->getType()), "", true, true));
    }
    SmallVector<WeakTrackingVH> unused;
    for (const auto [index, value] : changes) {
      index->replaceAllUsesWith(value);
      unused.emplace_back(index);
    }
    if (has_loop()) {
      BasicBlock* latch = back_->getParent();
      back_->setCondition(builder.getInt1(back_->getSuccessor(0) != counter_->getParent()));
      ConstantFoldTerminator(latch, true);
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  }

 private:
  static bool is_quotient(const Instruction& division) {
    return is_contained({Instruction::UDiv, Instruction::SDiv}, division.getOpcode());
  }

  /// Whether it is the product of that primitive and the width of a block.
  bool is_in_blocks(Value* value, Primitive count) const {
    using namespace PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    uint64_t shift = 0;
    if (match(bare_index(value), m_Shl(m_Value(a), m_ConstantInt(shift))))
      return is_index_from(a, count) && shift < 32 && layout_.joins == 1U << shift;
    if (!match(bare_index(value), m_Mul(m_Value(a), m_Value(b)))) return false;
    if (!is_index_from(a, count)) std::swap(a, b);
    return is_index_from(a, count) &&
           (is_index_from(b, Primitive::block_dim_x) || match(b, m_SpecificInt(layout_.joins)));
  }

  bool is_column(Instruction& sum) const {
    using namespace PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(&sum, m_AddLike(m_Value(a), m_Value(b)))) return false;
    if (!is_index_from(a, Primitive::thread_x)) std::swap(a, b);
    return is_index_from(a, Primitive::thread_x) && is_in_blocks(b, Primitive::block_x);
  }

  /// What `index` is below, if the comparison is `outcome`.
  static Value* bound_in(const Value* test, const Value* index, bool outcome) {
    const auto* compare = dyn_cast<ICmpInst>(test);
    if (!compare) return nullptr;
    CmpInst::Predicate predicate = outcome ? compare->getPredicate() : compare->getInversePredicate();
    const unsigned side = bare_index(compare->getOperand(0)) == index ? 0 : 1;
    if (side != 0) predicate = CmpInst::getSwappedPredicate(predicate);
    if (bare_index(compare->getOperand(side)) != index || !ICmpInst::isLT(predicate)) return nullptr;
    return plain_limit(compare->getOperand(1 - side));
  }

  /// Whether the code round the loop does nothing, and sees the same in each round: that the column is within bounds.
  bool is_all_in(const Loop& loop, const PHINode& counter, const Value* bound) const {
    bool holds = true;
    for (Instruction& step : instructions(kernel_)) {
      holds &= !isa<AllocaInst>(step);
      holds &= loop.contains(&step) || step.hasMetadata(LLVMContext::MD_invariant_load) ||
               (!step.mayReadFromMemory() && !step.mayHaveSideEffects() && !isa<UnreachableInst>(step));
      if (is_call_to<Primitive::thread_x>(step))
        for_each_index_use(&step, [&](const Use& use) { holds &= is_contained(columns_, use.getUser()); });
    }
    for (Instruction* column : columns_) {
      for_each_index_use(column, [&](const Use& use) {
        holds &= use.getUser() == &counter || bound_in(use.getUser(), column, true) == bound ||
                 bound_in(use.getUser(), column, false) == bound;
      });
    }
    return holds;
  }

  void find_loop() {
    using namespace PatternMatch;
    const DominatorTree dominators(kernel_);
    const LoopInfo loops(dominators);
    const Loop* loop = hasSingleElement(loops) ? *loops.begin() : nullptr;
    BasicBlock* latch = loop ? loop->getLoopLatch() : nullptr;
    if (!latch || loop->getExitingBlock() != latch || !loop->getLoopPredecessor() ||
        !hasSingleElement(loop->getHeader()->phis()) || !isa<BranchInst>(latch->getTerminator()))
      return;
    PHINode& counter = *loop->getHeader()->phis().begin();
    Value* next = bare_index(counter.getIncomingValueForBlock(latch));
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(next, m_Add(m_Value(a), m_Value(b)))) return;
    if (bare_index(a) != &counter) std::swap(a, b);
    auto* back = cast<BranchInst>(latch->getTerminator());
    Value* bound = bound_in(back->getCondition(), next, back->getSuccessor(0) == loop->getHeader());
    if (bare_index(a) != &counter || !is_in_blocks(b, Primitive::grid_dim_x) || !bound ||
        !is_contained(columns_, bare_index(counter.getIncomingValueForBlock(loop->getLoopPredecessor()))) ||
        !is_known_at_launch(bound) || !is_all_in(*loop, counter, bound))
      return;
    counter_ = &counter;
    back_ = back;
    bound_ = bound;
  }

  void find_divisions() {
    SmallVector<Instruction*> indices = columns_;
    if (counter_) indices.push_back(counter_);
    while (!indices.empty()) {
      for_each_index_use(indices.pop_back_val(), [&](const Use& use) {
        auto* division = cast<Instruction>(use.getUser());
        if (!division->isIntDivRem() || use.getOperandNo() != 0 || !is_known_at_launch(division->getOperand(1))) return;
        // Strands hold several quotients of a small constant, and never straddle a multiple of their width.
        const auto* constant = dyn_cast<ConstantInt>(division->getOperand(1));
        if (constant && (constant->getValue().slt(kShortestSpan) || constant->getValue().countr_zero() >= 5)) return;
        Value* divisor = plain_limit(division->getOperand(1));
        if (!is_contained(divisors_, divisor) && divisors_.size() < kMostDivisors) divisors_.push_back(divisor);
        if (!is_contained(divisors_, divisor)) return;
        divisions_.insert(division);
        if (!is_quotient(*division)) indices.push_back(division);
      });
    }
  }

  /// All that is the start of a span plus the place in it, and the quotients of those.
  SmallSetVector<Instruction*, 16> indices_in_order() const {
    SmallSetVector<Instruction*, 16> found(from_range, columns_);
    if (counter_) found.insert(counter_);
    for (size_t i = 0; i < found.size(); ++i) {
      if (is_quotient(*found[i])) continue;
      for (User* user : found[i]->users()) {
        auto* step = cast<Instruction>(user);
        if (step->getOperand(0) == found[i] && (keeps_index(step) || divisions_.contains(step))) found.insert(step);
      }
    }
    return found;
  }

  Function& kernel_;
  const StrandLayout& layout_;
  SmallVector<Instruction*> columns_;
  PHINode* counter_ = nullptr;
  BranchInst* back_ = nullptr;
  Value* bound_ = nullptr;
  SmallVector<Value*, kMostDivisors> divisors_;
  SmallPtrSet<Instruction*, 8> divisions_;
};

}  // namespace

void choose_spans(Function& kernel, StrandLayout& layout) {
  layout.strided = layout.divided = layout.axis == 0;
  const SpanFinder finder(kernel, layout);
  layout.strided = finder.has_loop();
  layout.divided = finder.has_divisions();
}

Function* define_span_limits(Function& kernel, const StrandLayout& layout) {
  return SpanFinder(kernel, layout).define_measure();
}

void use_spans(Function& kernel, const StrandLayout& layout) { SpanFinder(kernel, layout).rewrite(); }

}  // namespace rukh::compiler
