#include "compiler/lower/lower.hpp"

#include "compiler/support/bitcode.hpp"
#include "compiler/support/code_generator.hpp"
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

}  // namespace

void link_device_library(Module& module, const Target& target) {
  link_library(module, open_library(module, target, "device"));
  for (CallInst* call : calls_to(module.getFunction("__rukh_wave_size"))) {
    replace(*call, ConstantInt::get(call->getType(), target.wave_size));
  }
  spread_subnormal_mode(module);
}

void lower(Module& module, const Target& target) {
  keep_what_kernels_need(module);
  number_labels(module);
  choose_subnormal_mode(module);
  flatten_address_spaces(module);
  spread_subnormal_mode(module);
  allow_unset_lanes(module);
  fix_arithmetic(module);
  lower_builtins(module, *open_library(module, target, "device"));
  link_device_library(module, target);
  run_passes(module, "globaldce");
  report_undefined_symbols(module);
  if (has_errors(module)) return;
  // The libraries' results must not change with what the optimiser inlines.
  if (target.opt_level == 0 || target.library) {
    contract_expressions(module);
  } else if (!target.check) {
    contract_products(module);
  }
  make_calls_direct(module, target);
  link_device_library(module, target);
}

}  // namespace rukh::compiler
