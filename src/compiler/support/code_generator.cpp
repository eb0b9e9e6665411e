#include "compiler/support/code_generator.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace rukh::compiler {
namespace {

using namespace llvm;

class AbstractGpu final : public TargetTransformInfoImplCRTPBase<AbstractGpu> {
 public:
  explicit AbstractGpu(const DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  bool hasBranchDivergence(const Function*) const override { return true; }
  unsigned getInliningThresholdMultiplier() const override { return 11; }
  TTI::PopcntSupportKind getPopcntSupport(unsigned) const override { return TTI::PSK_FastHardware; }
  // A table look-up is a gather.
  bool shouldBuildLookupTables() const override { return false; }
  void getPeelingPreferences(Loop*, ScalarEvolution&, TTI::PeelingPreferences& peeling) const override {
    peeling.AllowPeeling = false;
  }
};

/// Device code has no C library: no call may be taken for one of its functions, or turned into one.
TargetLibraryInfoImpl no_library(const Triple& triple) {
  TargetLibraryInfoImpl library(triple);
  library.disableAllFunctions();
  return library;
}

constexpr StringLiteral kSparedAttribute = "rukh-spared";

/// See spare_long_functions.
bool is_spared(const Function* function) {
  constexpr unsigned kMostInstructions = 2500;
  return function && function->hasFnAttribute(kSparedAttribute) && function->getInstructionCount() > kMostInstructions;
}

struct VisitLoops : PassInfoMixin<VisitLoops> {
  PreservedAnalyses run(Loop& loop, LoopAnalysisManager&, LoopStandardAnalysisResults& results, LPMUpdater&) const {
    visit(loop, results.LI, results.SE);
    return PreservedAnalyses::all();
  }

  LoopVisitor visit;
};

template <class Unit>
void run(Unit& unit, const Triple& triple, StringRef pipeline, TargetMachine* machine,
         LoopVisitor before_unrolling = {}) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  PassInstrumentationCallbacks callbacks;
  TimeProfilingPassesHandler timer;
  timer.registerCallbacks(callbacks);
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass, const Any& function) {
    return pass != "SLPVectorizerPass" || !is_spared(any_cast<const Function*>(function));
  });
  PassBuilder builder(machine, tuning, std::nullopt, &callbacks);
  builder.registerLateLoopOptimizationsEPCallback([&](LoopPassManager& passes, OptimizationLevel) {
    if (before_unrolling) passes.addPass(VisitLoops{{}, before_unrolling});
  });

  functions.registerPass([&] { return TargetLibraryAnalysis(no_library(triple)); });
  if (!machine) {
    functions.registerPass([] {
      return TargetIRAnalysis([](const Function& function) {
        return TargetTransformInfo(std::make_unique<AbstractGpu>(function.getDataLayout()));
      });
    });
  }
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  PassManager<Unit> passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline)) reportFatalInternalError(std::move(error));
  if constexpr (std::is_same_v<Unit, Module>) {
    passes.run(unit, modules);
  } else {
    passes.run(unit, functions);
  }
}

/// Two steps take quadratic time. On a function below this many blocks, CodeGenPrepare starts again after each change.
/// And the scheduler compares each access with this many before it.
void bound_code_generation_time() {
  static_cast<cl::opt<unsigned>*>(cl::getRegisteredOptions().lookup("cgpp-huge-func"))->setValue(200);
  static_cast<cl::opt<unsigned>*>(cl::getRegisteredOptions().lookup("dag-maps-huge-region"))->setValue(64);
}

/// Spares them in the code generator.
class QuadraticPassGate final : public OptPassGate {
 public:
  explicit QuadraticPassGate(Module& module) : module_(module), usual_(module.getContext().getOptPassGate()) {
    module_.getContext().setOptPassGate(*this);
  }
  ~QuadraticPassGate() override { module_.getContext().setOptPassGate(usual_); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef unit) const override {
    if (pass != "slsr" || !unit.consume_front("function (")) return true;
    return !is_spared(module_.getFunction(unit.drop_back()));
  }

 private:
  Module& module_;
  OptPassGate& usual_;
};

void register_targets() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

}  // namespace

CodeGenerator::CodeGenerator(StringRef triple_name, StringRef processor, StringRef features, unsigned opt_level) {
  static std::once_flag once;
  std::call_once(once, [] {
    register_targets();
    bound_code_generation_time();
  });
  const Triple triple(triple_name);
  std::string problem;
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) reportFatalInternalError(StringRef(problem));
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;  // lowering has already chosen what to fuse
  machine_.reset(target->createTargetMachine(triple, processor, features, options, Reloc::PIC_, std::nullopt,
                                             *CodeGenOpt::getLevel(static_cast<int>(opt_level))));
}

CodeGenerator::~CodeGenerator() = default;

void CodeGenerator::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
}

void CodeGenerator::run_llvm_passes(Module& module, StringRef pipeline) const {
  run(module, module.getTargetTriple(), pipeline, machine_.get());
}

void CodeGenerator::run_llvm_passes(Function& function, StringRef pipeline) const {
  run(function, function.getParent()->getTargetTriple(), pipeline, machine_.get());
}

std::string CodeGenerator::emit(Module& module, bool assembly) const {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(no_library(module.getTargetTriple())));
  passes.add(createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
  machine_->addPassesToEmitFile(passes, stream, nullptr,
                                assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
  const QuadraticPassGate gate(module);
  passes.run(module);
  return std::string(bytes);
}

void spare_long_functions(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr(kSparedAttribute);
  }
}

void run_llvm_passes(Module& module, StringRef pipeline, LoopVisitor before_unrolling) {
  run(module, module.getTargetTriple(), pipeline, nullptr, before_unrolling);
}

void run_llvm_passes(Function& function, StringRef pipeline) {
  run(function, function.getParent()->getTargetTriple(), pipeline, nullptr);
}

}  // namespace rukh::compiler
