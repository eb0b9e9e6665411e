// outline_serial_loops: runs a loop for one lane after another, where that is faster than vector code.
//
//   for (k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];   =>   sum = walk(row's inputs)
//
// As vector code this loop is all gathers, and runs for as long as the longest row with ever fewer lanes. One lane at a
// time it reads consecutive addresses. So it becomes a function, which the vectoriser calls for each active lane.
// loop_costs.cpp weighs the two forms, from the outermost loop inwards.
//
// A loop keeps its vector form as well in four cases:
//
// - It holds marks. The lanes may then only run in turn where a test finds their slices of memory apart (slices.cpp).
// - Few lanes may come to it. Their number then decides.
// - It gains only if it is long. Its count then decides.
// - It holds a poll, as a search does. A lane that gets as far as that starts again in the vector form, so such a loop
//   must write nothing.

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/loops.hpp"

namespace rukh::compiler {
namespace {

/// In instructions, of all the loops of a function that get both forms.
constexpr size_t kMostDoubled = 400;
/// What it costs to hand a lane its inputs, and for each pair of its slices to test them.
constexpr double kLaneCost = 16, kPairCost = 4;
/// Vector code stays unless the estimate is clearly against it.
constexpr double kMargin = 1.15;
/// A loop is long from this many rounds on.
constexpr unsigned kLongLoop = 8;
/// A second form does not pay if vector code is as fast with fewer lanes than this.
constexpr double kFewestWeighed = 4;
/// Nor does the vector form, if it takes this share of the lanes.
constexpr double kNearlyAll = 0.8;

struct SerialPlan {
  Loop* loop;
  std::optional<Slices> slices;
  bool polls = false;
  unsigned most_lanes = 0;           ///< if their number decides
  const SCEV* last_round = nullptr;  ///< if the count does

  // What the steps of the rewriting hand on.
  Function* walk = nullptr;
  SmallSetVector<Value*, 8> inputs{};
  SmallVector<BasicBlock*> exits{};
  Value* test = nullptr;
  CallInst* apart = nullptr;
};

class SerialChooser {
 public:
  SerialChooser(Function& function, const Shapes& shapes, LoopAnalyses& analyses, const StrandLayout& layout)
      : shapes_(shapes),
        analyses_(analyses),
        layout_(layout),
        costs_(shapes, analyses, layout),
        takes_turns_(any_of(instructions(function), is_call_to<Primitive::take_turns>)) {}

  /// Outer loops come first.
  std::vector<SerialPlan> plans() {
    for (Loop* loop : reverse(analyses_.loops)) consider(*loop);
    return std::move(plans_);
  }

  bool has_parallel_rounds(Loop& nest) const {
    return any_of(nest.getLoopsInPreorder(), [&](Loop* loop) { return costs_.has_parallel_rounds(*loop); });
  }

 private:
  struct Needs {
    bool possible = false;
    bool polls = false;
    std::optional<Slices> slices;
  };

  const Needs& needs_of(const Loop& loop) {
    const auto [entry, is_new] = needs_.try_emplace(&loop);
    // The ranks of turns follow the order of the blocks, which among several exits might change.
    if (!is_new || loop.hasNoExitBlocks() || (takes_turns_ && !loop.getUniqueExitBlock())) return entry->second;
    bool marked = false;
    bool repeatable = true;
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block) {
        if (is_call_to<Primitive::lock_step>(instruction)) {
          marked = true;
        } else if (is_call_to<Primitive::poll>(instruction)) {
          entry->second.polls = true;
        } else if (isa<FenceInst>(instruction) || deferred_handle(instruction) ||
                   (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))) {
          return entry->second;
        } else {
          repeatable &= !instruction.mayHaveSideEffects() && !instruction.isAtomic();
        }
      }
    }
    if (entry->second.polls && (marked || !repeatable || instructions_in(loop) > kMostDoubled)) return entry->second;
    if (marked && instructions_in(loop) <= kMostDoubled) entry->second.slices = find_slices(loop, analyses_);
    entry->second.possible = !marked || entry->second.slices;
    return entry->second;
  }

  /// The number of lanes below which they had better run in turn.
  double break_even(const Loop& loop, LoopCosts::Cost cost) {
    const double lanes = cost.strand / ((cost.lane + kLaneCost) * kMargin);
    if (lanes < 1) return 0;
    const Needs& needs = needs_of(loop);
    if (!needs.slices) return needs.possible ? lanes : 0;
    const double slices = double(needs.slices->slices.size());
    return cost.strand / ((cost.lane + kLaneCost + kPairCost * slices * (slices + 1)) * kMargin);
  }

  enum class Entering { most, any_number, one };

  /// How many of a strand's lanes come to a loop, as far as the branches before it tell.
  Entering lanes_entering(const Loop& loop) const {
    Entering entering = Entering::most;
    for (unsigned place = shapes_.place_of(loop.getLoopPreheader()); !shapes_.blocks()[place].pending.empty();
         place = shapes_.opening_place(place)) {
      const BasicBlock* block = shapes_.blocks()[place].block;
      if (analyses_.loops.isLoopHeader(block) && costs_.stretch_of(*analyses_.loops.getLoopFor(block)) > 1)
        entering = Entering::any_number;
      const BasicBlock* before = block->getSinglePredecessor();
      if (!before || analyses_.loops.getLoopFor(before) != analyses_.loops.getLoopFor(block)) continue;
      const auto& branch = *cast<BranchInst>(before->getTerminator());
      const LoopCosts::Split split = costs_.split_at(branch, branch.getSuccessor(0) == block ? 0 : 1);
      if (split.share == LoopCosts::kOneLane) return Entering::one;
      if (split.diverges && split.share < 1) entering = Entering::any_number;
    }
    return entering;
  }

  /// The number of an innermost loop's last round, if only the run will show it.
  const SCEV* unknown_count(const Loop& loop) const {
    const SCEV* last = loop.isInnermost() ? analyses_.evolution.getBackedgeTakenCount(&loop) : nullptr;
    return last && !isa<SCEVCouldNotCompute, SCEVConstant>(last) && last->getType()->getIntegerBitWidth() >= 8 &&
                   analyses_.can_write_before(loop, last)
               ? last
               : nullptr;
  }

  void consider(Loop& loop) {
    const Entering entering = lanes_entering(loop);
    const double lanes = entering == Entering::one ? 1 : layout_.width;
    const auto choose = [&](Loop& inner, LoopCosts::Cost own, double active) {
      return own.strand * active / std::max(active, break_even(inner, own));
    };
    const double even = break_even(loop, costs_.of(loop, lanes, choose));
    const bool always = even >= lanes * (entering == Entering::any_number ? kNearlyAll : 1);
    const bool if_few = !always && entering == Entering::any_number && is_fast() && even >= kFewestWeighed;
    const SCEV* last = always ? nullptr : unknown_count(loop);
    const bool if_long = last && break_even(loop, costs_.of(loop, lanes, choose, true)) >= lanes;
    if (always || if_few || if_long) {
      const Needs& needs = needs_of(loop);
      const bool doubles = !always || needs.slices || needs.polls;
      const size_t added = doubles ? instructions_in(loop) : 0;
      if (!doubles || (layout_.brevity != Brevity::no_guards && doubled_ + added <= kMostDoubled)) {
        doubled_ += added;
        plans_.push_back(
            {&loop, needs.slices, needs.polls, if_few ? static_cast<unsigned>(even) : 0, if_long ? last : nullptr});
        if (always && !needs.slices) return;
      }
    }
    for (Loop* inner : loop) consider(*inner);
  }

  bool is_fast() const { return layout_.is_usual() && layout_.brevity == Brevity::none; }

  const Shapes& shapes_;
  LoopAnalyses& analyses_;
  const StrandLayout& layout_;
  const LoopCosts costs_;
  const bool takes_turns_;
  DenseMap<const Loop*, Needs> needs_;
  std::vector<SerialPlan> plans_;
  size_t doubled_ = 0;
};

/// Copies the loop into a function. That returns the number of the exit that it took, and the phis of all the exits.
/// A poll counts as one more exit.
void write_walk(SerialPlan& plan) {
  const Loop& loop = *plan.loop;
  loop.getUniqueExitBlocks(plan.exits);
  const auto note_input = [&](Value* operand) {
    const auto* definition = dyn_cast<Instruction>(operand);
    if (definition ? !loop.contains(definition) : isa<Argument>(operand)) plan.inputs.insert(operand);
  };
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) for_each(instruction.operand_values(), note_input);
  }
  IRBuilder<> builder(loop.getHeader()->getContext());
  SmallVector<Type*> results{builder.getInt32Ty()};
  for (BasicBlock* exit : plan.exits) {
    for (PHINode& phi : exit->phis()) {
      results.push_back(phi.getType());
      for_each(phi.incoming_values(), note_input);
    }
  }

  Type* result = StructType::get(builder.getContext(), results);
  plan.walk =
      Function::Create(FunctionType::get(result, map_to_vector(plan.inputs, std::mem_fn(&Value::getType)), false),
                       GlobalValue::InternalLinkage, "walk", loop.getHeader()->getModule());
  plan.walk->addFnAttr(kForEachLane);
  plan.walk->addFnAttr(Attribute::AlwaysInline);
  plan.walk->setDoesNotThrow();
  ValueToValueMapTy clones;
  for (auto [input, parameter] : zip(plan.inputs, plan.walk->args())) clones[input] = &parameter;
  SmallVector<BasicBlock*> copies;
  const auto new_block = [&](BasicBlock* original) {
    builder.SetInsertPoint(copies.emplace_back(BasicBlock::Create(builder.getContext(), "", plan.walk)));
    clones[original] = copies.back();
  };
  new_block(loop.getLoopPreheader());
  builder.CreateBr(loop.getHeader());
  for (BasicBlock* block : loop.blocks())
    clones[block] = copies.emplace_back(CloneBasicBlock(block, clones, "", plan.walk));
  const auto leave_by = [&](unsigned exit) {
    return builder.CreateInsertValue(Constant::getNullValue(result), builder.getInt32(exit), 0);
  };
  unsigned field = 0;
  for (auto [number, exit] : enumerate(plan.exits)) {
    new_block(exit);
    const auto phis = map_to_vector(exit->phis(), [&](PHINode& phi) { return builder.Insert(phi.clone()); });
    Value* all = leave_by(number);
    for (Value* phi : phis) all = builder.CreateInsertValue(all, phi, ++field);
    builder.CreateRet(all);
  }
  remapInstructionsInBlocks(copies, clones);
  for (CallInst* call : all<CallInst>(*plan.walk)) {
    if (is_call_to<Primitive::lock_step>(*call)) {
      call->eraseFromParent();
    } else if (is_call_to<Primitive::poll>(*call)) {
      BasicBlock* block = call->getParent();
      changeToUnreachable(call);
      block->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(block);
      builder.CreateRet(leave_by(plan.exits.size()));
    }
  }
}

void write_test(SerialPlan& plan, ScalarEvolution& evolution) {
  IRBuilder<> builder(plan.loop->getLoopPreheader()->getTerminator());
  if (plan.most_lanes != 0)
    plan.test = call_by_name(builder, kFewLanes, builder.getInt1Ty(), builder.getInt32(plan.most_lanes));
  if (plan.last_round) {
    Value* last = SCEVExpander(evolution, "last").expandCodeFor(plan.last_round, nullptr, builder.GetInsertPoint());
    Value* is_long = builder.CreateICmpUGE(last, ConstantInt::get(last->getType(), kLongLoop - 1));
    Value* all_long = call_by_name(builder, kLanesAgree, builder.getInt1Ty(), {is_long, builder.getTrue()});
    plan.test = plan.test ? builder.CreateOr(plan.test, all_long) : all_long;
  }
  if (plan.slices) plan.apart = ask_slices_apart(*plan.slices, *plan.loop, evolution);
}

void call_walk(const SerialPlan& plan) {
  BasicBlock* before = plan.loop->getLoopPreheader();
  IRBuilder<> builder(before->getTerminator());
  const auto new_block = [&] { return BasicBlock::Create(builder.getContext(), "serial", before->getParent()); };
  BasicBlock* serial = new_block();
  BasicBlock* together = before->splitBasicBlock(before->getTerminator(), "together");
  builder.SetInsertPoint(before->getTerminator());
  Instruction* branch = builder.CreateCondBr(plan.test ? plan.test : builder.getTrue(), serial, together);
  branch->getNextNode()->eraseFromParent();

  builder.SetInsertPoint(serial);
  if (plan.apart) {
    plan.apart->moveBefore(*serial, serial->end());
    serial = new_block();
    builder.CreateCondBr(plan.apart, serial, together);
    builder.SetInsertPoint(serial);
  }
  builder.SetCurrentDebugLocation(plan.loop->getStartLoc());
  Value* results = builder.CreateCall(plan.walk, plan.inputs.getArrayRef());
  unsigned field = 0;
  for (auto [number, exit] : enumerate(plan.exits)) {
    for (PHINode& phi : exit->phis())
      phi.addIncoming(builder.CreateExtractValue(results, ++field), builder.GetInsertBlock());
    if (exit == plan.exits.back() && !plan.polls) break;
    BasicBlock* next = new_block();
    builder.CreateCondBr(builder.CreateICmpEQ(builder.CreateExtractValue(results, 0), builder.getInt32(number)), exit,
                         next);
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(plan.polls ? together : plan.exits.back());
}

}  // namespace

void outline_serial_loops(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  if (!has_cycle(function)) return;
  const Shapes shapes(function, layout, uniform_arguments);
  LoopAnalyses analyses(function);
  SerialChooser chooser(function, shapes, analyses, layout);
  std::vector<SerialPlan> plans = chooser.plans();
  // Each step would spoil what the one before needs of another loop.
  for (SerialPlan& plan : plans) {
    write_walk(plan);
    if (chooser.has_parallel_rounds(*plan.loop)) plan.walk->addFnAttr(kParallelRounds);
  }
  for (SerialPlan& plan : plans) write_test(plan, analyses.evolution);
  for (const SerialPlan& plan : reverse(plans)) call_walk(plan);
  if (!plans.empty()) simplify_control_flow(function);
}

}  // namespace rukh::compiler
