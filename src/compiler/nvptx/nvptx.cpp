#include "compiler/nvptx/nvptx.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/CommandLine.h>

#include "abi/channel.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/support/bitcode.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

/// PTX has no quoting, and reserves some plain words, so each symbol gets a prefix and loses its other characters.
std::string rename_for_ptx(GlobalValue& value) {
  std::string name = value.getName().starts_with("_Z") ? "" : "_";
  for (const char letter : value.getName()) name += isAlnum(letter) || letter == '_' ? letter : '$';
  if (StringRef(name).contains("_param_") || StringRef(name).starts_with("__local_depot")) name += '$';  // like LLVM's
  if (!value.hasName()) name += "nameless";  // an underscore alone is not a name
  value.setName(name);
  while (value.getName().contains('.')) value.setName(name += '$');  // the name was taken
  return value.getName().str();
}

void rename_symbols(Module& module, Interface& interface) {
  // Look all up first, as a new name may be another symbol's old one.
  SmallVector<std::pair<GlobalValue*, std::string*>> exported;
  for (KernelInfo& info : interface.kernels) exported.emplace_back(module.getNamedValue(info.name), &info.ptx_name);
  for (VariableInfo& info : interface.variables) exported.emplace_back(module.getNamedValue(info.name), &info.ptx_name);
  for (auto [value, name] : exported) *name = rename_for_ptx(*value);
  for (GlobalValue& value : module.global_values()) {
    if (value.hasLocalLinkage() || (isa<GlobalVariable>(value) && value.isDeclaration())) rename_for_ptx(value);
  }
}

void link_for_ptx(Module& module, std::unique_ptr<Module> library) {
  link_library(module, std::move(library));
  spread_subnormal_mode(module);
  for (Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    function.removeFnAttr("no-builtins");
  }
}

/// Links the primitives, and the hardware's own versions of some functions of the device library.
void link_primitives(Module& module, const Target& target) {
  std::unique_ptr<Module> library = open_library(module, target, "nvptx");
  for (const Function& native : *library) {
    Function* portable = module.getFunction(native.getName());
    if (portable && !native.isDeclaration()) portable->deleteBody();
  }
  link_for_ptx(module, std::move(library));
}

void link_host_services(Module& module, const Target& target) {
  link_for_ptx(module, open_library(module, target, "nvptx_host"));
  if (module.getNamedGlobal(RUKH_PTX_CHANNEL)) pointer_from_runtime(module, RUKH_PTX_CHANNEL);
}

void use_native_arithmetic(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::fmuladd) {
    call.setCalledFunction(Intrinsic::getOrInsertDeclaration(call.getModule(), Intrinsic::fma, {call.getType()}));
  } else if ((id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) && call.getType()->isIntegerTy(32) &&
             call.getArgOperand(0)->getType()->isFloatTy()) {
    // Only these two conversions also give zero for NaN.
    const Intrinsic::ID native = id == Intrinsic::fptosi_sat ? Intrinsic::nvvm_f2i_rz : Intrinsic::nvvm_f2ui_rz;
    replace(call, builder.CreateIntrinsic(native, {call.getArgOperand(0)}));
  }
}

/// At -O3, loops are unrolled about as far as nvcc unrolls them. ptxas leaves alone those that LLVM has unrolled.
void optimise(Module& module, const Machine& machine, unsigned level, bool keeps_accesses) {
  for (Function& function : module) {
    if (function.hasOptNone()) function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(Attribute::OptimizeNone);
  }
  if (keeps_accesses) {
    machine.run_passes(module, "cgscc(inline,function(sroa)),globaldce");
    keep_accesses(module);
  }
  cl::Option& unrolled_size = *cl::getRegisteredOptions().lookup("unroll-partial-threshold");
  if (level == 3) unrolled_size.addOccurrence(0, unrolled_size.ArgStr, "300");
  machine.run_passes(module, "default<O" + std::to_string(level) + ">,globaldce");
  unrolled_size.reset();
}

/// Sets image::kMayWait, as the CPU's back end does if there is one. A graph queues no other branch behind such a
/// kernel.
void mark_waiting_kernels(Module& module, Interface& interface) {
  SmallPtrSet<const BasicBlock*, 8> waits;
  for_each_wait(module, [&](const Wait& wait) {
    if (wait.likely) waits.insert(wait.loop.getHeader());
  });
  const FunctionSet waiting =
      functions_reaching(module, [&](const Instruction& in) { return waits.contains(in.getParent()); });
  for (KernelInfo& info : interface.kernels) {
    if (waiting.contains(module.getFunction(info.name))) info.flags |= image::kMayWait;
  }
}

}  // namespace

void use_ptx_semantics(Module& module) {
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) use_native_arithmetic(*call);
  translate_atomics(module);
  use_ptx_side_stack(module);
  hide_dynamic_allocations(module);
}

void compile_for_nvidia(Module& module, const Target& target, Interface& interface) {
  // PTX has no debug information to keep true, and the driver miscompiles unoptimised code, or crashes on it.
  const unsigned level = std::max(target.opt_level, 2U);
  // The PTX version is pinned: 8.0 has dynamic alloca, and drivers since 525 read it.
  const Machine machine("nvptx64-nvidia-cuda", "sm_75", "+ptx80", level);
  StripDebugInfo(module);
  machine.adopt(module);
  pack_printf_arguments(module);
  mark_stateless_kernels(module, interface);
  link_primitives(module, target);
  form_ptx_kernels(module, interface);
  place_ptx_variables(module, interface);
  // Rukh's own libraries do not rely on lock-step.
  if (!target.library) add_anchors(module);
  optimise(module, machine, level, target.opt_level == 0);
  remove_anchors(module);
  avoid_irreducible_loops(module);
  if (!target.library) wrap_shared_addresses(module, true);
  reload_in_waits(module);
  if (target.isas == 0) mark_waiting_kernels(module, interface);
  if (!target.library) mark_exchanges(module, Lanes::together);
  use_ptx_semantics(module);
  meet_at_marks(module);
  rejoin_after_recursion(module);
  bring_warps_to_barriers(module);
  compute_wave_masks(module);
  avoid_irreducible_loops(module);
  link_host_services(module, target);
  rename_symbols(module, interface);
  interface.ptx = type_narrowing_stores(emit_with_forward_declarations(module, machine));
}

}  // namespace rukh::compiler
