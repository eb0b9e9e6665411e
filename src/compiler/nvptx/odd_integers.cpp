// widen_odd_integers: makes functions take and return an integer of 65 to 127 bits as one of 128.
//
//   define i100 @f(i100 %x)    =>    define i128 @f(i128 %wide) { %x = trunc i128 %wide to i100
//
// LLVM passes 128 bits as an array of bytes, but fewer as a .b128, which PTX 8.0 lacks. This follows the optimiser,
// which changes signatures too.

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

Type* passed_type(Type* type) {
  const bool odd = type->isIntegerTy() && type->getIntegerBitWidth() > 64 && type->getIntegerBitWidth() < 128;
  return odd ? Type::getInt128Ty(type->getContext()) : type;
}

Value* pass_as(IRBuilderBase& builder, Value* value, Type* type) {
  return value->getType() == type ? value : builder.CreateZExtOrTrunc(value, type);
}

/// Such as a range, which has the width of its integer.
AttributeList without_promises_on_widened(const Function& old) {
  AttributeList attributes = old.getAttributes();
  if (passed_type(old.getReturnType()) != old.getReturnType())
    attributes = attributes.removeAttributesAtIndex(old.getContext(), AttributeList::ReturnIndex);
  for (const Argument& argument : old.args()) {
    if (passed_type(argument.getType()) != argument.getType())
      attributes = attributes.removeParamAttributes(old.getContext(), argument.getArgNo());
  }
  return attributes;
}

void widen_signature(Function& old, FunctionType* type) {
  const AttributeList attributes = without_promises_on_widened(old);
  Function* function = move_body(old, type);
  function->setAttributes(attributes);
  IRBuilder<> builder = at_start(*function);
  for (auto [from, to] : zip(old.args(), function->args()))
    from.replaceAllUsesWith(pass_as(builder, &to, from.getType()));
  for (ReturnInst* exit : all<ReturnInst>(*function)) {
    builder.SetInsertPoint(exit);
    for (Use& result : exit->operands()) result = pass_as(builder, result, type->getReturnType());
  }
  for (CallInst* call : calls_to(&old)) {
    builder.SetInsertPoint(call);
    const auto arguments = map_to_vector(
        call->args(), [&](Value* value) { return pass_as(builder, value, passed_type(value->getType())); });
    CallInst* wide = builder.CreateCall(function, arguments);
    wide->setCallingConv(call->getCallingConv());
    wide->setAttributes(attributes.removeFnAttributes(old.getContext()));
    replace(*call, pass_as(builder, wide, call->getType()));
  }
  old.eraseFromParent();
}

}  // namespace

void widen_odd_integers(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    const auto parameters = map_to_vector(function.getFunctionType()->params(), passed_type);
    auto* type = FunctionType::get(passed_type(function.getReturnType()), parameters, function.isVarArg());
    if (!function.isDeclaration() && type != function.getFunctionType()) widen_signature(function, type);
  }
}

}  // namespace rukh::compiler
