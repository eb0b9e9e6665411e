// link_device_library: defines the functions of AMD's device library that the module calls, for the target's GPU.
// The less usual ones are in a second library, which most modules need not open.
//
// report_undefined_symbols then names each that is still missing, at the line that uses it.

#include "compiler/lower/lower.hpp"
#include "compiler/support/bitcode.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

Instruction* first_use(Value& value) {
  for (User* user : value.users()) {
    if (auto* instruction = dyn_cast<Instruction>(user)) return instruction;
    if (Instruction* instruction = isa<GlobalValue>(user) ? nullptr : first_use(*user)) return instruction;
  }
  return nullptr;
}

bool may_stay_undefined(const GlobalValue& value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(&value)) return is_shared(*variable);
  const auto& function = cast<Function>(value);
  return function.isIntrinsic() || primitive_of(&function) != Primitive::none || function.getName() == "printf";
}

}  // namespace

void link_device_library(Module& module, const Target& target) {
  std::unique_ptr<Module> library = open_library(module, target, "device");
  const auto is_missing = [&](const Function& function) {
    return function.isDeclaration() && !function.use_empty() && !may_stay_undefined(function) &&
           !library->getFunction(function.getName());
  };
  if (any_of(module, is_missing)) link_library(module, open_library(module, target, "instructions"));
  link_library(module, std::move(library));
  for (const auto& [name, value] :
       {std::pair{"__rukh_wave_size", target.wave_size}, {"__rukh_gpu_version", target.gpu().version}}) {
    for (CallInst* call : calls_to(module.getFunction(name))) replace(*call, ConstantInt::get(call->getType(), value));
  }
  spread_subnormal_mode(module);
}

void report_undefined_symbols(Module& module) {
  for (GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration() || value.use_empty() || may_stay_undefined(value)) continue;
    const std::string message = "'" + source_name(value) +
                                "' is used in device code but not defined; with -fgpu-rdc, another file may define it";
    if (const Instruction* use = first_use(value)) {
      report_error(*use, message);
    } else {
      module.getContext().emitError(message);
    }
  }
}

}  // namespace rukh::compiler
