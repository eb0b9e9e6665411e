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

#include "compiler/cpu/cpu.hpp"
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
  call_primitive(builder, Primitive::leave);
}

void number_positions(Function& function, const FunctionSet& meeting) {
  simplify_control_flow(function);
  const BlockOrder order(function);
  DenseMap<const Loop*, unsigned> first_number;
  unsigned next = 0;
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
    first_number.try_emplace(loop, next);
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (is_meeting(instruction)) {
        number_operation(cast<CallInst>(instruction), next++);
      } else if (meeting.contains(callee(instruction))) {
        number_call(cast<CallInst>(instruction), next++);
      }
    }
    if (loop && block == loop->getLoopLatch() && next != first_number[loop]) {
      IRBuilder<> builder(block->getTerminator());
      meet(builder, next++, Meeting::nothing);
    }
  }
}

}  // namespace

void number_meetings(Module& module) {
  const FunctionSet meeting = functions_reaching(module, is_meeting);
  for (Function* function : meeting) number_positions(*function, meeting);
}

}  // namespace rukh::compiler
