// The cost of a loop, as vector code for a strand and as scalar code for one lane.
//
// Vector code pays for each block that any lane visits, for as many rounds as the longest lane takes, and for each lane
// of a gather. Scalar code pays for the branches that it mispredicts, and cannot go faster than the chain of values
// that one round hands to the next. The figures are rough. They only have to tell a loop that is several times better
// in one form.

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/ProfDataUtils.h>

#include "compiler/vector/loops.hpp"

namespace rukh::compiler {
namespace {

/// The simple instructions that a core runs in a cycle.
constexpr double kPerCycle = 3;

// The rounds of a loop whose count is unknown: a short one, one that data ends, and a long one.
constexpr double kFewRounds = 4, kSomeRounds = 12, kManyRounds = 32;
// The rounds of a strand over the mean of its lanes', if their data decide, and if only their positions do.
constexpr double kStretchByData = 2, kStretchByPosition = 1.25;

// For each lane of an access. A strand that walks a row in each lane also overwhelms the cache's ways and prefetchers.
constexpr double kGather = 3.5, kScatter = 7, kRowWalk = 4;
/// A lane that walks down a column by itself uses one element of each cache line.
constexpr double kColumnWalk = 12;
constexpr double kMisprediction = 50;
/// The share of a lane's branches that are mispredicted, if they depend on its data.
constexpr double kMispredicted = 0.15;

/// The cycles from an instruction's operands to its result.
double latency_of(const Instruction& instruction) {
  if (isa<PHINode, GetElementPtrInst, FreezeInst, TruncInst, ZExtInst, SExtInst, BitCastInst, ExtractValueInst>(
          instruction))
    return 0;
  if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 6 : 14;
  if (instruction.getOpcode() == Instruction::FDiv) return 12;
  if (instruction.mayReadFromMemory()) return 5;
  return instruction.getType()->isFPOrFPVectorTy() || instruction.getOpcode() == Instruction::Mul ? 3 : 1;
}

/// The widest type that the instruction works on.
Type* working_type(const Instruction& instruction) {
  const auto bits = [&](Type* type) {
    return type->isSized() ? instruction.getDataLayout().getTypeSizeInBits(type) : 0;
  };
  Type* type = instruction.getType();
  Type* source = instruction.getNumOperands() != 0 ? instruction.getOperand(0)->getType() : type;
  return bits(source) > bits(type) && !isa<LoadInst>(instruction) ? source : type;
}

/// Most strands agree about a test of their position, unless their lanes are far apart.
bool mostly_agree(const Value* test, const Shapes& shapes, unsigned depth = kMostLogicDepth) {
  if (!shapes.of(test).is_varying()) return true;
  if (const auto* compare = dyn_cast<ICmpInst>(test)) {
    const Shape a = shapes.of(compare->getOperand(0)), b = shapes.of(compare->getOperand(1));
    const auto is_close = [](const Shape& shape) { return shape.stride >= -64 && shape.stride <= 64; };
    return !a.is_varying() && !b.is_varying() && (a.stride == b.stride || (is_close(a) && is_close(b)));
  }
  return depth != 0 && isa<BinaryOperator, SelectInst>(test) &&
         all_of(cast<User>(test)->operand_values(),
                [&](const Value* part) { return mostly_agree(part, shapes, depth - 1); });
}

}  // namespace

double LoopCosts::registers_for(Type* type) const {
  if (!type->isSized()) return 1;
  const double bits = analyses_.evolution.getDataLayout().getTypeSizeInBits(type);
  return std::max(1.0, bits * layout_.width / layout_.machine->register_bits());
}

/// In bytes, from one round to the next.
std::optional<int64_t> LoopCosts::step_of(Value* pointer, Loop& loop) const {
  ScalarEvolution& evolution = analyses_.evolution;
  if (evolution.isLoopInvariant(evolution.getSCEV(pointer), &loop)) return 0;
  const SCEVAddRecExpr* walk = PredicatedScalarEvolution(evolution, loop).getAsAddRec(pointer);
  const auto* step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
  return step ? step->getAPInt().trySExtValue() : std::nullopt;
}

bool LoopCosts::has_parallel_rounds(Loop& loop) const {
  ScalarEvolution& evolution = analyses_.evolution;
  if (loop.getNumBlocks() > 2 || isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop))) return false;
  return all_of(*loop.getHeader(), [&](Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      if (evolution.isSCEVable(phi->getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(phi))) return true;
      RecurrenceDescriptor sum;
      return RecurrenceDescriptor::isReductionPHI(phi, &loop, sum) && !sum.hasExactFPMath();
    }
    if (instruction.isAtomic() || instruction.isVolatile() || instruction.getType()->isVectorTy()) return false;
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer) return true;
    const std::optional<int64_t> step = step_of(pointer, loop);
    const int64_t size = instruction.getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction));
    return step && (*step == size || *step == -size || (*step == 0 && isa<LoadInst>(instruction)));
  });
}

LoopCosts::Split LoopCosts::split_at(const BranchInst& branch, unsigned side) const {
  if (!branch.isConditional()) return {1, false};
  if (SmallVector<uint32_t, 2> weights; extractBranchWeights(branch, weights) &&
                                        std::min(weights[0], weights[1]) < std::max(weights[0], weights[1]) / 100)
    return {weights[side] > weights[1 - side] ? 1.0 : 0.0, false};
  const auto* compare = dyn_cast<ICmpInst>(branch.getCondition());
  if (compare && compare->isEquality() && compares_position(*compare, [&](const Value* v) { return shapes_.of(v); }) &&
      !shapes_.of(compare).within_part().is_uniform()) {
    const bool one_lane = (compare->getPredicate() == CmpInst::ICMP_EQ) == (side == 0);
    return {one_lane ? kOneLane : 1, true};
  }
  // Few loops are skipped.
  const auto enters = [&](unsigned way) {
    const BasicBlock* next = branch.getSuccessor(way)->getSingleSuccessor();
    return next && analyses_.loops.isLoopHeader(next) && !analyses_.loops.getLoopFor(next)->contains(&branch);
  };
  return {enters(side) == enters(1 - side) ? 0.5
          : enters(side)                   ? 0.9
                                           : 0.1,
          !mostly_agree(branch.getCondition(), shapes_)};
}

double LoopCosts::access_cost(Instruction& access, Loop& loop, double lanes, bool is_long) const {
  Value* pointer = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  const Shape shape = shapes_.of(pointer);
  const int64_t size = access.getDataLayout().getTypeAllocSize(type);
  const bool loads = isa<LoadInst>(access);
  const bool masked = lanes < layout_.width;
  if (access.isAtomic()) return lanes * kScatter + kMisprediction;
  if (!shape.is_varying()) {
    const int64_t stride = std::abs(shape.stride);
    if (stride <= size) return registers_for(type) * (masked && !loads ? 6 : 1) + 2 * shape.guarded;
    const int64_t fields = stride / size;
    if (stride <= kMostFields * size && !masked && loads) return registers_for(type) * 2 * double(fields);
  }
  if (layout_.is_usual() && is_part_of_run(access, loop, shapes_, analyses_.evolution) &&
      !(is_long && has_parallel_rounds(loop)))
    return layout_.width * kGather / 2;
  const std::optional<int64_t> step = !is_long || is_private(pointer) ? std::nullopt : step_of(pointer, loop);
  const double each =
      (loads ? kGather + masked : kScatter) + (step && *step != 0 && std::abs(*step) < 64 ? kRowWalk : 0);
  const double all_lanes = layout_.machine->fast_gathers && loads && size >= 4 ? each - kGather / 2 : each;
  return masked && !loads ? lanes * each + kMisprediction : layout_.width * all_lanes;
}

double LoopCosts::vector_cost(Instruction& instruction, Loop& loop, double lanes, bool is_long) const {
  if (isa<LoadInst, StoreInst>(instruction)) return access_cost(instruction, loop, lanes, is_long);
  if (instruction.isAtomic()) return lanes * (scalar_cost(instruction) + 4) + kMisprediction;
  if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
    if (!branch->isConditional()) return 0;
    return shapes_.of(branch->getCondition()).is_uniform()
               ? 1
               : 6 + 3 * registers_for(Type::getInt32Ty(branch->getContext()));
  }
  if (instruction.getType()->isVoidTy()) return 0;
  if (!shapes_.of(&instruction).is_varying()) return scalar_cost(instruction);

  Type* type = working_type(instruction);
  const double registers = registers_for(type);
  const unsigned bits = type->getScalarSizeInBits();
  if (isa<PHINode>(instruction)) return lanes < layout_.width ? registers : 0;
  if (isa<GetElementPtrInst, FreezeInst, BitCastInst, ExtractValueInst, ExtractElementInst, InsertElementInst>(
          instruction))
    return 0;
  if (bits > 64) return layout_.width * (scalar_cost(instruction) + 2);
  const bool multiplies = instruction.getOpcode() == Instruction::Mul;
  if (instruction.isIntDivRem()) return registers * (bits == 64 ? 40 : 24);
  if (instruction.getOpcode() == Instruction::FDiv) return registers * 12;
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool counts_bits =
      call && is_contained({Intrinsic::ctpop, Intrinsic::ctlz, Intrinsic::cttz}, call->getIntrinsicID());
  return registers * (counts_bits ? 8 : multiplies && bits == 64 ? 5 : 1);
}

double LoopCosts::scalar_cost(const Instruction& instruction) const {
  if (instruction.isAtomic()) return 20;
  if (const auto* branch = dyn_cast<BranchInst>(&instruction)) return branch->isConditional() ? 0.5 : 0;
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    const Shape shape = shapes_.of(pointer);
    const bool column = !shape.is_varying() && shape.stride != 0 && std::abs(shape.stride) < 64 &&
                        !is_private(pointer) && !points_to_shared(pointer);
    const Loop* loop = analyses_.loops.getLoopFor(instruction.getParent());
    const SCEV* address = analyses_.evolution.getSCEV(const_cast<Value*>(pointer));
    return column && !analyses_.evolution.isLoopInvariant(address, loop) ? kColumnWalk : 1;
  }
  const double latency = instruction.getType()->isVoidTy() ? 0 : latency_of(instruction);
  return latency > 5 ? 1.3 * latency : std::min(latency, 1.0);
}

double LoopCosts::recurrence_cost(const Loop& loop) const {
  DenseMap<const Value*, double> ready;  // when each value is, that depends on more of the last round than its count
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (!analyses_.evolution.isSCEVable(phi.getType()) || !isa<SCEVAddRecExpr>(analyses_.evolution.getSCEV(&phi)))
      ready[&phi] = 0;
  }
  for (const Shapes::Block& facts : shapes_.blocks().slice(shapes_.place_of(loop.getHeader()), loop.getNumBlocks())) {
    for (const Instruction& instruction : *facts.block) {
      if (isa<PHINode>(instruction) && facts.block == loop.getHeader()) continue;
      std::optional<double> last;
      for (const Value* operand : instruction.operand_values()) {
        if (ready.contains(operand)) last = std::max(last.value_or(0), ready[operand]);
      }
      if (last) ready[&instruction] = *last + latency_of(instruction);
    }
  }
  double cycles = 0;
  for (const PHINode& phi : loop.getHeader()->phis())
    cycles = std::max(cycles, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())));
  return cycles * kPerCycle;
}

double LoopCosts::stretch_of(const Loop& loop) const {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallSetVector<const Value*, 16> sources;
  for (const BasicBlock* block : exiting) {
    const auto& branch = *cast<BranchInst>(block->getTerminator());
    if (split_at(branch, 0).diverges) sources.insert(branch.getCondition());
  }
  if (sources.empty()) return 1;
  if (isa<SCEVCouldNotCompute>(analyses_.evolution.getBackedgeTakenCount(&loop))) return kStretchByData;
  constexpr size_t kMostSources = 64;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!shapes_.of(sources[i]).is_varying()) continue;
    const auto* step = dyn_cast<Instruction>(sources[i]);
    if (!step || step->mayReadFromMemory() || i > kMostSources) return kStretchByData;
    sources.insert_range(step->operand_values());
  }
  return kStretchByPosition;
}

LoopCosts::Cost LoopCosts::of(Loop& loop, double lanes, Choice choose, bool is_long) const {
  const double stretch = lanes > 1 ? stretch_of(loop) : 1;
  const double usual = is_long                                            ? kManyRounds
                       : stretch == kStretchByData || !loop.isInnermost() ? kSomeRounds
                                                                          : kFewRounds;
  const double most = analyses_.evolution.getSmallConstantMaxTripCount(&loop);
  const double exact = analyses_.evolution.getSmallConstantTripCount(&loop);
  const double rounds = exact != 0 ? exact : most != 0 ? std::min(most, usual) : usual;
  is_long = rounds > kSomeRounds;

  // How often the strand and one lane come to each block in a round.
  DenseMap<const BasicBlock*, Cost> visits{{loop.getHeader(), {1, 1}}};
  const auto send = [&](const BasicBlock* to, Cost visit) {
    visits[to].strand += visit.strand;
    visits[to].lane += visit.lane;
  };
  Cost round;
  const unsigned first = shapes_.place_of(loop.getHeader());
  for (unsigned place = first; place < first + loop.getNumBlocks(); ++place) {
    BasicBlock* block = shapes_.blocks()[place].block;
    if (place != first) {
      const double opening = visits[shapes_.blocks()[shapes_.opening_place(place)].block].strand;
      visits[block].strand = std::min(visits[block].strand, opening);
    }
    const Cost visit = visits[block];
    const double active = std::clamp(lanes / stretch * visit.lane / std::max(visit.strand, 1e-9), 1.0, lanes);
    if (Loop* inner = analyses_.loops.getLoopFor(block); inner != &loop) {
      const Cost cost = of(*inner, active, choose);
      round.strand += visit.strand * choose(*inner, cost, active);
      round.lane += visit.lane * cost.lane;
      SmallVector<BasicBlock*> exits;
      inner->getUniqueExitBlocks(exits);
      erase_if(exits, [&](const BasicBlock* exit) { return !loop.contains(exit); });
      for (const BasicBlock* exit : exits) send(exit, {visit.strand, visit.lane / double(exits.size())});
      place += inner->getNumBlocks() - 1;
      continue;
    }
    for (Instruction& instruction : *block) {
      round.strand += visit.strand * vector_cost(instruction, loop, active, is_long);
      round.lane += visit.lane * scalar_cost(instruction);
    }
    const auto& branch = *cast<BranchInst>(block->getTerminator());
    for (const unsigned side : seq(branch.getNumSuccessors())) {
      const Split split = loop.isLoopExiting(block) ? Split{1, false} : split_at(branch, side);
      send(branch.getSuccessor(side), {visit.strand * (split.diverges ? 1 : split.share), visit.lane * split.share});
      if (split.diverges && side == 0) round.lane += visit.lane * kMispredicted * kMisprediction;
    }
  }

  const double chain = recurrence_cost(loop);
  Cost cost{rounds * stretch * std::max(round.strand, chain), rounds * std::max(round.lane, chain)};
  if (is_long && has_parallel_rounds(loop)) {
    const double words = layout_.machine->register_bits() / 32.0;
    cost.lane = std::min(cost.lane, round.lane * (2 + rounds * 1.5 / words) + 10);
  }
  if (stretch == kStretchByData) cost = {cost.strand + kMisprediction, cost.lane + kMisprediction};
  return cost;
}

}  // namespace rukh::compiler
