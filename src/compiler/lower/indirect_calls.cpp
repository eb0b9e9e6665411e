// make_calls_direct: replaces function pointers by numbers, and calls through them by a choice among direct calls.
//
//   store ptr @f, ptr %slot                store ptr inttoptr (i64 <f's number> to ptr), ptr %slot
//   %r = call i32 %pointer(i32 1)    =>    %r = call i32 @rukh.dispatch(ptr %pointer, i32 1)
//
// A function ends up in several forms (per instruction set, vectorised for different arguments), so no one address
// could stand for it in a vtable or a variable. With numbers, the call graph is also exact, which is how the back ends
// know which kernels reach a barrier or recurse. A number holds a hash of the translation unit: a pointer that comes
// from another one, or from the host, stops the program with a message.

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/xxhash.h>

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

using Numbers = MapVector<Function*, ConstantInt*>;

bool is_callee(const Use& use) {
  const auto* call = dyn_cast<CallInst>(use.getUser());
  return call && call->isCallee(&use) && call->getCalledFunction();
}

Numbers number_functions(Module& module, const Target& target) {
  // No mapped address has the high bit. The low bit stays clear: pointers to members use it to mean "virtual".
  uint64_t next = (xxh3_64bits(target.unit) | uint64_t{1} << 63) & ~uint64_t{0xffffffff};
  Numbers numbers;
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    if (all_of(function.uses(), is_callee)) continue;
    ConstantInt* number = ConstantInt::get(Type::getInt64Ty(module.getContext()), next += 16);
    function.replaceUsesWithIf(ConstantExpr::getIntToPtr(number, function.getType()),
                               [](Use& use) { return !is_callee(use); });
    if (!is_kernel(function)) numbers[&function] = number;
  }
  return numbers;
}

Function* make_dispatcher(Module& module, FunctionType* type, const Numbers& numbers) {
  LLVMContext& context = module.getContext();
  SmallVector<Type*> parameters{PointerType::getUnqual(context)};
  append_range(parameters, type->params());
  Function* dispatcher = Function::Create(FunctionType::get(type->getReturnType(), parameters, false),
                                          GlobalValue::InternalLinkage, "rukh.dispatch", module);
  dispatcher->setConvergent();
  dispatcher->setDoesNotThrow();
  const SmallVector<Value*> arguments(make_pointer_range(drop_begin(dispatcher->args())));

  IRBuilder<> builder(BasicBlock::Create(context, "", dispatcher));
  BasicBlock* unknown = BasicBlock::Create(context, "unknown", dispatcher);
  SwitchInst* choice =
      builder.CreateSwitch(builder.CreatePtrToInt(dispatcher->getArg(0), builder.getInt64Ty()), unknown);
  for (auto [function, number] : numbers) {
    if (function->getFunctionType() != type || type->isVarArg()) continue;
    builder.SetInsertPoint(BasicBlock::Create(context, "", dispatcher));
    choice->addCase(number, builder.GetInsertBlock());
    CallInst* call = builder.CreateCall(function, arguments);
    call->setAttributes(function->getAttributes().removeFnAttributes(context));
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  }
  builder.SetInsertPoint(unknown);
  builder.CreateCall(module.getOrInsertFunction("__rukh_bad_call", builder.getVoidTy()));
  builder.CreateUnreachable();
  return dispatcher;
}

}  // namespace

void make_calls_direct(Module& module, const Target& target) {
  const Numbers numbers = number_functions(module, target);
  DenseMap<FunctionType*, Function*> dispatchers;
  for (CallInst* call : all<CallInst>(module)) {
    if (call->getCalledFunction()) continue;
    if (call->getFunctionType()->isVarArg()) {
      report_error(*call, "a call through a pointer to a variadic function is not supported in device code");
      continue;
    }
    Function*& dispatcher = dispatchers[call->getFunctionType()];
    if (!dispatcher) dispatcher = make_dispatcher(module, call->getFunctionType(), numbers);
    SmallVector<Value*> arguments{call->getCalledOperand()};
    append_range(arguments, call->args());
    replace(*call, IRBuilder<>(call).CreateCall(dispatcher, arguments));
  }
}

}  // namespace rukh::compiler
