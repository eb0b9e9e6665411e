#include "compiler/support/bitcode.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

std::unique_ptr<Module> open_library(Module& user, const Target& target, StringRef name) {
  const std::string path = target.bitcode_folder + "/" + name.str() + ".bc";
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, problem, user.getContext());
  if (!library) reportFatalUsageError(Twine(path) + ": " + problem.getMessage() + "; reinstall Rukh");
  library->setTargetTriple(user.getTargetTriple());
  library->setDataLayout(user.getDataLayout());
  return library;
}

void link_library(Module& user, std::unique_ptr<Module> library) {
  // The library's flags (the size of wchar_t, the relocation model) say nothing about its code, and may clash.
  cantFail(library->materializeMetadata());
  if (NamedMDNode* flags = library->getModuleFlagsMetadata()) flags->eraseFromParent();

  Linker::linkModules(user, std::move(library), Linker::LinkOnlyNeeded, [](Module& linked, const StringSet<>& added) {
    for (const auto& entry : added) {
      GlobalValue* value = linked.getNamedValue(entry.getKey());
      if (!value || value->isDeclaration()) continue;
      value->setLinkage(GlobalValue::InternalLinkage);
      if (auto* object = dyn_cast<GlobalObject>(value)) object->setComdat(nullptr);
    }
  });
  describe_primitives(user);
}

}  // namespace rukh::compiler
