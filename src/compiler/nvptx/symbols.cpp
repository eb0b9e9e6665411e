// rename_symbols: gives each symbol a name that PTX can have, and tells the interface those of kernels and variables.

#include <llvm/ADT/StringExtras.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

/// PTX has no quoting, and reserves some plain words, so each symbol gets a prefix and loses its other characters.
std::string rename_for_ptx(GlobalValue& value) {
  std::string name = value.getName().starts_with("_Z") ? "" : "_";
  for (const char letter : value.getName()) name += isAlnum(letter) || letter == '_' ? letter : '$';
  if (StringRef(name).contains("_param_") || StringRef(name).starts_with("__local_depot")) name += '$';  // like LLVM's
  if (!value.hasName()) name += "nameless";  // an underscore alone is not a name
  value.setName(name);
  while (value.getName().contains('.')) value.setName(name += '$');  // the name was taken
  return value.getName().str();
}

}  // namespace

void rename_symbols(Module& module, Interface& interface) {
  // Look all up first, as a new name may be another symbol's old one.
  SmallVector<std::pair<GlobalValue*, std::string*>> exported;
  for (KernelInfo& info : interface.kernels) exported.emplace_back(module.getNamedValue(info.name), &info.ptx_name);
  for (VariableInfo& info : interface.variables) exported.emplace_back(module.getNamedValue(info.name), &info.ptx_name);
  for (auto [value, name] : exported) *name = rename_for_ptx(*value);
  for (const KernelInfo& info : interface.kernels) {
    if ((info.flags & image::kPtxInRows) != 0)
      module.getFunction(name_in_rows(info.name))->setName(info.ptx_name + image::kPtxRowsSuffix);
  }
  for (GlobalValue& value : module.global_values()) {
    if (value.hasLocalLinkage() || (isa<GlobalVariable>(value) && value.isDeclaration())) rename_for_ptx(value);
  }
}

}  // namespace rukh::compiler
