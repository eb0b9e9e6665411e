// use_side_stack: moves dynamic allocas off the machine's stack, to one that each thread has for them alone.
//
//   %a = alloca i32, i64 %n, align 64    =>    %a = call ptr @__rukh_side_stack_allocate(i64 %n, i64 4, i64 64)
//
// The lanes of a wave share one machine stack, yet they allocate different sizes and leave scopes at different times,
// and a wave that is cut into regions has no machine stack at a barrier. The side stack has none of these problems, and
// its overflow is a plain comparison. A function releases its allocations when it returns.

#include "compiler/cpu/cpu.hpp"
#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

Value* call(IRBuilderBase& builder, StringRef operation, Type* result, ArrayRef<Value*> arguments = {}) {
  return call_by_name(builder, "__rukh_side_stack_" + operation, result, arguments);
}

bool uses_stack_pointer(const Instruction& instruction) {
  if (const auto* local = dyn_cast<AllocaInst>(&instruction)) return !local->isStaticAlloca();
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, intrinsic->getIntrinsicID());
}

void rewrite(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
    for (User* user : make_early_inc_range(local->users())) {
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    }
    Value* count = builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt64Ty());
    Value* size = builder.getInt64(local->getDataLayout().getTypeAllocSize(local->getAllocatedType()));
    Value* alignment = builder.getInt64(local->getAlign().value());
    replace(*local, call(builder, "allocate", builder.getPtrTy(), {count, size, alignment}));
  } else if (instruction.getType()->isVoidTy()) {
    replace(instruction, call(builder, "restore", builder.getVoidTy(), {instruction.getOperand(0)}));
  } else {
    replace(instruction, call(builder, "save", builder.getPtrTy()));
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
      call(start, "start", start.getVoidTy());
    } else if (!uses.empty()) {
      Value* top = call(start, "save", start.getPtrTy());
      for (ReturnInst* exit : all<ReturnInst>(*function)) {
        IRBuilder<> end(exit);
        call(end, "restore", end.getVoidTy(), {top});
      }
    }
    for (Instruction* use : uses) rewrite(*use);
  }
  if (!users.empty()) link_device_library(module, target);
}

}  // namespace rukh::compiler
