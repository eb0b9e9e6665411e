// use_side_stack: moves dynamic allocas off the machine's stack, to one that each thread has for them alone.
//
//   %a = alloca i32, i64 %n, align 64    =>    %a = call ptr @__rukh_side_stack_allocate(i64 %n, i64 4, i64 64)
//
// The lanes of a wave share one machine stack, yet they allocate different sizes and leave scopes at different times,
// and a wave that is cut into regions has no machine stack at a barrier. The side stack has none of these problems, and
// its overflow is a plain comparison. A function releases its allocations when it returns.
//
// check_stack_in_recursion makes each recursive function ask whether the machine's stack has room left.

#include "compiler/cpu/cpu.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

Value* call_side_stack(IRBuilderBase& builder, StringRef operation, Type* result, ArrayRef<Value*> arguments = {}) {
  return call_by_name(builder, "__rukh_side_stack_" + operation, result, arguments);
}

bool uses_stack_pointer(const Instruction& instruction) {
  return is_dynamic_alloca(instruction) || is_stack_scope(instruction);
}

void rewrite(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
    drop_lifetime_markers(*local);
    Value* count = builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt64Ty());
    Value* size = builder.getInt64(local->getDataLayout().getTypeAllocSize(local->getAllocatedType()));
    Value* alignment = builder.getInt64(local->getAlign().value());
    replace(*local, call_side_stack(builder, "allocate", builder.getPtrTy(), {count, size, alignment}));
  } else if (instruction.getType()->isVoidTy()) {
    replace(instruction, call_side_stack(builder, "restore", builder.getVoidTy(), {instruction.getOperand(0)}));
  } else {
    replace(instruction, call_side_stack(builder, "save", builder.getPtrTy()));
  }
}

}  // namespace

void use_side_stack(Module& module, const Target& target) {
  const FunctionSet users = functions_reaching(module, uses_stack_pointer);
  for (Function* function : users) {
    SmallVector<Instruction*> uses = all(*function);
    erase_if(uses, [](Instruction* instruction) { return !uses_stack_pointer(*instruction); });
    IRBuilder<> start = at_start(*function);
    if (is_kernel(*function)) {
      call_side_stack(start, "start", start.getVoidTy());
    } else if (!uses.empty()) {
      Value* top = call_side_stack(start, "save", start.getPtrTy());
      for (ReturnInst* exit : all<ReturnInst>(*function)) {
        IRBuilder<> end(exit);
        call_side_stack(end, "restore", end.getVoidTy(), {top});
      }
    }
    for (Instruction* use : uses) rewrite(*use);
  }
  if (!users.empty()) link_device_library(module, target);
}

void check_stack_in_recursion(Module& module) {
  for (Function* function : recursive_functions(module)) {
    IRBuilder<> builder = at_start(*function);
    call_primitive(builder, Primitive::check_stack);
  }
}

}  // namespace rukh::compiler
