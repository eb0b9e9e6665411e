// Runs LLVM's own passes and code generators.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>

namespace llvm {
class Function;
class Loop;
class LoopInfo;
class Module;
class ScalarEvolution;
class TargetMachine;
}  // namespace llvm

namespace rukh::compiler {

class CodeGenerator {
 public:
  CodeGenerator(llvm::StringRef triple, llvm::StringRef processor, llvm::StringRef features, unsigned opt_level);
  ~CodeGenerator();

  /// Gives `module` this generator's triple and data layout.
  void adopt(llvm::Module& module) const;

  void run_llvm_passes(llvm::Module& module, llvm::StringRef pipeline) const;
  void run_llvm_passes(llvm::Function& function, llvm::StringRef pipeline) const;

  /// An object file, or assembly text.
  std::string emit(llvm::Module& module, bool assembly) const;

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

/// Sees each loop just before a standard pipeline would unroll it, and may change its hints.
using LoopVisitor = llvm::function_ref<void(llvm::Loop&, llvm::LoopInfo&, llvm::ScalarEvolution&)>;

/// Runs a pipeline, in `opt`'s syntax, for an abstract GPU: one where branches diverge and calls are dear.
void run_llvm_passes(llvm::Module& module, llvm::StringRef pipeline, LoopVisitor before_unrolling = {});
void run_llvm_passes(llvm::Function& function, llvm::StringRef pipeline);

/// Makes LLVM skip its straight-line vectoriser and strength reduction, which take quadratic time, for each function
/// that is long by then.
void spare_long_functions(llvm::Module& module);

}  // namespace rukh::compiler
