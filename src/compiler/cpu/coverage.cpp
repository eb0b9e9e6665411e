#include "compiler/cpu/coverage.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

bool is_record(const GlobalValue* value) {
  const StringRef name = value->getName();
  return name.starts_with(getInstrProfNameVarPrefix()) || name.starts_with("__covrec_") ||
         name == getCoverageMappingVarName() || name == getCoverageUnusedNamesVarName();
}

/// A function with nothing but the increment, from which LLVM makes the counters and their description.
void add_sample(Module& records, const InstrProfIncrementInst& increment, StringRef name, ValueToValueMapTy& values) {
  IRBuilder<> builder(records.getContext());
  Function* sample =
      Function::Create(FunctionType::get(builder.getVoidTy(), false), GlobalValue::InternalLinkage, name, records);
  builder.SetInsertPoint(BasicBlock::Create(records.getContext(), "", sample));
  builder.CreateIntrinsic(Intrinsic::instrprof_increment,
                          {MapValue(increment.getArgOperand(0), values), increment.getHash(),
                           increment.getNumCounters(), builder.getInt32(0)});
  builder.CreateRetVoid();
}

}  // namespace

std::unique_ptr<Module> detach_coverage(Module& module) {
  if (none_of(make_pointer_range(module.globals()), is_record)) return nullptr;
  ValueToValueMapTy values;
  std::unique_ptr<Module> records = CloneModule(module, values, is_record);

  DenseMap<GlobalVariable*, GlobalVariable*> counters;
  for (InstrProfIncrementInst* increment : all<InstrProfIncrementInst>(module)) {
    IRBuilder<> builder(increment);
    GlobalVariable*& array = counters[increment->getName()];
    if (!array) {
      Type* type = ArrayType::get(builder.getInt64Ty(), increment->getNumCounters()->getZExtValue());
      array = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, Constant::getNullValue(type),
                                 "__rukh_counters_" + Twine(counters.size()));
      array->setAlignment(Align(8));
      array->addAttribute(kProcessWideAttribute);
      add_sample(*records, *increment, array->getName(), values);
    }
    Value* counter = builder.CreateGEP(builder.getInt64Ty(), array, increment->getIndex());
    builder.CreateAtomicRMW(AtomicRMWInst::Add, counter, increment->getStep(), Align(8), AtomicOrdering::Monotonic);
    increment->eraseFromParent();
  }
  if (const auto others = all<InstrProfInstBase>(module); !others.empty()) {
    report_error(*others.front(), "device code can be covered with plain counters only, and not with -fcoverage-mcdc");
  }
  for (GlobalVariable& variable : module.globals()) {
    if (is_record(&variable)) variable.setLinkage(GlobalValue::InternalLinkage);
  }
  return records;
}

void attach_coverage(Module& module, std::unique_ptr<Module> records, const CodeGenerator& generator) {
  for (GlobalObject& object : make_early_inc_range(records->global_objects())) {
    if (object.isDeclaration() && object.use_empty()) object.eraseFromParent();
  }
  for (NamedMDNode& node : make_early_inc_range(records->named_metadata())) records->eraseNamedMetadata(&node);
  flatten_address_spaces(*records);
  generator.adopt(*records);
  for (GlobalVariable* variable : SmallVector<GlobalVariable*>(make_pointer_range(records->globals()))) {
    variable->setVisibility(GlobalValue::DefaultVisibility);
    variable->setLinkage(GlobalValue::PrivateLinkage);
    if (variable->hasSection()) appendToUsed(*records, variable);
  }
  generator.run_llvm_passes(*records, "instrprof");

  SmallVector<std::string> names;
  for (StoreInst* store : all<StoreInst>(*records)) {
    auto* counters = cast<GlobalVariable>(getUnderlyingObject(store->getPointerOperand()));
    names.push_back(store->getFunction()->getName().str());
    store->getFunction()->eraseFromParent();
    GlobalAlias::create(GlobalValue::ExternalLinkage, names.back() + ".real", counters);
  }
  Linker::linkModules(module, std::move(records));
  for (const std::string& name : names) {
    GlobalAlias* real = module.getNamedAlias(name + ".real");
    if (GlobalVariable* stand_in = module.getNamedGlobal(name)) stand_in->replaceAllUsesWith(real->getAliasee());
    real->eraseFromParent();
  }
}

}  // namespace rukh::compiler
