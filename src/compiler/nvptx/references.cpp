// Which variables a kernel or a variable refers to, for two purposes.
//
// mark_stateless_kernels finds the kernels that reach no variable that can change. The runtime may run those from any
// copy of their module.
//
// emit_with_forward_declarations serves initial values that refer to each other, as a circular list's do. PTX takes
// them if one is declared ahead of its definition, but LLVM cannot write that. So such a variable gets a stand-in,
// whose declaration is then made the variable's own.

#include <llvm/ADT/StringExtras.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

bool is_stateless(Function& kernel) {
  VariableSet variables = variables_named_by(kernel);
  for (size_t i = 0; i < variables.size(); ++i) {
    GlobalVariable& variable = *variables[i];
    if (is_shared(variable)) continue;
    if (!variable.isConstant() || variable.isExternallyInitialized()) return false;
    variables.insert_range(variables_in(*variable.getInitializer()));
  }
  return true;
}

/// Finds a variable on each cycle.
struct CycleSearch {
  DenseMap<GlobalVariable*, bool> is_open;
  VariableSet found;

  void visit(GlobalVariable& variable) {
    if (const auto [known, added] = is_open.try_emplace(&variable, true); !added) {
      if (known->second) found.insert(&variable);
      return;
    }
    if (variable.hasInitializer()) {
      for (GlobalVariable* part : variables_in(*variable.getInitializer())) visit(*part);
    }
    is_open[&variable] = false;
  }
};

/// Only rename_for_ptx puts a dollar sign in names, and never before a word like this.
constexpr StringLiteral kAhead = "$rukh_ahead_";

/// ".global .align 8 .u64 list[2] = {...};" gives "list".
StringRef declared_name(StringRef line) {
  return line.take_until([](char letter) { return is_contained("[=;", letter); }).rtrim().rsplit(' ').second;
}

}  // namespace

void mark_stateless_kernels(Module& module, Interface& interface) {
  for (KernelInfo& info : interface.kernels) {
    if (is_stateless(*module.getFunction(info.name))) info.flags |= image::kPtxStateless;
  }
}

std::string emit_with_forward_declarations(Module& module, const CodeGenerator& generator) {
  CycleSearch search;
  for (GlobalVariable& variable : module.globals()) search.visit(variable);
  for (GlobalVariable* variable : search.found) {
    variable->setLinkage(GlobalValue::ExternalLinkage);
    auto* stand_in = new GlobalVariable(module, variable->getValueType(), false, GlobalValue::ExternalLinkage, nullptr,
                                        kAhead + variable->getName(), nullptr, GlobalValue::NotThreadLocal,
                                        variable->getAddressSpace());
    stand_in->setAlignment(variable->getAlign());
    variable->replaceAllUsesWith(stand_in);
  }
  std::string ptx = generator.emit(module, true);
  if (search.found.empty()) return ptx;

  StringMap<StringRef> definitions;
  for (StringRef line : split(ptx, '\n')) {
    if (line.consume_front(".visible ")) definitions[declared_name(line)] = line.split(" = ").first;
  }
  std::string result;
  for (const StringRef line : split(StringRef(ptx).rtrim(), '\n')) {
    StringRef name = line.starts_with(".extern ") ? declared_name(line) : "";
    if (name.consume_front(kAhead)) {
      result += (".extern " + definitions[name] + ";").str();
    } else {
      for (const StringRef piece : split(line, kAhead)) result += piece;
    }
    result += '\n';
  }
  return result;
}

}  // namespace rukh::compiler
