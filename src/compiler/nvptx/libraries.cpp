// The bitcode libraries of this back end.
//
// link_ptx_primitives defines the primitives, and swaps in the hardware's own versions of some functions of the device
// library. link_ptx_math does so for further math functions, which Rukh's own libraries go without, so that their
// results stay the same. link_host_services comes last, so that no analysis sees the loops in which a thread waits for
// the host.

#include "abi/channel.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/bitcode.hpp"

namespace rukh::compiler {
namespace {

void link_for_ptx(Module& module, std::unique_ptr<Module> library) {
  link_library(module, std::move(library));
  spread_subnormal_mode(module);
  for (Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    function.removeFnAttr("no-builtins");
  }
}

}  // namespace

void link_ptx_primitives(Module& module, const Target& target) {
  std::unique_ptr<Module> library = open_library(module, target, "nvptx");
  if (folds(target)) {  // fold_waves defines these
    for (const StringRef name : {"lane", "thread_index", "wave_sync", "ballot", "shuffle"})
      library->getFunction(("__rukh_" + name).str())->deleteBody();
  }
  for (const Function& native : *library) {
    Function* portable = module.getFunction(native.getName());
    if (portable && !native.isDeclaration()) portable->deleteBody();
  }
  link_for_ptx(module, std::move(library));
}

void link_ptx_math(Module& module, const Target& target) {
  std::unique_ptr<Module> library = open_library(module, target, "nvptx_math");
  SmallVector<Function*> replaced;
  for (Function* portable : SmallVector<Function*>(make_pointer_range(module))) {
    if (portable->isDeclaration() || !portable->hasLocalLinkage()) continue;
    const Function* exact = library->getFunction(("rukh.ptx." + portable->getName()).str());
    const Function* rough = library->getFunction(("rukh.ptx.afn." + portable->getName()).str());
    if (!exact && !rough) continue;
    for (CallInst* call : calls_to(portable)) {
      if (const Function* own = rough && call->hasApproxFunc() ? rough : exact)
        call->setCalledFunction(module.getOrInsertFunction(own->getName(), own->getFunctionType()));
    }
    // The new function may leave unusual arguments to the old.
    replaced.emplace_back(portable)->setLinkage(GlobalValue::ExternalLinkage);
  }
  link_for_ptx(module, std::move(library));
  for (Function* portable : replaced) portable->setLinkage(GlobalValue::InternalLinkage);
}

void link_host_services(Module& module, const Target& target) {
  link_for_ptx(module, open_library(module, target, "nvptx_host"));
  if (module.getNamedGlobal(RUKH_PTX_CHANNEL)) pointer_from_runtime(module, RUKH_PTX_CHANNEL);
}

}  // namespace rukh::compiler
