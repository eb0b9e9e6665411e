// Run by the build: joins AMD's bitcode and devicelib/ into a lowered library that hipcc links from.
//
// usage: make-device-library OUTPUT BASE INPUT...
//
// BASE is the library that is linked after this one, or OUTPUT again if there is none.

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/primitives.hpp"

using namespace rukh::compiler;

int main(int count, char** words) {
  if (count < 4) reportFatalUsageError("usage: make-device-library OUTPUT BASE INPUT...");
  LLVMContext context;
  Module library("device", context);
  const auto read = [&](StringRef path) {
    SMDiagnostic problem;
    std::unique_ptr<Module> module = parseIRFile(path, problem, context);
    if (!module) reportFatalUsageError(path + ": " + problem.getMessage());
    return module;
  };
  for (const char* path : ArrayRef(words + 3, words + count)) {
    std::unique_ptr<Module> part = read(path);
    for (NamedMDNode& node : make_early_inc_range(part->named_metadata())) node.eraseFromParent();
    for (GlobalObject& object : part->global_objects()) {
      object.setVisibility(GlobalValue::DefaultVisibility);
      object.setComdat(nullptr);
      if (object.hasLinkOnceLinkage()) object.setLinkage(GlobalValue::WeakODRLinkage);  // kept, unless we define it too
    }
    flatten_address_spaces(*part);
    if (Linker::linkModules(library, std::move(part))) return 1;
  }
  lower_builtins_in_library(library, StringRef(words[2]) == words[1] ? library : *read(words[2]));
  describe_primitives(library);
  // Folds ocml's options away. Inlining is left to the users' code, after the replaceable functions are chosen.
  run_llvm_passes(library, "function(instcombine<no-verify-fixpoint>,simplifycfg),globaldce");
  if (verifyModule(library, &errs())) return 1;

  const ExitOnError check("make-device-library: ");
  check(writeToOutput(words[1], [&](raw_ostream& stream) {
    WriteBitcodeToFile(library, stream);
    return Error::success();
  }));
}
