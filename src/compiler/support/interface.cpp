#include "compiler/support/interface.hpp"

#include <llvm/ADT/StringSet.h>

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

Type* stored_type(const Argument& argument) {
  return argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
}

Align alignment_of(const Argument& argument) {
  const Align natural = argument.getParent()->getDataLayout().getABITypeAlign(stored_type(argument));
  return argument.hasByRefAttr() ? argument.getParamAlign().value_or(natural) : natural;
}

KernelInfo describe(Function& kernel) {
  KernelInfo info;
  info.name = kernel.getName();
  info.arguments = lay_out_arguments(kernel);
  if (!info.arguments.empty()) info.argument_bytes = info.arguments.back().offset + info.arguments.back().size;
  for (const Argument& argument : kernel.args()) {
    info.argument_alignment = std::max<uint32_t>(info.argument_alignment, alignment_of(argument).value());
  }
  info.max_threads = kernel.getFnAttributeAsParsedInteger(kMaxThreadsAttribute, 1024);

  return info;
}

uint64_t deepest(Function& function, function_ref<uint64_t(const Function&)> overhead,
                 DenseMap<Function*, uint64_t>& known) {
  if (auto [entry, added] = known.try_emplace(&function, 0); !added) return entry->second;
  uint64_t own = overhead ? overhead(function) : 0;
  uint64_t below = 0;
  for (Instruction& instruction : instructions(function)) {
    if (auto* local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca()) {
      own = alignTo(own, local->getAlign()) + *local->getAllocationSize(function.getDataLayout());
    } else if (Function* called = callee(instruction); called && !called->isDeclaration()) {
      below = std::max(below, deepest(*called, overhead, known));
    }
  }
  return known[&function] = own + below;
}

}  // namespace

std::vector<image::Argument> lay_out_arguments(const Function& kernel) {
  std::vector<image::Argument> arguments;
  uint32_t end = 0;
  for (const Argument& argument : kernel.args()) {
    const uint32_t offset = alignTo(end, alignment_of(argument));
    const uint32_t size = kernel.getDataLayout().getTypeAllocSize(stored_type(argument));
    arguments.push_back({offset, size});
    end = offset + size;
  }
  return arguments;
}

uint64_t fixed_stack_bytes(Function& kernel, function_ref<uint64_t(const Function&)> overhead) {
  DenseMap<Function*, uint64_t> known;
  return deepest(kernel, overhead, known);
}

void Interface::flag_kernels(const FunctionSet& functions, uint32_t flag) {
  StringSet<> names;
  for (const Function* function : functions) names.insert(function->getName());
  for (KernelInfo& kernel : kernels) kernel.flags |= names.contains(kernel.name) ? flag : 0;
}

void describe_interface(Module& module, Interface& interface) {
  for (Function* kernel : kernels(module)) interface.kernels.push_back(describe(*kernel));
  const FunctionSet recursive = recursive_functions(module);
  const auto grows_stack = [&](const Instruction& instruction) {
    return is_dynamic_alloca(instruction) || recursive.contains(callee(instruction));
  };
  interface.flag_kernels(functions_reaching(module, grows_stack), image::kDynamicStack);
  interface.flag_kernels(functions_reaching(module, is_call_to<Primitive::cooperative>), image::kAsksIfCooperative);
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.hasLocalLinkage() || variable.isDeclaration()) continue;
    uint32_t flags = 0;
    if (variable.hasAttribute(kConstantAttribute)) flags |= image::kConstant;
    if (variable.isConstant() && !variable.isExternallyInitialized()) flags |= image::kReadOnly;
    interface.variables.push_back({variable.getName().str(), "", size_of(variable), flags});
  }
}

}  // namespace rukh::compiler
