#include "compiler/driver/relocatable.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace rukh::compiler {
namespace {

// The record: the architecture, then the numbers below. It may grow at its end.
constexpr StringLiteral kRecord = "rukh.target";
enum Field : unsigned { kArchitecture, kWaveSize, kOptLevel, kIsas, kNvidia, kScalar, kCheck, kHeldToAmd };

/// A module from another compiler has no record, and gets the flags of the link.
Target recorded_target(const Module& module, Target target) {
  const NamedMDNode* records = module.getNamedMetadata(kRecord);
  if (!records || records->getNumOperands() == 0 || records->getOperand(0)->getNumOperands() <= kCheck) {
    return target;
  }
  const MDNode& record = *records->getOperand(0);
  const auto number = [&](Field field) {
    return static_cast<unsigned>(mdconst::extract<ConstantInt>(record.getOperand(field))->getZExtValue());
  };
  const StringRef id = cast<MDString>(record.getOperand(kArchitecture))->getString();
  if (const amd::Gpu* gpu = amd::find_gpu(id)) target.architecture = gpu->name;
  target.suffixes = amd::suffixes_of(id);
  target.wave_size = number(kWaveSize);
  target.opt_level = number(kOptLevel);
  target.isas = number(kIsas);
  target.nvidia = number(kNvidia) != 0;
  target.scalar = number(kScalar) != 0;
  target.check = number(kCheck) != 0;
  return target;
}

std::unique_ptr<Module> read_unit(LLVMContext& context, const Unit& unit) {
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(unit.bitcode, context);
  std::string problem;
  if (!module) {
    problem = toString(module.takeError());
  } else if (!(*module)->getTargetTriple().isAMDGCN() || verifyModule(**module)) {
    problem = "it is not HIP's device bitcode";
  } else {
    return std::move(*module);
  }
  context.emitError("cannot link " + unit.bitcode.getBufferIdentifier() + ": " + problem);
  return nullptr;
}

}  // namespace

SmallVector<std::string> unit_hashes(const Module& module) {
  SmallVector<std::string> hashes;
  for (const GlobalVariable& variable : module.globals()) {
    if (StringRef name = variable.getName(); name.consume_front("__hip_cuid_")) hashes.push_back(name.str());
  }
  return hashes;
}

bool is_held_to_amd(const Module& module) {
  const NamedMDNode* records = module.getNamedMetadata(kRecord);
  return !records ||
         all_of(records->operands(), [](const MDNode* record) { return record->getNumOperands() > kHeldToAmd; });
}

std::string write_unit(Module& module, const Target& target) {
  IRBuilder<> builder(module.getContext());
  SmallVector<Metadata*> record{MDString::get(module.getContext(), target.architecture + target.suffixes)};
  for (const unsigned number : {target.wave_size, target.opt_level, target.isas, unsigned{target.nvidia},
                                unsigned{target.scalar}, unsigned{target.check}, 1U}) {
    record.push_back(ConstantAsMetadata::get(builder.getInt32(number)));
  }
  module.getOrInsertNamedMetadata(kRecord)->addOperand(MDNode::get(module.getContext(), record));
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return bitcode;
}

std::unique_ptr<Module> link_units(LLVMContext& context, ArrayRef<Unit> units, Target& target) {
  const Target given = target;
  std::unique_ptr<Module> linked;
  for (const Unit& unit : units) {
    std::unique_ptr<Module> module = read_unit(context, unit);
    if (!module) return nullptr;
    for (GlobalObject& object : module->global_objects()) {
      if (object.isDeclaration() || object.hasLocalLinkage() || object.getName().starts_with("llvm.")) continue;
      // The linker would drop an inline kernel or variable that only the host refers to.
      if (object.hasLinkOnceLinkage()) object.setLinkage(GlobalValue::WeakODRLinkage);
      if (unit.in_archive && object.hasExternalLinkage()) object.setLinkage(GlobalValue::WeakAnyLinkage);
    }
    const Target own = recorded_target(*module, given);
    if (!linked) {
      target = own;
      linked = std::move(module);
      continue;
    }
    if (own.wave_size != target.wave_size) {
      context.emitError(module->getSourceFileName() + " is compiled for waves of " + Twine(own.wave_size) + " and " +
                        linked->getSourceFileName() + " for waves of " + Twine(target.wave_size) +
                        "; give them the same --offload-arch");
      return nullptr;
    }
    target.opt_level = std::min(target.opt_level, own.opt_level);
    target.isas |= own.isas;
    target.nvidia |= own.nvidia;
    target.scalar |= own.scalar;
    target.check |= own.check;
    if (Linker::linkModules(*linked, std::move(module))) return nullptr;
  }
  target.scalar |= given.scalar;
  target.check |= given.check;
  if (target.check && target.isas == 0) target.isas = given.isas;
  if (target.check) target.nvidia = false;
  return linked;
}

std::string take_name_expressions(Module& module) {
  std::string names;
  for (unsigned i = 0; GlobalVariable* address = module.getNamedGlobal("__rukh_name_" + std::to_string(i)); ++i) {
    auto* named = dyn_cast<GlobalObject>(address->getInitializer()->stripPointerCasts());
    if (!named) {
      module.getContext().emitError("name expression " + Twine(i + 1) + " names no kernel and no variable");
      break;
    }
    if (!named->isDeclaration()) {
      if (named->isDiscardableIfUnused()) named->setLinkage(GlobalValue::WeakODRLinkage);
      named->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    }
    names += named->getName().str() + '\n';
    removeFromUsedLists(module, [&](Constant* used) { return used == address; });
    address->removeDeadConstantUsers();
    address->eraseFromParent();
  }
  return names;
}

}  // namespace rukh::compiler
