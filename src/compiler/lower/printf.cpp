// pack_printf_arguments: turns a variadic call to printf into the print primitive.
//
//   call i32 (ptr, ...) @printf(ptr %format, i32 %n)    =>    store i64 (sext %n), ptr %buffer
//                                                             call i32 @__rukh_print(ptr %format, ptr %buffer, i32 1)
//
// restore_printf comes earlier. Clang turns __builtin_printf into a chain of calls of AMD's library, which begin a
// message, append the format, and append each argument. This makes a call to printf of each chain.

#include "compiler/lower/lower.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

void restore_printf(Module& module) {
  const Function* append_string = module.getFunction("__ockl_printf_append_string_n");
  const Function* append_words = module.getFunction("__ockl_printf_append_args");
  for (CallInst* begin : calls_to(module.getFunction("__ockl_printf_begin"))) {
    SmallVector<CallInst*> chain{begin};
    SmallVector<Value*> arguments;
    while (chain.back()->hasOneUse()) {
      auto* next = dyn_cast<CallInst>(chain.back()->user_back());
      const Function* called = next ? callee(*next) : nullptr;
      if (!called || (called != append_string && called != append_words)) break;
      if (called == append_string) {
        arguments.push_back(next->getArgOperand(1));
      } else if (const auto* count = dyn_cast<ConstantInt>(next->getArgOperand(1))) {
        arguments.append(next->arg_begin() + 2, next->arg_begin() + 2 + count->getLimitedValue(next->arg_size() - 2));
      }
      chain.push_back(next);
    }
    // A program that calls these functions itself hears that they are not defined.
    if (arguments.empty() || !all_of(chain.back()->users(), IsaPred<TruncInst>)) continue;
    IRBuilder<> builder(chain.back());
    const FunctionCallee printf =
        module.getOrInsertFunction("printf", FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), true));
    replace(*chain.pop_back_val(), builder.CreateSExt(builder.CreateCall(printf, arguments), builder.getInt64Ty()));
    for (CallInst* call : reverse(chain)) call->eraseFromParent();
  }
}

void pack_printf_arguments(Module& module) {
  for (CallInst* call : calls_to(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    SmallVector<Value*> values;
    for (Value* value : drop_begin(call->args())) {
      Type* type = value->getType();
      if (type->isFloatingPointTy()) {
        value = builder.CreateFPExt(value, builder.getDoubleTy());
      } else if (type->isIntegerTy()) {
        value = builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
      } else if (!type->isPointerTy()) {
        report_error(*call, "an argument of printf must be a number or a pointer");
      }
      values.push_back(value);
    }
    auto* record = StructType::get(module.getContext(), map_to_vector(values, [](Value* v) { return v->getType(); }));
    BasicBlock& entry = call->getFunction()->getEntryBlock();
    AllocaInst* buffer = IRBuilder<>(&entry, entry.begin()).CreateAlloca(record);
    buffer->setAlignment(Align(8));
    for (auto [index, value] : enumerate(values))
      builder.CreateStore(value, builder.CreateStructGEP(record, buffer, index));
    replace(*call, call_primitive(builder, Primitive::print,
                                  {call->getArgOperand(0), buffer, builder.getInt32(values.size())}));
  }
}

}  // namespace rukh::compiler
