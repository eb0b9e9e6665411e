// Tells the runtime of the memory that it does not allocate itself, and puts a red zone after each piece.
//
// declare_objects does so for local and __shared__ variables, and sends malloc and free to the checker:
//
//   %a = alloca [4 x i32]     =>     %a = alloca [272 x i8]
//                                    declare(thread, site, %a, 16)
//
// share_variables and join_bodies do it for the variables of the image.

#include <llvm/Linker/Linker.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"
#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

void declare_local(AllocaInst& variable, Sites& sites) {
  Constant* site = sites.of(Declaration::of(variable));
  IRBuilder<> builder(&variable);
  Value* count = builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty());
  Value* bytes = builder.CreateMul(
      count, builder.getInt64(variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType())));
  variable.setAllocatedType(builder.getInt8Ty());
  variable.setOperand(0, builder.CreateAdd(bytes, builder.getInt64(image::kRedZoneBytes)));

  SmallVector<Instruction*> starts = lifetime_starts(variable);
  if (starts.empty()) starts.push_back(&variable);
  for (Instruction* start : starts) {
    while (variable.isStaticAlloca() && isa<AllocaInst>(start->getNextNode()) &&
           cast<AllocaInst>(start->getNextNode())->isStaticAlloca()) {
      start = start->getNextNode();
    }
    builder.SetInsertPoint(start->getNextNode());
    tell(builder, &Hooks::declare, {site, &variable, bytes});
  }
}

void declare_shared(Function& kernel, Sites& sites) {
  const VariableSet variables = shared_variables_of(kernel);
  if (variables.empty()) return;
  IRBuilder<> builder = at_start_of_block(kernel);
  for (GlobalVariable* variable : variables) {
    Value* bytes = builder.getInt64(size_of(*variable));
    if (size_of(*variable) == 0) bytes = call_primitive(builder, Primitive::dynamic_shared_bytes);
    tell(builder, &Hooks::declare, {sites.of(Declaration::of(*variable)), variable, bytes});
  }
}

void add_red_zone(GlobalVariable& old) {
  Constant* zone = Constant::getNullValue(ArrayType::get(Type::getInt8Ty(old.getContext()), image::kRedZoneBytes));
  Constant* value = ConstantStruct::getAnon({old.getInitializer(), zone});
  auto* variable = new GlobalVariable(*old.getParent(), value->getType(), old.isConstant(), old.getLinkage(), value);
  variable->copyAttributesFrom(&old);
  variable->copyMetadata(&old, 0);
  variable->setAlignment(std::max(Align(4), old.getDataLayout().getPreferredAlign(&old)));
  variable->takeName(&old);
  old.replaceAllUsesWith(variable);
  old.eraseFromParent();
}

void define_choice(Function& everything, Function& addresses, const std::string& name) {
  Function* entry =
      Function::Create(everything.getFunctionType(), GlobalValue::ExternalLinkage, name, everything.getParent());
  entry->setDoesNotThrow();
  entry->setUWTableKind(UWTableKind::Default);
  IRBuilder<> builder(BasicBlock::Create(entry->getContext(), "", entry));
  const auto field = [&](Type* type, Value* record, size_t offset) {
    return builder.CreateLoad(type, builder.CreatePtrAdd(record, builder.getInt64(offset)));
  };
  Value* checks = field(builder.getPtrTy(), entry->getArg(2), offsetof(image::Context, checks));
  Value* wanted = field(builder.getInt64Ty(), checks, offsetof(Hooks, everything));
  builder.CreateCall(entry->getFunctionType(),
                     builder.CreateSelect(builder.CreateIsNull(wanted), &addresses, &everything),
                     SmallVector<Value*>(make_pointer_range(entry->args())));
  builder.CreateRetVoid();
}

}  // namespace

void declare_objects(Module& module) {
  Sites sites(module);
  for (Function& function : module) {
    if (!is_checked(function)) continue;
    for (AllocaInst* variable : all<AllocaInst>(function)) declare_local(*variable, sites);
    if (is_kernel(function)) declare_shared(function, sites);
  }
  for (CallInst* call : calls_to(module, Primitive::allocate)) {
    IRBuilder<> builder(call);
    Value* memory = tell(builder, &Hooks::allocate, {sites.at(*call), call->getArgOperand(0)});
    replace(*call, builder.CreateIntToPtr(memory, call->getType()));
  }
  for (CallInst* call : calls_to(module, Primitive::release)) {
    IRBuilder<> builder(call);
    call_primitive(builder, Primitive::wave_sync);  // the other lanes may be using the memory
    tell(builder, &Hooks::release, {sites.at(*call), call->getArgOperand(0)});
    call->eraseFromParent();
  }
}

void share_variables(Module& module, Interface& interface) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || !variable.hasLocalLinkage() || is_shared(variable)) continue;
    variable.setName("rukh." + variable.getName());
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    interface.variables.push_back(
        {variable.getName().str(), "", size_of(variable), variable.isConstant() ? image::kReadOnly : 0});
  }
}

void join_bodies(Module& everything, std::unique_ptr<Module> addresses, Interface& interface) {
  for (KernelInfo& kernel : interface.kernels) kernel.flags |= image::kChecked;
  for (GlobalObject& object : addresses->global_objects()) {
    if (!object.isDeclaration()) object.setLinkage(GlobalValue::InternalLinkage);
  }
  for (const VariableInfo& info : interface.variables) {
    GlobalVariable* variable = addresses->getNamedGlobal(info.name);
    variable->setInitializer(nullptr);
    variable->clearMetadata();
    variable->setLinkage(GlobalValue::ExternalLinkage);
  }
  SmallVector<std::string> entries;
  for (const KernelInfo& kernel : interface.kernels)
    copy_if(kernel.run, std::back_inserter(entries), std::not_fn(&std::string::empty));
  for (const std::string& name : entries) {
    everything.getFunction(name)->setName(name + ".everything");
    addresses->getFunction(name)->setLinkage(GlobalValue::ExternalLinkage);
    addresses->getFunction(name)->setName(name + ".addresses");
  }
  Linker::linkModules(everything, std::move(addresses));
  for (const std::string& name : entries) {
    define_choice(*everything.getFunction(name + ".everything"), *everything.getFunction(name + ".addresses"), name);
  }
  for (const VariableInfo& info : interface.variables) add_red_zone(*everything.getNamedGlobal(info.name));
}

}  // namespace rukh::compiler
