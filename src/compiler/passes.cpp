// Every pass, by name and in order. hipcc runs these lists, --rukh-print-after names their rows, and rukh-opt runs any
// row alone. To add a pass, declare it in its folder's header and give it a row.
//
//   Clang's IR ─ kLowering ─┬─ kNvidia ─ PTX
//                           └─ kCpuThreads ─ for each instruction set: kCpuBeforeBodies, kCpuBody..., kCpuEntries
//
// With the checker, kCheckedObjects comes first on the CPU, and all that follows runs twice.

#include "compiler/passes.hpp"

#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/budget.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/gcn/gcn.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/tensor_cores.hpp"
#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

using Condition = bool (*)(const Compilation&);

template <class T>
T& member_of(Compilation& c) {
  if constexpr (std::is_same_v<T, Body>) {
    return *c.body;
  } else {
    return std::get<T&>(std::tie(*c.module, c.target, c.interface, c.checks, c.isa, c.shared, c.bodies));
  }
}

/// A row: a name, a function or a pipeline of LLVM's, and the conditions that must all hold for it to run.
struct Pass {
  template <class... Needs>
  Pass(StringRef name, void (*function)(Needs...), std::initializer_list<Condition> conditions = {})
      : name(name),
        run([=](Compilation& c) { function(member_of<std::remove_cvref_t<Needs>>(c)...); }),
        conditions(conditions) {}

  Pass(StringRef name, const char* pipeline, std::initializer_list<Condition> conditions = {})
      : name(name), run([=](Compilation& c) { run_llvm_passes(*c.module, pipeline); }), conditions(conditions) {}

  StringRef name;
  std::function<void(Compilation&)> run;
  SmallVector<Condition, 2> conditions;
};

template <auto pass, auto argument>
void with(Module& module) {
  pass(module, argument);
}

template <Condition condition>
bool unless(const Compilation& c) {
  return !condition(c);
}

bool optimised(const Compilation& c) { return c.target.opt_level != 0; }
bool vectorised(const Compilation& c) { return c.target.vectorises(); }
bool checked(const Compilation& c) { return c.target.check; }
bool checks_addresses(const Compilation& c) { return c.checks == Checks::addresses; }
bool checks_everything(const Compilation& c) { return c.checks == Checks::everything; }
bool has_cpu_code(const Compilation& c) { return c.target.isas != 0; }
bool has_mask_registers(const Compilation& c) { return c.isa >= image::kIsaV4; }
bool wide_waves(const Compilation& c) { return folds(c.target); }
/// Rukh's own libraries keep NVIDIA's rules too: they do not rely on lock-step, whole warps come to their barriers, and
/// they wait only on volatile words. Their results must not change with what the optimiser inlines.
bool users_code(const Compilation& c) { return !c.target.library; }
bool fuses_freely(const Compilation& c) { return optimised(c) && users_code(c); }

const Pass kLowering[] = {
    {"keep-what-kernels-need", keep_what_kernels_need},
    {"translate-assembly", translate_assembly},
    {"place-named-registers", place_named_registers},
    {"widen-shared-addresses", widen_shared_addresses},
    {"report-refusals", report_refusals},
    {"number-labels", number_labels},
    {"choose-subnormal-mode", choose_subnormal_mode},
    {"lower-buffers", lower_buffers},
    {"flatten-address-spaces", flatten_address_spaces},
    {"spread-subnormal-mode", spread_subnormal_mode},
    {"allow-unset-lanes", allow_unset_lanes},
    {"fix-arithmetic", fix_arithmetic},
    {"end-threads", end_threads},
    {"restore-printf", restore_printf},
    {"lower-matrix-instructions", lower_matrix_instructions},
    {"lower-builtins", lower_builtins},
    {"link-device-library", link_device_library},
    {"drop-unused", "globaldce"},
    {"report-undefined-symbols", report_undefined_symbols},
};

/// The rest of lowering, for a module without errors.
const Pass kLateLowering[] = {
    {"contract-expressions", contract_expressions, {unless<fuses_freely>}},
    {"contract-products", contract_products, {fuses_freely, unless<checked>}},
    {"make-calls-direct", make_calls_direct},
    {"link-device-library", link_device_library},
    {"describe-interface", describe_interface},
};

const Pass kNvidia[] = {
    {"retarget-to-ptx", retarget_to_ptx},
    {"pack-printf-arguments", pack_printf_arguments},
    {"mark-stateless-kernels", mark_stateless_kernels},
    {"spare-tensor-cores", spare_tensor_cores},
    {"link-ptx-primitives", link_ptx_primitives},
    {"link-ptx-math", link_ptx_math, {users_code}},
    {"form-ptx-kernels", form_ptx_kernels},
    {"place-ptx-variables", place_ptx_variables},
    {"add-anchors", add_anchors, {users_code}},
    {"keep-ptx-math-calls", with<keep_math_calls, 12000>, {users_code}},
    {"spare-long-functions", spare_long_functions, {users_code}},
    {"optimise-for-ptx", optimise_for_ptx},
    {"fold-math-calls", fold_math_calls},
    {"remove-anchors", remove_anchors},
    {"avoid-irreducible-loops", avoid_irreducible_loops},
    {"open-aligned-copies", open_aligned_copies, {users_code}},
    {"arrange-for-tensor-cores", arrange_for_tensor_cores},
    {"wrap-shared-addresses", with<wrap_shared_addresses, true>, {users_code}},
    {"reload-in-waits", reload_in_waits, {users_code}},
    {"mark-waiting-kernels", mark_waiting_kernels, {unless<has_cpu_code>}},
    {"gather-adjacent-loads", gather_adjacent_loads, {users_code}},
    {"mark-unchanging-loads", mark_unchanging_loads, {users_code}},
    {"mark-exchanges-together", with<mark_exchanges, LaneOrder::together>, {users_code, unless<wide_waves>}},
    {"use-ptx-arithmetic", use_ptx_arithmetic},
    {"separate-strides", separate_strides, {wide_waves}},
    {"merge-ptx-accesses", merge_ptx_accesses, {wide_waves}},
    {"prepare-to-fold", prepare_to_fold, {wide_waves}},
    {"use-ptx-side-stack", use_ptx_side_stack, {wide_waves}},
    {"mark-exchanges", with<mark_exchanges, LaneOrder::any>, {wide_waves}},
    {"fold-waves", fold_waves, {wide_waves}},
    {"use-tensor-cores", use_tensor_cores},
    {"translate-atomics", translate_atomics},
    {"use-ptx-side-stack", use_ptx_side_stack, {unless<wide_waves>}},
    {"hide-dynamic-allocations", hide_dynamic_allocations},
    {"meet-at-marks", meet_at_marks},
    {"rejoin-after-recursion", rejoin_after_recursion},
    {"bring-warps-to-barriers", bring_warps_to_barriers, {users_code, unless<wide_waves>}},
    {"copy-shuffles-for-whole-warps", copy_shuffles_for_whole_warps, {users_code}},
    {"compute-wave-masks", compute_wave_masks},
    {"avoid-irreducible-loops", avoid_irreducible_loops},
    {"separate-strides", separate_strides, {users_code}},
    {"widen-odd-integers", widen_odd_integers},
    {"link-host-services", link_host_services},
    {"rename-symbols", rename_symbols},
    {"write-ptx", write_ptx},
};

const Pass kCheckedObjects[] = {
    {"share-variables", share_variables},
    {"expose-accesses", expose_accesses},
    {"loop-tail-calls", loop_tail_calls, {optimised}},
    {"wrap-unoptimised-addresses", with<wrap_shared_addresses, false>},
    {"split-copies", with<split_copies, 0>},
    {"mark-loads-before-atomics", mark_loads_before_atomics},
    {"declare-objects", declare_objects},
};

const Pass kCpuThreads[] = {
    {"multiply-by-shuffles", multiply_all_by_shuffles, {unless<vectorised>}},
    {"add-anchors", add_anchors},
    // The checker's hooks hide accesses, so it finds where lanes meet while they are still instructions.
    {"remove-anchors", remove_anchors, {checks_everything}},
    {"mark-polls", mark_polls, {checks_everything}},
    {"mark-exchanges", with<mark_exchanges, LaneOrder::any>, {checks_everything, users_code}},
    {"drop-value-markers", drop_value_markers, {checks_addresses}},
    {"guard-accesses", guard_accesses, {checked}},
    {"announce-order", announce_order, {checks_everything}},
    {"track-values", track_values, {checks_everything}},
    {"simplify-checks", "function(instsimplify,adce,simplifycfg)", {checked}},
    {"contract-products", contract_products, {checked}},

    {"pack-printf-arguments", pack_printf_arguments},
    {"use-side-stack", use_side_stack},
    {"keep-math-calls", keep_cpu_math_calls, {optimised, users_code}},
    {"keep-byte-operations", keep_byte_operations, {vectorised}},
    {"optimise-threads", optimise_threads},
    {"merge-twin-values", merge_twin_values, {vectorised}},
    {"fold-math-calls", fold_math_calls},
    {"loop-tail-calls", loop_tail_calls, {unless<checked>, optimised}},
    {"wrap-shared-addresses", with<wrap_shared_addresses, true>, {unless<checked>, optimised}},
    {"wrap-unoptimised-addresses", with<wrap_shared_addresses, false>, {unless<checked>, unless<optimised>}},
    {"split-long-copies", with<split_copies, kMostUnrolledBytes>, {unless<checked>, vectorised}},
    {"split-copies", with<split_copies, 0>, {unless<checked>, unless<vectorised>}},
    {"remove-anchors", remove_anchors, {unless<checks_everything>}},
    {"mark-polls", mark_polls, {unless<checks_everything>}},
    {"flatten-blocks", flatten_blocks, {unless<checked>, vectorised, users_code}},
    {"copy-apart-kernels", copy_apart_kernels, {unless<checked>, vectorised, users_code}},
    {"test-items-at-once", test_items_at_once, {unless<checked>, vectorised, users_code}},
    {"merge-stores", merge_stores, {unless<checked>, vectorised}},
    {"mark-exchanges", with<mark_exchanges, LaneOrder::any>, {unless<checks_everything>, users_code}},
    {"mark-deferred-sums", mark_deferred_sums, {unless<checked>, vectorised, users_code}},
    {"unlock-shared-atomics", unlock_shared_atomics},
    {"load-arguments", load_arguments},
    {"check-stack-in-recursion", check_stack_in_recursion},
    {"inline-barriers", inline_barriers, {vectorised}},
    {"describe-kernels", describe_kernels},
    {"mark-device-variables", mark_device_variables},
};

const Pass kCpuBeforeBodies[] = {
    {"lay-out-shared-variables", lay_out_shared_variables},
    {"number-meetings", number_meetings, {unless<vectorised>}},
};

const Pass kCpuBody[] = {
    {"choose-layout", choose_layout, {vectorised}},
    {"vectorise", vectorise_body, {vectorised}},
    {"simplify-vector-code", simplify_vector_code, {vectorised}},
    {"simplify-waves", simplify_waves, {vectorised}},
    {"plan-body", plan_body},
    {"cut-into-regions", cut_into_regions, {vectorised}},
};

const Pass kCpuEntries[] = {
    {"inline-byte-operations", inline_byte_operations, {vectorised}},
    {"keep-only-bodies", keep_only_bodies},
    {"cut-into-pieces", cut_into_pieces, {vectorised}},
    {"use-x86-arithmetic", use_x86_arithmetic},
    {"place-shared-variables", place_shared_variables},
    {"bind-hooks", bind_hooks},
    {"bind-strand", bind_strand},
    {"offset-device-variables", offset_device_variables},
    {"describe-coordinates", describe_coordinates, {unless<vectorised>}},
    {"define-entries", define_entries},
    {"assign-isa", assign_isa},
    {"vectorise-serial-loops", vectorise_serial_loops, {vectorised}},
    {"optimise-entries", optimise_entries},
    {"hoist-divisions", hoist_divisions, {vectorised}},
    {"spread-mask-bits", spread_mask_bits, {vectorised, unless<has_mask_registers>}},
    {"widen-masks", widen_masks, {vectorised, unless<has_mask_registers>}},
};

const ArrayRef<Pass> kLists[] = {kLowering,   kLateLowering,    kNvidia,  kCheckedObjects,
                                 kCpuThreads, kCpuBeforeBodies, kCpuBody, kCpuEntries};

/// Of a body, only its own functions are printed.
void print_after(const Pass& pass, const Compilation& c) {
  std::string text;
  raw_string_ostream stream(text);
  stream << "; IR after " << pass.name << " (" << c.label;
  if (c.body) {
    stream << ", " << c.body->function << ")\n";
    for (const Function* function : functions_reached_from(*c.module->getFunction(c.body->function)))
      stream << *function << '\n';
  } else {
    stream << ")\n" << *c.module;
  }
  errs() << text;
}

/// Goes on after an error, so that more can be found. Returns whether there has been none.
bool run_list(ArrayRef<Pass> passes, Compilation& c) {
  for (const Pass& pass : passes) {
    if (!all_of(pass.conditions, [&](Condition holds) { return holds(c); })) continue;
    const TimeTraceScope timed(pass.name, c.label);
    pass.run(c);
    if (is_contained(c.print_after, pass.name) || is_contained(c.print_after, "all")) print_after(pass, c);
  }
  return !has_errors(*c.module);
}

Compilation branch(Compilation c, Module& module, const Twine& label) {
  c.module = &module;
  c.label = label.str();
  return c;
}

void compile_for_nvidia(Compilation c) { run_list(kNvidia, c); }

/// Vector code has a body for blocks of whole rows, and another for any block.
void compile_for_isa(Compilation c) {
  run_list(kCpuBeforeBodies, c);
  const auto make = [&](Body& body) {
    c.body = &body;
    run_list(kCpuBody, c);
  };
  Budget budget(*c.module, c.target, c.interface, x86_machine(c.isa), make);
  for (const KernelInfo& kernel : c.interface.kernels) {
    const bool is_flat = (kernel.flags & image::kFlatRows) != 0;  // so its rows may have any length
    const bool has_copy = c.module->getFunction(apart_name(kernel.name)) != nullptr;
    for (const bool in_rows : {true, false}) {
      const Body& body = budget.add({.kernel = in_rows && has_copy ? apart_name(kernel.name) : kernel.name,
                                     .layout = {.wave_size = c.target.wave_size, .in_rows = in_rows}});
      if (!vectorised(c) || (body.layout.runs_any_launch() && !has_copy && !is_flat)) break;
    }
  }
  c.bodies = std::move(budget).settle();
  c.body = nullptr;
  run_list(kCpuEntries, c);
}

void compile_for_cpu(Compilation c) {
  if (!run_list(kCpuThreads, c)) return;
  SmallVector<std::unique_ptr<Module>> copies;
  for (const image::Isa isa : {image::kIsaV2, image::kIsaV3, image::kIsaV4}) {
    if ((c.target.isas >> isa & 1) == 0) continue;
    c.isa = isa;
    compile_for_isa(branch(c, *copies.emplace_back(copy_functions(*c.module)), c.label + ", " + level_of(isa)));
  }
  replace_functions(*c.module, copies, c.target);
}

void compile_with_checks(Compilation c) {
  run_list(kCheckedObjects, c);
  std::unique_ptr<Module> addresses = CloneModule(*c.module);
  c.checks = Checks::addresses;
  compile_for_cpu(branch(c, *addresses, "cpu, checking addresses"));
  c.checks = Checks::everything;
  c.target.scalar = true;
  compile_for_cpu(branch(c, *c.module, "cpu, checking everything"));
  if (!has_errors(*c.module)) join_bodies(*c.module, std::move(addresses), c.interface);
}

}  // namespace

bool run_pipelines(Compilation c) {
  Module& module = *c.module;
  c.interface.source_functions = count_if(module, [](const Function& f) { return !f.isDeclaration(); });
  if (!run_list(kLowering, c) || !run_list(kLateLowering, c)) return false;
  verify(module);
  if (c.target.nvidia) compile_for_nvidia(branch(c, *CloneModule(module), "nvidia"));
  if (has_cpu_code(c)) (checked(c) ? compile_with_checks : compile_for_cpu)(branch(c, module, "cpu"));
  return !has_errors(module);
}

SmallVector<StringRef> pass_names() {
  SetVector<StringRef, SmallVector<StringRef>> names;
  for (const ArrayRef<Pass> list : kLists) {
    for (const Pass& pass : list) names.insert(pass.name);
  }
  return names.takeVector();
}

bool run_pass(StringRef name, Compilation& c) {
  for (const ArrayRef<Pass> list : kLists) {
    const Pass* pass = find_if(list, [&](const Pass& row) { return row.name == name; });
    if (pass == list.end()) continue;
    if (list.data() != kCpuBody) {
      pass->run(c);
      return true;
    }
    for (Body& body : c.bodies) {
      c.body = &body;
      pass->run(c);
    }
    return true;
  }
  return false;
}

}  // namespace rukh::compiler
