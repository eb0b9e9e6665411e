// use_known_columns: behind a test such as threadIdx.x == 0, puts the number in the place of threadIdx.x in addresses.
//
//   i = blockIdx.x * blockDim.x + threadIdx.x;
//   if (threadIdx.x == 0) edge = in[i - 1];    =>    if (threadIdx.x == 0) edge = in[blockIdx.x * blockDim.x + 0 - 1];
//
// LLVM does that only for what is computed behind the test. The access is then a scalar one, and needs no mask.

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/axes.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// What threadIdx.x is if the condition has that outcome, if that is a constant or comes from blockDim.x.
Value* implied_column(Value* condition, bool outcome, unsigned depth = kMostLogicDepth) {
  using namespace PatternMatch;
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(condition, m_SpecificICmp(outcome ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, m_Value(a), m_Value(b)))) {
    if (!is_value_of(a, Primitive::thread_x)) std::swap(a, b);
    Value* size = nullptr;
    const bool is_last = match(b, m_Add(m_Value(size), m_ConstantInt())) && is_value_of(size, Primitive::block_dim_x);
    return is_value_of(a, Primitive::thread_x) && (isa<ConstantInt>(b) || is_last) ? b : nullptr;
  }
  const bool needs_both = outcome ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                                  : match(condition, m_LogicalOr(m_Value(a), m_Value(b)));
  if (depth == 0 || !needs_both) return nullptr;
  Value* column = implied_column(a, outcome, depth - 1);
  return column ? column : implied_column(b, outcome, depth - 1);
}

/// Returns the value itself if it does not come from threadIdx.x by a few steps of arithmetic.
Value* in_column(Value* value, Value* column, Instruction& user, unsigned depth = 6) {
  if (is_value_of(value, Primitive::thread_x)) return IRBuilder<>(&user).CreateZExtOrTrunc(column, value->getType());
  auto* step = dyn_cast<Instruction>(value);
  if (depth == 0 || !step || !(is_sum_or_product(*step) || isa<SExtInst, ZExtInst, GetElementPtrInst>(step)))
    return value;
  const auto operands =
      map_to_vector(step->operand_values(), [&](Value* v) { return in_column(v, column, user, depth - 1); });
  if (equal(operands, step->operand_values())) return value;
  Instruction* copy = step->clone();
  for (auto [use, operand] : zip(copy->operands(), operands)) use.set(operand);
  copy->insertBefore(user.getIterator());
  return copy;
}

}  // namespace

void use_known_columns(Function& function) {
  const DominatorTree dominators(function);
  DenseMap<const DomTreeNode*, Value*> columns;
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    BasicBlock* block = node->getBlock();
    Value* column = columns.lookup(node->getIDom());
    BasicBlock* before = block->getSinglePredecessor();
    auto* test = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    if (!column && test && test->isConditional())
      column = implied_column(test->getCondition(), test->getSuccessor(0) == block);
    if (!column) continue;
    columns[node] = column;
    for (Instruction& access : *block) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      Use& address = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
      address.set(in_column(address, column, access));
    }
  }
}

}  // namespace rukh::compiler
