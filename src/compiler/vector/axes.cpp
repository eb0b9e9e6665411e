// survey_traffic, and turn_axes, which lets the lanes of a strand run along y or z.
//
// The rest of the vectoriser knows only strands along x. So turn_axes exchanges x with the layout's axis, in threadIdx
// and in blockDim, and the scheduler does the same with the launch's block. In whole rows the grid may turn too.
// This one does not:
//
//   i = blockIdx.x * blockDim.y + threadIdx.y, in blocks of 1 x 256
//     =>  i = blockIdx.x * blockDim.x + threadIdx.x, in blocks of 256 x 1

#include "compiler/vector/axes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// In bytes. Threads that are further apart do not share a cache line.
constexpr uint64_t kNearBytes = 32;

/// What one step along an axis adds to a value, if that is known. Edges, where an index is clamped or wraps, are
/// ignored.
using Pace = std::optional<int64_t>;

struct Motion {
  std::array<Pace, 3> paces{0, 0, 0};
  bool flat = false;
};

Pace plus_scaled(Pace sum, Pace term, int64_t factor) {
  return sum && term ? Pace(*sum + uint64_t(*term) * factor) : std::nullopt;
}

class Motions {
 public:
  Motion of(const Value* value) const { return known_.lookup(value); }

  /// Its operands must have been added, except those that come round a loop.
  void add(const Instruction& instruction) {
    Motion motion;
    motion.flat = counts_threads(instruction) ||
                  any_of(instruction.operand_values(), [&](const Value* operand) { return of(operand).flat; });
    for (const unsigned axis : {0, 1, 2}) motion.paces[axis] = pace(instruction, axis);
    known_[&instruction] = motion;
  }

 private:
  /// The thread's number in its block, or threadIdx.y * blockDim.x on the way to it.
  bool counts_threads(const Instruction& instruction) const {
    const auto is_rows = [&](unsigned side) {
      return of(instruction.getOperand(side)).paces[1] == 1 &&
             is_value_of(instruction.getOperand(1 - side), Primitive::block_dim_x);
    };
    return is_call_to<Primitive::thread_index, Primitive::lane>(instruction) ||
           (instruction.getOpcode() == Instruction::Mul && (is_rows(0) || is_rows(1)));
  }

  Pace pace(const Instruction& instruction, unsigned axis) const {
    using namespace PatternMatch;
    const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)).paces[axis]; };
    if (primitive_of(instruction) == along(Primitive::thread_x, axis)) return 1;
    if (all_of(seq(instruction.getNumOperands()), [&](unsigned index) { return operand(index) == 0; })) return 0;

    uint64_t number = 0;
    if (isa<TruncInst, ZExtInst, SExtInst, FreezeInst>(instruction)) return operand(0);
    if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return plus_scaled(operand(0), operand(1), 1);
    if (match(&instruction, m_Sub(m_Value(), m_Value()))) return plus_scaled(operand(0), operand(1), -1);
    if (match(&instruction, m_Not(m_Value()))) return plus_scaled(0, operand(0), -1);
    if (match(&instruction, m_Mul(m_Value(), m_ConstantInt(number)))) return plus_scaled(0, operand(0), number);
    if (match(&instruction, m_Shl(m_Value(), m_ConstantInt(number))))
      return plus_scaled(0, operand(0), int64_t{1} << number % 62);
    if (match(&instruction, m_Exact(m_Shr(m_Value(), m_ConstantInt(number)))) && operand(0))
      return *operand(0) >> number % 64;
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      SmallMapVector<Value*, APInt, 4> terms;
      APInt constant(64, 0);
      if (!address->collectOffset(address->getDataLayout(), 64, terms, constant)) return std::nullopt;
      Pace sum = operand(0);
      for (const auto& [index, size] : terms) sum = plus_scaled(sum, of(index).paces[axis], size.getSExtValue());
      return sum;
    }
    if (is_contained({Instruction::URem, Instruction::SRem, Instruction::And}, instruction.getOpcode()))
      return operand(1) == 0 ? operand(0) : std::nullopt;
    if (!isa<PHINode, SelectInst, MinMaxIntrinsic>(instruction)) return std::nullopt;
    Pace common = 0;
    for (const unsigned index : seq<unsigned>(isa<SelectInst>(instruction), instruction.getNumOperands())) {
      if (operand(index) != 0 && common != 0 && operand(index) != common) return std::nullopt;
      if (operand(index) != 0) common = operand(index);
    }
    return common;
  }

  DenseMap<const Value*, Motion> known_;
};

const Value* address_accessed_by(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return instruction.getOperand(0);
  return getLoadStorePointerOperand(&instruction);
}

/// Such a loop is there for grids that are too small, and mostly runs once.
bool strides_over_grid(const Loop& loop) {
  return any_of(loop.getHeader()->phis(), [](const PHINode& index) {
    return any_of(index.incoming_values(), [](const Value* next) {
      return is_computed_from(next, is_call_to<Primitive::grid_dim_x, Primitive::grid_dim_y, Primitive::grid_dim_z>, 2);
    });
  });
}

}  // namespace

Traffic survey_traffic(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const bool has_planes = any_of(instructions(kernel), is_call_to<Primitive::thread_z>);
  const auto is_near = [](Pace pace) { return pace && *pace != 0 && AbsoluteValue(*pace) <= kNearBytes; };
  Motions motions;
  Traffic traffic;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    const uint64_t weight = weight_at_depth(loops.getLoopDepth(block));
    const Loop* loop = loops.getLoopFor(block);
    while (loop && strides_over_grid(*loop)) loop = loop->getParentLoop();
    for (const Instruction& instruction : *block) {
      motions.add(instruction);
      const Value* address = address_accessed_by(instruction);
      if (!address || isa<AllocaInst>(getUnderlyingObject(address))) continue;
      const auto [paces, flat] = motions.of(address);
      traffic.has_flat |= flat;
      if (flat) continue;
      traffic.stores_by_y |= instruction.mayWriteToMemory() && paces[0] == 0 && paces[1] != 0;
      for (auto [pace, axis] : zip(paces, traffic.along)) {
        if (pace != 0) (is_near(pace) ? axis.near : axis.far) += weight;
      }
      traffic.in_loops |= loop != nullptr;
      if (!loop && is_near(paces[0]) && paces[1] != 0 && (!has_planes || paces[2] != 0)) traffic.streamed += weight;
    }
  }
  return traffic;
}

void turn_axes(Function& function, const StrandLayout& layout) {
  if (layout.axis == 0) return;
  SmallVector<std::pair<WeakVH, unsigned>> known;
  for (CallInst* call : all<CallInst>(function)) {
    const Primitive primitive = primitive_of(*call);
    for (const Primitive x : {Primitive::thread_x, Primitive::block_dim_x}) {
      if (primitive == x && layout.in_order) known.emplace_back(call, x == Primitive::block_dim_x);
      if (primitive == x) call->setCalledFunction(declare(*function.getParent(), along(x, layout.axis)));
      if (primitive == along(x, layout.axis)) call->setCalledFunction(declare(*function.getParent(), x));
    }
    for (const Primitive x : {Primitive::block_x, Primitive::grid_dim_x}) {
      if (primitive == x) call->setCalledFunction(declare(*function.getParent(), along(x, layout.grid_axis)));
      if (primitive == along(x, layout.grid_axis)) call->setCalledFunction(declare(*function.getParent(), x));
    }
  }
  // Threads stay in order only in a block that is one thread wide.
  for (const auto& [call, value] : known) {
    if (call) replaceAndRecursivelySimplify(cast<Instruction>(call), ConstantInt::get(call->getType(), value));
  }
}

}  // namespace rukh::compiler
