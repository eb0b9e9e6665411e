// number_meetings: gives scalar threads the positions by which the fiber scheduler keeps a wave in step.
//
//   %m = call i64 @__rukh_ballot(i1 %c)          %m = call i64 @__rukh_meet(i32 0, i32 <ballot>, i32 %c, i32 0)
//   call void @helper()                    =>    call void @__rukh_enter(i32 1)
//                                                call void @helper()
//                                                call void @__rukh_leave()
//
// Wave operations, barriers, and calls that can reach one, are numbered in the function's BlockOrder. A loop that
// holds any also meets on its back edge: otherwise a lane that skips the operation would come round to it again, with a
// lower number, ahead of the lanes that are still in the previous iteration.
//
// Code for a debugger can also meet twice at the start of each line, around the address where a breakpoint would be.
// When one lane stops there, all others have run the earlier lines, and none has run this one.

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/debug_variables.hpp"
#include "compiler/devicelib/cpu/plan.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

using schedule::Meeting;

bool is_meeting(const Instruction& call) {
  return is_wave_operation(primitive_of(call)) || primitive_of(call) == Primitive::barrier;
}

Value* meet(IRBuilderBase& builder, unsigned number, Meeting meeting, ArrayRef<Value*> operands = {}) {
  Value* arguments[] = {builder.getInt32(number), builder.getInt32(static_cast<uint32_t>(meeting)), builder.getInt32(0),
                        builder.getInt32(0)};
  for (auto [index, operand] : enumerate(operands))
    arguments[2 + index] = builder.CreateZExt(operand, builder.getInt32Ty());
  return call_primitive(builder, Primitive::meet, arguments);
}

void number_operation(CallInst& call, unsigned number) {
  IRBuilder<> builder(&call);
  const Primitive primitive = primitive_of(call);
  const Meeting meeting = primitive == Primitive::ballot    ? Meeting::ballot
                          : primitive == Primitive::shuffle ? Meeting::shuffle
                          : primitive == Primitive::barrier ? Meeting::barrier
                                                            : Meeting::nothing;
  Value* result = meet(builder, number, meeting, SmallVector<Value*>(call.args()));
  replace(call, call.getType()->isVoidTy() ? nullptr : builder.CreateTrunc(result, call.getType()));
}

void number_call(CallInst& call, unsigned number) {
  IRBuilder<> builder(&call);
  call_primitive(builder, Primitive::enter, {builder.getInt32(number)});
  builder.SetInsertPoint(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  call_primitive(builder, Primitive::leave);
}

/// Whether a debugger would stop before it.
bool starts_line(const Instruction& instruction) {
  const auto line_of = [](const Instruction& each) { return each.getDebugLoc() ? each.getDebugLoc().getLine() : 0; };
  const unsigned line = line_of(instruction);
  if (line == 0 || isa<PHINode, AllocaInst>(instruction)) return false;
  for (const Instruction* before = instruction.getPrevNode(); before; before = before->getPrevNode()) {
    if (line_of(*before) != 0) return line_of(*before) != line;
  }
  const BasicBlock* block = instruction.getParent();
  return block->isEntryBlock() ||
         any_of(predecessors(block), [&](const BasicBlock* from) { return line_of(*from->getTerminator()) != line; });
}

/// A debugger that steps into a function takes the first lane to reach its first line for the one that it followed. So
/// the lanes do not wait for each other before that line.
void number_line(Instruction& start, bool is_step_target, unsigned& next) {
  const DebugLoc& place = start.getDebugLoc();
  IRBuilder<> builder(&start);
  Value* line = builder.getInt32(place.getLine());
  builder.SetCurrentDebugLocation(DILocation::get(start.getContext(), 0, 0, place.getScope(), place.getInlinedAt()));
  if (!is_step_target) meet(builder, next++, Meeting::line, line);
  builder.SetCurrentDebugLocation(place);
  meet(builder, next++, Meeting::line, line);
}

/// `meeting` has the functions that lead to a meeting which a program can notice, and `numbered` those and more.
void number_positions(Function& function, const FunctionSet& meeting, const FunctionSet& numbered) {
  const bool has_lines = is_for_debugger(function);
  simplify_control_flow(function);
  const BlockOrder order(function);
  DenseMap<const Loop*, unsigned> first_number;
  unsigned next = 0;
  unsigned last_noticed = 0;  // one more than its number
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
    first_number.try_emplace(loop, next);
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (has_lines && starts_line(instruction)) number_line(instruction, next == 0 && !is_kernel(function), next);
      if (is_meeting(instruction) || meeting.contains(callee(instruction))) last_noticed = next + 1;
      if (is_meeting(instruction)) {
        number_operation(cast<CallInst>(instruction), next++);
      } else if (numbered.contains(callee(instruction))) {
        number_call(cast<CallInst>(instruction), next++);
      }
    }
    if (loop && block == loop->getLoopLatch() && next != first_number[loop]) {
      IRBuilder<> builder(block->getTerminator());
      Value* line = builder.getInt32(loop->getStartLoc() ? loop->getStartLoc().getLine() : 0);
      if (last_noticed > first_number[loop]) {
        meet(builder, next++, Meeting::nothing);
      } else {
        meet(builder, next++, Meeting::line, line);
      }
    }
  }
}

}  // namespace

void number_meetings(Module& module) {
  const FunctionSet meeting = functions_reaching(module, is_meeting);
  const FunctionSet numbered = functions_reaching(module, [](const Instruction& instruction) {
    return is_meeting(instruction) || is_for_debugger(*instruction.getFunction());
  });
  for (Function* function : numbered) number_positions(*function, meeting, numbered);
}

}  // namespace rukh::compiler
