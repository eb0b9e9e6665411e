// keep_what_kernels_need: makes the module a closed world.
//
// Clang gives device symbols the names that the host pass gives their twins, and keeps every __device__ function in
// case another file calls it. None can by now, so all but the kernels and the variables that the host registers become
// internal, and what is then dead is dropped before it can cause an error. Variadic functions become ordinary ones.
// A program may declare an intrinsic itself, by an asm label, so their names and types are checked here.

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

bool host_can_name(const GlobalObject& object) {
  if (const auto* function = dyn_cast<Function>(&object)) {
    return function->getCallingConv() == CallingConv::AMDGPU_KERNEL;
  }
  const auto& variable = cast<GlobalVariable>(object);
  if (variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS || variable.getName().starts_with("__hip_cuid_"))
    return false;
  // Vtables and their kin have no address that matters.
  return variable.isExternallyInitialized() || (!variable.hasLocalLinkage() && !variable.hasGlobalUnnamedAddr());
}

/// LLVM splits each into a function that takes a list, and a variadic wrapper that only a pointer still needs.
void expand_variadic_functions(Module& module) {
  if (all<VAStartInst>(module).empty()) return;
  const DenseSet<StoreInst*> own(from_range, all<StoreInst>(module));
  ModuleAnalysisManager unused;
  ExpandVariadicsPass(ExpandVariadicsMode::Optimize).run(module, unused);
  // It packs the arguments at multiples of 4 bytes, but stores each as if it had its type's alignment.
  for (StoreInst* store : all<StoreInst>(module)) {
    if (!own.contains(store)) store->setAlignment(std::min(store->getAlign(), Align(4)));
  }
  run_llvm_passes(module, "globaldce");
  for (const VAStartInst* start : all<VAStartInst>(module)) {
    report_error(*start->getFunction(), "a variadic function cannot be called through a pointer in device code");
  }
}

void check_intrinsics(Module& module) {
  for (Function& function : module) {
    if (!function.isIntrinsic()) continue;
    SmallVector<Type*> overloads;
    const bool known = function.getIntrinsicID() != Intrinsic::not_intrinsic;
    const bool fits = known && Intrinsic::getIntrinsicSignature(&function, overloads);
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (!call || (fits && call->getCalledFunction() == &function)) continue;
      report_error(*call, "the intrinsic '" + function.getName() +
                              (known ? "' is declared with the wrong type" : "' does not exist"));
      replace(*call, call->getType()->isVoidTy() ? nullptr : PoisonValue::get(call->getType()));
    }
  }
}

}  // namespace

void keep_what_kernels_need(Module& module) {
  removeFromUsedLists(module, [](Constant*) { return true; });
  for (StringRef list : {"llvm.global_ctors", "llvm.global_dtors"}) {
    if (module.getNamedGlobal(list)) {
      module.getContext().emitError("device variables with constructors or destructors are not supported");
    }
  }
  if (!module.getModuleInlineAsm().empty()) module.setModuleInlineAsm("");  // the host's, from its headers
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setVisibility(GlobalValue::DefaultVisibility);
    if (object.isDeclaration() || object.getName().starts_with("llvm.")) continue;
    object.setSection("");
    object.setLinkage(host_can_name(object) ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  }
  run_llvm_passes(module, "globaldce");
  check_intrinsics(module);
  expand_variadic_functions(module);
}

}  // namespace rukh::compiler
