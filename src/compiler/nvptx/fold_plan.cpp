#include "compiler/nvptx/fold_plan.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// A test for an empty mask costs about as much as this many instructions, since no load can start ahead of it.
constexpr unsigned kMostUntested = 8;

bool reads_register(const Instruction& instruction, StringRef name) {
  StringRef intrinsic = callee(instruction) ? callee(instruction)->getName() : "";
  return intrinsic.consume_front("llvm.nvvm.read.ptx.sreg.") && intrinsic.starts_with(name);
}

bool is_short_and_plain(const BasicBlock& block) {
  const auto body = make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator());
  return hasNItemsOrLess(body, kMostUntested) && all_of(body, [](const Instruction& instruction) {
           return is_harmless(instruction) || isa<LoadInst, StoreInst, AtomicRMWInst>(instruction);
         });
}

}  // namespace

bool is_harmless(const Instruction& instruction) {
  if (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()) return false;
  return isa<IntrinsicInst>(instruction) || isSafeToSpeculativelyExecute(&instruction);
}

bool asks_for_place(const Instruction& instruction) {
  return is_call_to<Primitive::lane, Primitive::thread_index>(instruction) || reads_register(instruction, "tid.") ||
         reads_register(instruction, "ntid.");
}

bool is_joint_operation(const Instruction& instruction) {
  const Function* called = callee(instruction);
  if (!called || !called->isDeclaration()) return false;
  return called->isIntrinsic() ? is_barrier(instruction) : called->isConvergent() && !called->doesNotReturn();
}

FoldPlan::FoldPlan(Function& function, const FunctionSet& folded, Footprints& footprints)
    : LanePlan(function, is_short_and_plain), folded_(folded), footprints_(footprints) {
  for (const Argument& argument : function.args()) traits_[&argument] = is_kernel(function) ? Traits{} : kAnything;
  const auto study = [&](const Instruction& instruction, const Block& block) {
    const Traits traits = traits_of(&instruction) | find_traits(instruction, block);
    return std::exchange(traits_[&instruction], traits) != traits;
  };
  settle(study, [&](const Value* value) { return is_uniform(value); });
}

bool FoldPlan::needs_guard(const Instruction& instruction) const {
  if (is_harmless(instruction) || isa<AllocaInst>(instruction) || reads_register(instruction, "")) return false;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (instruction.mayHaveSideEffects() || (call && (call->isInlineAsm() || call->mayReadFromMemory()))) return true;

  // What is left may fault, but changes nothing. Any lane may do it with the operands of one that is active.
  const Block& block = blocks()[place_of(instruction.getParent())];
  const Traits operands = traits_of_operands(instruction);
  if (block.pending.empty()) return operands.varies && (operands.unsteady || !is_kernel(*instruction.getFunction()));
  return operands.varies || (block.speculated && block.may_be_empty);
}

FoldPlan::Traits FoldPlan::traits_of_operands(const Instruction& instruction) const {
  Traits traits;
  for (const Value* operand : instruction.operand_values()) traits = traits | traits_of(operand);
  return traits;
}

FoldPlan::Traits FoldPlan::find_traits(const Instruction& instruction, const Block& block) const {
  if (isa<PHINode>(instruction)) return block.mixes_lanes ? kAnything : traits_of_operands(instruction);
  if (asks_for_place(instruction)) {
    return {.varies = is_in_rows(*instruction.getFunction()) ? is_call_to<Primitive::lane>(instruction)
                                                             : !reads_register(instruction, "ntid.")};
  }
  if (is_barrier(instruction) || is_call_to<Primitive::ballot>(instruction)) return {};
  if (is_call_to<Primitive::shuffle>(instruction))
    return {.varies = !is_uniform(instruction.getOperand(1)), .unsteady = true};
  if (isa<AllocaInst>(instruction) || is_joint_operation(instruction) || folded_.contains(callee(instruction)) ||
      needs_guard(instruction))
    return kAnything;
  if (reads_register(instruction, "")) return {.unsteady = !is_harmless(instruction)};  // a wave reads a clock once
  const bool may_change = isa<LoadInst>(instruction) && !instruction.hasMetadata(LLVMContext::MD_invariant_load) &&
                          footprints_.of(instruction) != Footprint{};
  return traits_of_operands(instruction) | Traits{.unsteady = may_change};
}

}  // namespace rukh::compiler
