#include "compiler/cpu/cpu.hpp"

#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/checks.hpp"
#include "compiler/check/check.hpp"
#include "compiler/cpu/body.hpp"
#include "compiler/cpu/variables.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/support/shared_memory.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

/// Twice what an AMD GPU allows.
constexpr uint64_t kMostPrivateBytes = 256 << 10;

/// Vector code is already optimised. What remains is to clean up after the schedulers and to hoist out of their loops.
constexpr StringLiteral kWavePasses =
    "always-inline,globaldce,function(sroa<modify-cfg>,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-"
    "verify-fixpoint>,"
    "loop-mssa(licm<allowspeculation>),early-cse<memssa>,adce,simplifycfg)";

bool uses_waves(const Target& target) { return target.opt_level != 0 && !target.lanes; }

std::string level_of(image::Isa isa) { return "v" + std::to_string(2 + isa); }

/// Rukh's own libraries do not rely on lock-step.
void mark_meetings(Module& module, const Target& target) {
  remove_anchors(module);
  mark_polls(module);
  if (!target.library) mark_exchanges(module, Lanes::in_any_order);
}

void add_checks(Module& module, const Target& target, Checks checks) {
  if (checks == Checks::everything) mark_meetings(module, target);  // while the accesses are still instructions
  if (checks == Checks::addresses) drop_value_markers(module);
  guard_accesses(module, checks);
  if (checks == Checks::everything) {
    announce_order(module, target.wave_size);
    track_values(module);
  }
  run_passes(module, "function(instsimplify,adce,simplifycfg)");
  contract_products(module);
}

/// Optimises each thread's code as a GPU compiler would, while barriers and wave operations are still opaque calls.
void optimise_threads(Module& module, const Target& target, Checks checks) {
  add_anchors(module);
  if (checks != Checks::none) add_checks(module, target, checks);
  pack_printf_arguments(module);
  use_side_stack(module, target);
  for (GlobalVariable& variable : module.globals()) {
    if (!is_shared(variable)) continue;
    variable.setInitializer(nullptr);  // so that it is never taken for a thread's own
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
  if (target.opt_level == 0) {
    run_passes(module, "always-inline,globaldce");
  } else {
    run_passes(module, "thinlto-pre-link<O" + std::to_string(target.opt_level) +
                           ">,function(lower-constant-intrinsics),globaldce");
  }
  if (checks == Checks::none) {
    wrap_shared_addresses(module, target.opt_level != 0);
    split_copies(module, uses_waves(target) ? kMostUnrolledBytes : 0);
  }
  if (checks != Checks::everything) mark_meetings(module, target);
  unlock_shared_atomics(module);
  load_arguments(module);
  check_stack_in_recursion(module);
  if (uses_waves(target)) inline_barriers(module);
}

void describe_kernels(Module& module, Interface& interface) {
  const FunctionSet waiting = functions_reaching(module, [](const Instruction& call) {
    return primitive_of(call) == Primitive::poll || primitive_of(call) == Primitive::grid_barrier;
  });
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    if (waiting.contains(&kernel)) info.flags |= image::kMayWait;
    info.static_shared_bytes = static_shared_bytes(kernel);
    const uint64_t private_bytes = fixed_stack_bytes(kernel);
    info.private_bytes = private_bytes;
    if (private_bytes > kMostPrivateBytes) {
      report_error(kernel, "a thread's local variables take " + Twine(private_bytes) + " bytes; the limit is " +
                               Twine(kMostPrivateBytes));
    }
  }
}

/// Drops the functions that no body calls, such as the scalar originals of vector code.
void keep_only(Module& module, ArrayRef<Entry> entries) {
  for (const Entry& entry : entries) {
    for (const Body& body : entry.bodies) module.getFunction(body.function)->setLinkage(GlobalValue::ExternalLinkage);
  }
  SmallVector<GlobalValue*> variables(make_pointer_range(module.globals()));
  appendToCompilerUsed(module, variables);
  run_passes(module, "globaldce");
  removeFromUsedLists(module, [](Constant*) { return true; });
}

/// Gives the functions the instruction set, and names that neither the host's nor another set's can have.
void assign_isa(Module& module, image::Isa isa) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setName(function.getName() + "." + level_of(isa));
    function.addFnAttr("target-cpu", "x86-64-" + level_of(isa));
    function.addFnAttr("target-features", isa >= image::kIsaV3 ? "+fast-gather" : "");
    function.removeFnAttr("tune-cpu");
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("min-legal-vector-width", "512");
    function.setUWTableKind(UWTableKind::Default);
  }
}

/// `module` has the kernels' optimised thread code, and declarations of the variables.
void compile_for_isa(Module& module, image::Isa isa, const Target& target, Interface& interface) {
  const auto shared_offsets = lay_out_shared_memory(kernels(module), target.check ? image::kRedZoneBytes : 0);
  if (!uses_waves(target)) form_lanes(module);
  SmallVector<Entry> entries;
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    kernel.setLinkage(GlobalValue::InternalLinkage);
    Entry entry{info.name + ".run", uses_waves(target) ? form_waves(kernel, isa, target)
                                                       : SmallVector<Body, 2>{plan_body(kernel, 1, target)}};
    for (Body& body : entry.bodies) body.plan.shared_bytes = end_of_layout(shared_offsets, kernel);
    info.run[isa] = entry.name + "." + level_of(isa);
    entries.push_back(std::move(entry));
  }
  keep_only(module, entries);
  for (Function& function : module) use_x86_arithmetic(function, isa);
  place_shared_variables(module, shared_offsets);
  bind_hooks(module);
  bind_strand(module);
  offset_device_variables(module);
  if (!uses_waves(target)) describe_coordinates(module, shared_offsets);

  const Machine machine = cpu_machine(target.opt_level);
  machine.adopt(module);
  define_entries(module, entries, target);
  assign_isa(module, isa);
  if (!uses_waves(target))
    return machine.run_passes(module, target.opt_level == 0 ? "always-inline,globaldce" : "default<O2>");
  machine.run_passes(module, kWavePasses);
  if (isa == image::kIsaV4) return;
  for (Function& function : module) widen_masks(function);
  machine.run_passes(module, "function(adce)");
}

void compile_body(Module& module, const Target& target, Interface& interface, Checks checks) {
  optimise_threads(module, target, checks);
  describe_kernels(module, interface);
  if (has_errors(module)) return;

  // Each instruction set gets its own copy of the functions. The variables stay behind, and are linked by name.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isExternallyInitialized()) variable.setConstant(false);
    if (variable.hasLocalLinkage()) variable.setName("rukh." + variable.getName());
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setDSOLocal(true);
  }
  mark_device_variables(module);
  SmallVector<std::unique_ptr<Module>> copies;
  for (const image::Isa isa : {image::kIsaV2, image::kIsaV3, image::kIsaV4}) {
    if ((target.isas >> isa & 1) == 0) continue;
    ValueToValueMapTy values;
    copies.push_back(CloneModule(module, values, [](const GlobalValue* value) { return llvm::isa<Function>(value); }));
    compile_for_isa(*copies.back(), isa, target, interface);
  }
  for (Function& function : module) function.dropAllReferences();
  module.getFunctionList().clear();
  cpu_machine(target.opt_level).adopt(module);
  for (std::unique_ptr<Module>& copy : copies) Linker::linkModules(module, std::move(copy));
}

}  // namespace

Machine cpu_machine(unsigned opt_level) { return {"x86_64-pc-linux-gnu", "x86-64-v2", "", opt_level}; }

void compile_for_cpu(Module& module, const Target& target, Interface& interface) {
  if (!target.check) return compile_body(module, target, interface, Checks::none);
  share_variables(module, interface);
  expose_accesses(module);
  wrap_shared_addresses(module, false);
  split_copies(module, 0);
  mark_peeks(module);
  declare_objects(module);
  for (KernelInfo& kernel : interface.kernels) kernel.flags |= image::kChecked;

  std::unique_ptr<Module> addresses = CloneModule(module);
  compile_body(*addresses, target, interface, Checks::addresses);
  Target as_lanes = target;
  as_lanes.lanes = true;
  compile_body(module, as_lanes, interface, Checks::everything);
  if (!has_errors(module)) join_bodies(module, std::move(addresses), interface);
}

}  // namespace rukh::compiler
