// rukh-opt: runs the passes of passes.cpp by name on a file of IR, for their tests.
//
// It prints what they have found out about each kernel, as comments, and then the IR. Each kernel has one body, with
// the layout that the flags give.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/cpu/x86.hpp"
#include "compiler/passes.hpp"
#include "compiler/vector/shapes.hpp"

using namespace rukh;
using namespace rukh::compiler;

namespace {

cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("<IR file>"));
cl::list<std::string> names("rukh", cl::CommaSeparated, cl::desc("The passes to run"));
cl::opt<unsigned> width("width", cl::init(8), cl::desc("Threads in a strand"));
cl::opt<unsigned> part("part", cl::desc("Threads in each part of a strand (default: all)"));
cl::opt<bool> in_rows("in-rows", cl::init(true), cl::desc("The width divides blockDim.x"));
cl::opt<image::Isa> level("level", cl::init(image::kIsaV3), cl::desc("The x86-64 level"),
                          cl::values(clEnumValN(image::kIsaV2, "2", "SSE4.2"), clEnumValN(image::kIsaV3, "3", "AVX2"),
                                     clEnumValN(image::kIsaV4, "4", "AVX-512")));

void print_shapes(Function& function, const StrandLayout& layout) {
  const Shapes shapes(function, layout, ~uint64_t{0});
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

void print_layouts(Function& kernel, const StrandLayout& given) {
  for (const auto choose : {layout_in_rows, layout_for_any_block}) {
    const StrandLayout layout = choose(kernel, *given.machine, given.wave_size);
    outs() << "; @" << kernel.getName() << ": " << layout.width << " along " << "xyz"[layout.axis]
           << (layout.in_order ? ", in order" : "") << (layout.padded ? ", padded" : "")
           << (layout.joins == kAnyLength ? ", joined"
               : layout.joins != 0        ? ", joined at " + utostr(layout.joins)
                                          : "")
           << (layout.whole_rows ? std::string(", whole along ") + "xyz"[layout.grid_axis] : "")
           << (layout.alone ? ", alone" : "") << (layout.by_rows ? ", by rows\n" : "\n");
  }
}

/// The pass `vectorise` takes these steps on its own copy of each function. Here they can be run on the original.
const StringMap<void (*)(Function&, const StrandLayout&)> kVectoriserSteps = {
    {"prepare-to-vectorise", prepare_to_vectorise},
    {"widen-private-arrays", widen_private_arrays},
    {"outline-serial-loops",
     [](Function& function, const StrandLayout& layout) { outline_serial_loops(function, layout, ~uint64_t{0}); }},
    {"merge-loads",
     [](Function& function, const StrandLayout& layout) { merge_loads(function, layout, ~uint64_t{0}); }},
    {"merge-runs", [](Function& function, const StrandLayout& layout) { merge_runs(function, layout, ~uint64_t{0}); }},
    {"widen-indices",
     [](Function& function, const StrandLayout& layout) { widen_indices(function, layout, ~uint64_t{0}); }},
    {"copy-guarded-code", copy_guarded_code},
    {"test-guards-at-once", test_guards_at_once},
    {"unpack-words", unpack_words},
    {"print-layouts", print_layouts},
    {"print-shapes", print_shapes},
};

bool run_step(StringRef name, Module& module, const StrandLayout& layout) {
  const auto step = kVectoriserSteps.lookup(name);
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (step && !function->isDeclaration()) step(*function, layout);
  }
  return step != nullptr;
}

void print_findings(const Compilation& compilation) {
  for (const KernelInfo& kernel : compilation.interface.kernels) {
    outs() << "; @" << kernel.name << (kernel.flags & image::kPtxStateless ? " is stateless" : " may have state")
           << (kernel.flags & image::kPtxArgumentsInMemory ? ", has arguments in memory" : "") << ", needs "
           << kernel.ptx_shared_bytes << " more bytes\n";
  }
  for (const Body& body : compilation.bodies) {
    if (body.form != Form::regions) continue;
    outs() << "; @" << body.kernel << ": " << body.regions << " regions, " << body.plan.frame_bytes << " bytes, "
           << (body.together ? "together\n" : "apart\n");
  }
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
  Interface interface;
  Compilation compilation{.module = module.get(),
                          .target = {.suffixes = "", .unit = "unit", .bitcode_folder = RUKH_BITCODE_FOLDER},
                          .interface = interface,
                          .checks = Checks::addresses,
                          .isa = level};
  const StrandLayout layout{width, part != 0 ? part : width, compilation.target.wave_size, in_rows,
                            &x86_machine(level)};
  for (const Function* kernel : kernels(*module))
    compilation.bodies.push_back({.kernel = kernel->getName().str(), .layout = layout});

  for (const std::string& name : names) {
    if (!run_pass(name, compilation) && !run_step(name, *module, layout)) {
      reportFatalUsageError(Twine("no pass is named '") + name + "'; there are:\n  " + join(pass_names(), "\n  ") +
                            "\n  " + join(kVectoriserSteps.keys(), "\n  "));
    }
    if (has_errors(*module) || verifyModule(*module, &errs())) return 1;
  }
  print_findings(compilation);
  outs() << *module;
}
