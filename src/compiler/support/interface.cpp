#include "compiler/support/interface.hpp"

#include "compiler/support/primitives.hpp"
#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

Type* stored_type(const Argument& argument) {
  return argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
}

Align alignment_of(const Argument& argument) {
  const Align natural = argument.getParent()->getDataLayout().getABITypeAlign(stored_type(argument));
  return argument.hasByRefAttr() ? argument.getParamAlign().value_or(natural) : natural;
}

bool is_dynamic_alloca(const Instruction& instruction) {
  const auto* local = dyn_cast<AllocaInst>(&instruction);
  return local && !local->isStaticAlloca();
}

KernelInfo describe(Function& kernel, const FunctionSet& dynamic_stacks) {
  KernelInfo info;
  info.name = kernel.getName();
  info.arguments = lay_out_arguments(kernel);
  if (!info.arguments.empty()) info.argument_bytes = info.arguments.back().offset + info.arguments.back().size;
  for (const Argument& argument : kernel.args()) {
    info.argument_alignment = std::max<uint32_t>(info.argument_alignment, alignment_of(argument).value());
  }
  info.max_threads = kernel.getFnAttributeAsParsedInteger(kMaxThreadsAttribute, 1024);
  if (dynamic_stacks.contains(&kernel)) info.flags |= image::kDynamicStack;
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

Interface describe_interface(Module& module) {
  const FunctionSet recursive = recursive_functions(module);
  const FunctionSet dynamic_stacks = functions_reaching(module, [&](const Instruction& instruction) {
    return is_dynamic_alloca(instruction) || recursive.contains(callee(instruction));
  });
  Interface interface;
  const FunctionSet asking =
      functions_reaching(module, [](const Instruction& call) { return primitive_of(call) == Primitive::cooperative; });
  for (Function* kernel : kernels(module)) {
    interface.kernels.push_back(describe(*kernel, dynamic_stacks));
    if (asking.contains(kernel)) interface.kernels.back().flags |= image::kAsksIfCooperative;
  }
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.hasLocalLinkage() || variable.isDeclaration()) continue;
    uint32_t flags = 0;
    if (variable.hasAttribute(kConstantAttribute)) flags |= image::kConstant;
    if (variable.isConstant() && !variable.isExternallyInitialized()) flags |= image::kReadOnly;
    interface.variables.push_back({variable.getName().str(), "", size_of(variable), flags});
  }
  return interface;
}

}  // namespace rukh::compiler
