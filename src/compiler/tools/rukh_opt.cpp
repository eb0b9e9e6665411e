// rukh-opt: runs the compiler's passes by name on a file of IR, for their tests.

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

#include <map>

#include "compiler/check/check.hpp"
#include "compiler/cpu/cpu.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/bitcode.hpp"
#include "compiler/support/shared_memory.hpp"
#include "compiler/vector/shapes.hpp"

using namespace rukh;
using namespace rukh::compiler;

namespace {

cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("<IR file>"));
cl::list<std::string> names("rukh", cl::CommaSeparated, cl::desc("The passes to run"));
cl::opt<unsigned> width("width", cl::init(8), cl::desc("Threads in a strand"));
cl::opt<unsigned> part("part", cl::desc("Threads in each part of a strand (default: all)"));
cl::opt<unsigned> level("level", cl::init(3), cl::desc("The x86-64 level: 2, 3 or 4"));
cl::opt<bool> in_rows("in-rows", cl::init(true), cl::desc("The width divides blockDim.x"));

Target target() { return {.unit = "unit", .bitcode_folder = RUKH_BITCODE_FOLDER}; }
WaveLayout layout() { return {width, part != 0 ? part : width, 32, in_rows, static_cast<image::Isa>(level - 2)}; }

using Step = std::function<void(Module&)>;

Step on_each_function(void (*pass)(Function&)) {
  return [pass](Module& module) {
    for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
      if (!function->isDeclaration()) pass(*function);
    }
  };
}

void print_shapes(Function& function) {
  const Shapes shapes(function, layout(), ~uint64_t{0});
  outs() << "; @" << function.getName() << '\n';
  for (const Shapes::Block& block : drop_end(shapes.blocks())) {
    outs() << "; " << block.block->getName() << (block.pending.empty() ? ": all lanes\n" : ": some lanes\n");
    for (const Instruction& instruction : *block.block) {
      if (!instruction.hasName()) continue;
      const Shape shape = shapes.of(&instruction);
      outs() << ";   %" << instruction.getName() << ": " << (shape.guarded ? "guarded " : "")
             << (shape.split ? "split " : "");
      if (shape.is_varying() || shape.stride == 0) {
        outs() << (shape.is_varying() ? "varying\n" : "uniform\n");
      } else {
        outs() << "stride " << shape.stride << '\n';
      }
    }
  }
}

/// Leaves only the vector code.
void vectorise(Module& module) {
  load_arguments(module);
  for (Function* kernel : kernels(module)) {
    vectorise_kernel(*kernel, layout())->setLinkage(GlobalValue::ExternalLinkage);
    kernel->eraseFromParent();
  }
  run_passes(module, "globaldce,function(instsimplify,adce,simplifycfg)");
}

void cut(Function& kernel) {
  const std::string name = kernel.getName().str();
  Body body;
  cut_into_regions(kernel, body);
  outs() << "; @" << name << ": " << body.regions << " regions, " << body.plan.frame_bytes << " bytes, "
         << (body.together ? "together\n" : "apart\n");
}

void form_for_ptx(Module& module) {
  Interface interface = describe_interface(module);
  mark_stateless_kernels(module, interface);
  form_ptx_kernels(module, interface);
  for (const KernelInfo& kernel : interface.kernels) {
    outs() << "; @" << kernel.name << (kernel.flags & image::kPtxStateless ? " is stateless" : " has state")
           << (kernel.flags & image::kPtxArgumentsInMemory ? ", and arguments in memory\n" : "\n");
  }
}

void place_for_ptx(Module& module) {
  Interface interface = describe_interface(module);
  place_ptx_variables(module, interface);
  for (const KernelInfo& kernel : interface.kernels)
    outs() << "; @" << kernel.name << ": " << kernel.ptx_shared_bytes << " more bytes\n";
}

std::map<std::string, Step> passes() {
  return {
      {"keep-what-kernels-need", keep_what_kernels_need},
      {"flatten-address-spaces", flatten_address_spaces},
      {"allow-unset-lanes", allow_unset_lanes},
      {"fix-arithmetic", fix_arithmetic},
      {"lower-builtins", [](Module& module) { lower_builtins(module, *open_library(module, target(), "device")); }},
      {"contract-expressions", contract_expressions},
      {"contract-products", contract_products},
      {"make-calls-direct", [](Module& module) { make_calls_direct(module, target()); }},
      {"pack-printf-arguments", pack_printf_arguments},
      {"form-ptx-kernels", form_for_ptx},
      {"place-ptx-variables", place_for_ptx},
      {"use-ptx-semantics", use_ptx_semantics},
      {"compute-wave-masks", compute_wave_masks},
      {"avoid-irreducible-loops", avoid_irreducible_loops},
      {"rejoin-after-recursion", rejoin_after_recursion},
      {"expose-accesses", expose_accesses},
      {"mark-peeks", mark_peeks},
      {"declare-objects", declare_objects},
      {"guard-accesses", [](Module& module) { guard_accesses(module, Checks::addresses); }},
      {"announce-order", [](Module& module) { announce_order(module, target().wave_size); }},
      {"track-values", track_values},
      {"bind-hooks", bind_hooks},
      {"use-side-stack", [](Module& module) { use_side_stack(module, target()); }},
      {"add-anchors", add_anchors},
      {"split-copies", [](Module& module) { split_copies(module, 0); }},
      {"mark-exchanges", [](Module& module) { mark_exchanges(module, Lanes::in_any_order); }},
      {"mark-exchanges-together", [](Module& module) { mark_exchanges(module, Lanes::together); }},
      {"mark-polls", mark_polls},
      {"bring-warps-to-barriers", bring_warps_to_barriers},
      {"wrap-shared-addresses", [](Module& module) { wrap_shared_addresses(module, true); }},
      {"unlock-shared-atomics", unlock_shared_atomics},
      {"load-arguments", load_arguments},
      {"check-stack-in-recursion", check_stack_in_recursion},
      {"form-lanes", form_lanes},
      {"use-x86-arithmetic", on_each_function([](Function& f) { use_x86_arithmetic(f, layout().isa); })},
      {"place-shared-variables", [](Module& m) { place_shared_variables(m, lay_out_shared_memory(kernels(m))); }},
      {"bind-strand", bind_strand},
      {"inline-barriers", inline_barriers},
      {"widen-private-arrays", on_each_function([](Function& f) { widen_private_arrays(f, width); })},
      {"prepare-for-waves", on_each_function([](Function& f) { prepare_for_waves(f, layout()); })},
      {"outline-ragged-loops", on_each_function([](Function& f) { outline_ragged_loops(f, layout(), ~uint64_t{0}); })},
      {"print-shapes", on_each_function(print_shapes)},
      {"vectorise", vectorise},
      {"cut-into-regions", on_each_function(cut)},
      {"widen-masks", on_each_function(widen_masks)},
  };
}

}  // namespace

int main(int count, char** words) {
  cl::ParseCommandLineOptions(count, words);
  LLVMContext context;
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(input, problem, context);
  if (!module) {
    problem.print(words[0], errs());
    return 1;
  }
  const std::map<std::string, Step> known = passes();
  for (const std::string& name : names) {
    if (!known.contains(name)) reportFatalUsageError(Twine("no pass is named ") + name);
    known.at(name)(*module);
    if (has_errors(*module) || verifyModule(*module, &errs())) return 1;
  }
  outs() << *module;
}
