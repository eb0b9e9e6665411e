// The levels of x86-64, and the copy of the module's functions that each gets.
//
// assign_isa gives a copy's functions their level, and names that neither the host's nor another level's can have.

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

/// The widest strand has two registers for each word. That hides most of the latency of an instruction, and still
/// leaves enough registers.
constexpr Machine kMachines[image::kIsaCount] = {
    // v2: SSE4.2
    {.narrowest = 8, .widest = 8},
    // v3: AVX2
    {.narrowest = 8,
     .widest = 16,
     .masked_sizes = 4 | 8,
     .gathered_sizes = 4 | 8,
     .permute = Intrinsic::x86_avx2_permd,
     .permuted_lanes = 8},
    // v4: AVX-512
    {.narrowest = 8,
     .widest = 32,
     .masked_sizes = 1 | 2 | 4 | 8,
     .gathered_sizes = 4 | 8,
     .fast_gathers = true,
     .permute = Intrinsic::x86_avx512_permvar_si_512,
     .permuted_lanes = 16},
};

}  // namespace

CodeGenerator x86_code_generator(unsigned opt_level) { return {"x86_64-pc-linux-gnu", "x86-64-v2", "", opt_level}; }

const Machine& x86_machine(image::Isa isa) { return kMachines[isa]; }

std::string level_of(image::Isa isa) { return "v" + std::to_string(2 + isa); }

std::unique_ptr<Module> copy_functions(const Module& module) {
  ValueToValueMapTy values;
  return CloneModule(module, values, [](const GlobalValue* value) { return isa<Function>(value); });
}

void assign_isa(Module& module, image::Isa isa, Interface& interface) {
  for (KernelInfo& kernel : interface.kernels) kernel.run[isa] = entry_name(kernel.name) + "." + level_of(isa);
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

void replace_functions(Module& module, MutableArrayRef<std::unique_ptr<Module>> copies, const Target& target) {
  for (Function& function : module) function.dropAllReferences();
  module.getFunctionList().clear();
  x86_code_generator(target.opt_level).adopt(module);
  for (std::unique_ptr<Module>& copy : copies) Linker::linkModules(module, std::move(copy));
}

}  // namespace rukh::compiler
