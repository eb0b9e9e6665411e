#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

Align alignment_of(const GlobalVariable& variable) { return variable.getDataLayout().getPreferredAlign(&variable); }

}  // namespace

VariableSet shared_variables_of(Function& kernel) {
  VariableSet variables = variables_named_by(kernel);
  variables.remove_if([](const GlobalVariable* variable) { return !is_shared(*variable); });
  return variables;
}

uint64_t static_shared_bytes(Function& kernel) {
  uint64_t bytes = 0;
  for (GlobalVariable* variable : shared_variables_of(kernel)) {
    if (!variable->getName().starts_with("__rukh_")) bytes += size_of(*variable);
  }
  return bytes;
}

SharedLayout lay_out_shared_memory(ArrayRef<Function*> kernels, uint64_t gap) {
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
  SharedLayout offsets;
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

uint64_t end_of_layout(const SharedLayout& offsets, Function& kernel) {
  uint64_t end = 0;
  for (GlobalVariable* variable : shared_variables_of(kernel)) {
    end = std::max(end, offsets.lookup(variable) + size_of(*variable));
  }
  return end;
}

}  // namespace rukh::compiler
