// Kernels whose blocks are a single strand.
//
//   __shared__ int tile[17][17];   tile[threadIdx.x + 1][0] = ...    =>    blockDim.x is at most 16
//
// Where every thread indexes a shared array with threadIdx.x, the array's size bounds the block. If that leaves no more
// than a wave, the faster body is made for blocks of just that size. Its barriers and marks then have nobody to wait
// for, so it needs no regions. It is only a guess at how the kernel is launched, which the kernel's entry tests.

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

/// start + step * threadIdx.x
struct Line {
  int64_t start, step;
};

/// Of an index, or of an address from the start of its variable.
std::optional<Line> as_line(const Value* value, const DataLayout& layout, unsigned depth = 8) {
  using namespace PatternMatch;
  if (isa<GlobalVariable>(value)) return Line{0, 0};
  const auto* operation = dyn_cast<Operator>(value);
  if (!operation || depth == 0) return std::nullopt;
  if (const auto* call = dyn_cast<CallInst>(value))
    return is_call_to<Primitive::thread_x>(*call) ? std::optional(Line{0, 1}) : std::nullopt;

  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* operand = nullptr;
  const APInt* number = nullptr;
  if (const auto* address = dyn_cast<GEPOperator>(value)) {
    if (!address->collectOffset(layout, 64, terms, constant)) return std::nullopt;
    terms.insert({operation->getOperand(0), APInt(64, 1)});
  } else if (isa<ZExtInst, SExtInst>(value)) {
    terms.insert({operation->getOperand(0), APInt(64, 1)});
  } else if (match(value, m_AddLike(m_Value(operand), m_APInt(number)))) {
    terms.insert({operand, APInt(64, 1)});
    constant = number->sextOrTrunc(64);
  } else if (match(value, m_Mul(m_Value(operand), m_APInt(number)))) {
    terms.insert({operand, number->sextOrTrunc(64)});
  } else if (match(value, m_Shl(m_Value(operand), m_APInt(number)))) {
    terms.insert({operand, APInt(64, 1).shl(number->getLimitedValue(63))});
  } else {
    return std::nullopt;
  }
  APInt step(64, 0);
  for (const auto& [index, factor] : terms) {
    const std::optional<Line> term = as_line(index, layout, depth - 1);
    if (!term) return std::nullopt;
    constant += factor * term->start;
    step += factor * term->step;
  }
  return Line{constant.getSExtValue(), step.getSExtValue()};
}

/// How many threads can make this access.
std::optional<uint64_t> room_for(const Instruction& access) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  const auto* variable = pointer ? dyn_cast<GlobalVariable>(getUnderlyingObject(pointer, 0)) : nullptr;
  if (!variable || !is_shared(*variable)) return std::nullopt;
  const std::optional<Line> line = as_line(pointer, access.getDataLayout());
  if (!line || line->step <= 0 || static_cast<uint64_t>(line->start) >= size_of(*variable)) return std::nullopt;
  return divideCeil(size_of(*variable) - line->start, line->step);
}

}  // namespace

std::optional<StrandLayout> layout_for_lone_strand(Function& kernel, const Machine& machine, unsigned wave_size) {
  if (!reaches(kernel, is_barrier) || !waits_only_at_own_barriers(kernel) ||
      reaches(kernel, is_call_to<Primitive::thread_y, Primitive::thread_z, Primitive::grid_barrier, Primitive::hook>))
    return std::nullopt;
  const PostDominatorTree post_dominators(kernel);
  uint64_t most = UINT64_MAX;
  for (const auto* node = post_dominators.getNode(&kernel.getEntryBlock()); node->getBlock(); node = node->getIDom()) {
    for (const Instruction& access : *node->getBlock()) most = std::min(most, room_for(access).value_or(most));
  }
  if (most < machine.narrowest || most >= 2 * wave_size) return std::nullopt;
  const unsigned width = bit_floor(most);
  const auto needs_wave = [](const Instruction& call) {
    return is_wave_operation(primitive_of(call)) && !is_call_to<Primitive::lock_step>(call);
  };
  if (width != wave_size && reaches(kernel, needs_wave)) return std::nullopt;
  StrandLayout layout{width, width, wave_size, true, &machine};
  layout.alone = true;
  return layout;
}

void prepare_lone_strand(Function& function, const StrandLayout& layout) {
  for (CallInst* call : all<CallInst>(function)) {
    if (is_call_to<Primitive::barrier>(*call)) {
      IRBuilder<> builder(call);
      replace(*call, call_primitive(builder, Primitive::lock_step));
    } else if (is_call_to<Primitive::block_dim_x>(*call)) {
      replace(*call, ConstantInt::get(call->getType(), layout.width));
    }
  }
}

}  // namespace rukh::compiler
