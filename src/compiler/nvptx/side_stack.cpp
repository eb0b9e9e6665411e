// use_ptx_side_stack: moves the dynamic allocas of called functions into one area, which the kernel allocates.
//
//   define void @f(i64 %n) {                 define void @f(i64 %n, ptr %top, ptr %end) {
//     %a = alloca i32, i64 %n         =>       ; %a is %top, aligned; the next %top is 4 * %n further on
//     call void @f(i64 1)                      call void @f(i64 1, ptr %next, ptr %end)
//
// In a function with PTX's alloca, ptxas 13.0 stores what it spills on entry through a frame pointer that it has not
// yet set. A kernel has nothing to spill on entry. The runtime sets the area's size, in a variable of the module.
//
// With waves of 64 a kernel's own allocas move too, since the two lanes of a thread leave their scopes at different
// times.

#include <llvm/IR/Dominators.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kAreaAlignment = 16;

/// Each function that uses the side stack, with the one that takes its place.
using Extended = MapVector<Function*, Function*>;

struct SideStack {
  AllocaInst* top;  ///< holds the first free address
  Value* end;
};

/// They are left where an array turns out to have a fixed size.
void drop_idle_scopes(Function& function) {
  if (any_of(instructions(function), is_dynamic_alloca)) return;
  for (Instruction* instruction : all(function)) {
    if (!is_stack_scope(*instruction)) continue;
    replace(*instruction, ConstantPointerNull::get(PointerType::getUnqual(function.getContext())));
  }
}

Function* add_parameters(Function& old) {
  SmallVector<Type*> parameters(old.getFunctionType()->params());
  parameters.append(2, PointerType::getUnqual(old.getContext()));
  Function* function = move_body(old, FunctionType::get(old.getReturnType(), parameters, old.isVarArg()));
  function->removeFnAttr(Attribute::Memory);
  for (auto [from, to] : zip(old.args(), function->args())) from.replaceAllUsesWith(&to);
  return function;
}

SideStack open_side_stack(Function& function, GlobalVariable& size) {
  IRBuilder<> builder = at_start(function);
  AllocaInst* top = builder.CreateAlloca(builder.getPtrTy());
  if (!is_kernel(function)) {
    builder.CreateStore(function.getArg(function.arg_size() - 2), top);
    return {top, function.getArg(function.arg_size() - 1)};
  }
  Value* bytes = builder.CreateLoad(size.getValueType(), &size);
  AllocaInst* area = builder.CreateAlloca(builder.getInt8Ty(), bytes);
  area->setAlignment(Align(kAreaAlignment));
  builder.CreateStore(area, top);
  return {top, builder.CreatePtrAdd(area, bytes)};
}

/// Traps if there is no room.
void allocate(AllocaInst& local, const SideStack& stack) {
  drop_lifetime_markers(local);
  IRBuilder<> builder(&local);
  Type* word = builder.getInt64Ty();
  Value* top = builder.CreateLoad(builder.getPtrTy(), stack.top);
  Value* gap = builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(top, word)), local.getAlign().value() - 1);
  Value* count = builder.CreateZExtOrTrunc(local.getArraySize(), word);
  Value* element = builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType()));
  Value* bytes = builder.CreateAdd(gap, builder.CreateMul(count, element));
  Value* room = builder.CreatePtrDiff(builder.getInt8Ty(), stack.end, top);
  Value* full =
      builder.CreateOr(builder.CreateICmpUGT(bytes, room), builder.CreateICmpUGT(count, builder.getInt64(UINT32_MAX)));
  builder.CreateStore(builder.CreatePtrAdd(top, bytes), stack.top);
  // The casts tell LLVM that this is local memory.
  Value* address =
      builder.CreateAddrSpaceCast(builder.CreatePtrAdd(top, gap), builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_LOCAL));
  address = builder.CreateAddrSpaceCast(address, local.getType());
  IRBuilder<>(SplitBlockAndInsertIfThen(full, local.getIterator(), true)).CreateIntrinsic(Intrinsic::trap, {});
  replace(local, address);
}

void rewrite(Instruction& instruction, const SideStack& stack, const Extended& extended) {
  IRBuilder<> builder(&instruction);
  const auto top = [&] { return builder.CreateLoad(builder.getPtrTy(), stack.top); };
  if (Function* function = extended.lookup(callee(instruction))) {
    auto& old = cast<CallInst>(instruction);
    SmallVector<Value*> arguments(old.args());
    arguments.insert(arguments.begin() + function->arg_size() - 2, {top(), stack.end});
    CallInst* call = builder.CreateCall(function, arguments);
    call->setCallingConv(old.getCallingConv());
    call->setAttributes(function->getAttributes().removeFnAttributes(old.getContext()));
    replace(old, call);
  } else if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
    allocate(*local, stack);
  } else {
    const bool restores = instruction.getType()->isVoidTy();
    replace(instruction, restores ? cast<Value>(builder.CreateStore(instruction.getOperand(0), stack.top)) : top());
  }
}

}  // namespace

void use_ptx_side_stack(Module& module, const Target& target) {
  const auto moves = [&](const Instruction& instruction) {
    return (is_dynamic_alloca(instruction) || is_stack_scope(instruction)) &&
           (folds(target) || !is_kernel(*instruction.getFunction()));
  };
  for (Function& function : module) drop_idle_scopes(function);
  const FunctionSet users = functions_reaching(module, moves);
  if (users.empty()) return;
  Constant* usual = ConstantInt::get(Type::getInt64Ty(module.getContext()), image::kUsualPtxSideStack);
  auto* size = new GlobalVariable(module, usual->getType(), false, GlobalValue::ExternalLinkage, usual,
                                  image::kPtxSideStackBytes, nullptr, GlobalValue::NotThreadLocal,
                                  NVPTXAS::ADDRESS_SPACE_GLOBAL, true);
  Extended extended;
  for (Function* function : users) {
    if (!is_kernel(*function)) extended[function] = add_parameters(*function);
  }
  for (Function* user : users) {
    Function& function = is_kernel(*user) ? *user : *extended[user];
    SmallVector<Instruction*> uses = all(function);
    erase_if(uses, [&](Instruction* use) { return !moves(*use) && !extended.contains(callee(*use)); });
    hoist_allocas(function);
    const SideStack stack = open_side_stack(function, *size);
    for (Instruction* use : uses) rewrite(*use, stack, extended);
    DominatorTree dominators(function);
    PromoteMemToReg(stack.top, dominators);
  }
  for (Function* old : make_first_range(extended)) old->eraseFromParent();
}

}  // namespace rukh::compiler
