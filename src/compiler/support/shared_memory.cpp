#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

void collect(Value* value, VariableSet& variables, SmallPtrSetImpl<Constant*>& seen) {
  auto* constant = dyn_cast<Constant>(value);
  if (!constant || isa<ConstantData, Function>(constant) || !seen.insert(constant).second) return;
  if (auto* variable = dyn_cast<GlobalVariable>(constant)) {
    if (is_shared(*variable)) variables.insert(variable);
    return;
  }
  for (Value* operand : constant->operands()) collect(operand, variables, seen);
}

Align alignment_of(const GlobalVariable& variable) { return variable.getDataLayout().getPreferredAlign(&variable); }

}  // namespace

VariableSet shared_variables_of(Function& kernel) {
  VariableSet variables;
  SmallPtrSet<Constant*, 16> seen;
  for (Function* function : functions_reached_from(kernel)) {
    for (Instruction& instruction : instructions(*function)) {
      for (Value* operand : instruction.operands()) collect(operand, variables, seen);
    }
  }
  return variables;
}

uint64_t size_of(const GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

uint64_t static_shared_bytes(Function& kernel) {
  uint64_t bytes = 0;
  for (GlobalVariable* variable : shared_variables_of(kernel)) {
    if (!variable->getName().starts_with("__rukh_")) bytes += size_of(*variable);
  }
  return bytes;
}

MapVector<GlobalVariable*, uint64_t> lay_out_shared_memory(ArrayRef<Function*> kernels, uint64_t gap) {
  MapVector<GlobalVariable*, SmallVector<unsigned>> users;
  for (auto [index, kernel] : enumerate(kernels)) {
    for (GlobalVariable* variable : shared_variables_of(*kernel)) users[variable].push_back(index);
  }
  auto variables = users.takeVector();
  // The most widely used go lowest, where they leave the fewest gaps.
  sort(variables, [](const auto& a, const auto& b) {
    return std::tuple(a.second.size(), alignment_of(*a.first), b.first->getName()) >
           std::tuple(b.second.size(), alignment_of(*b.first), a.first->getName());
  });

  SmallVector<uint64_t> ends(kernels.size());
  const auto first_free = [&](GlobalVariable& variable, ArrayRef<unsigned> indices, uint64_t offset) {
    for (unsigned index : indices) offset = std::max(offset, ends[index]);
    return alignTo(offset, alignment_of(variable));
  };
  MapVector<GlobalVariable*, uint64_t> offsets;
  for (auto& [variable, indices] : variables) {
    if (size_of(*variable) == 0) continue;
    const uint64_t offset = offsets[variable] = first_free(*variable, indices, 0);
    for (unsigned index : indices) ends[index] = offset + size_of(*variable) + gap;
  }
  uint64_t dynamic = 0;
  Align alignment(16);
  for (auto& [variable, indices] : variables) {
    if (size_of(*variable) != 0) continue;
    alignment = std::max(alignment, alignment_of(*variable));
    dynamic = alignTo(first_free(*variable, indices, dynamic), alignment);
  }
  for (auto& [variable, indices] : variables) offsets.try_emplace(variable, dynamic);
  return offsets;
}

uint64_t end_of_layout(const MapVector<GlobalVariable*, uint64_t>& offsets, Function& kernel) {
  uint64_t end = 0;
  for (GlobalVariable* variable : shared_variables_of(kernel)) {
    end = std::max(end, offsets.lookup(variable) + size_of(*variable));
  }
  return end;
}

}  // namespace rukh::compiler
