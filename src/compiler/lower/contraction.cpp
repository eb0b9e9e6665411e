// Contraction: chooses the products that are fused with a sum, once for all back ends. No `contract` flag is left.
//
//   %p = fmul contract float %a, %b
//   %s = fadd contract float %p, %c      =>    %s = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
//
// AMD's compiler chooses last of all, when it selects instructions. At -O0 variables are then still in memory, so it
// fuses only within an expression, and so does contract_expressions.
//
// From -O1 it fuses whatever its optimiser has brought into one basic block. Each of our back ends optimises in its own
// way, and would choose differently. So contract_products does, for all of them, just what brings a product to its sum:
// it inlines, and moves variables and small arrays to registers. It moves nothing out of a branch or a loop, as the
// back ends have yet to mark where threads meet. Where AMD's optimiser would, it predicts the outcome.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

/// How LLVM's own pipeline starts. Its later passes make other code, and worse, if these come in another order.
constexpr StringLiteral kOpening = "lower-expect,simplifycfg,sroa<modify-cfg>,early-cse";
constexpr StringLiteral kToRegisters = "sroa<preserve-cfg>,early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kLibraryPrefixes[] = {"rukh.", "__rukh_", "__ocml", "__ockl_"};

/// About how many instructions AMD's compiler makes of a loop to be rid of it.
constexpr uint64_t kMostUnrolled = 600;

bool may_contract(const Value* value, ArrayRef<unsigned> opcodes) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation && is_contained(opcodes, operation->getOpcode()) && operation->hasAllowContract();
}
bool is_product(const Value* value) { return may_contract(value, Instruction::FMul); }
bool is_sum(const Value* value) { return may_contract(value, {Instruction::FAdd, Instruction::FSub}); }

/// An operand of a sum that is a product, or one element of a product of vectors, with either sign.
struct Term {
  unsigned side;
  Instruction* product = nullptr;
  Value* element = nullptr;
  bool negated = false;
};

std::optional<Term> term_of(const Instruction& sum, unsigned side) {
  Term term{side};
  Value* value = sum.getOperand(side);
  if (auto* negation = dyn_cast<UnaryOperator>(value)) {
    term.negated = true;
    value = negation->getOperand(0);
  }
  if (auto* part = dyn_cast<ExtractElementInst>(value)) {
    term.element = part->getIndexOperand();
    value = part->getVectorOperand();
  }
  if (!is_product(value)) return std::nullopt;
  term.product = cast<Instruction>(value);
  return term;
}

void fuse(Instruction& sum, const Term& term) {
  IRBuilder<> builder(&sum);
  builder.setFastMathFlags(sum.getFastMathFlags());
  const auto factor = [&](unsigned i) {
    Value* whole = term.product->getOperand(i);
    return term.element ? builder.CreateExtractElement(whole, term.element) : whole;
  };
  Value* first = factor(0);
  Value* second = factor(1);
  Value* addend = sum.getOperand(1 - term.side);
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if (subtracts && term.side == 0) addend = builder.CreateFNeg(addend);
  if (term.negated != (subtracts && term.side == 1)) first = builder.CreateFNeg(first);
  Value* fused = builder.CreateIntrinsic(Intrinsic::fmuladd, {sum.getType()}, {first, second, addend});
  Value* replaced = sum.getOperand(term.side);
  replace(sum, fused);
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

SmallVector<Instruction*> sums_in(Function& function) { return filter_to_vector(all(function), is_sum); }

void forbid_contraction(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (isa<FPMathOperator>(instruction)) instruction->setHasAllowContract(false);
    // An `asm` statement has left this between a product and a sum.
    const auto* fence = dyn_cast<IntrinsicInst>(instruction);
    if (fence && fence->getIntrinsicID() == Intrinsic::arithmetic_fence) replace(*instruction, fence->getArgOperand(0));
  }
}

/// A function's loops, and which of them AMD's compiler would unroll completely.
class Loops {
 public:
  explicit Loops(Function& function)
      : dominators_(function),
        loops_(dominators_),
        assumptions_(function),
        no_target_(Triple()),
        library_(no_target_),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  const DominatorTree& dominators() const { return dominators_; }

  /// The innermost loop around `block` that would remain.
  const Loop* around(const BasicBlock* block) {
    const Loop* loop = loops_.getLoopFor(block);
    while (loop && trips_if_unrolled(*loop) != 0) loop = loop->getParentLoop();
    return loop;
  }

  /// Of the loops that would not remain, unrolls those with an instruction that is `wanted`.
  void unroll(InstructionTest wanted) {
    const SmallVector<Loop*, 4> outer_first = loops_.getLoopsInPreorder();
    for (Loop* loop : reverse(outer_first)) {
      const auto has_one = [&](const BasicBlock* block) { return any_of(*block, wanted); };
      const unsigned trips = loop->isInnermost() && any_of(loop->blocks(), has_one) ? trips_if_unrolled(*loop) : 0;
      if (trips == 0) continue;
      simplifyLoop(loop, &dominators_, &loops_, &evolution_, &assumptions_, nullptr, false);
      formLCSSARecursively(*loop->getOutermostLoop(), dominators_, &loops_, &evolution_);
      const TargetTransformInfo costs(loop->getHeader()->getDataLayout());
      UnrollLoopOptions options{};
      options.Count = trips;
      UnrollLoop(loop, options, &loops_, &evolution_, &dominators_, &assumptions_, &costs, nullptr, true);
    }
  }

 private:
  /// How often the head of the loop runs, or zero if the loop remains.
  unsigned trips_if_unrolled(const Loop& loop) {
    const TransformationMode hint = hasUnrollTransformation(&loop);
    const unsigned trips = (hint & TM_Disable) != 0 ? 0 : evolution_.getSmallConstantTripCount(&loop);
    uint64_t size = 0;
    for (const BasicBlock* block : loop.blocks()) size += block->size();
    return trips * size <= kMostUnrolled * (hint == TM_ForcedByUser ? 8 : 1) ? trips : 0;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  AssumptionCache assumptions_;
  TargetLibraryInfoImpl no_target_;
  TargetLibraryInfo library_;
  ScalarEvolution evolution_;
};

bool accesses_local(const Instruction& instruction) {
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return pointer && isa<AllocaInst>(getUnderlyingObject(pointer));
}

/// The device library has nothing to fuse, and a back end may yet replace its functions.
void inline_users_functions(Module& module) {
  SmallVector<WeakVH> held_back;
  for (Function& function : module) {
    const auto has_prefix = [&](StringRef prefix) { return function.getName().starts_with(prefix); };
    const bool decided =
        function.hasFnAttribute(Attribute::AlwaysInline) || function.hasFnAttribute(Attribute::NoInline);
    if (decided || function.isDeclaration() || none_of(kLibraryPrefixes, has_prefix)) continue;
    function.addFnAttr(Attribute::NoInline);
    held_back.emplace_back(&function);
  }
  run_llvm_passes(module, ("function(" + kOpening + "),cgscc(inline,function(" + kToRegisters + ")),globaldce").str());
  for (Value* function : held_back) {
    if (function) cast<Function>(function)->removeFnAttr(Attribute::NoInline);
  }
}

/// A product may reach its sum through a small array, as in a vector class whose operators are loops.
void move_arrays_to_registers(Function& function) {
  const auto stores_product = [](const Instruction& instruction) {
    return isa<StoreInst>(instruction) && is_product(instruction.getOperand(0)) && accesses_local(instruction);
  };
  if (none_of(instructions(function), stores_product)) return;
  Loops(function).unroll(accesses_local);
  run_llvm_passes(function, kToRegisters);
  removeUnreachableBlocks(function);  // what is left of the round after the last
  run_llvm_passes(function, kToRegisters);
}

class Contraction {
 public:
  explicit Contraction(Function& function) : function_(function), loops_(function), post_dominators_(function) {
    for (const Argument& argument : function.args()) ranks_[&argument] = 1 + argument.getArgNo();
    uint64_t place = function.arg_size();
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      for (const Instruction& instruction : *block) describe(instruction, ++place);
    }
  }

  /// From the last sum to the first, as each one that is fused takes a use from its product.
  void run() {
    const SmallVector<Instruction*> sums = sums_in(function_);
    for (Instruction* sum : reverse(sums)) {
      if (sum->getOperand(0) == sum->getOperand(1)) continue;
      SmallVector<Term, 2> terms;
      for (const unsigned side : {0, 1}) {
        const std::optional<Term> term = term_of(*sum, side);
        if (term && meet(*term->product, *sum)) terms.push_back(*term);
      }
      if (terms.empty()) continue;
      // Of two products, the one with fewer uses; or else the first, once an addition has put its operands in order.
      const auto order = [&](const Term& term) {
        const Value* operand = sum->getOperand(term.side);
        return std::pair(operand->getNumUses(), sum->isCommutative() ? ranks_.lookup(operand) : 0);
      };
      fuse(*sum, order(terms.back()) < order(terms.front()) ? terms.back() : terms.front());
    }
  }

 private:
  /// A value's rank is LLVM's measure of how late it is known, and its home is the loop that it cannot be moved out of.
  void describe(const Instruction& instruction, uint64_t place) {
    const Loop* loop = loops_.around(instruction.getParent());
    if (isa<PHINode>(instruction) || instruction.mayReadOrWriteMemory()) {
      ranks_[&instruction] = place;
      homes_[&instruction] = loop;
      return;
    }
    uint64_t rank = 0;
    const Loop* home = nullptr;
    for (const Value* operand : instruction.operand_values()) {
      rank = std::max(rank, ranks_.lookup(operand));
      const Loop* needed = homes_.lookup(operand);
      while (needed && !needed->contains(loop)) needed = needed->getParentLoop();
      if (needed && (!home || home->contains(needed))) home = needed;
    }
    ranks_[&instruction] = rank + !isa<UnaryOperator>(instruction);
    homes_[&instruction] = home;
  }

  /// Whether the optimiser would bring the two into one block.
  bool meet(const Instruction& product, const Instruction& sum) {
    if (homes_.lookup(&product) != homes_.lookup(&sum)) return false;
    const BasicBlock* block = sum.getParent();
    const bool unconditional = post_dominators_.dominates(block, product.getParent());
    const bool speculated = none_of(*block, [](const Instruction& other) { return other.mayReadOrWriteMemory(); });
    const auto may_sink = [&](const Use& use) { return loops_.dominators().dominates(block, block_of(use)); };
    return unconditional || speculated || all_of(product.uses(), may_sink);
  }

  static const BasicBlock* block_of(const Use& use) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
  }

  Function& function_;
  Loops loops_;
  const PostDominatorTree post_dominators_;
  DenseMap<const Value*, uint64_t> ranks_;
  DenseMap<const Value*, const Loop*> homes_;
};

}  // namespace

void contract_expressions(Module& module) {
  for (Function& function : module) {
    for (Instruction* sum : sums_in(function)) {
      for (const unsigned side : {0, 1}) {
        Value* operand = sum->getOperand(side);
        if (!is_product(operand) || !operand->hasOneUse()) continue;
        fuse(*sum, {side, cast<Instruction>(operand)});
        break;
      }
    }
  }
  forbid_contraction(module);
}

void contract_products(Module& module) {
  if (any_of(all(module), is_product) && any_of(all(module), is_sum)) {
    inline_users_functions(module);
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      move_arrays_to_registers(function);
      if (any_of(all(function), is_product)) Contraction(function).run();
    }
  }
  forbid_contraction(module);
}

}  // namespace rukh::compiler
