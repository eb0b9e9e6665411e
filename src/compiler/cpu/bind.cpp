// The passes that tie device code to the memory and the strand that it runs with.
//
// load_arguments makes a kernel read its arguments from the launch's buffer, which also drops their `noalias`: that
// held within one thread, and threads are about to be merged.
//
// lay_out_shared_variables gives each __shared__ variable an offset in the block's shared memory, and
// place_shared_variables later turns it into that.
//
// bind_strand gives every function the strand as its first parameter, and hands that to the scheduler's version of
// each primitive:
//
//   define i32 @f() {                      define i32 @f(ptr %strand) {
//     %x = call i32 @__rukh_thread_x()  =>   %x = call i32 @__rukh_cpu_thread_x(ptr %strand)

#include <llvm/IR/ReplaceConstant.h>

#include "abi/checks.hpp"
#include "compiler/cpu/cpu.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

FunctionType* with_strand(FunctionType* type) {
  SmallVector<Type*> parameters{PointerType::getUnqual(type->getContext())};
  append_range(parameters, type->params());
  return FunctionType::get(type->getReturnType(), parameters, false);
}

/// Keeps what the calling convention needs. What was inferred about memory no longer holds, since the scheduler runs
/// other threads inside these calls.
AttributeList with_strand(AttributeList attributes, unsigned count, LLVMContext& context) {
  SmallVector<AttributeSet> parameters(1);
  for (unsigned i = 0; i < count; ++i) {
    AttributeSet kept = attributes.getParamAttrs(i);
    for (Attribute::AttrKind kind : {Attribute::NoAlias, Attribute::StructRet, Attribute::ByRef}) {
      kept = kept.removeAttribute(context, kind);
    }
    parameters.push_back(kept);
  }
  AttributeSet function = attributes.getFnAttrs();
  for (Attribute::AttrKind kind :
       {Attribute::AllocSize, Attribute::Memory, Attribute::Convergent, Attribute::NoSync, Attribute::Speculatable}) {
    function = function.removeAttribute(context, kind);
  }
  return AttributeList::get(context, function, attributes.getRetAttrs(), parameters);
}

Function* bind(Function& old) {
  FunctionType* type = with_strand(old.getFunctionType());
  if (old.isDeclaration()) {
    const std::string name = ("__rukh_cpu_" + name_of(primitive_of(&old))).str();
    return Function::Create(type, GlobalValue::ExternalLinkage, name, old.getParent());
  }
  const AttributeList attributes = with_strand(old.getAttributes(), old.arg_size(), old.getContext());
  Function* function = move_body(old, type);
  function->setAttributes(attributes);
  function->getArg(0)->setName("strand");
  for (auto [from, to] : zip(old.args(), drop_begin(function->args()))) from.replaceAllUsesWith(&to);
  return function;
}

/// Asks for each property of the strand once, at the start, where no store can be suspected of changing it.
void hoist_properties(Function& function) {
  SmallDenseMap<Function*, CallInst*> first;
  for (CallInst* call : all<CallInst>(function)) {
    if (!is_pure(primitive_of(*call)) || !call->arg_empty()) continue;
    CallInst*& hoisted = first[call->getCalledFunction()];
    if (!hoisted) hoisted = at_start(function).CreateCall(call->getCalledFunction());
    replace(*call, hoisted);
  }
}

}  // namespace

void load_arguments(Module& module) {
  for (Function* old : kernels(module)) {
    const std::vector<image::Argument> layout = lay_out_arguments(*old);
    const AttributeSet attributes = old->getAttributes().getFnAttrs();
    Function* kernel = move_body(*old, FunctionType::get(Type::getVoidTy(module.getContext()), false));
    kernel->setAttributes(AttributeList::get(module.getContext(), attributes, {}, {}));
    IRBuilder<> builder = at_start(*kernel);
    Value* buffer = call_primitive(builder, Primitive::arguments);
    for (auto [argument, place] : zip(old->args(), layout)) {
      Value* value = builder.CreateInBoundsPtrAdd(buffer, builder.getInt64(place.offset));
      if (!argument.hasByRefAttr()) value = builder.CreateLoad(argument.getType(), value);
      argument.replaceAllUsesWith(value);
    }
    old->eraseFromParent();
    for (LoadInst* load : all<LoadInst>(*kernel)) {
      if (load->getPointerOperand()->stripInBoundsOffsets() != buffer) continue;
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
    }
  }
}

void lay_out_shared_variables(Module& module, const Target& target, SharedLayout& offsets) {
  // A vector that straddles two cache lines takes twice as long to load or store.
  constexpr uint64_t kLine = 64;
  for (GlobalVariable& variable : module.globals()) {
    if (!target.check && is_shared(variable) && (size_of(variable) == 0 || size_of(variable) >= 4 * kLine))
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(kLine)));
  }
  offsets = lay_out_shared_memory(kernels(module), target.check ? image::kRedZoneBytes : 0);
}

void place_shared_variables(Module& module, const SharedLayout& offsets) {
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(make_first_range(offsets)));
  for (auto [variable, offset] : offsets) {
    readdress(*variable, [&](IRBuilderBase& builder) {
      return builder.CreatePtrAdd(call_primitive(builder, Primitive::shared_memory), builder.getInt64(offset));
    });
    if (!variable->use_empty())
      module.getContext().emitError("an initialiser holds the address of '" + source_name(*variable) +
                                    "', which is __shared__");
  }
}

void bind_strand(Module& module) {
  SmallVector<std::pair<Function*, Function*>> bound;
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (!function->isDeclaration()) hoist_properties(*function);
  }
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (!function->isDeclaration() || primitive_of(function) != Primitive::none)
      bound.emplace_back(function, bind(*function));
  }
  for (auto [old, function] : bound) {
    for (CallInst* call : calls_to(old)) {
      SmallVector<Value*> arguments{call->getFunction()->getArg(0)};
      append_range(arguments, call->args());
      CallInst* replacement = IRBuilder<>(call).CreateCall(function, arguments);
      replacement->setCallingConv(call->getCallingConv());
      replacement->setAttributes(with_strand(call->getAttributes(), call->arg_size(), module.getContext()));
      replace(*call, replacement);
    }
    old->eraseFromParent();
  }
}

}  // namespace rukh::compiler
